// What the presets and the options decide.
#pragma once

#include "snapshot.h"

typedef enum { PRESET_BEST, PRESET_FAST, PRESET_PAPER } Preset;

// The parameters of Schied et al. 2017.
typedef struct {
    float color_blend, moments_blend, antialias_blend; // the least share of the new frame
    float sigma_depth, sigma_normal, sigma_luminance;
    int young_history;   // variance is estimated spatially below this many frames
    int variance_radius; // of that estimate
    int feedback_pass;   // whose result becomes history; 0 is none
    float depth_tolerance, normal_cosine, position_tolerance; // of reprojection
} PaperSettings;

typedef struct {
    Preset preset;
    int reach[DIRECTION_COUNT]; // frames
    int passes;                 // of the a-trous filter
    float strength;
    bool split_light;
    bool antialias;
    int samples;    // per pixel; 0 to judge from each frame
    int depth_type; // a DepthType, or -1 for the renderer's own
    VectorSettings vectors;
    const char *const *aovs; // as typed
    int aov_count;
    bool debug;
    double
        most_waiting_bytes; // of frames held for the look-ahead, and of passes; beyond that they go to disk
    PaperSettings paper;
} Settings;

// The most frames that are held at once.
static inline int settings_window(const Settings *settings) {
    return max_int(settings->reach[BACKWARD], 1) + 1 + settings->reach[FORWARD];
}

// Whether so many channels of --aov make the window's snapshots too large to keep in memory.
static inline bool settings_park_passes(const Settings *settings, Box window, int channels) {
    return 2.0 * window.width * window.height * channels * settings_window(settings) >
           settings->most_waiting_bytes;
}
