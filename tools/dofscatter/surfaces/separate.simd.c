// The second pass: decides each pixel's front and back surfaces, and notes the slices that they fall in.
#include "unmix.h"

// A backdrop that will be blurred this much, and twice and four times this, serves two, four and eight rows.
#define COARSE_BACKDROP 5.0f
enum { SEARCH_ROWS = 8 };

// An edge between two surfaces that are both blurred this much, and neither twice as much as the other, looks
// the same whichever of them its mixed pixels go to. That fails beside something GLARE times as bright as is
// typical.
#define UNMIXED_RADIUS 16.0f
#define GLARE 16.0f

// The search for a backdrop, as it goes down a column of vectors.
typedef struct {
    Backdrop backdrop;
    vint kept;           // the lanes in which it was found, whether or not it lies behind the current row
    vfloat front_radius; // that it was sought behind
} Search;

enum { VECTORS = PATCH / LANES, DILATED_LEFT = PATCH / 2 };

// The work on one patch.
typedef struct {
    const Surfaces *surfaces;
    Patch *patch;
    Room *room;
    int left, top;
    Outlook outlook;
    Search searches[VECTORS];
    vfloat backdrop_values[VECTORS][MOST_VALUES];
    bool backdrop_changed;
    const float *backdrop_row; // NULL, or the values of an earlier row that were just the backdrop's
    float dilated[PATCH + 2 * UNMIX_REACH][DILATED_WIDTH];
    BackSurface back;
    uint16_t rows[SAMPLE_KINDS][SLICE_COUNT + 1];
} Separation;

static void dilate(Separation *work) {
    const Plane *radius = &work->surfaces->scene->radius;
    for (int x = 0; x < DILATED_WIDTH; x += LANES) {
        vfloat above = {0}, middle = {0};
        for (int y = -2; y < PATCH + 2 * UNMIX_REACH; y++) {
            int row = min_int(work->top + y + 1 - UNMIX_REACH, radius->height);
            const float *from = plane_row(radius, row) + work->left + x - DILATED_LEFT;
            vfloat below = vmax(vmax(vload(from - 1), vload(from)), vload(from + 1));
            if (y >= 0)
                vstore(&work->dilated[y][x], vmax(vmax(above, middle), below));
            above = middle;
            middle = below;
        }
    }
}

VECTOR_INLINE vint is_sharper(vfloat radius, vfloat other) {
    return vabs(other) - vabs(radius) > silhouette_jump(other);
}

// A pixel pairs with the nearest or the farthest radius around it, whichever differs more from its own.
VECTOR_INLINE Split find_edges(const Surfaces *surfaces, ptrdiff_t at, const float *dilated, bool glares) {
    ptrdiff_t stride = surfaces->stride;
    const float *radii = surfaces->scene->radius.pixels + at;
    vfloat radius = vload(radii), nearest = radius, farthest = vload(dilated);
    UNROLLED_FOR (int index = 0; index < 9; index++)
        nearest = vmin(nearest, vload(radii + (index / 3 - 1) * stride + index % 3 - 1));
    Split split = {
        .touches = farthest - nearest > silhouette_jump(nearest), .share = vsplat(1), .dilated = dilated};
    nearest = vselect(split.touches, nearest, vload(surfaces->eroded.pixels + at));
    // Where three surfaces meet, a farther one that is sharper comes first: its blur would not close over a
    // gap.
    vfloat wider = vmax(vmax(vload(dilated - 1), vload(dilated + 1)),
                        vmax(vload(dilated - DILATED_WIDTH), vload(dilated + DILATED_WIDTH)));
    farthest = vselect(split.touches & ~is_sharper(wider, farthest), farthest, wider);
    split.depth_is_front = (radius - nearest <= farthest - radius) | is_sharper(farthest, radius);
    split.edge = vmax(farthest - radius, radius - nearest) > silhouette_jump(nearest);
    if (!glares)
        split.edge &= ~(((nearest > UNMIXED_RADIUS) & (farthest < 2 * nearest)) |
                        ((farthest < -UNMIXED_RADIUS) & (nearest > 2 * farthest)));
    split.front_radius = vselect(split.edge & ~split.depth_is_front, nearest, radius);
    split.back_radius = vselect(split.edge & split.depth_is_front, farthest, radius);
    return split;
}

