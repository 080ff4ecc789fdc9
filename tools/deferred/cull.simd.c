#include "cull.h"

#include "span_vector.h"

typedef struct {
    vfloat least, greatest;
} Extent;

// NaN is passed over.
VECTOR_INLINE void extend(Extent *extent, vfloat value) {
    *extent = (Extent){vmin(value, extent->least), vmax(value, extent->greatest)};
}

VECTOR_INLINE Interval interval_of(Extent extent) {
    return (Interval){vleast(extent.least), vgreatest(extent.greatest)};
}

void SIMD(measure_bounds)(Spans spans, Slice slice, Bounds *bounds) {
    Extent none = {vsplat(INFINITY), vsplat(-INFINITY)};
    Extent position[3] = {none, none, none}, normal[3] = {none, none, none}, slope[2] = {none, none};
    for (int row = 0; row < spans.rows; row++)
        for (int x = 0; x < spans.columns * SPAN; x += LANES) {
            const Span *span = spans_at(spans, x / SPAN, row);
            int lane = x % SPAN;
            vfloat hidden = (vfloat)~lanes_in_slice(span, lane, slice); // 0 or NaN
            vfloat inverse_depth = 1 / vload(span->depth + lane) + hidden;
            UNROLLED_FOR (int axis = 0; axis < 3; axis++) {
                extend(&position[axis], vload(span->position[axis] + lane) + hidden);
                extend(&normal[axis], vload(span->normal[axis] + lane) + hidden);
                if (axis < 2)
                    extend(&slope[axis], vload(span->position[axis] + lane) * inverse_depth);
            }
        }
    UNROLLED_FOR (int axis = 0; axis < 3; axis++) {
        bounds->position[axis] = interval_of(position[axis]);
        bounds->normal[axis] = interval_of(normal[axis]);
    }
    UNROLLED_FOR (int axis = 0; axis < 2; axis++) {
        bounds->slope[axis] =
            bounds->position[2].least > 0 ? interval_of(slope[axis]) : (Interval){-INFINITY, INFINITY};
    }
}

float SIMD(next_depth)(Spans spans, float depth) {
    vfloat least = vsplat(INFINITY);
    for (int row = 0; row < spans.rows; row++)
        for (int x = 0; x < spans.columns * SPAN; x += LANES) {
            vfloat depths = vload(spans_at(spans, x / SPAN, row)->depth + x % SPAN);
            least = vmin(vselect(depths > depth, depths, least), least);
        }
    return vleast(least);
}

typedef struct {
    Real3 middle, spread;
} CentredBox;

VECTOR_INLINE CentredBox centred(const Interval box[3]) {
    Vector3 least = {box[0].least, box[1].least, box[2].least};
    Vector3 greatest = {box[0].greatest, box[1].greatest, box[2].greatest};
    return (CentredBox){real3(vector3_mix(least, greatest, 0.5f)),
                        real3(vector3_scale(vector3_subtract(greatest, least), 0.5f))};
}

VECTOR_INLINE Real3 magnitudes(Real3 a) {
    return (Real3){vabs(a.x), vabs(a.y), vabs(a.z)};
}

VECTOR_INLINE vfloat field(const LightList *list, ReachField name, int entry) {
    return vload(list->fields[name] + entry);
}

VECTOR_INLINE vint off_screen(const LightList *list, int entry, const Bounds *bounds) {
    vint off = {0};
    UNROLLED_FOR (int axis = 0; axis < 2; axis++) {
        off |= (field(list, REACH_LEAST_SLOPE_X + axis, entry) > bounds->slope[axis].greatest) |
               (field(list, REACH_GREATEST_SLOPE_X + axis, entry) < bounds->slope[axis].least);
    }
    return off;
}

VECTOR_INLINE vint out_of_range(const LightList *list, int entry, const Bounds *bounds) {
    vfloat distance2 = {0}, range = field(list, REACH_RANGE, entry);
    UNROLLED_FOR (int axis = 0; axis < 3; axis++) {
        vfloat centre = field(list, REACH_X + axis, entry);
        vfloat gap = centre - vclamp(centre, bounds->position[axis].least, bounds->position[axis].greatest);
        distance2 += gap * gap;
    }
    return distance2 > range * range;
}

VECTOR_INLINE vint facing_away(const LightList *list, int entry, CentredBox box, CentredBox normals) {
    Real3 light = {field(list, REACH_X, entry), field(list, REACH_Y, entry), field(list, REACH_Z, entry)};
    Real3 axis = {field(list, REACH_AXIS_X, entry), field(list, REACH_AXIS_Y, entry),
                  field(list, REACH_AXIS_Z, entry)};
    Real3 offset = real3_subtract(light, box.middle);

    // The greatest product of any normal with the way from any pixel to the light.
    vfloat facing = real3_dot(normals.middle, offset) + real3_dot(normals.spread, magnitudes(offset)) +
                    real3_dot(magnitudes(normals.middle), box.spread) + real3_dot(normals.spread, box.spread);

    // How far the box's middle lies outside the cone. Within a light's least distance the cone spreads.
    vfloat along = -real3_dot(offset, axis);
    Real3 sideways = real3_add_scaled(offset, axis, along);
    vfloat outside = field(list, REACH_COSINE, entry) * vsqrt(real3_dot(sideways, sideways)) -
                     field(list, REACH_SINE, entry) * along;
    vfloat radius = vsqrt(real3_dot(box.spread, box.spread)) + sqrtf(LIGHT_NEAREST_SQUARED);
    return ((facing < 0) | (outside > radius)) & (field(list, REACH_RANGE, entry) < INFINITY);
}

int SIMD(cull)(const LightList *list, const Bounds *bounds, unsigned tests, int *entries) {
    if (bounds_are_empty(bounds))
        return 0;
    const Bounds local = *bounds;
    CentredBox box = centred(local.position), normals = centred(local.normal);
    int count = 0;
    for (int entry = 0; entry < list->count; entry += LANES) {
        vint culled = vlanes_int() + entry >= list->count;
        if (tests & CULL_SCREEN)
            culled |= off_screen(list, entry, &local);
        if (tests & CULL_RANGE)
            culled |= out_of_range(list, entry, &local);
        if (tests & CULL_FACING)
            culled |= facing_away(list, entry, box, normals);
        for (unsigned kept = vbits(~culled); kept; kept &= kept - 1)
            entries[count++] = entry + __builtin_ctz(kept);
    }
    return count;
}
