#include "stages.h"

#include "base/numbers.h"

Stage *chain_add(Chain *chain, Stage stage) {
    chain->stages[chain->count] = stage;
    return &chain->stages[chain->count++];
}

// How far the stage can go with the rows that are there.
static int reachable(const Stage *stage, int band) {
    int bottom = min_int(stage->done + band / stage->shrink, stage->height);
    for (const Need *need = stage->needs; need < stage->needs + MOST_NEEDS && need->stage; need++)
        if (need->stage->done < need->stage->height)
            bottom = min_int(bottom, need->stage->done * need->stage->shrink / stage->shrink - need->reach);
    if (bottom < stage->height)
        bottom -= bottom % max_int(stage->rows_together, 1);
    return max_int(bottom, stage->done);
}

// Without a context this is a rehearsal, which only finds how many rows each stage must keep.
static void advance_all(Chain *chain, int band, void *context) {
    Stage *end = chain->stages + chain->count;
    for (Stage *stage = chain->stages; stage < end; stage++)
        stage->done = 0;
    while (end[-1].done < end[-1].height)
        for (Stage *stage = chain->stages; stage < end; stage++) {
            int bottom = reachable(stage, band);
            for (const Need *need = stage->needs; need < stage->needs + MOST_NEEDS && need->stage; need++) {
                int oldest = max_int(stage->done - need->reach, 0) * stage->shrink / need->stage->shrink;
                if (stage->done < stage->height)
                    need->stage->kept = max_int(need->stage->kept, need->stage->done - oldest);
            }
            if (context && bottom > stage->done)
                stage->make(stage, context, stage->done, bottom);
            stage->kept = max_int(stage->kept, bottom - stage->done);
            stage->done = bottom;
        }
}

void chain_run(Chain *chain, int band, void *context) {
    advance_all(chain, band, NULL);
    for (Stage *stage = chain->stages; stage < chain->stages + chain->count; stage++)
        for (int index = 0; index < COUNT_OF(stage->images) && stage->channels[index].value_size; index++)
            stage->images[index] =
                image_new(stage->width, stage->height, stage->channels[index].first,
                          stage->channels[index].end, stage->channels[index].value_size, stage->kept);
    advance_all(chain, band, context);
    for (Stage *stage = chain->stages; stage < chain->stages + chain->count; stage++)
        for (int index = 0; index < COUNT_OF(stage->images); index++)
            image_free(&stage->images[index]);
}
