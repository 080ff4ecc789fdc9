// A picture: parts, channels in their stored types, and attributes.
#pragma once

#include <stdint.h>

#include "image/attributes.h"
#include "image/box.h"

typedef enum { PIXEL_UINT, PIXEL_HALF, PIXEL_FLOAT } PixelType; // EXR's own numbering

typedef struct {
    char *name;
    PixelType type;
    bool perceptually_linear; // EXR's hint to lossy codecs
    bool absent;              // it has no pixels: they are still packed, or nothing that follows needs them
    Box window;               // its part's data window
    Box data;                 // see channel_data
    // Rows may lie unaligned in the bytes that were read, so go through kernels/convert.h or memcpy.
    char *pixels;
    size_t row_bytes;
    void *storage;
    void *samples; // of a deep part, in the order of its DeepIndex; the pixels are then their flattening
} Channel;

// Where the samples of a deep part lie.
typedef struct {
    Box window;       // the part's data window when it was made deep
    uint32_t *starts; // each pixel's first sample, row by row, and then their number; NULL for a flat part
} DeepIndex;

typedef struct {
    Box data_window, display_window;
    Channel **channels; // in no particular order; a Channel stays put until it is removed
    int channel_count;
    Attributes attributes; // everything but the layout: name, view and pixelAspectRatio are here
    DeepIndex deep;
    // The file that it came from and its place there, or NULL; see exr/packed.h. Both blocks may be shared.
    char *file;
    size_t file_size;
    struct PackedPart *packed;
} Part;

// What has been done to a frame: one line for each tool, in its first part's header.
#define HISTORY_ATTRIBUTE "postlens/history"

typedef enum { FORMAT_EXR, FORMAT_PNG } FileFormat;

enum { FRAME_COMPANIONS = 16 };

typedef struct Frame {
    Part **parts;
    int part_count;
    char *origin;      // the file's name, or "standard input", for messages
    FileFormat format; // that it was read from
    int number;        // from the file's name or the header, else its place in the stream, from 1
    bool numbered;     // whether the number came from a name or a header
    struct Frame *companions[FRAME_COMPANIONS]; // by role: passes from other files, never written
} Frame;

static inline size_t pixel_size(PixelType type) {
    return type == PIXEL_HALF ? 2 : 4;
}

_Noreturn void channel_report_absent(const Channel *channel);

// `y` is a coordinate inside the channel's window. The row starts at window.x.
static inline char *channel_row(const Channel *channel, int y) {
    if (channel->absent)
        channel_report_absent(channel);
    return channel->pixels + (size_t)(y - channel->window.y) * channel->row_bytes;
}

// Where the channel has values of its own: its window, less what part_set_data_window added to that.
static inline Box channel_data(const Channel *channel) {
    return box_is_empty(channel->data) ? channel->window : channel->data;
}

// A row's entry for the pixel after its last is valid too.
static inline uint32_t *deep_row_starts(const DeepIndex *index, int y) {
    return index->starts + (size_t)(y - index->window.y) * (size_t)index->window.width;
}

static inline uint32_t deep_sample_count(const DeepIndex *index) {
    return *deep_row_starts(index, index->window.y + index->window.height);
}

static inline char *channel_sample(const Channel *channel, uint32_t sample) {
    return (char *)channel->samples + sample * pixel_size(channel->type);
}

// Gives the part an index without samples, and returns its starts for the caller to fill in.
uint32_t *part_make_deep(Part *part);
// With undefined contents.
void channel_allocate_samples(Channel *channel, const DeepIndex *index);
bool frame_has_deep_part(const Frame *frame);
// Leaves the flattening of every deep part.
void frame_drop_samples(Frame *frame);

// Gives the channel fresh storage of its own, with undefined contents.
void channel_allocate(Channel *channel);
// The same, but it keeps its values.
void channel_detach(Channel *channel);
// Makes it absent.
void channel_leave_out(Channel *channel);
// Shares the pixels of a channel of the same type. If the windows differ, it is cropped or grown as a part
// is.
void channel_take_pixels(Channel *channel, const Channel *from);

// A flat frame with the same pixels, in shared storage. Detach or allocate a channel before writing to it.
Frame *frame_share(const Frame *frame);
Frame *frame_new(const char *origin);
void frame_free(Frame *frame);
Part *frame_add_part(Frame *frame, Box data_window, Box display_window);
// NULL if no part has this name.
Part *frame_part_named(const Frame *frame, const char *name);
// Leaves one part, with the first one's attributes and a single pixel.
void frame_drop_pixels(Frame *frame);
// Any that is packed, or NULL. They all come from one file.
Part *frame_packed_part(const Frame *frame);
// The caller must leave the frame a part.
void frame_remove_part(Frame *frame, Part *part);
// The bytes of all channels that are not absent.
double frame_size(const Frame *frame);

Channel *part_find_channel(const Part *part, const char *name);
// Adds a channel with no storage yet, without looking for the name first.
Channel *part_declare_channel(Part *part, const char *name, PixelType type);
// Adds a channel with undefined contents, or makes over the one that has this name.
Channel *part_add_channel(Part *part, const char *name, PixelType type);
void part_remove_channel(Part *part, Channel *channel);
void part_share_file(Part *part, const Part *from);
void part_forget_file(Part *part);
// Crops or grows every channel. New pixels are 0.
void part_set_data_window(Part *part, Box window);
// Width over height of a pixel.
float part_pixel_aspect(const Part *part);
