#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "flip.h"
#include "kernels/convert.h"

// Each end of the range of exposures puts its luminance at this level of the display.
#define SHOWN_LEVEL 0.85
// These keep the gains within a float. Anything darker is black.
#define DARKEST 1e-30f
#define BRIGHTEST 1e30f

// A positive float's upper 16 bits are its bin: 128 to a stop. Bin 0 takes black, NaN and infinity.
enum { BIN_SHIFT = 16, BIN_COUNT = 1 << 15 };

typedef struct {
    size_t counts[BIN_COUNT];
    float brightest;
} Histogram;

static void count_row(Group group, bool of_test, int y, float *rows, Histogram *histogram) {
    Box window = group_window(group);
    const float *colors[3];
    for (int index = 0; index < 3; index++)
        colors[index] = rows + index % group.count * window.width;
    for (int index = 0; index < group.count; index++)
        channel_read_row(of_test ? group.pairs[index].test : group.pairs[index].reference, window.x, y,
                         window.width, 0, rows + index * window.width);
#pragma omp simd
    for (int x = 0; x < window.width; x++) {
        float luminance =
            0.2126f * fabsf(colors[0][x]) + 0.7152f * fabsf(colors[1][x]) + 0.0722f * fabsf(colors[2][x]);
        rows[x] = luminance >= DARKEST && luminance < INFINITY ? min_float(luminance, BRIGHTEST) : 0;
    }
    float brightest = histogram->brightest;
    for (int x = 0; x < window.width; x++) {
        uint32_t bits;
        memcpy(&bits, rows + x, sizeof bits);
        histogram->counts[bits >> BIN_SHIFT]++;
        brightest = max_float(rows[x], brightest);
    }
    histogram->brightest = brightest;
}

static void count_pixels(Group group, bool of_test, Histogram *total) {
    Box window = group_window(group);
    memset(total, 0, sizeof *total);
#pragma omp parallel if ((double)window.width * window.height > 4 * BIN_COUNT)
    {
        Histogram *own = NEW(Histogram);
        float *rows = NEW_ARRAY(float, 3 * window.width);
#pragma omp for nowait
        for (int y = window.y; y < window.y + window.height; y++)
            count_row(group, of_test, y, rows, own);
#pragma omp critical(flip_histogram)
        {
            for (int bin = 0; bin < BIN_COUNT; bin++)
                total->counts[bin] += own->counts[bin];
            total->brightest = max_float(own->brightest, total->brightest);
        }
        memory_free(rows);
        memory_free(own);
    }
}

// The paper's median is 0 in a mostly black frame, which leaves no exposure to score. The median of the lit
// pixels stands in there, up to the white of a plain exposure: a few lamps must not hide what is around them.
static float median_luminance(const Histogram *histogram, size_t pixels) {
    size_t black = histogram->counts[0];
    bool mostly_black = 2 * black >= pixels;
    size_t rank = mostly_black ? (pixels - black) / 2 : pixels / 2 - black;
    uint32_t bin = 1;
    for (; rank >= histogram->counts[bin]; bin++)
        rank -= histogram->counts[bin];
    uint32_t bits =
        (bin << BIN_SHIFT) + (uint32_t)(((2 * rank + 1) << (BIN_SHIFT - 1)) / histogram->counts[bin]);
    float median;
    memcpy(&median, &bits, sizeof median);
    median = min_float(median, histogram->brightest);
    return mostly_black ? min_float(median, 1) : median;
}

// Where the tone curve reaches SHOWN_LEVEL: the positive root of a quadratic.
static double shown_luminance(void) {
    double a = TONE_A - SHOWN_LEVEL * TONE_C, b = TONE_B - SHOWN_LEVEL * TONE_D, c = -SHOWN_LEVEL * TONE_E;
    return (sqrt(b * b - 4 * a * c) - b) / (2 * a);
}

Exposures flip_exposures(Group group) {
    Histogram *histogram = NEW(Histogram);
    count_pixels(group, false, histogram);
    if (histogram->brightest == 0)
        count_pixels(group, true, histogram);
    Exposures exposures = {{1}, 1};
    if (histogram->brightest > 0) {
        Box window = group_window(group);
        double median = median_luminance(histogram, (size_t)window.width * (size_t)window.height);
        double stops = log2(histogram->brightest / median);
        exposures.count = stops > 0 ? clamp_int((int)ceil(stops), 2, MOST_EXPOSURES) : 1;
        for (int index = 0; index < exposures.count; index++)
            exposures.gains[index] =
                (float)(shown_luminance() / median * exp2(-stops * index / max_int(exposures.count - 1, 1)));
    }
    memory_free(histogram);
    return exposures;
}
