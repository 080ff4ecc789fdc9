// Each pixel of the tile looks up the sprite through the inverse of its affine map, so a surface that
// stretches has no cracks. Patches of one surface add up, and a surface hides those behind it by its
// coverage. Whatever is still open in the end takes the mean of what was drawn.
#include "draw.h"

#include "base/memory.h"
#include "map.h"
#include "simd/vector.h"

enum { TILE_PIXELS = TILE_WIDTH * TILE_HEIGHT };
// Whether surfaces may hide one another is decided for blocks of this size.
enum { BLOCK = 16, BLOCK_COLUMNS = TILE_WIDTH / BLOCK, BLOCK_ROWS = TILE_HEIGHT / BLOCK };

#define MOMENTS_PER_PIXEL 2
#define CLOSED 1e-4f
#define SLIP 0.1f // pixels

// What one vector of pixels holds at one moment.
typedef struct {
    vfloat open;    // the share that nothing covers yet
    vfloat ahead;   // the share that was open before the surface that is being drawn
    vfloat surface; // a number that tells that surface's motion from others'
} Cover;

struct Easel {
    vfloat sums[TILE_PIXELS / LANES][SPRITE_PLANES];
    Cover covers[MOST_MOMENTS][TILE_PIXELS / LANES];
    bool contested[BLOCK_COLUMNS][BLOCK_ROWS];
    Sprite sprite;
};

Easel *SIMD(easel_new)(void) {
    Easel *easel = memory_allocate(sizeof(Easel));
    easel->sprite = (Sprite){0};
    return easel;
}

void SIMD(easel_free)(Easel *easel) {
    memory_free(easel->sprite.storage);
    memory_free(easel);
}

VECTOR_INLINE void corner_weights(vint lanes, vfloat right, vfloat down, vfloat weights[4]) {
    vfloat below = vkeep(lanes, down), above = vkeep(lanes, 1 - down);
    weights[1] = above * right, weights[0] = above - weights[1];
    weights[3] = below * right, weights[2] = below - weights[3];
}

VECTOR_INLINE vfloat weigh_corners(const float *pixels, int stride, const vfloat weights[4]) {
    return weights[0] * vload(pixels) + weights[1] * vload(pixels + 1) + weights[2] * vload(pixels + stride) +
           weights[3] * vload(pixels + stride + 1);
}

// Bilinear. Neighbouring lanes nearly always lie the same whole distance from their samples, and each such
// group is served by plain loads. False if all are empty.
VECTOR_INLINE bool look_up(const Sprite *sprite, vint lanes, vfloat x, vfloat y,
                           vfloat samples[SPRITE_PLANES]) {
    vint column = vto_int(x), row = vto_int(y), starts = row * sprite->stride + column - vlanes_int();
    vfloat right = x - vfrom_int(column), down = y - vfrom_int(row);
    UNROLLED_FOR (int plane = 0; plane < SPRITE_PLANES; plane++)
        samples[plane] = vsplat(0);
    bool any = false;
    for (unsigned waiting = vbits(lanes); waiting;) {
        int start = starts[__builtin_ctz(waiting)];
        vint group = lanes & (starts == start);
        waiting &= ~vbits(group);
        vfloat weights[4];
        corner_weights(group, right, down, weights);
        vfloat coverage = weigh_corners(sprite->planes[COVERAGE] + start, sprite->stride, weights);
        if (!vany(coverage > 0))
            continue;
        any = true;
        samples[COVERAGE] += coverage;
        UNROLLED_FOR (int plane = 0; plane < COVERAGE; plane++)
            samples[plane] += weigh_corners(sprite->planes[plane] + start, sprite->stride, weights);
    }
    return any;
}

typedef struct {
    Map to_sprite;  // from the tile's pixels
    Affine surface; // of the sprite's pixels; see Cover
    float slips[2]; // how far samples may be misplaced along each axis
    float likeness; // surfaces that differ by less are the same
    Box box;        // of the tile
} Stroke;

// The share of the samples that shows.
VECTOR_INLINE vfloat pass_through(Cover *cover, vfloat coverage, vfloat surface, float likeness) {
    vint drawn = coverage > 0;
    cover->ahead = vselect(drawn & (vabs(surface - cover->surface) > likeness), cover->open, cover->ahead);
    cover->surface = vselect(drawn, surface, cover->surface);
    vfloat shown = vmin(cover->open / vmax(coverage, vsplat(1e-20f)), cover->ahead);
    cover->open = vmax(cover->open - shown * coverage, vsplat(0));
    return shown;
}

