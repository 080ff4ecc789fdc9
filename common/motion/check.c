#include "motion/check.h"

#include <math.h>
#include <string.h>

#include "motion/field.h"

enum {
    MOST_SPOTS = 8192,
    MOST_PROBES = 512,
    FEATURES = GUIDE_COUNT + 1,
    SCALES = 5,
    CONVENTIONS = 4 * SCALES + 1
};

typedef struct {
    float values[FEATURES];
} Features;

typedef struct {
    float x, y; // in the other frame's window, before any motion
    float vector[2];
    Features features;
} Probe;

static Features features_at(const Guides *guides, int x, int y, float unit_nearness) {
    Guide guide = guides->read(guides->source, x, y);
    Features features;
    memcpy(features.values, guide.values, sizeof guide.values);
    features.values[GUIDE_COUNT] = 2 * guide.nearness / (guide.nearness + unit_nearness);
    return features;
}

// From 0 to 1.
static float features_distance(const Features *a, const Features *b) {
    float sum = 0;
    for (int index = 0; index < FEATURES; index++)
        sum += (a->values[index] - b->values[index]) * (a->values[index] - b->values[index]);
    return sum / (sum + 1);
}

// Bilinear. Places outside the frame get its edge.
static Features features_between(const Guides *guides, float x, float y, float unit_nearness) {
    x = clamp_float(x, 0, (float)guides->window.width - 1);
    y = clamp_float(y, 0, (float)guides->window.height - 1);
    float right = x - (float)(int)x, down = y - (float)(int)y;
    Features sum = {0};
    for (int tap = 0; tap < 4; tap++) {
        Features features = features_at(guides, (int)x + tap % 2, (int)y + tap / 2, unit_nearness);
        float weight = (tap % 2 ? right : 1 - right) * (tap / 2 ? down : 1 - down);
        for (int index = 0; index < FEATURES; index++)
            sum.values[index] += weight * features.values[index];
    }
    return sum;
}

static int spot_count(const Guides *guides, int most) {
    return (int)min_float((float)guides->window.width * (float)guides->window.height, (float)most);
}

static float typical_nearness(const Guides *guides) {
    float sum = 1e-20f, count = 0;
    for (int index = 0; index < 64; index++) {
        Spot spot = survey_spot(index, guides->window.width, guides->window.height);
        float nearness = guides->read(guides->source, spot.x, spot.y).nearness;
        sum += nearness;
        count += nearness > 0;
    }
    return sum / max_float(count, 1);
}

// Pixels that are said to move, and that lie near some detail by which to tell.
static int place_probes(const Vectors *vectors, const Guides *from, const Guides *to, float unit,
                        Probe *probes) {
    const float least_contrast = 0.004f;
    int count = 0;
    for (int index = 0; index < spot_count(from, MOST_SPOTS) && count < MOST_PROBES; index++) {
        Spot spot = survey_spot(index, from->window.width, from->window.height);
        Probe probe = {(float)(spot.x + from->window.x - to->window.x),
                       (float)(spot.y + from->window.y - to->window.y)};
        for (int axis = 0; axis < 2; axis++)
            probe.vector[axis] = plane_row(&vectors->axes[axis], spot.y)[spot.x] * vectors->scale[axis];
        float length = fabsf(probe.vector[0]) + fabsf(probe.vector[1]);
        if (length == 0 || !isfinite(length))
            continue;
        probe.features = features_at(from, spot.x, spot.y, unit);
        Features beside =
            features_at(from, clamp_int(spot.x + (index & 1 ? 2 : -2), 0, from->window.width - 1),
                        clamp_int(spot.y + (index & 2 ? 2 : -2), 0, from->window.height - 1), unit);
        if (features_distance(&probe.features, &beside) > least_contrast)
            probes[count++] = probe;
    }
    return count;
}

// The first is the vectors as they are, and the last is no motion.
static void convention_factor(int convention, Box display, float factor[2]) {
    // Pixels; half and twice that, as from a shutter or from two frames; the frame's size; half its size.
    const float scales[SCALES + 1][2] = {{1, 1},
                                         {2, 2},
                                         {0.5f, 0.5f},
                                         {(float)display.width, (float)display.height},
                                         {(float)display.width / 2, (float)display.height / 2},
                                         {0, 0}};
    factor[0] = scales[convention / 4][0] * (convention & 1 ? -1.0f : 1);
    factor[1] = scales[convention / 4][1] * (convention & 2 ? -1.0f : 1);
}

// Clearly: by a good fraction, and by several standard errors.
static bool clearly_smaller(const float *errors, const float *others, int count) {
    const float least_gain = 0.2f, least_standard_errors = 3.5f;
    float gain = 0, squares = 0, total = 0;
    for (int index = 0; index < count; index++) {
        gain += others[index] - errors[index];
        squares += (others[index] - errors[index]) * (others[index] - errors[index]);
        total += others[index];
    }
    return gain > least_gain * total && gain > least_standard_errors * sqrtf(squares);
}

