// The frames that a tool holds, each with its ticket, and as much of their neighbours as their records need.
#pragma once

#include "job/source.h"

typedef struct {
    Source *source; // NULL for a tool that makes its own frames
    Reach reach;
    Digest circumstances; // whatever else the pictures depend on; if it is unknown, so is every record
    bool only_copies;     // a record that came down a pipe still holds
    // Private; zeroed to begin with.
    struct Entry **entries; // in the shot's order
    int count, handed_out;
    bool ended;
} Ledger;

// The source's next frame, or NULL after the last.
Frame *ledger_next(Ledger *ledger);
void ledger_add(Ledger *ledger, Frame *frame, const Ticket *ticket);
// Stays put until the frame is released.
Ticket *ledger_ticket(const Ledger *ledger, const Frame *frame);
// Gives the ticket its record, once the frame's history is final. Reads ahead if the tool has yet to.
Ticket *ledger_settle(Ledger *ledger, const Frame *frame);
Ticket ledger_release(Ledger *ledger, const Frame *frame);
// Closes the source too.
void ledger_close(Ledger *ledger);