// What a clean plate shows takes the place of the guess; the nearest plate that lies behind the pixel counts.
VECTOR_INLINE void take_plates(const Scatter *scatter, ptrdiff_t at, vfloat beyond, Backdrop *backdrop) {
    for (int index = scatter->plate_count - 1; index >= 0; index--) {
        const Subject *plate = &scatter->plates[index];
        Backdrop shown = {.radius = vload(plate->scene->radius.pixels + at)};
        load_color(plate->scene, at, shown.color);
        vfloat alpha = shown.color[ALPHA];
        vint lanes = (shown.radius > beyond) & (alpha > 0.5f);
        UNROLLED_FOR (int channel = 0; channel < 4; channel++)
            shown.color[channel] /= alpha;
        backdrop_replace(backdrop, lanes, &shown);
        for (int value = plate->own_count; value < plate->count; value++)
            backdrop->values[value] =
                vselect(lanes, vload(plate->values[value].pixels + at) / alpha, backdrop->values[value]);
    }
}

// Returns whether the backdrop's values may have changed.
VECTOR_INLINE bool update_search(const Surfaces *surfaces, const Patch *patch, int x, int y,
                                 const Split *split, Outlook *outlook, Search *search) {
    Backdrop *backdrop = &search->backdrop;
    vfloat beyond = split->front_radius + silhouette_jump(split->front_radius);
    vint wanted = beyond < patch->farthest_back, still_good = {0};
    vfloat front = split->front_radius;
    if (y % SEARCH_ROWS) {
        // Skipping this row lets one search serve twice `run` rows, which only a wide enough blur hides.
        int run = 1 << __builtin_ctz((unsigned)y);
        vint serves = search->kept & (vabs(backdrop->radius) > COARSE_BACKDROP * (float)run) &
                      (backdrop->radius > beyond);
        // Away from silhouettes, a search that found nothing is not repeated in the very next row.
        vint still_absent = ~search->kept & ~split->edge & vsplat_int(y % 2 ? -1 : 0);
        still_good = same_surface(front, search->front_radius) & (serves | still_absent);
    } else {
        // Lanes that show a blurred backdrop now get ready for what comes in front of it in the next rows.
        const float *eroded = plane_row(&surfaces->eroded, y) + x;
        vfloat nearest =
            vmin(vload(eroded + 2 * surfaces->stride), vload(eroded + (SEARCH_ROWS - 3) * surfaces->stride));
        front = vselect(~wanted & (vabs(front) > 2 * COARSE_BACKDROP), nearest, front);
        search->kept = (vint){0};
    }
    vfloat bar = front + silhouette_jump(front);
    vint sought = ~still_good & (bar < patch->farthest_back);
    search->front_radius = vselect(sought, front, search->front_radius);
    bar = vselect(sought, bar, vsplat(INFINITY));
    backdrop->found = search->kept;
    bool changed = vany(sought) && SIMD(find_backdrop)(surfaces, x, y, &bar, outlook, backdrop);
    search->kept = backdrop->found;
    backdrop->found &= wanted;
    take_plates(surfaces->scatter, y * surfaces->stride + x, beyond, backdrop);
    return changed || surfaces->scatter->plate_count;
}

// A vague backdrop is hidden at a larger radius than its own. Hidden samples occlude nothing, so that only
// blurs it.
VECTOR_INLINE vfloat hidden_radius(const Backdrop *backdrop, vfloat front_radius) {
    vfloat size = vsqrt(backdrop->radius * backdrop->radius + backdrop->vagueness * backdrop->vagueness);
    vfloat in_front = vselect(-size > front_radius + 1, -size, backdrop->radius);
    return vselect(backdrop->radius < 0, in_front, size);
}