void motion_best_factor(const Vectors *vectors, const Guides *from, const Guides *to, Box display,
                        float factor[2]) {
    Probe probes[MOST_PROBES];
    float unit = typical_nearness(from), errors[CONVENTIONS][MOST_PROBES], totals[CONVENTIONS];
    int count = place_probes(vectors, from, to, unit, probes);
#pragma omp parallel for schedule(dynamic) if (count > MOST_PROBES / 4)
    for (int convention = 0; convention < CONVENTIONS; convention++) {
        float scale[2], total = 0;
        convention_factor(convention, display, scale);
        for (int index = 0; index < count; index++) {
            const Probe *probe = &probes[index];
            Features found = features_between(to, probe->x + probe->vector[0] * scale[0],
                                              probe->y + probe->vector[1] * scale[1], unit);
            total += errors[convention][index] = features_distance(&probe->features, &found);
        }
        totals[convention] = total;
    }
    int best = 0;
    for (int convention = 1; convention < CONVENTIONS; convention++)
        if (totals[convention] < totals[best])
            best = convention;
    convention_factor(best, display, factor);
    // Aliased guides cannot tell apart motions that differ by less than a pixel or so.
    const float least_difference = 0.8f;
    float difference = 0;
    for (int index = 0; index < count; index++)
        difference +=
            hypotf(probes[index].vector[0] * (factor[0] - 1), probes[index].vector[1] * (factor[1] - 1));
    if (difference < least_difference * (float)count || !clearly_smaller(errors[best], errors[0], count))
        factor[0] = factor[1] = 1;
}

bool vectors_check(Vectors *vectors, const Guides *from, const Guides *to, Box display,
                   const VectorSettings *settings, const char *origin) {
    float factor[2] = {1, 1};
    if (!settings->trust)
        motion_best_factor(vectors, from, to, display, factor);
    if (factor[0] == 0) {
        WARNING_ONCE(
            "%s: the motion vectors do not fit the frames, and are ignored; name the right ones with "
            "--motion, or set --motion-scale",
            origin);
        return false;
    }
    if (factor[0] != 1 || factor[1] != 1)
        WARNING_ONCE("%s: the motion vectors fit the frames only with --motion-scale %g,%g, which is used "
                     "wherever it fits better; give that option, or --trust-motion",
                     origin, factor[0] * settings->scale[0], factor[1] * settings->scale[1]);
    vectors->scale[0] *= factor[0];
    vectors->scale[1] *= factor[1];
    return true;
}

bool motion_is_absent(const Guides *from, const Guides *to) {
    const float noticeable = 0.09f, most_share = 0.002f;
    int count = spot_count(from, MOST_SPOTS / 2), changed = 0;
    float unit = typical_nearness(from);
    for (int index = 0; index < count; index++) {
        Spot spot = survey_spot(index, from->window.width, from->window.height);
        Features here = features_at(from, spot.x, spot.y, unit);
        Features there = features_between(to, (float)(spot.x + from->window.x - to->window.x),
                                          (float)(spot.y + from->window.y - to->window.y), unit);
        changed += features_distance(&here, &there) > noticeable;
    }
    return (float)changed <= most_share * (float)count;
}

// The motion is in the field, or else in the vectors.
static bool crosses_cut(const Guides *from, const Plane *field, const Vectors *vectors, const Guides *to) {
    const float alike = 0.12f, least_share = 0.2f;
    int surfaces = 0, found = 0;
    float unit = typical_nearness(from);
    for (int index = 0; index < spot_count(from, MOST_PROBES); index++) {
        Spot spot = survey_spot(index, from->window.width, from->window.height);
        if (from->read(from->source, spot.x, spot.y).nearness == 0)
            continue;
        uint32_t word = 0;
        if (field)
            memcpy(&word, plane_row(field, spot.y) + spot.x, sizeof word);
        float shift[2];
        for (int axis = 0; axis < 2; axis++)
            shift[axis] = field ? motion_of(word, axis)
                                : plane_row(&vectors->axes[axis], spot.y)[spot.x] * vectors->scale[axis];
        Features here = features_at(from, spot.x, spot.y, unit);
        Features there = features_between(to, (float)(spot.x + from->window.x - to->window.x) + shift[0],
                                          (float)(spot.y + from->window.y - to->window.y) + shift[1], unit);
        surfaces++;
        found += features_distance(&here, &there) < alike;
    }
    return (float)found < least_share * (float)surfaces;
}

bool motion_crosses_cut(const Guides *from, const Plane *field, const Guides *to) {
    return crosses_cut(from, field, NULL, to);
}

bool vectors_cross_cut(const Guides *from, const Vectors *vectors, const Guides *to) {
    return crosses_cut(from, NULL, vectors, to);
}
