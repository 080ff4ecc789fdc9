// The pictures of one frame in the report.
#pragma once

#include <stdio.h>

#include "pictures.h"

typedef struct {
    char *name, *worst_channel;
    Survey survey;
    Picture test, reference, difference;
} ExhibitLayer;

typedef struct {
    int index; // of the frame's result
    Box window;
    float pixel_aspect;
    Picture heat;
    ExhibitLayer layers[2]; // the one that is worst by the thresholds, and the main colour if that is another
    int layer_count;
} Exhibit;

// The result still has its channels, and the pairing has a group.
Exhibit exhibit_new(const FrameResult *result, int index, const Pairing *pairing, const Heat *heat);
void exhibit_write_json(FILE *out, const Exhibit *exhibit, const FrameResult *result);
void exhibit_free(Exhibit *exhibit);
