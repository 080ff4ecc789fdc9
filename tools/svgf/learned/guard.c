#include "guard.h"

float guard_strictness(const Window *window) {
    const float unguarded_samples = 32, per_sample = 1.0f / 1500, for_a_still = 3;
    bool still = window->counts[BACKWARD] + window->counts[FORWARD] == 0;
    return max_float(window->current->samples - unguarded_samples, 0) * per_sample *
           (still ? for_a_still : 1);
}
