// Keeps a waiting frame's pixels in a nameless temporary file. A frame with many passes is several times
// the size of what the filter keeps of it, and the look-ahead would multiply that.
#pragma once

#include "image/frame.h"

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
void parking_close(Parking *parking);
