#include "memory_need.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/threads.h"
#include "learned/denoise.h"
#include "renderers/layer_names.h"

// Which layers are light may depend on their pixels, so this is an upper bound.
static int most_pass_channels(const Settings *settings, const Frame *header, int views) {
    enum { IN_A_LOBE = 9 }; // one of Cycles' passes brings the other two
    int channels = 0, asked = 0;
    for (int part = 0; part < header->part_count; part++)
        channels += header->parts[part]->channel_count;
    for (int request = 0; request < settings->aov_count; request++) {
        Names names = names_split(settings->aovs[request]);
        for (int index = 0; index < names.count; index++)
            asked += strcmp(names.items[index], "all") == 0 ? channels : IN_A_LOBE;
        names_free(&names);
    }
    return clamp_int(channels / views - 3, 0, asked);
}

double memory_needed(const Settings *settings, const Frame *header, Box window) {
    // Bytes a pixel.
    const double field = 4, departure = 12, linking = 44, paper_history = 150, paper_filter = 110, debug = 24;
    char *names[MOST_VIEWS];
    int views = frame_views(header, names);
    for (int view = 0; view < views; view++)
        memory_free(names[view]);
    int channels = AT_PASSES + most_pass_channels(settings, header, views);
    int ahead = settings->reach[FORWARD], frames = settings_window(settings);
    // Of parked snapshots, only the rows in use take memory. But the passes may prove too few to park.
    double snapshots = frames * channels * (double)sizeof(uint16_t);
    if (settings_park_passes(settings, window, channels - AT_PASSES))
        snapshots = fmax(snapshots * fmin(2.0 / frames + (learned_band() + 64.0) / window.height, 1),
                         frames * AT_PASSES * (double)sizeof(uint16_t) +
                             settings->most_waiting_bytes / window.width / window.height);
    double kept = snapshots + (frames + ahead) * field + departure;
    double width = window.width + 64, pixels = width * (window.height + 2 * SNAPSHOT_BORDER);
    // The first frame waits in memory, since it may be a still, and another is written meanwhile.
    double bytes = 2 * frame_size(header) + pixels * (views * kept + settings->debug * debug);
    if (settings->preset == PRESET_PAPER)
        return bytes + pixels * (views * paper_history + paper_filter);
    double rings = width * fmin(window.height + 8, learned_band() + 40) * (300 + 24.0 * channels);
    double scratch = threads_count() * (2e6 + 4200.0 * frames * (channels + 12));
    return bytes + fmax(pixels * linking, rings + scratch);
}