// `covers` is NULL where nothing can hide anything.
VECTOR_INLINE void deposit(Easel *easel, Cover *covers, int place, const vfloat samples[SPRITE_PLANES],
                           vfloat surface, float likeness) {
    vfloat shown = covers ? pass_through(&covers[place], samples[COVERAGE], surface, likeness) : vsplat(1);
    UNROLLED_FOR (int plane = 0; plane < SPRITE_PLANES; plane++)
        easel->sums[place][plane] += shown * samples[plane];
}

// Draws some rows of one column of vectors, under any map.
VECTOR_INLINE void draw_warped(Easel *easel, Cover *covers, const Stroke *stroke, int column, int top,
                               int bottom) {
    const Sprite sprite = easel->sprite;
    const Map map = stroke->to_sprite;
    float last_x = (float)(sprite.box.width - 1), last_y = (float)(sprite.box.height - 1);
    vfloat columns = vlanes() + (float)column;
    vfloat top_x = map.x.value + map.x.across * columns, top_y = map.y.value + map.y.across * columns;
    for (int row = top; row < bottom; row++) {
        int place = column / LANES * TILE_HEIGHT + row;
        vfloat x = top_x + map.x.down * (float)row, y = top_y + map.y.down * (float)row,
               samples[SPRITE_PLANES];
        vint lanes = (x > 0) & (x < last_x) & (y > 0) & (y < last_y);
        if (covers)
            lanes &= covers[place].open > CLOSED;
        if (look_up(&sprite, lanes, vkeep(lanes, x), vkeep(lanes, y), samples))
            deposit(easel, covers, place, samples,
                    stroke->surface.value + stroke->surface.across * x + stroke->surface.down * y,
                    stroke->likeness);
    }
}

// The same where every pixel lies the same whole `shift` from its samples, which takes far fewer steps.
VECTOR_INLINE void draw_shifted(Easel *easel, Cover *covers, const Stroke *stroke, int column, int top,
                                int bottom, Point shift) {
    const Sprite sprite = easel->sprite;
    const Stroke own = *stroke;
    top = max_int(top, -shift.y), bottom = min_int(bottom, sprite.box.height - 1 - shift.y);
    vfloat columns = vlanes() + (float)column, x = columns + (float)shift.x;
    vint lanes = (x >= 0) & (x < (float)(sprite.box.width - 1));
    if (top >= bottom || !vany(lanes))
        return;
    vfloat top_right = own.to_sprite.x.value + own.to_sprite.x.across * columns - x;
    vfloat top_down = own.to_sprite.y.value + own.to_sprite.y.across * columns - (float)shift.y;
    vfloat top_surface = own.surface.value + own.surface.across * x + own.surface.down * (float)shift.y;
    // The loads are unaligned, and so the dearest part: each row's lower corners are the next one's upper
    // ones.
    ptrdiff_t start = (ptrdiff_t)(top + shift.y) * sprite.stride + column + shift.x;
    vfloat lefts[SPRITE_PLANES], rights[SPRITE_PLANES];
    UNROLLED_FOR (int plane = 0; plane < SPRITE_PLANES; plane++)
        lefts[plane] = vload(sprite.planes[plane] + start),
        rights[plane] = vload(sprite.planes[plane] + start + 1);
    for (int row = top; row < bottom; row++) {
        vfloat right = vclamp(top_right + own.to_sprite.x.down * (float)row, 0, 1), samples[SPRITE_PLANES],
               weights[4];
        corner_weights(lanes, right, vclamp(top_down + (own.to_sprite.y.down - 1) * (float)row, 0, 1),
                       weights);
        start += sprite.stride;
        UNROLLED_FOR (int plane = 0; plane < SPRITE_PLANES; plane++) {
            samples[plane] = weights[0] * lefts[plane] + weights[1] * rights[plane];
            lefts[plane] = vload(sprite.planes[plane] + start),
            rights[plane] = vload(sprite.planes[plane] + start + 1);
            samples[plane] += weights[2] * lefts[plane] + weights[3] * rights[plane];
        }
        deposit(easel, covers, column / LANES * TILE_HEIGHT + row, samples,
                top_surface + own.surface.down * (float)row, own.likeness);
    }
}

