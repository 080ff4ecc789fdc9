// Runs a chain of filters down a picture together, a band of rows at a time. Each keeps only the rows that
// later ones still need, so they stay in the cache, and memory grows with the picture's width alone.
//
// Each thread takes a band of its own through all the stages. Sharing out every stage instead would cost
// hundreds of barriers a frame, and move every row between the cores.
#pragma once

#include "image.h"

enum { MOST_STAGES = 40, MOST_NEEDS = 4 };

typedef struct Stage Stage;

// A stage that is half or twice as high as the one that needs it is read at half or twice the row.
typedef struct {
    Stage *stage; // an earlier one
    int reach;    // how many rows above and below, in the rows of the stage that needs it
} Need;

typedef struct {
    int first, end;
    size_t value_size; // 0 for no such image
} StageChannels;

struct Stage {
    void (*make)(const Stage *stage, void *context, int top, int bottom);
    int index;         // for `make` to tell stages apart
    int width, height; // of the rows that it makes
    int shrink;        // 1, 2, 4, ...: how much smaller than the picture they are
    int rows_together; // it is asked for multiples of this many; 0 is 1
    Need needs[MOST_NEEDS];
    StageChannels channels[2]; // of its images

    Image images[2];
};

typedef struct {
    Stage stages[MOST_STAGES];
    int count;
} Chain;

Stage *chain_add(Chain *chain, Stage stage);
// `band` is a multiple of every stage's `rows_together` times its `shrink`. A stage may change the rows that
// it is asked for in an earlier stage's image, if all that read them there come before it or need it.
void chain_run(Chain *chain, int band, void *context);
