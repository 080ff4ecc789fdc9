#include "motion/field_vector.h"

Plane SIMD(motion_from_vectors)(const Vectors *vectors, bool *moves) {
    Plane field = plane_new(vectors->axes[0].width, vectors->axes[0].height, 1);
    bool any = false;
#pragma omp parallel for reduction(|| : any) if (plane_is_large(&field))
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
#pragma omp parallel for if (plane_is_large(&field))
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
#pragma omp parallel for if (plane_is_large(&field))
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

void SIMD(motion_follow_outlines)(const Plane *nearness, Plane *field) {
    const float margin = 1.03f;
    Plane result = plane_new(field->width, field->height, 1);
#pragma omp parallel for if (plane_is_large(field))
    for (int y = 0; y < field->height; y++)
        for (int x = 0; x < field->width; x += LANES) {
            static const int offsets[4][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
            vfloat own = vload(plane_row(nearness, y) + x), motion = vload(plane_row(field, y) + x),
                   nearest = own * margin;
            UNROLLED_FOR (int tap = 0; tap < 4; tap++) {
                int right = offsets[tap][0], down = offsets[tap][1];
                vfloat other = vload(plane_row(nearness, y + down) + x + right);
                // Beyond what the slope on the other side explains, or a floor would count.
                vfloat slope = vmax(own - vload(plane_row(nearness, y - down) + x - right), vsplat(0));
                vint nearer = other > nearest + vmin(slope, own / 8);
                nearest = vselect(nearer, other * margin, nearest);
                motion = vselect(nearer, vload(plane_row(field, y + down) + x + right), motion);
            }
            vstore(plane_row(&result, y) + x, motion);
        }
    plane_extend_edges(&result);
    plane_free(field);
    *field = result;
}