// Whether one whole shift serves a box, if samples may be misplaced by `slip`. `own` is the identity's share.
VECTOR_INLINE bool find_shift(Affine map, Affine own, Box box, float slip, int *shift) {
    Affine offset = {map.value, map.across - own.across, map.down - own.down};
    float across = (float)(box.width - 1) / 2, down = (float)(box.height - 1) / 2;
    float middle = affine_at(offset, (float)box.x + across, (float)box.y + down),
          whole = floorf(clamp_float(middle, -1e6f, 1e6f));
    *shift = (int)whole;
    return fabsf(middle - whole - 0.5f) + fabsf(offset.across) * across + fabsf(offset.down) * down <=
           0.5f + slip;
}

// Rows of one block. If no one shift serves them all, one may serve each half.
static void draw_block(Easel *easel, int moment, const Stroke *stroke, int column, int top, int bottom) {
    const int least_rows = 6;
    Cover *covers = easel->contested[column / BLOCK][top / BLOCK] ? easel->covers[moment] : NULL;
    Box block = {column / BLOCK * BLOCK, top, BLOCK, bottom - top};
    Point shift;
    if (find_shift(stroke->to_sprite.x, (Affine){0, 1, 0}, block, stroke->slips[0], &shift.x) &&
        find_shift(stroke->to_sprite.y, (Affine){0, 0, 1}, block, stroke->slips[1], &shift.y)) {
        if (covers)
            draw_shifted(easel, covers, stroke, column, top, bottom, shift);
        else
            draw_shifted(easel, NULL, stroke, column, top, bottom, shift);
    } else if (block.height >= least_rows &&
               fabsf(stroke->to_sprite.x.across - 1) * BLOCK < 2 * stroke->slips[0] + 0.5f &&
               fabsf(stroke->to_sprite.y.across) * BLOCK < 2 * stroke->slips[1] + 0.5f) {
        draw_block(easel, moment, stroke, column, top, (top + bottom) / 2);
        draw_block(easel, moment, stroke, column, (top + bottom) / 2, bottom);
    } else {
        draw_warped(easel, covers, stroke, column, top, bottom);
    }
}

static void draw_stroke(Easel *easel, int moment, const Stroke *stroke) {
    Box box = stroke->box;
    for (int column = box.x / LANES * LANES; !box_is_empty(box) && column < box.x + box.width;
         column += LANES)
        for (int top = box.y; top < box.y + box.height; top = top / BLOCK * BLOCK + BLOCK)
            draw_block(easel, moment, stroke, column, top,
                       min_int(top / BLOCK * BLOCK + BLOCK, box.y + box.height));
}

static float likeness_of(const Flight *flight) {
    return 0.7f + 0.025f * flight->length;
}

// Any mixture of the velocity's two components would do: surfaces that it confuses are only added.
static void set_surface(const Scene *scene, const Flight *flight, Box origin, Stroke *stroke) {
    float reach = shutter_reach(scene->shutter);
    Affine x = flight->patch->paths[VELOCITY_X], y = flight->patch->paths[VELOCITY_Y];
    Affine mixed = {(x.value + 0.73f * y.value) * reach, (x.across + 0.73f * y.across) * reach,
                    (x.down + 0.73f * y.down) * reach};
    stroke->surface = (Affine){affine_at(mixed, (float)origin.x, (float)origin.y), mixed.across, mixed.down};
    stroke->likeness = likeness_of(flight);
}

static void draw_flight(const Drawing *drawing, Box tile, const Flight *flight, int moments, Easel *easel) {
    const Patch *patch = flight->patch;
    Box cell = cell_box(drawing->scene, patch->cell), view = moved(tile, -cell.x, -cell.y), wanted = {0};
    Box smeared = box_grow(smear_grow(&flight->smear, 0, flight->smear.count, flight->extent), 1);
    Map maps[MOST_MOMENTS], inverses[MOST_MOMENTS];
    bool shows[MOST_MOMENTS];
    for (int moment = 0; moment < moments; moment++) {
        maps[moment] = map_at(patch, time_of(drawing->scene->shutter, moment, moments));
        shows[moment] = invert(maps[moment], &inverses[moment]);
        if (shows[moment])
            wanted =
                box_union(wanted, box_intersection(box_grow(mapped_box(inverses[moment], view), 1), smeared));
    }
    if (box_is_empty(wanted))
        return;
    const SpriteSource source = {drawing->values, drawing->layers->cells[patch->cell],
                                 &drawing->patches[patch->cell], cell};
    SIMD(sprite_make)(&easel->sprite, &source, patch, flight->extent, wanted, &flight->smear);
    Box origin = easel->sprite.box;
    Stroke stroke;
    set_surface(drawing->scene, flight, origin, &stroke);
    // Along the smear, a longer slip does not show.
    stroke.slips[0] = stroke.slips[1] = SLIP;
    if (flight->smear.count)
        stroke.slips[!flight->smear.is_level] =
            min_float(SLIP + 0.15f * (float)flight->smear.passes[0].along,
                      SLIP / max_float(fabsf(flight->smear.slope), 0.05f));
    for (int moment = 0; moment < moments && !box_is_empty(origin); moment++) {
        if (!shows[moment])
            continue;
        stroke.box = moved(box_intersection(mapped_box(maps[moment], origin), view), -view.x, -view.y);
        stroke.to_sprite = inverses[moment];
        stroke.to_sprite.x.value =
            affine_at(inverses[moment].x, (float)view.x, (float)view.y) - (float)origin.x;
        stroke.to_sprite.y.value =
            affine_at(inverses[moment].y, (float)view.x, (float)view.y) - (float)origin.y;
        draw_stroke(easel, moment, &stroke);
    }
}

