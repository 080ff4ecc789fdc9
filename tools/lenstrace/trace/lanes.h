// For *.simd.c files, where each lane follows a path of its own: what shading/real.h lacks for that.
#pragma once

#include "shading/real.h"
#include "shading/vector3.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `lane` and `field` are names
// Repeats the next statement for each lane that is set in the mask.
#define FOR_LANES(lane, mask)                                                                                \
    for (unsigned left_ = vbits(mask), lane; left_ && (lane = (unsigned)__builtin_ctz(left_), true);         \
         left_ &= left_ - 1)

// array[index].field in each lane, for a float or a Vector3.
#define GATHER(array, index, field) vgather(&(array)->field, (index) * (int)(sizeof *(array) / sizeof(float)))
#define GATHER3(array, index, field)                                                                         \
    ((Real3){GATHER(array, index, field.x), GATHER(array, index, field.y), GATHER(array, index, field.z)})
// NOLINTEND(bugprone-macro-parentheses)

VECTOR_INLINE Real3 lanes_all(vfloat value) {
    return (Real3){value, value, value};
}

VECTOR_INLINE Vector3 lane_get(const Real3 *a, unsigned lane) {
    return vector3(a->x[lane], a->y[lane], a->z[lane]);
}

VECTOR_INLINE void lane_set(Real3 *a, unsigned lane, Vector3 value) {
    a->x[lane] = value.x;
    a->y[lane] = value.y;
    a->z[lane] = value.z;
}

VECTOR_INLINE Real3 lanes_select(vint mask, Real3 if_set, Real3 if_clear) {
    return (Real3){vselect(mask, if_set.x, if_clear.x), vselect(mask, if_set.y, if_clear.y),
                   vselect(mask, if_set.z, if_clear.z)};
}

VECTOR_INLINE Real3 lanes_multiply(Real3 a, Real3 b) {
    return (Real3){a.x * b.x, a.y * b.y, a.z * b.z};
}

VECTOR_INLINE Real3 lanes_abs(Real3 a) {
    return (Real3){vabs(a.x), vabs(a.y), vabs(a.z)};
}

VECTOR_INLINE vfloat lanes_largest(Real3 a) {
    return vmax(a.x, vmax(a.y, a.z));
}

VECTOR_INLINE vfloat lanes_mean(Real3 a) {
    return (a.x + a.y + a.z) * (1.0f / 3);
}

typedef struct {
    Real3 x, y, z;
} Bases;

// As basis_around.
VECTOR_INLINE Bases bases_around(Real3 z) {
    vfloat sign = vcopysign(vsplat(1), z.z), a = -1 / (sign + z.z), b = z.x * z.y * a;
    return (Bases){{1 + sign * z.x * z.x * a, sign * b, -sign * z.x}, {b, sign + z.y * z.y * a, -z.y}, z};
}

VECTOR_INLINE Real3 bases_to_world(const Bases *bases, Real3 local) {
    return real3_add_scaled(real3_add_scaled(real3_scale(bases->x, local.x), bases->y, local.y), bases->z,
                            local.z);
}

VECTOR_INLINE Real3 bases_to_local(const Bases *bases, Real3 world) {
    return (Real3){real3_dot(world, bases->x), real3_dot(world, bases->y), real3_dot(world, bases->z)};
}

// The unit vector that is `sine` from +Z, a fraction `turn` of the way around it.
VECTOR_INLINE Real3 lanes_polar(vfloat sine, vfloat cosine, vfloat turn) {
    return (Real3){sine * vcos(2 * PI * turn), sine * vsin(2 * PI * turn), cosine};
}
