#include "cache.h"

#include "tonemap/transforms/tetrahedron.h"

enum { FRACTION_BITS = 23 - CACHE_STEP_BITS };

// The cell that each value falls in, and how far along it. Clears `inside` beyond the lattice.
VECTOR_INLINE vint locate(vfloat value, vfloat *along, vint *inside) {
    const float end = CACHE_OFFSET * (1 << CACHE_STOPS);
    vfloat shifted = value + CACHE_OFFSET;
    vint fits = (shifted >= CACHE_OFFSET) & (shifted < end);
    vint position = (vint)vselect(fits, shifted, vsplat(CACHE_OFFSET)) - ((127 + CACHE_LOWEST_STOP) << 23);
    *inside &= fits;
    *along = vfrom_int(position & ((1 << FRACTION_BITS) - 1)) * (1.f / (1 << FRACTION_BITS));
    return position >> FRACTION_BITS;
}

VECTOR_INLINE Tetrahedron find_cells(OcioCache *cache, vcolor color) {
    vcolor along;
    vint inside = vsplat_int(-1), start;
    vint red = locate(color.r, &along.r, &inside), green = locate(color.g, &along.g, &inside),
         blue = locate(color.b, &along.b, &inside);
    vint block =
        (red >> BLOCK_BITS) + ((green >> BLOCK_BITS) + (blue >> BLOCK_BITS) * CACHE_SIDE) * CACHE_SIDE;
#define LANE_START(lane) atomic_load_explicit(&cache->starts[block[lane]], memory_order_acquire)
    start = (vint){EACH_LANE(LANE_START)} & inside;
    for (unsigned missing = vbits((start == 0) & inside); missing; missing &= missing - 1) {
        int lane = __builtin_ctz(missing), made = LANE_START(lane);
        start[lane] = made ? made : ocio_cache_make_block(cache, block[lane]);
    }
    const int mask = BLOCK_CELLS - 1;
    return tetrahedron_find(start + (red & mask) + ((green & mask) + (blue & mask) * BLOCK_SIDE) * BLOCK_SIDE,
                            along, BLOCK_SIDE);
}

void SIMD(ocio_cache_apply)(OcioCache *cache, Span *span) {
    if (!cache->entries) {
        SIMD(ocio_apply)(cache->view, span);
        return;
    }
    Tetrahedron cells[SPAN_PIXELS / LANES];
    for (int x = 0; x < span->count; x += LANES)
        cells[x / LANES] = find_cells(cache, span_load(span, x));
    float rough[SPAN_PIXELS][4];
    int places[SPAN_PIXELS], rough_count = 0;
    for (int x = 0; x < span->count; x += LANES) {
        vint smooth = vgather(cache->entries[0] + 3, cells[x / LANES].corners[0] * 4) != 0;
        for (unsigned lanes = vbits(~smooth); lanes; lanes &= lanes - 1) {
            int at = places[rough_count] = x + __builtin_ctz(lanes);
            memcpy(rough[rough_count++],
                   (float[]){span->rgba[0][at], span->rgba[1][at], span->rgba[2][at], 1}, sizeof *rough);
        }
        vfloat rows[4];
        tetrahedron_mix(&cells[x / LANES], (const vquad *)cache->entries, rows);
        span_store(span, x, (vcolor){rows[0], rows[1], rows[2]});
    }
    if (rough_count)
        ocio->apply(cache->view, rough[0], rough_count);
    for (int index = 0; index < rough_count; index++)
        for (int channel = 0; channel < 3; channel++)
            span->rgba[channel][places[index]] = rough[index][channel];
}
