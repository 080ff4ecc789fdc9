// The second pass: decides each pixel's front and back surfaces, and notes the slices that they fall in.
#include "unmix.h"

// A backdrop that will be blurred this much, and twice and four times this, serves two, four and eight rows.
#define COARSE_BACKDROP 5.0f

// The search for a backdrop, as it goes down a column of vectors.
typedef struct {
    Backdrop backdrop;
    vfloat front_radius; // that it was sought behind
} Search;

VECTOR_INLINE vint is_sharper(vfloat radius, vfloat other) {
    return vabs(other) - vabs(radius) > silhouette_jump(other);
}

// A pixel pairs with the nearest or the farthest radius around it, whichever differs more from its own.
VECTOR_INLINE Split find_edges(const Surfaces *surfaces, ptrdiff_t at) {
    ptrdiff_t stride = surfaces->parts.stride;
    const float *radii = surfaces->scene->radius.pixels + at, *dilated = surfaces->dilated.pixels + at;
    vfloat radius = vload(radii), nearest = radius, farthest = vload(dilated);
    UNROLLED_FOR (int index = 0; index < 9; index++)
        nearest = vmin(nearest, vload(radii + (index / 3 - 1) * stride + index % 3 - 1));
    Split split = {.touches = farthest - nearest > silhouette_jump(nearest), .share = vsplat(1)};
    nearest = vselect(split.touches, nearest, vload(surfaces->eroded.pixels + at));
    // Where three surfaces meet, a farther one that is sharper comes first: its blur would not close over a
    // gap.
    vfloat wider = vmax(vmax(vload(dilated - 1), vload(dilated + 1)),
                        vmax(vload(dilated - stride), vload(dilated + stride)));
    farthest = vselect(split.touches & ~is_sharper(wider, farthest), farthest, wider);
    split.depth_is_front = (radius - nearest <= farthest - radius) | is_sharper(farthest, radius);
    split.edge = vmax(farthest - radius, radius - nearest) > silhouette_jump(nearest);
    split.front_radius = vselect(split.edge & ~split.depth_is_front, nearest, radius);
    split.back_radius = vselect(split.edge & split.depth_is_front, farthest, radius);
    return split;
}

// What a clean plate shows takes the place of the guess; the nearest plate that lies behind the pixel counts.
VECTOR_INLINE void take_plates(const ScatterSettings *settings, ptrdiff_t at, vfloat beyond,
                               Backdrop *backdrop) {
    for (int index = settings->plate_count - 1; index >= 0; index--) {
        const DefocusScene *plate = &settings->plates[index];
        Backdrop shown = {.radius = vload(plate->radius.pixels + at)};
        load_planes(plate->color, at, shown.color);
        load_planes(values_of(plate), at, shown.values);
        vfloat alpha = shown.color[3];
        UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
            shown.color[channel] /= alpha;
            shown.values[channel] /= alpha;
        }
        backdrop_replace(backdrop, (shown.radius > beyond) & (alpha > 0.5f), &shown);
    }
}

VECTOR_INLINE void update_search(const Surfaces *surfaces, const Patch *patch, int x, int y,
                                 const Split *split, Search *search) {
    Backdrop *backdrop = &search->backdrop;
    vfloat beyond = split->front_radius + silhouette_jump(split->front_radius);
    vint still_good = {0};
    if (y % 8) {
        // Skipping this row lets one search serve twice `run` rows, which only a wide enough blur hides.
        int run = 1 << __builtin_ctz((unsigned)y);
        vint blurred = vabs(backdrop->radius) > COARSE_BACKDROP * (float)run;
        vint serves = backdrop->found & blurred & (backdrop->radius > beyond);
        // Away from silhouettes, a search that found nothing is not repeated in the very next row.
        vint still_absent = ~backdrop->found & ~split->edge & vsplat_int(y % 2 ? -1 : 0);
        still_good = same_surface(split->front_radius, search->front_radius) & (serves | still_absent);
    }
    vint sought = ~still_good & (beyond < patch->farthest_back);
    backdrop->found &= still_good;
    search->front_radius = vselect(still_good, search->front_radius, split->front_radius);
    if (vany(sought)) {
        vfloat sought_beyond = vselect(sought, beyond, vsplat(INFINITY));
        SIMD(find_backdrop)(surfaces, x, y, &sought_beyond, patch->typical, backdrop);
    }
    take_plates(surfaces->settings, y * surfaces->parts.stride + x, beyond, backdrop);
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
    vfloat own = vload(scene->radius.pixels + at),
           other = vload(scene->coverage->other_radius.pixels + at) * scene->radius_scale;
    vint measured = vload(scene->coverage->share.pixels + at) >= 0;
    vfloat front = vmin(own, other);
    split->front_radius = vselect(measured, front, split->front_radius);
    split->back_radius = vselect(measured, vmax(own, other), split->back_radius);
    split->edge |= measured;
    return measured;
}

