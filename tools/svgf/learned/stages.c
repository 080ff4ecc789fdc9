#include "stages.h"

#include <pthread.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/threads.h"

// In one round, every stage goes on by at most a band.
typedef struct {
    int tops[MOST_STAGES], bottoms[MOST_STAGES];
    int stages_done;
} Round;

typedef struct {
    Round *rounds;
    int count, at_once;
    int finished; // the first so many rounds
    pthread_mutex_t lock;
    pthread_cond_t changed;
} Schedule;

Stage *chain_add(Chain *chain, Stage stage) {
    chain->stages[chain->count] = stage;
    return &chain->stages[chain->count++];
}

// How far the stage can go with the rows that are there.
static int reachable(const Chain *chain, int index, const int *done, int band) {
    const Stage *stage = &chain->stages[index];
    int bottom = min_int(done[index] + band / stage->shrink, stage->height);
    for (const Need *need = stage->needs; need < stage->needs + MOST_NEEDS && need->stage; need++) {
        int rows = done[need->stage - chain->stages];
        if (rows < need->stage->height)
            bottom = min_int(bottom, rows * need->stage->shrink / stage->shrink - need->reach);
    }
    if (bottom < stage->height)
        bottom -= bottom % max_int(stage->rows_together, 1);
    return max_int(bottom, done[index]);
}

static void plan_rounds(const Chain *chain, int band, Schedule *schedule) {
    Round round = {0};
    while (round.bottoms[chain->count - 1] < chain->stages[chain->count - 1].height) {
        for (int index = 0; index < chain->count; index++) {
            round.tops[index] = round.bottoms[index];
            round.bottoms[index] = reachable(chain, index, round.bottoms, band);
        }
        APPEND(schedule->rounds, schedule->count, round);
    }
}

// From the oldest row that one round reads to the newest that any round beside it writes.
static void count_kept_rows(const Chain *chain, const Schedule *schedule, int kept[MOST_STAGES]) {
    for (int number = 0; number < schedule->count; number++) {
        const int *tops = schedule->rounds[number].tops,
                  *newest =
                      schedule->rounds[min_int(number + schedule->at_once, schedule->count) - 1].bottoms;
        for (int index = 0; index < chain->count; index++) {
            const Stage *stage = &chain->stages[index];
            kept[index] = max_int(kept[index], newest[index] - tops[index]);
            for (const Need *need = stage->needs; need < stage->needs + MOST_NEEDS && need->stage; need++) {
                int oldest = max_int(tops[index] - need->reach, 0) * stage->shrink / need->stage->shrink;
                ptrdiff_t source = need->stage - chain->stages;
                if (tops[index] < stage->height)
                    kept[source] = max_int(kept[source], newest[source] - oldest);
            }
        }
    }
}

static bool may_go_on(const Schedule *schedule, int number) {
    for (int earlier = schedule->finished; earlier < number; earlier++)
        if (earlier + schedule->at_once <= number ||
            schedule->rounds[earlier].stages_done < schedule->rounds[number].stages_done)
            return false;
    return true;
}

static void run_round(const Chain *chain, Schedule *schedule, int number, void *context) {
    Round *round = &schedule->rounds[number];
    pthread_mutex_lock(&schedule->lock);
    for (int index = 0; index < chain->count; index++) {
        if (round->bottoms[index] > round->tops[index]) {
            while (!may_go_on(schedule, number))
                pthread_cond_wait(&schedule->changed, &schedule->lock);
            pthread_mutex_unlock(&schedule->lock);
            chain->stages[index].make(&chain->stages[index], context, round->tops[index],
                                      round->bottoms[index]);
            pthread_mutex_lock(&schedule->lock);
        }
        round->stages_done++;
        while (schedule->finished < schedule->count &&
               schedule->rounds[schedule->finished].stages_done == chain->count)
            schedule->finished++;
        pthread_cond_broadcast(&schedule->changed);
    }
    pthread_mutex_unlock(&schedule->lock);
}

void chain_run(Chain *chain, int band, void *context) {
    Schedule schedule = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    plan_rounds(chain, band, &schedule);
    schedule.at_once = min_int(threads_count(), schedule.count);
    int kept[MOST_STAGES] = {0};
    count_kept_rows(chain, &schedule, kept);
    for (Stage *stage = chain->stages; stage < chain->stages + chain->count; stage++)
        for (int index = 0; index < COUNT_OF(stage->images) && stage->channels[index].value_size; index++)
            stage->images[index] = image_new(stage->width, stage->height, stage->channels[index].first,
                                             stage->channels[index].end, stage->channels[index].value_size,
                                             kept[stage - chain->stages]);
#pragma omp parallel for num_threads(schedule.at_once) schedule(monotonic : dynamic)
    for (int number = 0; number < schedule.count; number++)
        run_round(chain, &schedule, number, context);
    for (Stage *stage = chain->stages; stage < chain->stages + chain->count; stage++)
        for (int index = 0; index < COUNT_OF(stage->images); index++)
            image_free(&stage->images[index]);
    memory_free(schedule.rounds);
}