// Returns the lanes whose two surfaces an antialiased depth pass has measured.
VECTOR_INLINE vint take_measured(const DefocusScene *scene, ptrdiff_t at, Split *split) {
    vfloat own = vload(scene->radius.pixels + at), other = vload(scene->coverage->other_radius.pixels + at);
    vint measured = vload(scene->coverage->share.pixels + at) >= 0;
    vfloat front = vmin(own, other);
    split->front_radius = vselect(measured, front, split->front_radius);
    split->back_radius = vselect(measured, vmax(own, other), split->back_radius);
    split->edge |= measured;
    return measured;
}

// x and y count from the patch's corner. `back` gets the back surface's values, if there is one.
VECTOR_INLINE Split split_pixels(Separation *work, int x, int y, float *back) {
    const Surfaces *surfaces = work->surfaces;
    ptrdiff_t at = (work->top + y) * surfaces->stride + work->left + x;
    vfloat radius = vload(surfaces->scene->radius.pixels + at);
    // A deep frame's layers are not mixed, and need only what lies behind them.
    Split split = surfaces->deep ? (Split){.front_radius = radius, .back_radius = radius, .share = vsplat(1)}
                                 : find_edges(surfaces, at, &work->dilated[y + UNMIX_REACH][x + DILATED_LEFT],
                                              work->patch->near_light ||
                                                  work->patch->peak > GLARE * work->patch->typical);
    vint measured = surfaces->scene->coverage ? take_measured(surfaces->scene, at, &split) : (vint){0};
    Search *search = &work->searches[x / LANES];
    const Backdrop *backdrop = &search->backdrop;
    work->backdrop_changed |=
        update_search(surfaces, work->patch, work->left + x, work->top + y, &split, &work->outlook, search);
    split.back_radius = vselect(backdrop->found & ~split.edge, hidden_radius(backdrop, split.front_radius),
                                split.back_radius);
    for (int value = 0; value < surfaces->value_count; value++)
        vstore(back + value * PATCH,
               value < surfaces->own_count ? backdrop->color[value] : backdrop->values[value]);
    split.back = back;
    split.near_light = work->patch->near_light;
    split.edge &= ~measured;
    if (vany(split.edge))
        SIMD(unmix)(surfaces, at, backdrop, &split);
    if (vany(measured))
        SIMD(unmix_measured)(surfaces, at, &measured, &split);
    split.edge |= measured;
    return split;
}

VECTOR_INLINE void note_slices(Separation *work, Samples samples, int y, vint present, vfloat position) {
    // Most vectors lie within a slice or two, so take them a slice at a time.
    vint below = vto_int(vfloor(position)), between = position > vfrom_int(below);
    for (unsigned lanes = vbits(present); lanes;) {
        int slice = below[__builtin_ctz(lanes)];
        vint same = present & (below == slice);
        uint16_t *rows = &work->rows[samples][slice + LAST_SLICE];
        rows[0] |= (uint16_t)(1 << y);
        rows[1] |= (uint16_t)(vany(same & between) << y);
        lanes &= ~vbits(same);
    }
}

VECTOR_INLINE vfloat position_of(const Surfaces *surfaces, vfloat radius) {
    vfloat position = vclamp(slice_position(radius * surfaces->extent), -LAST_SLICE, LAST_SLICE);
    return vfloor(position * POSITION_ONE + 0.5f) * (1.0f / POSITION_ONE);
}

