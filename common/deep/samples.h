// The samples of deep pixels, as "Interpreting OpenEXR Deep Pixels" in the OpenEXR documentation defines
// them.
#pragma once

#include "image/frame.h"

// A volume that starts at the camera or behind it is blurred as if it started at this fraction of its far
// end.
#define DEEP_NEAREST_FRONT 1e-3f

typedef struct {
    float front, back;         // depths; equal for a point, and else the ends of a volume
    float radius, back_radius; // of the blur at those depths
    float alpha;               // from 0 to 1
    uint32_t source;           // the stored sample that it comes from; one of them, if it is a mix
    float values[4];           // premultiplied
} DeepSample;

// The channels of one deep part that make up a DeepSample. Any may be NULL.
typedef struct {
    const Part *part;
    const Channel *front, *back, *radius, *back_radius, *alpha, *values[4];
} DeepChannels;

// Z and ZBack, and the alpha that goes with the first of the values.
DeepChannels deep_channels(const Part *part, Channel *const values[4]);
// The alpha that goes with a channel: AR, AG or AB for R, G or B, else A, of its layer or one around that.
const Channel *deep_alpha_of(const Part *part, const Channel *channel);
// What holds the far end of a volume for this channel: ZBack for Z, and cocBack for coc. The caller frees it.
char *deep_back_name(const Channel *channel);

// The samples of one row of a part. Ready when zeroed, and may be read into again.
typedef struct {
    DeepSample *samples;
    const uint32_t *starts; // of the part, from the row's first pixel; NULL when the part lacks this row
    int left, width;
} DeepRow;

// Samples without depths keep their stored order, and those without alpha are opaque.
void deep_row_read(DeepRow *row, const DeepChannels *channels, int y);
void deep_row_free(DeepRow *row);

typedef struct {
    DeepSample *samples;
    int count;
} DeepPixel;

static inline DeepPixel deep_row_pixel(const DeepRow *row, int x) {
    x -= row->left;
    if (!row->starts || x < 0 || x >= row->width)
        return (DeepPixel){0};
    return (DeepPixel){row->samples + (row->starts[x] - row->starts[0]),
                       (int)(row->starts[x + 1] - row->starts[x])};
}

static inline bool deep_comes_before(const DeepSample *a, const DeepSample *b) {
    return a->front < b->front || (a->front == b->front && a->back < b->back);
}

// Wholly: two points at one depth overlap, but a point at either end of a volume does not.
static inline bool deep_lies_behind(const DeepSample *sample, const DeepSample *nearer) {
    return sample->front >= nearer->back && sample->back > nearer->front;
}

void deep_sort(DeepPixel pixel);

// Room for deep_tidy; ready when zeroed.
typedef struct {
    DeepSample *tidy;
    const DeepSample **volumes;
} DeepScratch;

DeepPixel deep_tidy_messy(DeepPixel pixel, DeepScratch *scratch);
void deep_scratch_free(DeepScratch *scratch);

// Sorts the samples, and splits and merges those that overlap, so that "over" gives the pixel. The result
// lies in the scratch space or in place of the samples, which may be changed either way.
static inline DeepPixel deep_tidy(DeepPixel pixel, DeepScratch *scratch) {
    for (int index = 1; index < pixel.count; index++)
        if (!deep_lies_behind(&pixel.samples[index], &pixel.samples[index - 1]))
            return deep_tidy_messy(pixel, scratch);
    return pixel;
}

// The piece of a volume that holds this fraction of its thickness, with its depths and radii left alone.
DeepSample deep_thinned(const DeepSample *volume, float fraction);
