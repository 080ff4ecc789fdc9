// When the shutter is open.
#pragma once

enum { LIMIT_SHUTTER = 8 }; // frames

typedef enum { SHUTTER_CENTRED, SHUTTER_OPENS, SHUTTER_CLOSES } ShutterPhase; // on the frame

// In frames, from the frame's own moment.
typedef struct {
    float open, close;
} Shutter;

static inline Shutter shutter_of(double frames, ShutterPhase phase) {
    float length = (float)frames, open = phase == SHUTTER_OPENS    ? 0
                                         : phase == SHUTTER_CLOSES ? -length
                                                                   : -length / 2;
    return (Shutter){open, open + length};
}
