#include "sprite.h"

#include "base/memory.h"
#include "simd/vector.h"

VECTOR_INLINE vint labels_match(const uint8_t *labels, int label) {
    vuchar stored;
    memcpy(&stored, labels, sizeof stored);
    return __builtin_convertvector(stored, vint) == label;
}

// The patch's values and coverage at a run of the cell's pixels. Lanes past the cell hold anything.
VECTOR_INLINE void read_pixels(const SpriteSource *source, int label, int x, int y,
                               vfloat planes[SPRITE_PLANES]) {
    int place = y * CELL_WIDTH + x;
    uint8_t(*labels)[CELL_PIXELS] = source->patches->labels;
    vint in_front = labels ? labels_match(labels[0] + place, label) : vsplat_int(-1);
    vint behind = labels && source->splits ? labels_match(labels[1] + place, label) : vsplat_int(0);
    vfloat share = source->splits ? vload(source->splits->shares + place) : vsplat(1);
    UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
        vfloat own = vload(plane_row(&source->values[channel], source->cell.y + y) + source->cell.x + x);
        vfloat back = source->splits ? vload(source->splits->back_values[channel] + place) : vsplat(0);
        planes[channel] = vselect(in_front, own - (1 - share) * back, vkeep(behind, back));
    }
    planes[COVERAGE] = vselect(in_front, share, vkeep(behind, vsplat(1)));
    if (!labels || !source->splits || !source->splits->below)
        return;
    vint below = labels_match(labels[2] + place, label);
    UNROLLED_FOR (int plane = 0; plane < SPRITE_PLANES; plane++)
        planes[plane] = vselect(
            below, plane == COVERAGE ? vsplat(1) : vload(source->splits->below->back_values[plane] + place),
            planes[plane]);
}

// Copies `filled`, in which rows and columns outside the cell repeat its edge.
static void copy_patch(const Sprite *sprite, const SpriteSource *source, const Patch *patch, Box filled) {
    int last = source->cell.width - 1, first_inside = clamp_int(filled.x, 0, last),
        end = filled.x + filled.width;
    int end_inside = clamp_int(end, first_inside + 1, last + 1);
    for (int y = filled.y; y < filled.y + filled.height; y++) {
        ptrdiff_t row = (ptrdiff_t)(y - sprite->box.y) * sprite->stride - sprite->box.x;
        int from = clamp_int(y, 0, source->cell.height - 1);
        vfloat pixels[SPRITE_PLANES];
        for (int x = max_int(first_inside, filled.x); x < min_int(end_inside, end); x += LANES) {
            read_pixels(source, patch->label, x, from, pixels);
            UNROLLED_FOR (int plane = 0; plane < SPRITE_PLANES; plane++)
                vstore(sprite->planes[plane] + row + x, vkeep(vlanes_int() + x < end_inside, pixels[plane]));
        }
        for (int side = 0; side < 2; side++) {
            int start = side ? max_int(last + 1, filled.x) : filled.x, stop = side ? end : min_int(0, end);
            if (start >= stop)
                continue;
            read_pixels(source, patch->label, side ? last : 0, from, pixels);
            for (int plane = 0; plane < SPRITE_PLANES; plane++)
                for (int x = start; x < stop; x++)
                    sprite->planes[plane][row + x] = pixels[plane][0];
        }
    }
}

// Both planes are 0 outside the box's rows and columns, as far as the taps reach.
static void smear_plane(const float *from, float *to, Box box, int stride, ptrdiff_t near, ptrdiff_t far,
                        float part, float weight) {
    float near_weight = weight * (1 - part), far_weight = weight * part, own_weight = 1 - 2 * weight;
    for (int y = box.y; y < box.y + box.height; y++) {
        for (int x = box.x; x < box.x + box.width; x += LANES) {
            const float *pixel = from + (ptrdiff_t)y * stride + x;
            vfloat sum = own_weight * vload(pixel) +
                         near_weight * (vload(pixel + near) + vload(pixel - near)) +
                         far_weight * (vload(pixel + far) + vload(pixel - far));
            vstore(to + (ptrdiff_t)y * stride + x, vkeep(vlanes_int() + x < box.x + box.width, sum));
        }
    }
}

// Zeroes the planes, which lie one under another with gaps that no tap can cross. Returns a spare one.
static float *clear_planes(Sprite *sprite, const Smear *smear) {
    Box tap = {0};
    for (int pass = 0; pass < smear->count; pass++)
        tap = box_union(tap, smear_grow(smear, pass, 1, (Box){0, 0, 1, 1}));
    sprite->stride = round_up(sprite->box.width + max_int(1 - tap.x, LANES), LANES);
    size_t gap = (size_t)(2 - tap.y) * (size_t)sprite->stride,
           each = (size_t)sprite->box.height * (size_t)sprite->stride + gap;
    size_t size = gap + each * (SPRITE_PLANES + (smear->count > 0));
    if (size > sprite->capacity) {
        memory_free(sprite->storage);
        sprite->storage = memory_allocate((sprite->capacity = size) * sizeof(float));
    }
    memset(sprite->storage, 0, size * sizeof(float));
    for (int plane = 0; plane < SPRITE_PLANES; plane++)
        sprite->planes[plane] = sprite->storage + gap + each * (size_t)plane;
    return sprite->storage + gap + each * SPRITE_PLANES;
}

void SIMD(sprite_make)(Sprite *sprite, const SpriteSource *source, const Patch *patch, Box extent, Box wanted,
                       const Smear *smear) {
    Box filled = box_intersection(extent, smear_grow(smear, 0, smear->count, wanted));
    sprite->box = box_is_empty(filled) ? (Box){0} : box_grow(smear_grow(smear, 0, smear->count, filled), 1);
    if (box_is_empty(filled))
        return;
    float *spare = clear_planes(sprite, smear);
    copy_patch(sprite, source, patch, filled);

    ptrdiff_t along = smear->is_level ? 1 : sprite->stride, aside = smear->is_level ? sprite->stride : 1;
    Box box = {filled.x - sprite->box.x, filled.y - sprite->box.y, filled.width, filled.height};
    // Short taps first, while the picture is small. It only grows, so each pass overwrites all of the last.
    for (int index = smear->count - 1; index >= 0; index--) {
        Pass pass = smear->passes[index];
        box = smear_grow(smear, index, 1, box);
        float offset = smear->slope * (float)pass.along;
        ptrdiff_t near = pass.along * along + (ptrdiff_t)floorf(offset) * aside;
        for (int plane = 0; plane < SPRITE_PLANES; plane++) {
            smear_plane(sprite->planes[plane], spare, box, sprite->stride, near, near + aside,
                        offset - floorf(offset), pass.weight);
            float *smeared = spare;
            spare = sprite->planes[plane];
            sprite->planes[plane] = smeared;
        }
    }
}
