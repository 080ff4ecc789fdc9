#include "guard.h"

float guard_strictness(const Window *window) {
    const float unguarded_samples = 32, per_sample = 1.0f / 1500, for_a_still = 3, nearly_clean = 400;
    // With one seed too, the other frames cannot tell detail from noise.
    bool still = window->counts[BACKWARD] + window->counts[FORWARD] == 0 || window_has_one_seed(window);
    return max_float(window->current->samples - unguarded_samples, 0) * per_sample *
           max_float(window->current->samples / nearly_clean, 1) * (still ? for_a_still : 1);
}
