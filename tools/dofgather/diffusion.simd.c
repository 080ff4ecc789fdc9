#include "methods.h"

// Solves u[i] + c[i-1] (u[i] - u[i-1]) + c[i] (u[i] - u[i+1]) = value[i] by Thomas's algorithm, where c[i] is
// the conductance to the next texel. It is arranged so that nothing is subtracted, which keeps floats exact
// enough.
void SIMD(diffuse_lines)(const Diffusion *diffusion, Span lines, float *ratios) {
    const Texels *texels = &diffusion->texels;
    bool is_vertical = diffusion->is_vertical;
    int length = is_vertical ? texels->height : texels->width, count = lines.end - lines.first;
    ptrdiff_t along = is_vertical ? texels->width : 1, across = is_vertical ? 1 : texels->width;
    ptrdiff_t radius_along = is_vertical ? diffusion->radii.stride : 1,
              radius_across = is_vertical ? 1 : diffusion->radii.stride;
    Texel *values = texels->values + lines.first * across, carried[DIFFUSION_LINES] = {0};
    const float *radii = diffusion->radii.pixels + lines.first * radius_across;
    float excess[DIFFUSION_LINES] = {0}; // of the diagonal, over 1 and the conductance onward
    for (int step = 0; step < length; step++)
        for (int line = 0; line < count; line++) {
            const float *radius = radii + step * radius_along + line * radius_across;
            float lesser = step + 1 < length ? min_float(radius[0], radius[radius_along]) : 0;
            float conductance = lesser * lesser * diffusion->scale,
                  inverse = 1 / (1 + excess[line] + conductance);
            Texel *value = values + step * along + line * across;
            *value = (*value + carried[line]) * inverse;
            carried[line] = *value * conductance;
            ratios[step * DIFFUSION_LINES + line] = conductance * inverse;
            excess[line] = (1 + excess[line]) * conductance * inverse;
        }
    for (int step = length - 2; step >= 0; step--)
        for (int line = 0; line < count; line++) {
            Texel *value = values + step * along + line * across;
            *value += value[along] * ratios[step * DIFFUSION_LINES + line];
        }
}
