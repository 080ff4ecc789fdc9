#include "focus_area.h"

#include <math.h>
#include <stdlib.h>

enum { AREA_REACH = 5, AREA_SIDE = 2 * AREA_REACH + 1, AREA_SIZE = AREA_SIDE * AREA_SIDE };

#define SAME_SURFACE 1.25f // depths within this ratio
#define SPECKLED 0.13f     // of neighbours differ: more than two straight edges across the area give
#define LEAST_SHARE 0.06f  // of the area, under which a surface is a stray speck

typedef struct {
    Box box;
    float inverse[AREA_SIZE];
} Area;

static bool same_surface(float a, float b) {
    return a <= b * SAME_SURFACE && b <= a * SAME_SURFACE;
}

static bool is_speckled(const Area *area) {
    int width = area->box.width, count = width * area->box.height, steps = 0;
    for (int at = 0; at < count; at++)
        steps += (at % width && !same_surface(area->inverse[at], area->inverse[at - 1])) +
                 (at >= width && !same_surface(area->inverse[at], area->inverse[at - width]));
    return (float)steps > SPECKLED * 2 * AREA_SIZE;
}

static int compare_nearest_first(const void *first, const void *second) {
    float a = *(const float *)first, b = *(const float *)second;
    return (a < b) - (a > b);
}

// Returns the share of the area that the surface has. `sorted` is nearest first.
static float measure_surface(const float *sorted, int count, float sample, float *median) {
    int first = 0, end;
    while (!same_surface(sorted[first], sample))
        first++;
    for (end = first; end < count && same_surface(sorted[end], sample);)
        end++;
    *median = sorted[(first + end) / 2];
    return (float)(end - first) / (float)count;
}

// Whether the pixel and its neighbours lie on one plane, so that its own depth is exact.
static bool is_smooth(const Area *area, int x, int y) {
    const float *own = &area->inverse[(y - area->box.y) * area->box.width + x - area->box.x];
    int across = x > area->box.x && x + 1 < area->box.x + area->box.width;
    int down = y > area->box.y && y + 1 < area->box.y + area->box.height ? area->box.width : 0;
    return fabsf(own[-across] + own[across] - 2 * *own) + fabsf(own[-down] + own[down] - 2 * *own) <=
           1e-3f * *own;
}

float focus_area_inverse_depth(const DepthSource *source, Box window, int x, int y) {
    Area area = {box_intersection(window, box_grow((Box){x, y, 1, 1}, AREA_REACH))};
    int count = area.box.width * area.box.height;
    for (int at = 0; at < count; at++)
        area.inverse[at] = fabsf(
            inverse_depth_at(source, area.box.x + at % area.box.width, area.box.y + at / area.box.width));
    float own = fabsf(inverse_depth_at(source, x, y)), median;
    bool speckled = is_speckled(&area), smooth = is_smooth(&area, x, y);
    qsort(area.inverse, (size_t)count, sizeof(float), compare_nearest_first);
    // On fur, the nearest surface that is more than a speck is the subject.
    for (int at = 0; speckled && at < count; at++)
        if (measure_surface(area.inverse, count, area.inverse[at], &median) >= LEAST_SHARE)
            return median;
    if (measure_surface(area.inverse, count, own, &median) < LEAST_SHARE)
        return area.inverse[count / 2];
    return smooth ? own : median;
}
