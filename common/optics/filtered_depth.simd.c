#include "optics/filtered_depth.h"

#include "simd/vector.h"

VECTOR_INLINE vint is_straight(vfloat before, vfloat middle, vfloat after) {
    vfloat size = vabs(middle);
    return (vabs(before + after - 2 * middle) < SURFACE_MOST_BEND * size) &
           (vabs(after - before) < SURFACE_MOST_RISE * size);
}

VECTOR_INLINE vint lies_in_line(const float *pixel, ptrdiff_t step) {
    vfloat line[5];
    UNROLLED_FOR (int index = 0; index < 5; index++)
        line[index] = vload(pixel + (index - 2) * step);
    return is_straight(line[0], line[1], line[2]) | is_straight(line[1], line[2], line[3]) |
           is_straight(line[2], line[3], line[4]);
}

void SIMD(keep_surfaces)(const Plane *depth, int y, const Plane *surfaces) {
    const float *row = plane_row(depth, y);
    // A picture too thin for three pixels is judged the other way alone.
    ptrdiff_t across = depth->width >= 3, down = depth->height >= 3 ? depth->stride : 0;
    for (int x = 0; x < depth->width; x += LANES)
        vstore(plane_row(surfaces, y) + x,
               vkeep(lies_in_line(row + x, across) & lies_in_line(row + x, down), vload(row + x)));
}
