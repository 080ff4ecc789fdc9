// A channel's statistics, on every instruction set.
#include <float.h>

#include "exrprobe/statistics.h"
#include "unit/unit.h"

static void counts_and_ranges(void **state) {
    (void)state;
    const Box windows[] = {{0, 0, 3, 3}, {-4, -70, 37, 75}, {1, 1, 2051, 3}};
    FOR_EACH_SIMD_SET for (int size = 0; size < COUNT_OF(windows); size++) {
        Box window = windows[size];
        Frame *frame = frame_new("test");
        Channel *channel = part_add_channel(frame_add_part(frame, window, window), "R", PIXEL_FLOAT);
        float *values = (float *)channel->pixels;
        int count = window.width * window.height;
        for (int index = 0; index < count; index++)
            values[index] = index ? FLT_MAX / 2 : -3;
        values[count - 2] = -INFINITY;
        values[count - 1] = NAN;
        Statistics found = channel_statistics(channel);
        assert_true(found.least == -3 && found.greatest == FLT_MAX / 2);
        assert_near(found.sum / (FLT_MAX / 2), count - 3, 1e-4 * count);
        assert_int_equal(found.finite_count, count - 2);
        assert_true(found.negative_count == 1 && found.nan_count == 1 && found.infinite_count == 1);
        assert_int_equal(found.first_bad[0], window.x + window.width - 2);
        assert_int_equal(found.first_bad[1], window.y + window.height - 1);
        frame_free(frame);
    }
}

RUN_UNIT_TESTS(cmocka_unit_test(counts_and_ranges))