// Places the layers of a deep frame among the slices, and adds their light to the patch's.
static void place_layers(Separation *work, ptrdiff_t at, int y) {
    const Strip *strip = strip_at(work->surfaces->deep, at);
    Patch *patch = work->patch;
    int lane = strip_lane(at);
    for (StripLayer *layer = strip->layers; layer < strip->layers + strip->count; layer++) {
        vfloat position = position_of(work->surfaces, vload(layer->radius + lane)), color[4];
        vfloat transmittance = vload(layer->transmittance + lane);
        vint present = vload(layer->alpha + lane) > 0;
        vstore(layer->position + lane, vselect(present, position, vsplat(-2 * LAST_SLICE)));
        vstore(layer->kept + lane, vsplat(1));
        note_slices(work, SAMPLES_VISIBLE, y, present & (transmittance > 0), position);
        note_slices(work, SAMPLES_OCCLUDED, y, present & (transmittance < 1), position);
        UNROLLED_FOR (int channel = 0; channel < 3; channel++)
            color[channel] = vload(layer->values[channel] + lane);
        patch->light += vsum(brightness_of(color) * transmittance);
        patch->peak = max_float(patch->peak, vgreatest(brightness_of(color)));
    }
}

VECTOR_INLINE void note_front(Separation *work, int x, int y, vfloat position, vfloat share, int16_t *row) {
    const Surfaces *surfaces = work->surfaces;
    vstore_int16(row + x, position * POSITION_ONE);
    if (!surfaces->deep) {
        note_slices(work, SAMPLES_VISIBLE, y, share > 0, position);
        return;
    }
    ptrdiff_t at = (work->top + y) * surfaces->stride + work->left + x;
    vfloat transmittance = vload(surfaces->deep->transmittance.pixels + at);
    note_slices(work, SAMPLES_VISIBLE, y, transmittance > 0, position);
    note_slices(work, SAMPLES_OCCLUDED, y, transmittance < 1, position);
    place_layers(work, at, y);
}

VECTOR_INLINE bool any_is_set(const float *values, int rows, ptrdiff_t stride) {
    vint set = {0};
    for (int y = 0; y < rows; y++)
        UNROLLED_FOR (int x = 0; x < PATCH; x += LANES)
            set |= (vint)vload(values + y * stride + x);
    return vany(set != 0);
}

// Returns whether the row has a back surface.
VECTOR_INLINE bool separate_row(Separation *work, int y, int16_t *front_row) {
    const Surfaces *surfaces = work->surfaces;
    size_t size = (size_t)surfaces->value_count * PATCH * sizeof(float);
    float *values = room_peek(work->room, size);
    bool has_back = false, has_edge = false;
    work->backdrop_changed = false;
    for (int x = 0; x < PATCH; x += LANES) {
        Split split = split_pixels(work, x, y, values + x);
        vfloat front = position_of(surfaces, split.front_radius),
               back = position_of(surfaces, split.back_radius);
        // Rounded up, so the back takes no more than there is.
        vfloat parts = vselect(back > front, -vfloor(split.share * -PART_ONE), vsplat(PART_ONE));
        note_front(work, x, y, front, parts, front_row);
        note_slices(work, SAMPLES_VISIBLE, y, parts < PART_ONE, back);
        note_slices(work, SAMPLES_HIDDEN, y, (back > front) & (parts > 0), back);
        vstore_int16(&work->back.positions[y][x], back * POSITION_ONE);
        vstore_int16(&work->back.shares[y][x], parts);
        has_back |= vany(back > front);
        work->patch->mixed_rows |= (uint16_t)(vany(parts < PART_ONE) << y);
        has_edge |= vany(split.edge);
    }
    if (work->backdrop_changed)
        work->backdrop_row = NULL;
    if (!has_back)
        return false;
    if (!has_edge && work->backdrop_row) {
        work->back.values[y] = work->backdrop_row;
        return true;
    }
    work->back.values[y] = room_take(work->room, size);
    work->backdrop_row = has_edge ? work->backdrop_row : values;
    for (int value = surfaces->own_count; value < surfaces->value_count; value++) {
        ValueSet set = (ValueSet)any_is_set(values + value * PATCH, 1, 0) << value;
        work->patch->values[SAMPLES_HIDDEN] |= set;
        work->patch->values[SAMPLES_VISIBLE] |= has_edge ? set : 0;
    }
    return true;
}

