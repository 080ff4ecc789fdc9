#include "hexagon.h"

#include "simd/vector.h"

#define SHORTEST_BOX 1e-3f // steps; only so that its mean is defined

enum { LOOK_AHEAD = 3 }; // lines; no processor foresees reads along a slant

#define HEXAGON_VARIANCE (5.0f / 24) // along any axis, at radius 1
#define READING_VARIANCE 0.3f        // that the passes add by interpolating, in square texels

void SIMD(soften_row)(const Texels *from, const Texels *to, const Plane *radii, int y) {
    const Texel *rows[3];
    for (int index = 0; index < 3; index++)
        rows[index] = texels_row(from, clamp_int(y + index - 1, 0, from->height - 1));
    for (int x = 0; x < from->width; x++) {
        float *radius = plane_row(radii, y) + x,
              variance = *radius * *radius * HEXAGON_VARIANCE - READING_VARIANCE;
        float side = clamp_float(variance / 48, 0, 0.25f);
        int left = max_int(x - 1, 0), right = min_int(x + 1, from->width - 1);
        Texel across[3];
        UNROLLED_FOR (int index = 0; index < 3; index++)
            across[index] = rows[index][x] * (1 - 2 * side) + (rows[index][left] + rows[index][right]) * side;
        texels_row(to, y)[x] = across[1] * (1 - 2 * side) + (across[0] + across[2]) * side;
        *radius = sqrtf(max_float(variance - 2 * side, 0) / HEXAGON_VARIANCE);
    }
}

// Where a line crosses a step: between the texels `before` and before + 1.
typedef struct {
    int before;
    float fraction;
} Crossing;

VECTOR_INLINE Crossing crossing(const SkewedPass *pass, int line, int step) {
    float drift = pass->slope * (float)step, whole = floorf(drift);
    return (Crossing){line + (int)whole, drift - whole};
}

// The nearest texel to (step, across), in an array of this stride.
VECTOR_INLINE ptrdiff_t place(const SkewedPass *pass, int step, int across, ptrdiff_t stride) {
    across = clamp_int(across, 0, pass->breadth - 1);
    return pass->is_steep ? step * stride + across : across * stride + step;
}

// The steps at which a line is in the frame or just outside it, and so has a part in some texel.
static Span steps_inside(const SkewedPass *pass, int line) {
    if (fabsf(pass->slope) * (float)pass->length < 1)
        return (Span){0, pass->length};
    float enter = (float)(-3 - line) / pass->slope, leave = (float)(pass->breadth + 2 - line) / pass->slope;
    return (Span){(int)clamp_float(min_float(enter, leave), 0, (float)pass->length),
                  (int)clamp_float(max_float(enter, leave) + 1, 0, (float)pass->length)};
}

static void sum_line(const SkewedPass *pass, int line, Span steps, TexelSum *sums) {
    TexelSum sum = {0};
    sums[steps.first] = sum;
    for (int step = steps.first; step < steps.end; step++) {
        Crossing at = crossing(pass, line, step);
        const Texel *values = pass->from->values;
        __builtin_prefetch(values + place(pass, step, at.before + LOOK_AHEAD, pass->from->width));
        Texel texel = values[place(pass, step, at.before, pass->from->width)] * (1 - at.fraction) +
                      values[place(pass, step, at.before + 1, pass->from->width)] * at.fraction;
        sum += __builtin_convertvector(texel, TexelSum);
        sums[step + 1] = sum;
    }
}

// Past the line's ends the sums are extrapolated, which repeats the edge.
VECTOR_INLINE void box_mean(const TexelSum *sums, Span steps, int step, float length, Texel *mean) {
    double end = step + 0.5 + length;
    const TexelSum *last = sums + clamp_int((int)end, steps.first, steps.end - 1);
    TexelSum sum =
        (last[0] - (sums[step] + sums[step + 1]) * 0.5) + (last[1] - last[0]) * (end - (double)(last - sums));
    *mean = __builtin_convertvector(sum, Texel) * (1 / length);
}

void SIMD(skewed_box_lines)(const SkewedPass *shared, Span lines, TexelSum *scratch) {
    const SkewedPass *pass = &(SkewedPass[]){*shared}[0]; // a copy, which stores to texels cannot change
    Texel *previous = (Texel *)(scratch + pass->length + 1);
    for (int line = lines.first; line <= lines.end; line++) {
        Span steps = steps_inside(pass, line);
        sum_line(pass, line, steps, scratch);
        for (int step = steps.first; step < steps.end; step++) {
            Crossing at = crossing(pass, line, step);
            float radius = pass->radii->pixels[place(pass, step, at.before, pass->radii->stride)];
            __builtin_prefetch(pass->radii->pixels +
                               place(pass, step, at.before + 4 * LOOK_AHEAD, pass->radii->stride));
            Texel mean;
            box_mean(scratch, steps, step, pass->reach * max_float(radius, SHORTEST_BOX), &mean);
            // The texel just before this line lies between it and the previous one.
            if (line > lines.first && at.before >= 0 && at.before < pass->breadth) {
                Texel *to = pass->to->values + place(pass, step, at.before, pass->to->width);
                __builtin_prefetch(
                    pass->to->values + place(pass, step, at.before + LOOK_AHEAD, pass->to->width), 1);
                Texel value = previous[step] * at.fraction + mean * (1 - at.fraction);
                *to = pass->adds ? *to + value : value;
            }
            previous[step] = mean;
        }
    }
}
