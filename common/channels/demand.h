// Which channels a stage and those after it can have any use for. Each stage tells the one before it, through
// a notice on their pipe, so the first stage learns what the whole pipe needs. Until then, and for ever if
// another program reads the pipe, everything is needed. That changes the work and what travels, but never an
// output.
#pragma once

#include "channels/selection.h"

// Whose pixels a tool may read. When zeroed, any channel's.
typedef struct {
    bool only;
    unsigned roles;                     // ROLE_BITs
    const char *layers;                 // joined by commas; may be NULL, as may the others
    const char *rare_layer, *beside_it; // these layers are read only in a frame that has that one
} ChannelReads;

typedef struct {
    ChannelReads reads;
    Selection selection;
    bool writes;      // EXR, anywhere but down `pipe`
    int pipe;         // that EXR goes down, or -1
    int compression;  // -1 unless one was asked for
    bool only_copies; // changes no frame
    bool reads_standard_input;
} DemandOptions;

typedef struct Demand Demand;

// Any thread may use it.
Demand *demand_open(const DemandOptions *options);
void demand_close(Demand *demand);
// Until the first frame is on its way, waits for word from the later stages, to pass it to the earlier one.
void demand_relay(Demand *demand);

// Whether this stage has posted a notice, and so may be sent frames that lack pixels.
bool demand_was_posted(const Demand *demand);
// Unpacks the channels that are needed, leaves out those that are not, and keeps packed the parts that are
// only to be written. Those are checked for damage, unless an earlier stage has done that. `size` is the
// whole frame's.
bool demand_unpack(Demand *demand, Frame *frame, double size, bool checked, Error *error);
// Leaves out what only this stage needed, but for these.
void demand_narrow(Demand *demand, Frame *frame, const ChannelSet *still_read);

typedef struct {
    ChannelSet read, written; // by any of the stages, and to anything but the next stage
} Needs;

static inline bool needs_have(const Needs *needs, const Channel *channel) {
    return channel_set_has(&needs->read, channel) || channel_set_has(&needs->written, channel);
}

// False if what reads the pipe is not known to be one of these tools. Otherwise the caller frees the needs.
bool demand_of_later_stages(Demand *demand, const Frame *frame, Needs *needs);
void needs_free(Needs *needs);
