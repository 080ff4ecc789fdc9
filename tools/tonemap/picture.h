// Runs a whole frame through a development or a data view, into a PNG or into channels.
#pragma once

#include "data_view.h"
#include "develop.h"
#include "png/png.h"

typedef struct {
    Channel *const *channels;       // four; alpha may be NULL
    const Development *development; // exactly one of these two is set
    const DataView *data_view;
} Picture;

// Shows `window`, whose size is the format's. The caller frees the bytes.
void *picture_to_png(const Picture *picture, Box window, const PngFormat *format, bool dithered,
                     size_t *size);

// Fills the targets that are not NULL, which share one window and may be the picture's own channels.
void picture_to_channels(const Picture *picture, Channel *const targets[4]);
