#include "coverage.h"

#include <stdlib.h>

#include "defocus/silhouettes.h"

#define MIXED 1.5f // times its error: a pass this far from the expected value has another surface in it
#define LEAST_CONTRAST 4.0f // times the error, between two surfaces that it is to tell apart
#define OVERSHOOT 0.15f     // of a share, past which the two surfaces are the wrong ones

#define UNDERSHOOT 0.03f   // which is noise, where the pixel has none of the other surface
#define LEAST_STEP 0.5f    // of a silhouette's: a measured share is good enough for less
#define ALIKE 2.0f         // silhouette steps within which hairs are of one tuft
#define TELLING_STEP 10.0f // pixels of radius, past which a surface counts no more
#define OWN_WEIGHT 3.0f    // of the hair that the depth hit, against one in the next pixel

// The surfaces on one side of the pixels' own, as weighted sums.
typedef struct {
    vfloat weight, radius, squared_radius, change;
} Side;

typedef struct {
    vfloat radius, expected, error;
    Side nearer, farther, alike;
} Search;

VECTOR_INLINE void add_to_side(Side *side, vfloat weight, vfloat radius, vfloat change) {
    side->weight += weight;
    side->radius += weight * radius;
    side->squared_radius += weight * radius * radius;
    side->change += weight * change;
}

// A surface counts for more the more it differs, so that a hair pairs with the sky and not with the next
// hair.
VECTOR_INLINE void look_at(const MeanDepth *pass, ptrdiff_t at, float closeness, Search *search) {
    vfloat radius = vload(pass->radius->pixels + at),
           change = vload(pass->expected.pixels + at) - search->expected;
    vfloat step = radius - search->radius;
    vint differs = (vabs(change) > LEAST_CONTRAST * (search->error + vload(pass->error.pixels + at))) &
                   (vabs(step) > LEAST_STEP * silhouette_jump(vmin(radius, search->radius)));
    vfloat capped = vmin(step * step, vsplat(TELLING_STEP * TELLING_STEP));
    vfloat weight = vkeep(differs, capped * closeness);
    add_to_side(
        &search->alike,
        vkeep((vabs(step) < ALIKE * silhouette_jump(search->radius)) & vis_finite(change), vsplat(closeness)),
        radius, vsplat(0));
    change = vkeep(differs, change);
    add_to_side(&search->nearer, vkeep(step < 0, weight), radius, change);
    add_to_side(&search->farther, vkeep(step > 0, weight), radius, change);
}

// The share that this side would need to explain the pass; NaN if it cannot.
VECTOR_INLINE vfloat share_of(const Side *side, vfloat difference) {
    vfloat share = difference * side->weight / side->change;
    return vselect((share > -UNDERSHOOT) & (share < 1 + OVERSHOOT), share, vsplat(NAN));
}

VECTOR_INLINE void look_around(const MeanDepth *pass, ptrdiff_t at, int inner, int outer, vint lanes,
                               Search *search) {
    Search wider = *search;
    for (int y = -outer; y <= outer; y++)
        for (int x = -outer; x <= outer; x++)
            if (max_int(abs(x), abs(y)) > inner && (outer <= 4 || (x + y) % 2 == 0))
                look_at(pass, at + y * pass->radius->stride + x, 1 / (float)(x * x + y * y), &wider);
    if (!inner)
        search->alike = wider.alike;
    for (int index = 0; index < (pass->follows_reflections && inner ? 1 : 2); index++) {
        Side *side = index ? &search->farther : &search->nearer,
             *found = index ? &wider.farther : &wider.nearer;
        *side =
            (Side){vselect(lanes, found->weight, side->weight), vselect(lanes, found->radius, side->radius),
                   vselect(lanes, found->squared_radius, side->squared_radius),
                   vselect(lanes, found->change, side->change)};
    }
}

// Hairs on both sides of focus blur each other's pixels, though their mean radius is 0.
VECTOR_INLINE vfloat typical_radius(const Side *side) {
    return vcopysign(vsqrt(side->squared_radius / side->weight), side->radius);
}

VECTOR_INLINE vint is_mixed(const MeanDepth *pass, ptrdiff_t at) {
    return vabs(vload(pass->mean.pixels + at) - vload(pass->expected.pixels + at)) >
           MIXED * vload(pass->error.pixels + at);
}

VECTOR_INLINE void measure(const MeanDepth *pass, ptrdiff_t at, const Coverage *coverage) {
    static const int reaches[] = {0, 2, 4, 8};
    Search search = {vload(pass->radius->pixels + at), vload(pass->expected.pixels + at),
                     vload(pass->error.pixels + at)};
    vfloat difference = vload(pass->mean.pixels + at) - search.expected, near = {0}, far = {0};
    vint mixed = is_mixed(pass, at), sought = vsplat_int(-1);
    for (int round = 1; round < COUNT_OF(reaches) && vany(sought); round++) {
        look_around(pass, at, reaches[round - 1], reaches[round], sought, &search);
        near = share_of(&search.nearer, difference);
        far = share_of(&search.farther, difference);
        sought = mixed & ~(near > 0) & ~(far > 0);
    }
    // Where both sides would do, the pixel has most likely missed the one that is met more often around it.
    vint is_nearer =
        vis_finite(near) & (~vis_finite(far) | ((near > 0) & (far <= 0)) |
                            (((near > 0) == (far > 0)) & (search.nearer.weight > search.farther.weight)));
    vfloat share = vselect(is_nearer, near, 1 - far);
    vfloat other = vselect(is_nearer, typical_radius(&search.nearer), typical_radius(&search.farther));
    add_to_side(&search.alike, vsplat(OWN_WEIGHT), search.radius, vsplat(0));
    vstore(pass->smoothed.pixels + at, typical_radius(&search.alike));
    vint known = vis_finite(share);
    vstore(coverage->share.pixels + at, vselect(known, vclamp(share, 0, 1), vsplat(SHARE_UNKNOWN)));
    vstore(coverage->other_radius.pixels + at, vselect(known, other, search.radius));
}

void SIMD(coverage_row)(const MeanDepth *pass, int y, const Coverage *coverage) {
    // In runs that are the same for every instruction set.
    for (int x = 0; x < pass->radius->width; x += SIMD_MOST_LANES) {
        ptrdiff_t first = y * pass->radius->stride + x;
        vint mixed = {0};
        for (ptrdiff_t at = first; at < first + SIMD_MOST_LANES; at += LANES)
            mixed |= is_mixed(pass, at);
        for (ptrdiff_t at = first; at < first + SIMD_MOST_LANES; at += LANES) {
            if (vany(mixed)) {
                measure(pass, at, coverage);
            } else {
                vstore(coverage->share.pixels + at, vsplat(SHARE_UNKNOWN));
                vstore(coverage->other_radius.pixels + at, vload(pass->radius->pixels + at));
            }
        }
    }
}

void SIMD(widen_mixed_row)(const MeanDepth *pass, int y, const Coverage *coverage) {
    for (int x = 0; x < pass->radius->width; x += LANES) {
        ptrdiff_t at = y * pass->radius->stride + x;
        vint mixed = is_mixed(pass, at);
        for (unsigned lanes = vbits(mixed); lanes; lanes &= lanes - 1) {
            ptrdiff_t pixel = at + __builtin_ctz(lanes);
            float *own = pass->radius->pixels + pixel, *other = coverage->other_radius.pixels + pixel;
            *own = hair_radius(pass->smoothed.pixels[pixel]);
            *other = coverage->share.pixels[pixel] < 0 ? *own : hair_radius(*other);
        }
    }
}