// A pixel that nothing has reached stays as it was, and so does one that only its own still value has.
static void develop(const Drawing *drawing, Box tile, const Easel *easel) {
    for (int y = 0; y < tile.height; y++) {
        for (int x = 0; x < tile.width; x += LANES) {
            const vfloat *sums = easel->sums[x / LANES * TILE_HEIGHT + y];
            UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
                vfloat own = vload(plane_row(&drawing->values[channel], tile.y + y) + tile.x + x),
                       mean = sums[channel] / sums[COVERAGE];
                vstore(plane_row(&drawing->result[channel], tile.y + y) + tile.x + x,
                       vselect((sums[COVERAGE] > 1e-3f) & (vabs(mean - own) > 1e-6f * vabs(own)), mean, own));
            }
        }
    }
}

// Marks the blocks that a split cell reaches, or patches of different motions.
static void find_contests(const Drawing *drawing, Box tile, const Flight *const *flights, int count,
                          Easel *easel) {
    float reach = shutter_reach(drawing->scene->shutter);
    Path firsts[BLOCK_COLUMNS][BLOCK_ROWS];
    bool reached[BLOCK_COLUMNS][BLOCK_ROWS] = {0};
    memset(easel->contested, 0, sizeof easel->contested);
    for (int index = 0; index < count; index++) {
        const Patch *patch = flights[index]->patch;
        Box box = moved(box_intersection(flights[index]->swept, tile), -tile.x, -tile.y),
            cell = cell_box(drawing->scene, patch->cell);
        float likeness = likeness_of(flights[index]);
        for (int column = box.x / BLOCK; column * BLOCK < box.x + box.width; column++) {
            for (int row = box.y / BLOCK; row * BLOCK < box.y + box.height; row++) {
                Path path;
                for (int term = 0; term < PATH_TERMS; term++)
                    path.terms[term] =
                        affine_at(patch->paths[term], (float)(tile.x + column * BLOCK - cell.x),
                                  (float)(tile.y + row * BLOCK - cell.y));
                if (!reached[column][row])
                    firsts[column][row] = path;
                reached[column][row] = true;
                easel->contested[column][row] |=
                    drawing->layers->cells[patch->cell] ||
                    path_squared_distance(path, firsts[column][row], reach) > likeness * likeness;
            }
        }
    }
}

void SIMD(draw_tile)(const Drawing *drawing, Box tile, const Flight *const *flights, int count,
                     Easel *easel) {
    float length = 0;
    for (int index = 0; index < count; index++)
        length = max_float(length, flights[index]->length);
    int moments = (int)clamp_float(ceilf(length * MOMENTS_PER_PIXEL), 1, MOST_MOMENTS);
    memset(easel->sums, 0, sizeof easel->sums);
    find_contests(drawing, tile, flights, count, easel);
    for (int moment = 0; moment < moments; moment++)
        for (int first = 0; first < TILE_PIXELS / LANES; first += BLOCK)
            for (int row = 0;
                 easel->contested[first / TILE_HEIGHT * LANES / BLOCK][first % TILE_HEIGHT / BLOCK] &&
                 row < BLOCK;
                 row++)
                easel->covers[moment][first + row] = (Cover){vsplat(1), vsplat(1), vsplat(0)};
    for (int index = 0; index < count; index++)
        draw_flight(drawing, tile, flights[index], moments, easel);
    develop(drawing, tile, easel);
}
