// Reads planes at the places that motion leads to. For *.simd.c files.
#pragma once

#include "geometry.h"

#define FAR_OUTSIDE (-1e6f) // where unknown motion leads

// Where each lane reads. Neighbouring pixels nearly always move by one of two whole offsets, and then two
// plain loads do the work of a gather.
typedef struct {
    vint offsets, in_first;
    int first, last; // what lane 0 would read, for the first lane's and the last lane's shift
    bool coherent;
} Fetch;

// The pixels must lie within the planes' border.
VECTOR_INLINE Fetch fetch_plan(vint x, vint y, ptrdiff_t stride) {
    vint offsets = y * (int)stride + x, starts = offsets - vlanes_int();
    int first = starts[0], last = starts[LANES - 1];
    vint in_first = starts == first;
    return (Fetch){offsets, in_first, first, last, vall(in_first | (starts == last))};
}

VECTOR_INLINE vfloat fetch_float(const Fetch *fetch, const Plane *plane, ptrdiff_t shift) {
    const float *pixels = plane->pixels + shift;
    // Too many rows are read at once for the processor's own prefetcher to follow.
    __builtin_prefetch(pixels + fetch->last + PREFETCH_PIXELS);
    if (fetch->coherent)
        return vselect(fetch->in_first, vload(pixels + fetch->first), vload(pixels + fetch->last));
    return vgather(pixels, fetch->offsets);
}

VECTOR_INLINE vint fetch_word(const Fetch *fetch, const Plane *plane, ptrdiff_t shift) {
    return (vint)fetch_float(fetch, plane, shift);
}