VECTOR_INLINE Split split_pixels(const Surfaces *surfaces, const Patch *patch, int x, int y, Search *search) {
    ptrdiff_t at = y * surfaces->parts.stride + x;
    vfloat radius = vload(surfaces->scene->radius.pixels + at);
    const Coverage *coverage = surfaces->scene->coverage;
    // A deep frame's layers are not mixed, and need only what lies behind them.
    Split split = surfaces->deep ? (Split){.front_radius = radius, .back_radius = radius, .share = vsplat(1)}
                                 : find_edges(surfaces, at);
    vint measured = coverage ? take_measured(surfaces->scene, at, &split) : (vint){0};
    const Backdrop *backdrop = &search->backdrop;
    update_search(surfaces, patch, x, y, &split, search);
    split.back_radius = vselect(backdrop->found & ~split.edge, hidden_radius(backdrop, split.front_radius),
                                split.back_radius);
    memcpy(split.back, backdrop->values, sizeof split.back);
    split.edge &= ~measured;
    split.near_light = patch->near_light;
    if (vany(split.edge))
        SIMD(unmix)(surfaces, at, backdrop, &split);
    if (coverage && vany(measured))
        SIMD(unmix_measured)(surfaces, at, measured, vload(coverage->share.pixels + at), &split);
    return split;
}

VECTOR_INLINE void note_slices(SliceSet *set, vint present, vfloat position) {
    // Most vectors lie within a slice or two, so take them a slice at a time.
    vint below = vto_int(vfloor(position));
    for (unsigned lanes = vbits(present); lanes;) {
        int slice = below[__builtin_ctz(lanes)];
        vint same = present & (below == slice);
        *set |= (SliceSet)(vany(same & (position > (float)slice)) ? 3 : 1) << (slice + LAST_SLICE);
        lanes &= ~vbits(same);
    }
}

VECTOR_INLINE vfloat position_of(const Surfaces *surfaces, vfloat radius) {
    vfloat position = vclamp(slice_position(radius * surfaces->extent), -LAST_SLICE, LAST_SLICE);
    return vfloor(position * POSITION_ONE + 0.5f) * (1.0f / POSITION_ONE);
}

// Places the layers of a deep frame among the slices, and adds their light to the patch's.
VECTOR_INLINE void place_layers(const Surfaces *surfaces, ptrdiff_t at, Patch *patch) {
    const Strip *strip = strip_at(surfaces->deep, at), *colored = strip_at(surfaces->scene->deep, at);
    int lane = strip_lane(at);
    for (int index = 0; index < strip->count; index++) {
        StripLayer *layer = &strip->layers[index];
        vfloat position = position_of(surfaces, vload(layer->radius + lane) * surfaces->scene->radius_scale),
               color[4];
        vfloat transmittance = vload(layer->transmittance + lane);
        vint present = vload(layer->alpha + lane) > 0;
        vstore(layer->position + lane, vselect(present, position, vsplat(-2 * LAST_SLICE)));
        vstore(layer->kept + lane, vsplat(1));
        note_slices(&patch->slices[SAMPLES_VISIBLE], present & (transmittance > 0), position);
        note_slices(&patch->slices[SAMPLES_OCCLUDED], present & (transmittance < 1), position);
        UNROLLED_FOR (int channel = 0; channel < 3; channel++)
            color[channel] = vload(colored->layers[index].values[channel] + lane);
        patch->light += vsum(brightness_of(color) * transmittance);
        patch->peak = max_float(patch->peak, vgreatest(brightness_of(color)));
    }
}

// The strips beside the frame have their own copies of its edge.
VECTOR_INLINE void place_border_layers(const Surfaces *surfaces, int x, int y) {
    Patch unused = {0};
    if (x < PATCH)
        place_layers(surfaces, y * surfaces->parts.stride + x - PATCH, &unused);
    if (x >= (surfaces->patches_across - 1) * PATCH)
        place_layers(surfaces, y * surfaces->parts.stride + x + PATCH, &unused);
}

void SIMD(separate_patch)(const Surfaces *surfaces, int column, int row) {
    Patch *patch = patch_at(surfaces, column, row);
    SliceSet visible = 0, hidden = 0;
    for (int x = column * PATCH; x < (column + 1) * PATCH; x += LANES) {
        Search search = {0};
        for (int y = row * PATCH; y < min_int((row + 1) * PATCH, surfaces->height); y++) {
            ptrdiff_t at = y * surfaces->parts.stride + x;
            vfloat front, back, share = vsplat(1);
            if (patch->farthest_back > patch->least_radius) {
                Split split = split_pixels(surfaces, patch, x, y, &search);
                front = position_of(surfaces, split.front_radius);
                back = position_of(surfaces, split.back_radius);
                share = vselect(back > front, vfloor(split.share * -PART_ONE) * (-1.0f / PART_ONE),
                                share); // up, so the back takes no more than there is
                if (vany(back > front)) {
                    UNROLLED_FOR (int channel = 0; channel < 4; channel++)
                        vstore(surfaces->back[channel].pixels + at, split.back[channel]);
                    note_slices(&visible, share < 1, back);
                    note_slices(&hidden, (back > front) & (share > 0), back);
                }
            } else {
                front = back = position_of(surfaces, vload(surfaces->scene->radius.pixels + at));
            }
            if (surfaces->deep) {
                vfloat transmittance = vload(surfaces->deep->transmittance.pixels + at);
                note_slices(&visible, transmittance > 0, front);
                note_slices(&patch->slices[SAMPLES_OCCLUDED], transmittance < 1, front);
                place_layers(surfaces, at, patch);
                place_border_layers(surfaces, x, y);
            } else {
                note_slices(&visible, share > 0, front);
            }
            store_pair(&surfaces->positions, at, POSITION_ONE, front, back);
            store_pair(&surfaces->parts, at, PART_ONE, share, vsplat(0));
        }
    }
    patch->slices[SAMPLES_VISIBLE] |= visible;
    patch->slices[SAMPLES_HIDDEN] = hidden;
}
