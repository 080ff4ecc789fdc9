#include "motion/field_vector.h"

static bool worth_threads(const Plane *field) {
    return (long)field->width * field->height > 1 << 13;
}

Plane SIMD(motion_from_vectors)(const Vectors *vectors, bool *moves) {
    Plane field = plane_new(vectors->axes[0].width, vectors->axes[0].height, 1);
    bool any = false;
#pragma omp parallel for reduction(|| : any) if (worth_threads(&field))
    for (int y = 0; y < field.height; y++) {
        vint bits = {0};
        for (int x = 0; x < field.width; x += LANES) {
            vint word = motion_pack(vload(plane_row(&vectors->axes[0], y) + x) * vectors->scale[0],
                                    vload(plane_row(&vectors->axes[1], y) + x) * vectors->scale[1]);
            vstore(plane_row(&field, y) + x, (vfloat)word);
            bits |= word & (vlanes_int() + x < field.width);
        }
        any |= vany(bits != 0);
    }
    plane_extend_edges(&field);
    *moves = any;
    return field;
}

Plane SIMD(motion_from_cameras)(const Plane *nearness, Box window, const CameraMove *move) {
    Plane field = plane_new(window.width, window.height, 1);
#pragma omp parallel for if (worth_threads(&field))
    for (int y = 0; y < window.height; y++) {
        for (int x = 0; x < window.width; x += LANES) {
            vfloat shift[2];
            camera_move_shift(move, vlanes() + (float)(window.x + x), vsplat((float)(window.y + y)),
                              vload(plane_row(nearness, y) + x), shift);
            vstore(plane_row(&field, y) + x, (vfloat)motion_pack(shift[0], shift[1]));
        }
    }
    plane_extend_edges(&field);
    return field;
}

// Looks for the pixel of `to` whose vector leads back here, by following the vectors that it finds. The
// first guess is the pixel's own motion in the other direction, which an object carries with it.
Plane SIMD(motion_reverse)(Box from, const Plane *onward, Box to, const Plane *opposite) {
    enum { ROUNDS = 3 };
    Plane field = plane_new(from.width, from.height, 1);
#pragma omp parallel for if (worth_threads(&field))
    for (int y = 0; y < from.height; y++) {
        for (int x = 0; x < from.width; x += LANES) {
            vint word = onward->pixels ? (vint)vload(plane_row(onward, y) + x) : vsplat_int(0);
            for (int round = 0; round < ROUNDS; round++) {
                vfloat there_x = vlanes() + (float)(x + from.x - to.x) + 0.5f - motion_x(word);
                vfloat there_y = (float)(y + from.y - to.y) + 0.5f - motion_y(word);
                vint at = vto_int(vclamp(there_y, 0, (float)to.height - 1)) * (int)opposite->stride +
                          vto_int(vclamp(there_x, 0, (float)to.width - 1));
                word = (vint)vgather(opposite->pixels, at);
            }
            vstore(plane_row(&field, y) + x, (vfloat)motion_pack(-motion_x(word), -motion_y(word)));
        }
    }
    plane_extend_edges(&field);
    return field;
}
