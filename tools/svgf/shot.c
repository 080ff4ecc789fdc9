#include "shot.h"

#include "base/memory.h"
#include "base/threads.h"
#include "capture.h"
#include "learned/denoise.h"
#include "paper/paper.h"
#include "parking.h"
#include "survey.h"

enum { SLOTS = 2 * MOST_REACH + 2 };

struct Shot {
    const Settings *settings;
    Snapshot *snapshots[SLOTS]; // frame n is in slot n % SLOTS
    Parking parkings[SLOTS];    // as many as there are frames in the window take turns
    long added, advanced;
    History history;     // for the paper's filter
    Departure departure; // from the last frame added
};

Shot *shot_new(const Settings *settings) {
    Shot *shot = NEW(Shot);
    shot->settings = settings;
    return shot;
}

void shot_free(Shot *shot) {
    for (int slot = 0; slot < SLOTS; slot++) {
        snapshot_free(shot->snapshots[slot]);
        parking_close(&shot->parkings[slot]);
    }
    departure_free(&shot->departure);
    history_free(&shot->history);
    memory_free(shot);
}

static Snapshot **slot_of(Shot *shot, long frame) {
    return &shot->snapshots[(frame + SLOTS) % SLOTS];
}

void shot_add(Shot *shot, const Inputs *inputs, int step) {
    const Settings *settings = shot->settings;
    double start = seconds_now();
    long mended;
    Snapshot *snapshot = SIMD(snapshot_capture)(inputs, &mended), *earlier = *slot_of(shot, shot->added - 1);
    if (mended)
        WARNING_ONCE("%s: %ld colour values are NaN or infinite; these and any in later frames take a "
                     "neighbour's value",
                     inputs->origin, mended);
    snapshot->samples = survey_samples(snapshot, settings->samples ? settings->samples : inputs->samples);
    // Hard edges are meant to stay then, so a frame without noise is guarded, whatever its samples.
    if (!settings->antialias)
        snapshot->samples = max_float(snapshot->samples, survey_samples(snapshot, 0));
    snapshot->aliasing = !settings->antialias ? 0
                         : settings->samples  ? max_float((float)(4 - settings->samples) / 3, 0)
                                              : survey_aliasing(snapshot);
    step_done("read guides", &start);

    Departure arrival = departure_new(inputs, settings);
    if (earlier && step) {
        snapshot->repeats_noise = survey_repeated_noise(earlier, snapshot);
        earlier->repeats_noise |= snapshot->repeats_noise;
        motion_link(earlier, &shot->departure, snapshot, &arrival, inputs, settings, step);
    }
    if (earlier && settings_park_passes(settings, inputs->window, inputs->pass_count))
        snapshot_park(earlier, &shot->parkings[shot->added % settings_window(settings)], inputs->origin);
    departure_free(&shot->departure);
    shot->departure = arrival;
    *slot_of(shot, shot->added++) = snapshot;
    verbose("%s: %.0f samples, aliasing %.2f%s", inputs->origin, snapshot->samples, snapshot->aliasing,
            snapshot->repeats_noise ? ", the same noise as the frame before" : "");
    step_done("find motion", &start);
}

Window shot_window(Shot *shot) {
    long frame = shot->advanced;
    Window window = {*slot_of(shot, frame)};
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        const Snapshot *last = window.current;
        int *count = &window.counts[direction];
        while (*count < shot->settings->reach[direction] && last->motion[direction].pixels) {
            last = *slot_of(shot, direction == FORWARD ? frame + *count + 1 : frame - *count - 1);
            window.others[direction][(*count)++] = last;
        }
    }
    return window;
}

// Frees what no later frame will look at. The last frame is kept for the next to be linked to.
static void forget(Shot *shot, long frame) {
    Snapshot *current = *slot_of(shot, frame);
    plane_free(&current->motion[FORWARD]);
    Snapshot **oldest = slot_of(shot, frame - max_int(shot->settings->reach[BACKWARD], 1));
    snapshot_free(*oldest);
    *oldest = NULL;
}

Debug shot_advance(Shot *shot, const Inputs *inputs, bool wanted) {
    Window window = shot_window(shot);
    Debug debug = {0};
    if (shot->settings->preset == PRESET_PAPER)
        debug = paper_denoise(window.current, inputs, shot->settings, &shot->history);
    else if (wanted)
        debug = learned_denoise(&window, inputs, shot->settings);
    forget(shot, shot->advanced++);
    return debug;
}
