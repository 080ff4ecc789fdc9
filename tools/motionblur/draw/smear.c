// Drawing a point at moments that lie n pixels apart would give a row of dots: a ripple with a period of n,
// and its harmonics. Each pass damps the lowest that still shows. Together they are close to a tent as wide
// as two steps, at a cost that grows with the logarithm of n.
#include "smear.h"

#include <math.h>

#define UNSEEN_RIPPLE 0.02f

// The share of the brightness by which a frequency, in cycles a pixel, still ripples.
static float ripple_at(const Smear *smear, float frequency) {
    float interpolated = sinf(PI * frequency) / (PI * frequency), ripple = 2 * interpolated * interpolated;
    for (const Pass *pass = smear->passes; pass < smear->passes + smear->count && ripple > UNSEEN_RIPPLE;
         pass++)
        ripple *= fabsf(1 - pass->weight * (2 - 2 * cosf(2 * PI * frequency * (float)pass->along)));
    return ripple;
}

Smear smear_plan(float x, float y) {
    Smear smear = {fabsf(x) >= fabsf(y)};
    float period = fabsf(smear.is_level ? x : y);
    smear.slope = period == 0 ? 0 : smear.is_level ? y / x : x / y;
    for (int harmonic = 1; (float)harmonic < 2 * period && smear.count < MOST_PASSES; harmonic++) {
        float frequency = (float)harmonic / period, ripple = ripple_at(&smear, frequency);
        if (ripple <= UNSEEN_RIPPLE)
            continue;
        // On whole pixels, a high frequency shows as a lower one. The taps lie about half its period away.
        float shown = fabsf(frequency - rintf(frequency));
        int along = clamp_int((int)(0.5f / shown + 0.3f), 1, max_int((int)(period / 2 + 0.3f), 2));
        float weight = (1 - UNSEEN_RIPPLE / ripple) / (2 - 2 * cosf(2 * PI * shown * (float)along));
        smear.passes[smear.count++] = (Pass){along, min_float(weight, 0.5f)};
    }
    return smear;
}

Box smear_grow(const Smear *smear, int first, int count, Box box) {
    int along = 0, aside = 0;
    for (const Pass *pass = smear->passes + first; pass < smear->passes + first + count; pass++)
        along += pass->along, aside += (int)ceilf(fabsf(smear->slope * (float)pass->along));
    int across = smear->is_level ? along : aside, down = smear->is_level ? aside : along;
    return (Box){box.x - across, box.y - down, box.width + 2 * across, box.height + 2 * down};
}
