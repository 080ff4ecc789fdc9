#include "survey.h"

#include "base/memory.h"
#include "kernels/convert.h"

#define SKY 1e9f // and beyond, in a depth pass

static void widen_range(Survey *survey, const float *row, int count) {
    float low = survey->low, high = survey->high;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (int x = 0; x < count; x++) {
        low = min_float(low, fabsf(row[x]) < SKY ? row[x] : SKY);
        high = max_float(high, fabsf(row[x]) < SKY ? row[x] : -SKY);
    }
    survey->low = low;
    survey->high = high;
}

Survey survey_group(Group group) {
    Box window = group_window(group);
    Survey survey = {.low = SKY, .high = -SKY};
    float *test = NEW_ARRAY(float, 2 * window.width), *reference = test + window.width, worst = 0;
    for (int y = window.y; y < window.y + window.height; y++) {
        for (int channel = 0; channel < group.count; channel++) {
            pair_read_row(&group.pairs[channel], window.x, y, window.width, test, reference);
            widen_range(&survey, test, 2 * window.width);
            for (int x = 0; x < window.width; x++) {
                float error = pixel_error(test[x], reference[x]);
                if (error > survey.largest && isfinite(error))
                    survey.largest = min_float(error, 1);
                if (error > worst) {
                    worst = error;
                    survey.x = window.x + x;
                    survey.y = y;
                    survey.channel = channel;
                }
            }
        }
    }
    memory_free(test);
    survey.differs = worst > 0;
    channel_read_row(group.pairs[survey.channel].test, survey.x, survey.y, 1, 0, &survey.test);
    channel_read_row(group.pairs[survey.channel].reference, survey.x, survey.y, 1, 0, &survey.reference);
    bool is_crowded = survey.low > 0.5f && survey.low < survey.high; // near white, as a z-buffer is
    // A lone Y that is never below 1 is more likely depth than light.
    ChannelKind kind = group.pairs->kind;
    survey.is_stretched =
        survey.low <= survey.high && (kind == KIND_DATA ? survey.low < 0 || survey.high > 1 || is_crowded
                                                        : kind != KIND_LABEL && survey.low > 1);
    return survey;
}
