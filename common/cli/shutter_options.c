#include "cli/shutter_options.h"

#include <math.h>
#include <stddef.h>

#include "base/error.h"

static struct {
    double frames, angle;
    int phase;
} given;

const Option shutter_options[] = {
    {"shutter", "FRAMES", "how long the shutter is open", .number = &given.frames, .maximum = LIMIT_SHUTTER},
    {"shutter-angle", "DEG", "the same as an angle, where 360 is one frame", .number = &given.angle,
     .maximum = 360 * LIMIT_SHUTTER},
    {"shutter-phase", NULL, "whether the shutter is centred on the frame, or opens or closes on it",
     .choice = &given.phase, .choices = (const char *const[]){"center", "open", "close", NULL}},
    {0}};

Shutter shutter_from_options(double frames, ShutterPhase phase) {
    if (!isnan(given.frames) && !isnan(given.angle))
        fail_usage("--shutter and --shutter-angle both set the shutter; keep one");
    frames = !isnan(given.frames) ? given.frames : !isnan(given.angle) ? given.angle / 360 : frames;
    return shutter_of(frames, given.phase < 0 ? phase : (ShutterPhase)given.phase);
}
