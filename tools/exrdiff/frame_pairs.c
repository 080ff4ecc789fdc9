#include "frame_pairs.h"

#include "base/worker.h"
#include "sequence/pattern.h"

FramePairs frame_pairs_open(const char *test, const char *reference, const SourceOptions *options) {
    return (FramePairs){.sources = {source_open(test, options), source_open(reference, options)},
                        .both_sequences = pattern_is_sequence(test) && pattern_is_sequence(reference)};
}

// Preroll never reaches a file, so a reference cannot be expected to have it.
static void read_ahead(FramePairs *pairs, int side) {
    while (!pairs->waiting[side] && !pairs->ended[side]) {
        Frame *frame = source_next(pairs->sources[side], &pairs->tickets[side]);
        pairs->ended[side] = !frame;
        if (frame && pairs->tickets[side].preroll)
            frame_free(frame);
        else
            pairs->waiting[side] = frame;
    }
}

static void read_reference(void *pairs) {
    read_ahead(pairs, 1);
}

// Sources read ahead only after their first frame, and one PNG cannot be decoded by several threads.
static void read_first_frames(FramePairs *pairs) {
    Worker worker = {0};
    worker_run(&worker, read_reference, pairs);
    read_ahead(pairs, 0);
    worker_wait(&worker);
    worker_stop(&worker);
}

static bool pair_by_number(const FramePairs *pairs) {
    const Frame *test = pairs->waiting[0], *reference = pairs->waiting[1];
    if (!test || !reference || !test->numbered || !reference->numbered)
        return false;
    return pairs->both_sequences || pairs->several;
}

bool frame_pairs_next(FramePairs *pairs, Frame *frames[2]) {
    if (!pairs->delivered)
        read_first_frames(pairs);
    read_ahead(pairs, 0);
    read_ahead(pairs, 1);
    if (!pairs->waiting[0] && !pairs->waiting[1]) {
        if (!pairs->delivered)
            fail("the inputs hold nothing but preroll frames, so nothing was compared");
        return false;
    }
    for (int side = 0; side < 2; side++)
        pairs->several |= pairs->delivered || (pairs->waiting[side] && pairs->tickets[side].more_follow);
    bool by_number = pairs->waiting[0] && pairs->waiting[1] && pair_by_number(pairs);
    for (int side = 0; side < 2; side++)
        frames[side] = by_number && pairs->waiting[side]->number > pairs->waiting[!side]->number
                           ? NULL
                           : pairs->waiting[side];
    for (int side = 0; side < 2; side++)
        if (frames[side])
            pairs->waiting[side] = NULL;
    pairs->several |= !frames[0] || !frames[1];
    pairs->delivered++;
    return true;
}

void frame_pairs_close(FramePairs *pairs) {
    source_close(pairs->sources[0]);
    source_close(pairs->sources[1]);
}
