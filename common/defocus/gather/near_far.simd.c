#include "defocus/gather/near_far.h"

#include "defocus/gather/composite.h"
#include "defocus/silhouettes.h"

// Variances add, so the grid's own blur comes off the square of the radius.
bool SIMD(layer_radius_row)(const Grid *grid, int y, float low) {
    float *depths = grid_row(grid, y, GRID_DEPTH), own = grid_own_radius(grid->level),
          per_cell = 1 / (float)(1 << grid->level);
    vint found = {0};
    for (int x = -grid->border; x < grid->width + grid->border; x += LANES) {
        vfloat weight = vload(grid_row(grid, y, GRID_WEIGHT) + x);
        vfloat radius = vload(depths + x) / vmax(weight, vsplat(1e-20f)) + low;
        vstore(depths + x, vsqrt(vmax(radius * radius - own * own, vsplat(0))) * weight * per_cell);
        found |= weight > 0;
    }
    return vany(found);
}

VECTOR_INLINE vfloat sharpness(const NearFar *near_far, vfloat radius) {
    return vclamp((near_far->blurred_radius - vabs(radius)) *
                      (1 / (near_far->blurred_radius - LAYER_LEAST_RADIUS)),
                  0, 1);
}

// Adds `share` of a 3x3 blur with the variance of the pixel's disc. Neighbours that are in a layer stay out.
VECTOR_INLINE void add_small_blur(const NearFar *near_far, int x, int y, vfloat share, vfloat color[4]) {
    ptrdiff_t stride = near_far->radii.plane.stride, centre = y * stride + x;
    vfloat radius = vload(near_far->radii.plane.pixels + centre), sums[LAYER_SUMS] = {0},
           most = vsplat(1.0f / 3);
    float squeeze = near_far->scene->aperture->squeeze;
    vfloat side_y = vmin(radius * radius / 8, most),
           side_x = vmin(radius * radius * (1 / (8 * squeeze * squeeze)), most);
    UNROLLED_FOR (int tap = 0; tap < 9; tap++) {
        ptrdiff_t at = centre + (tap / 3 - 1) * stride + tap % 3 - 1;
        vfloat weight = (tap / 3 == 1 ? 1 - 2 * side_y : side_y) * (tap % 3 == 1 ? 1 - 2 * side_x : side_x) *
                        sharpness(near_far, vload(near_far->radii.plane.pixels + at));
        UNROLLED_FOR (int plane = 0; plane < 4; plane++) {
            sums[plane] += weight * vload(near_far->scene->color[plane].pixels + at);
        }
        sums[GRID_WEIGHT] += weight;
    }
    share /= vmax(sums[GRID_WEIGHT], vsplat(1e-20f));
    UNROLLED_FOR (int plane = 0; plane < 4; plane++) {
        color[plane] += share * sums[plane];
    }
}

static void paint_row(const NearFar *near_far, int y, const ResultRows *result) {
    for (int x = 0; x < result->width; x += LANES) {
        vfloat near[LAYER_SUMS] = {0}, middle[LAYER_SUMS] = {0}, far[LAYER_SUMS] = {0}, color[4] = {0},
               room = vsplat(1);
        if (near_far->near.planes)
            grid_read(&near_far->near, x, y, LAYER_SUMS, near);
        if (near_far->middle.planes)
            grid_read(&near_far->middle, x, y, LAYER_SUMS, middle);
        if (near_far->far.planes)
            grid_read(&near_far->far, x, y, LAYER_SUMS, far);
        vfloat radius = vload(plane_row(&near_far->radii.plane, y) + x), sharp = sharpness(near_far, radius);
        vfloat far_coverage = vmax(middle[GRID_WEIGHT] + far[GRID_WEIGHT], vsplat(1e-30f)), fill = {0};
        vfloat near_share = share_behind(&room, near[GRID_WEIGHT]);
        vfloat sharp_share = share_behind(&room, sharp) * sharp;
        // A gap between uneven radii is closed by the pixel's own small blur.
        vint gap = enclosed_among((room > SLIGHT_GAP) & (sharp > 0), plane_row(&near_far->radii.plane, y) + x,
                                  near_far->radii.plane.stride, ENCLOSED_RADIUS, ENCLOSED_REACH);
        sharp_share += vkeep(gap, room);
        room = vkeep(~gap, room);
        vfloat middle_share = share_behind(&room, middle[GRID_WEIGHT]);
        vfloat far_share = share_behind(&room, far[GRID_WEIGHT]);
        if (vany(room > 0))
            fill = fill_room(room, far_coverage, &near_far->hidden, x, y, radius, color) / far_coverage;
        if (vany(sharp_share > 0))
            add_small_blur(near_far, x, y, sharp_share, color);
        UNROLLED_FOR (int plane = 0; plane < 4; plane++)
            vstore(result_row(result, plane, y) + x, color[plane] + near_share * near[plane] +
                                                         (middle_share + fill) * middle[plane] +
                                                         (far_share + fill) * far[plane]);
    }
}

void SIMD(near_far_add_rows)(const void *near_far, const ResultRows *result) {
    for (int y = result->top; y < result->end; y++)
        paint_row(near_far, y, result);
}
