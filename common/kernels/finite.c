#include "kernels/finite.h"

#include <math.h>
#include <string.h>

#include "kernels/convert.h"

// Each run of NaNs and infinities takes the smaller of the values at its ends, so that it cannot copy a
// highlight. False when the row has no finite value.
static bool mend_row(float *values, int count, long *replaced) {
    for (int first = 0; first < count; first++) {
        int end = first;
        while (end < count && !isfinite(values[end]))
            end++;
        *replaced += end - first;
        if (end - first == count)
            return false;
        float left = first > 0 ? values[first - 1] : INFINITY, right = end < count ? values[end] : INFINITY;
        for (; first < end; first++)
            values[first] = fabsf(left) < fabsf(right) ? left : right;
    }
    return true;
}

// A row with no finite value borrows from a row nearby.
void channel_read_finite_row(const Channel *channel, int x, int y, int count, float *values, long *replaced) {
    static const int detours[] = {0, -1, 1, -2, 2, -4, 4, -8, 8, -16, 16, -64, 64};
    long uncounted = 0;
    for (int index = 0; index < COUNT_OF(detours); index++) {
        if (!box_contains(channel->window, (Box){channel->window.x, y + detours[index], 1, 1}) && index > 0)
            continue;
        channel_read_row(channel, x, y + detours[index], count, 0, values);
        if (SIMD(cap_row)(values, count) || mend_row(values, count, index ? &uncounted : replaced))
            return;
    }
    memset(values, 0, (size_t)count * sizeof(float));
}
