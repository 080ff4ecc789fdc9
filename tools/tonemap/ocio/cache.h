// Remembers a view's results on a lattice, since interpolating costs a small part of what most views do.
//
// The lattice is made a block at a time, as colours arrive. Each cell is checked, and where the view bends
// too much, or a colour lies outside the lattice, the library is asked. So a colour's result depends on
// nothing that came before it.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "library.h"

// A float's bits are the position, after an offset that gives black a place.
enum {
    CACHE_LOWEST_STOP = -11,
    CACHE_STOPS = 18,
    CACHE_STEP_BITS = 3, // 8 cells to a stop
    BLOCK_BITS = 2,      // 4 cells to a block's side
    BLOCK_CELLS = 1 << BLOCK_BITS,
    BLOCK_SIDE = BLOCK_CELLS + 1,
    BLOCK_ENTRIES = BLOCK_SIDE * BLOCK_SIDE * BLOCK_SIDE,
    CACHE_SIDE = CACHE_STOPS << (CACHE_STEP_BITS - BLOCK_BITS), // in blocks
    CACHE_BLOCKS = CACHE_SIDE * CACHE_SIDE * CACHE_SIDE,
};

#define CACHE_OFFSET (1.f / (1 << -CACHE_LOWEST_STOP))

typedef struct {
    const OcioProcessor *view;
    // The signal, and then 1 if the cell that starts here may be interpolated. Blocks lie in the order that
    // they were made, after one of zeros.
    float (*entries)[4]; // NULL if every colour goes to the library
    int block_count;
    atomic_int starts[CACHE_BLOCKS]; // of each block within `entries`; 0 until it is made
    pthread_mutex_t lock;
} OcioCache;

OcioCache *ocio_cache_new(const OcioProcessor *view, bool exact);
void ocio_cache_free(OcioCache *cache);
// Returns the block's start. Any thread may call this and the next.
int ocio_cache_make_block(OcioCache *cache, int block);
// Takes finite colours.
SIMD_KERNEL(void, ocio_cache_apply, (OcioCache * cache, Span *span));
