#include "depth_curve.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "optics/depth.h"

enum { WANTED_PROBES = 2048, LEAST_PROBES = 32, NEIGHBOURS = 4 }; // on each side, for medians
#define ROUNDING 1e-3f                                            // of a half float

typedef struct {
    float log_depth, off_centre, mean;
    float log_distance;
} Probe;

static bool is_sky(float depth) {
    return !(depth > 0 && depth < DEPTH_SKY);
}

// Whether the depths two pixels away all round lie on much the same plane, or are all sky.
static bool is_smooth(const float *depth, ptrdiff_t stride) {
    const ptrdiff_t steps[] = {1, 2, stride, 2 * stride, stride + 1, stride - 1};
    for (const ptrdiff_t *step = steps; step < steps + COUNT_OF(steps); step++) {
        float before = depth[-*step], after = depth[*step];
        if (is_sky(*depth) ? !is_sky(before) || !is_sky(after)
                           : !(fabsf(before + after - 2 * *depth) < 0.004f * *depth))
            return false;
    }
    return true;
}

static int compare_floats(const void *first, const void *second) {
    return (*(const float *)first > *(const float *)second) -
           (*(const float *)first < *(const float *)second);
}

static int compare_distances(const void *first, const void *second) {
    return compare_floats(&((const Probe *)first)->log_distance, &((const Probe *)second)->log_distance);
}

static float median(float *values, int count) {
    qsort(values, (size_t)count, sizeof(float), compare_floats);
    return values[count / 2];
}

// The median, and the median distance from that. Spoils the values.
static void summarize(float *values, int count, float *middle, float *error) {
    *middle = median(values, count);
    for (int index = 0; index < count; index++)
        values[index] = fabsf(values[index] - *middle);
    *error = median(values, count) + ROUNDING * fabsf(*middle) + 1e-6f;
}

// Sorts by distance, and returns how unevenly the pass then runs. The right widening makes it monotonic.
static float sort_probes(Probe *probes, int count, float widening) {
    for (int index = 0; index < count; index++)
        probes[index].log_distance =
            probes[index].log_depth + log2f(1 + widening * probes[index].off_centre) / 2;
    qsort(probes, (size_t)count, sizeof(Probe), compare_distances);
    float roughness = 0;
    for (int index = 1; index < count; index++)
        roughness += sqrtf(fabsf(probes[index].mean - probes[index - 1].mean));
    return roughness;
}

// By the tangent of half the field of view, in ever finer steps.
static float find_widening(Probe *probes, int count, float half_width) {
    float best = 0.6f, least = INFINITY;
    for (int round = 0; round < 7; round++) {
        float centre = best, step = ldexpf(0.4f, -round);
        for (int side = -1; side <= 1; side += round ? 2 : 1) {
            float tangent = centre + (float)side * step;
            float roughness = sort_probes(probes, count, tangent * tangent / (half_width * half_width));
            best = roughness < least ? tangent : best;
            least = min_float(least, roughness);
        }
    }
    return best * best / (half_width * half_width);
}

// Replaces each run of sorted probes by its medians, and returns how many runs there are.
static int take_medians(const Probe *probes, int count, float (*points)[3]) {
    enum { RUN = 2 * NEIGHBOURS + 1 };
    int made = 0;
    for (int first = 0; first + RUN <= count; first += NEIGHBOURS, made++) {
        float values[RUN], steps[RUN - 1];
        for (int index = 0; index < RUN; index++)
            values[index] = probes[first + index].mean;
        for (int index = 0; index < RUN - 1; index++)
            steps[index] = fabsf(values[index + 1] - values[index]);
        points[made][0] = probes[first + NEIGHBOURS].log_distance;
        points[made][1] = median(values, RUN);
        points[made][2] = median(steps, RUN - 1) + ROUNDING * fabsf(points[made][1]) + 1e-6f;
    }
    return made;
}

// Between the points the pass is taken as linear in distance, and beyond them as going on as it does near the
// end.
static void fill_table(DepthCurve *curve, float (*points)[3], int count) {
    curve->first = points[0][0] - 2;
    curve->per_step = (points[count - 1][0] + 1 - curve->first) / CURVE_STEPS;
    for (int step = 0, next = 0; step <= CURVE_STEPS + 1; step++) {
        float place = curve->first + (float)step * curve->per_step;
        while (next < count && points[next][0] < place)
            next++;
        int low = max_int(next - 1, 0), high = min_int(next, count - 1);
        while (low == 0 && next == 0 && high < count - 1 && points[high][0] < points[0][0] + 0.2f)
            high++;
        while (next == count && low > 0 && points[low][0] > points[high][0] - 0.2f)
            low--;
        float span = exp2f(points[high][0]) - exp2f(points[low][0]);
        float along = span > 0 ? (exp2f(place) - exp2f(points[low][0])) / span : 0;
        curve->values[step] = max_float(mix_float(points[low][1], points[high][1], along), 0);
        curve->errors[step] = mix_float(points[low][2], points[high][2], clamp_float(along, 0, 1));
    }
    curve->range = fabsf(points[count - 1][1] - points[0][1]);
}

static void measure_agreement(DepthCurve *curve, const Probe *probes, int count) {
    for (const Probe *probe = probes; probe < probes + count; probe++) {
        float place = clamp_float((probe->log_distance - curve->first) / curve->per_step, 0, CURVE_STEPS);
        float expected =
            mix_float(curve->values[(int)place], curve->values[(int)place + 1], place - floorf(place));
        curve->agreement += (float)(fabsf(probe->mean - expected) <= 0.02f * expected + 1e-5f) / (float)count;
    }
}

bool depth_curve_fit(const Plane *depth, const Plane *mean, Box known, Box display, DepthCurve *curve) {
    *curve = (DepthCurve){{(float)display.x + (float)(display.width - 1) / 2,
                           (float)display.y + (float)(display.height - 1) / 2},
                          .sky = NAN};
    int spacing = (int)sqrt((double)known.width * known.height / WANTED_PROBES) + 1, count = 0, sky_count = 0;
    int most = divide_up(known.width, spacing) * divide_up(known.height, spacing);
    Probe *probes = NEW_ARRAY(Probe, most);
    float *skies = NEW_ARRAY(float, most), (*points)[3] = memory_allocate(sizeof *points * (size_t)most);
    for (int column = 0, x = known.x; x < known.x + known.width; column++, x += spacing) {
        // Staggered, so that a level floor is met at every depth.
        for (int y = known.y + column % spacing; y < known.y + known.height; y += spacing) {
            const float *own = plane_row(depth, y) + x;
            float across = (float)x - curve->centre[0], down = (float)y - curve->centre[1];
            if (!is_smooth(own, depth->stride))
                continue;
            if (is_sky(*own))
                skies[sky_count++] = plane_row(mean, y)[x];
            else
                probes[count++] = (Probe){log2f(*own), across * across + down * down, plane_row(mean, y)[x]};
        }
    }
    if (sky_count)
        summarize(skies, sky_count, &curve->sky, &curve->sky_error);
    if (count >= LEAST_PROBES) {
        curve->widening = find_widening(probes, count, (float)display.width / 2);
        sort_probes(probes, count, curve->widening);
        fill_table(curve, points, take_medians(probes, count, points));
        measure_agreement(curve, probes, count);
    }
    memory_free(probes);
    memory_free(skies);
    memory_free(points);
    return count >= LEAST_PROBES;
}
