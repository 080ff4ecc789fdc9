#include "cli/motion_options.h"

static struct {
    NumberList motion_scale;
    int motion_y, motion_sign;
    bool trust_motion;
} given;

const Option motion_options[] = {
    {"motion-scale", "X[,Y]", "multiplies the motion vectors; a negative factor turns an axis round", "1",
     .numbers = &given.motion_scale},
    {"motion-sign", NULL, "whether the vectors point the way that the renderer's convention says", "same",
     .choice = &given.motion_sign, .choices = (const char *const[]){"same", "opposite", NULL}},
    {"motion-y", NULL, "which way the vectors' Y points (as the renderer writes it)",
     .choice = &given.motion_y, .choices = (const char *const[]){"down", "up", NULL}},
    {"trust-motion", NULL, "use the vectors as given, without checking them against the frames",
     .flag = &given.trust_motion},
    {0}};

VectorSettings vector_settings_from_options(void) {
    const NumberList *scale = &given.motion_scale;
    if (scale->count > 2 || scale->values[0] == 0 || scale->values[scale->count - 1] == 0)
        fail_usage("--motion-scale takes one factor, or one for X and one for Y, and neither may be 0");
    return (VectorSettings){.scale = {(float)scale->values[0], (float)scale->values[scale->count - 1]},
                            .sign = given.motion_sign ? -1 : 1,
                            .y_direction = given.motion_y < 0 ? 0 : 1 - 2 * given.motion_y,
                            .trust = given.trust_motion};
}
