// Keeps pixels in nameless temporary files. A frame with many passes is several times the size of its colour
// and guides, and the filter's window would multiply that.
#pragma once

#include "image/frame.h"
#include "snapshot.h"

// Starts zeroed. Its file serves one frame after another, which spares the system new pages for each.
typedef struct {
    int descriptor;
    bool open, occupied;
} Parking;

// Leaves the frame as it was if the temporary folder cannot take it.
void frame_park(Frame *frame, Parking *parking);
// Brings the pixels back, if they were parked.
void frame_unpark(Frame *frame, Parking *parking);
double frame_parked_size(const Frame *frame);
// Maps the snapshot's pixels from the file, to be read only. The file is free again once the snapshot is.
void snapshot_park(Snapshot *snapshot, Parking *parking, const char *origin);
void parking_close(Parking *parking);