static void separate_rows(Separation *work, int height, PatchRow *front) {
    const Surfaces *surfaces = work->surfaces;
    if (!surfaces->deep)
        dilate(work);
    for (int index = 0; index < VECTORS; index++) {
        work->searches[index] = (Search){{.values = work->backdrop_values[index]}};
        memset(work->backdrop_values[index], 0, (size_t)surfaces->value_count * sizeof(vfloat));
    }
    static const float zeros[MOST_VALUES * PATCH];
    for (int y = 0; y < PATCH; y++)
        work->back.values[y] = zeros;
    work->backdrop_row = NULL;
    work->outlook.known = 0;
    bool has_back = false;
    for (int y = 0; y < height; y++)
        has_back |= separate_row(work, y, front[y]);
    if (has_back)
        work->patch->back = memcpy(room_take(work->room, sizeof work->back), &work->back, sizeof work->back);
}

static void keep_rows(Separation *work, Samples samples) {
    const uint16_t *rows = work->rows[samples];
    SliceSet slices = 0;
    for (int first = 0; first < SLICE_COUNT; first += LANES)
        slices |= (SliceSet)vbits(vload_int16((const int16_t *)rows + first) != 0) << first;
    if (!slices)
        return;
    int nearest = slice_nearest(slices);
    size_t size = (size_t)(slice_farthest(slices) - nearest + 1) * sizeof *rows;
    work->patch->slices[samples] = slices;
    work->patch->nearest[samples] = (int8_t)nearest;
    work->patch->rows[samples] = memcpy(room_take(work->room, size), rows + nearest + LAST_SLICE, size);
}

// A column of patches has more rows than the processor can follow by itself.
VECTOR_INLINE void prefetch_ahead(const Surfaces *surfaces, ptrdiff_t corner, int height, bool has_edges) {
    for (int y = 0; y < height; y++) {
        ptrdiff_t at = corner + y * surfaces->stride + 3 * PATCH;
        __builtin_prefetch(surfaces->scene->radius.pixels + at, 0, 2);
        for (int value = has_edges ? 0 : surfaces->own_count; value < surfaces->value_count; value++)
            __builtin_prefetch(surfaces->values[value].pixels + at, 0, 2);
        if (has_edges)
            __builtin_prefetch(surfaces->eroded.pixels + at, 0, 2);
    }
}

void SIMD(separate_patch)(const Surfaces *surfaces, int column, int row, Room *room) {
    Separation work;
    Patch *patch = work.patch = patch_at(surfaces, column, row);
    work.surfaces = surfaces;
    work.room = room;
    work.left = column * PATCH;
    work.top = row * PATCH;
    memset(work.rows, 0, sizeof work.rows);
    int height = min_int(PATCH, surfaces->height - work.top);
    ptrdiff_t corner = work.top * surfaces->stride + work.left;

    for (Samples samples = 0; samples < SAMPLE_KINDS; samples++)
        patch->values[samples] = value_bit(surfaces->deep ? surfaces->value_count : surfaces->own_count) - 1;
    for (int value = surfaces->own_count; value < surfaces->value_count; value++)
        patch->values[SAMPLES_VISIBLE] |=
            (ValueSet)any_is_set(surfaces->values[value].pixels + corner, height, surfaces->stride) << value;

    bool has_edges = patch->farthest_back > patch->least_radius;
    prefetch_ahead(surfaces, corner, height, has_edges);
    PatchRow *front = room_take(room, PATCH * sizeof(PatchRow));
    patch->front = (const PatchRow *)front;
    if (has_edges) {
        separate_rows(&work, height, front);
    } else {
        const float *radii = surfaces->scene->radius.pixels + corner;
        for (int y = 0; y < height; y++)
            for (int x = 0; x < PATCH; x += LANES)
                note_front(&work, x, y, position_of(surfaces, vload(radii + y * surfaces->stride + x)),
                           vsplat(1), front[y]);
    }
    for (Samples samples = 0; samples < SAMPLE_KINDS; samples++)
        keep_rows(&work, samples);
}
