// Small arithmetic that everything uses, and the limits that the tools state.
#pragma once

#define PI 3.14159265358979323846f
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

enum {
    LIMIT_SIDE = 65536,             // pixels along one side of a window
    LIMIT_CHANNELS = 4096,          // in one frame, over all its parts
    LIMIT_DEEP_SAMPLES = 1 << 30,   // in one deep part
    LIMIT_PIXEL_SAMPLES = 65536,    // in one deep pixel
    LIMIT_RADIUS = 2048,            // pixels of blur
    LIMIT_FRAMES = 1 << 20,         // in one frame list
    LIMIT_PREROLL = 1000,           // frames on each side
    LIMIT_FRAME_NUMBER = 999999999, // either sign
    LIMIT_COORDINATE = 1 << 28      // of a window's corner, so that sums of coordinates fit an int
};

static inline int min_int(int a, int b) {
    return a < b ? a : b;
}

static inline int max_int(int a, int b) {
    return a > b ? a : b;
}

static inline int clamp_int(int value, int low, int high) {
    return min_int(max_int(value, low), high);
}

// One instruction each, unlike fminf and fmaxf. A NaN in `a` gives `b`.
static inline float min_float(float a, float b) {
    return a < b ? a : b;
}

static inline float max_float(float a, float b) {
    return a > b ? a : b;
}

static inline float clamp_float(float value, float low, float high) {
    return min_float(max_float(value, low), high);
}

static inline float mix_float(float from, float to, float amount) {
    return from + (to - from) * amount;
}

static inline int divide_up(int count, int size) {
    return (count + size - 1) / size;
}

static inline int round_up(int count, int multiple) {
    return divide_up(count, multiple) * multiple;
}
