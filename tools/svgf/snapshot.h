// What is kept of a frame while its neighbours need it. A dozen of these are read at scattered places, so a
// pixel's values lie together, as halves: one load fetches them all.
#pragma once

#include "motion/guides.h"
#include "motion/vectors.h"

// The order of a pixel's values. A guide that the frame lacks is 0.
enum {
    AT_SURFACE,                // log2 of one over depth, plus a little that depends on the object's id
    AT_NORMAL,                 // as rendered: shorter than 1 where a pixel holds several surfaces
    AT_ALBEDO = AT_NORMAL + 3, // from 0 to 1
    AT_COLOR = AT_ALBEDO + 3,  // times the snapshot's `scale`
    AT_ALPHA = AT_COLOR + 3,
    AT_PASSES,           // the channels of --aov
    MOST_REACH = 16,     // frames on each side of the one being denoised
    SNAPSHOT_BORDER = 2, // repeats the edges, for a cubic's outer taps
    SURFACE_OF_SKY = -24
};

// How a channel of --aov is filtered.
typedef enum {
    AS_RED, // light, just as that component of the colour
    AS_GREEN,
    AS_BLUE,
    AS_ALPHA,
    AS_TINT // a surface's colour, which is only averaged over the frames
} Treatment;

typedef struct {
    uint64_t name; // a digest: frames need not hold the same passes
    Treatment treatment;
    bool has_negatives;
} StoredPass;

typedef struct {
    Box window;         // the data window, which may differ from frame to frame
    int channel_count;  // AT_PASSES, and those of --aov
    StoredPass *passes; // from AT_PASSES on
    uint16_t *pixels;   // the one at the window's corner
    ptrdiff_t row_step; // in halves
    void *storage;
    size_t size;    // of that, in bytes
    bool mapped;    // from a file
    float exposure; // brings the frame to the brightness that the network knows
    float scale;    // the power of two nearest to that
    bool has_depth, has_albedo, has_negatives;

    Plane motion[DIRECTION_COUNT]; // fields; absent where the shot begins, ends or cuts
    bool repeats_noise;            // the renderer used one seed for this frame and a neighbour
    float samples;                 // a pixel; the least that there are likely to have been
    float aliasing;                // 1 at one sample a pixel, 0 from about four
} Snapshot;

// The frames that one result is made from.
typedef struct {
    const Snapshot *current;
    const Snapshot *others[DIRECTION_COUNT][MOST_REACH]; // nearest first
    int counts[DIRECTION_COUNT];
} Window;

static inline uint16_t *snapshot_pixel(const Snapshot *snapshot, int x, int y) {
    return snapshot->pixels + y * snapshot->row_step + (ptrdiff_t)x * snapshot->channel_count;
}

static inline bool snapshot_holds_light(const Snapshot *snapshot, int channel) {
    return channel < AT_PASSES ? channel >= AT_COLOR && channel < AT_ALPHA
                               : snapshot->passes[channel - AT_PASSES].treatment <= AS_BLUE;
}

static inline bool window_has_one_seed(const Window *window) {
    return window->current->repeats_noise && window->counts[BACKWARD] + window->counts[FORWARD] > 0;
}

// The values up to AT_PASSES.
void snapshot_read(const Snapshot *snapshot, int x, int y, float values[AT_PASSES]);
Guides snapshot_guides(const Snapshot *snapshot);
// If it is mapped, the rows above `y` stop taking memory. They can still be read.
void snapshot_let_go(const Snapshot *snapshot, int y);
void snapshot_free(Snapshot *snapshot);
