// The flow of a still world is linear in the nine numbers of a Flow, and the sky is where nearness is 0.
// Things that move by themselves are outvoted: small sets of pixels propose flows, and the one that most
// agree with wins.
#include "sky.h"

#include <string.h>

#include "base/memory.h"

enum { SPOTS = 1536, PROPOSALS = 96, PROPOSERS = 6, MOST_PROBES = 256 };

typedef struct {
    float x, y, nearness; // as in a Flow; nearness is over the frame's mean
    Path path;
    bool agrees;
} Sample;

bool sky_lacks_vectors(const Scene *scene) {
    int sky = 0, still = 0;
    for (int index = 0; index < 4 * SPOTS; index++) {
        Spot spot = survey_spot(index, scene->window.width, scene->window.height);
        ptrdiff_t at = scene_offset(scene, spot.x, spot.y);
        if (scene->nearness.pixels[at] == 0) {
            sky++;
            still += path_dot(scene_path(scene, at), scene_path(scene, at), 1) == 0;
        }
    }
    return 2 * still > sky;
}

static Sample sample_at(const Scene *scene, Spot spot) {
    float width = (float)scene->window.width;
    ptrdiff_t at = scene_offset(scene, spot.x, spot.y);
    return (Sample){((float)spot.x - width / 2) / width,
                    ((float)spot.y - (float)scene->window.height / 2) / width, scene->nearness.pixels[at],
                    scene_path(scene, at)};
}

// What each term adds to one axis of the flow.
static void influences(const Sample *sample, int axis, float factors[FLOW_TERMS]) {
    float along = axis ? sample->y : sample->x;
    memset(factors, 0, FLOW_TERMS * sizeof(float));
    factors[PAN_X + axis] = 1;
    factors[ZOOM] = along;
    factors[ROLL] = axis ? sample->x : -sample->y;
    factors[YAW] = sample->x * along;
    factors[PITCH] = sample->y * along;
    factors[SLIDE_X + axis] = sample->nearness;
    factors[ADVANCE] = sample->nearness * along;
}

static float flow_at(const Flow *flow, const Sample *sample, int axis) {
    const float *terms = flow->terms;
    float along = axis ? sample->y : sample->x;
    return terms[PAN_X + axis] + terms[ROLL] * (axis ? sample->x : -sample->y) +
           terms[SLIDE_X + axis] * sample->nearness +
           (terms[ZOOM] + terms[YAW] * sample->x + terms[PITCH] * sample->y +
            terms[ADVANCE] * sample->nearness) *
               along;
}

// Least squares over the samples that agree. Where one depth cannot tell a turn from a slide, the damping
// prefers the slide, which leaves the sky still.
static Flow fit_flow(const Sample *samples, int count, int first_term) {
    double system[FLOW_TERMS][FLOW_TERMS + 1] = {0}, used = 0;
    for (const Sample *sample = samples; sample < samples + count; sample++) {
        for (int axis = 0; axis < 2 && sample->agrees; axis++, used++) {
            float factors[FLOW_TERMS + 1];
            influences(sample, axis, factors);
            factors[FLOW_TERMS] = sample->path.terms[first_term + axis];
            for (int row = 0; row < FLOW_TERMS; row++)
                for (int column = 0; column <= FLOW_TERMS; column++)
                    system[row][column] += (double)factors[row] * factors[column];
        }
    }
    for (int term = 0; term < FLOW_TERMS; term++)
        system[term][term] += (used + 1) * (term < SLIDE_X ? 1e-5 : 1e-8);
    for (int pivot = 0; pivot < FLOW_TERMS; pivot++) { // the system is positive definite
        for (int row = 0; row < FLOW_TERMS; row++) {
            double ratio = system[row][pivot] / system[pivot][pivot];
            for (int column = pivot; row != pivot && column <= FLOW_TERMS; column++)
                system[row][column] -= ratio * system[pivot][column];
        }
    }
    Flow flow;
    for (int term = 0; term < FLOW_TERMS; term++)
        flow.terms[term] = (float)(system[term][FLOW_TERMS] / system[term][term]);
    return flow;
}

static bool agrees(const Flow *velocity, const Sample *sample) {
    const float *own = sample->path.terms;
    return fabsf(flow_at(velocity, sample, 0) - own[VELOCITY_X]) +
               fabsf(flow_at(velocity, sample, 1) - own[VELOCITY_Y]) <
           0.15f + 0.03f * (fabsf(own[VELOCITY_X]) + fabsf(own[VELOCITY_Y]));
}

static Flow elect_flow(Sample *samples, int count) {
    Flow best = {0};
    uint32_t random = 1;
    for (int proposal = 0, most = -1; proposal < PROPOSALS && most < count * 9 / 10; proposal++) {
        Sample proposers[PROPOSERS];
        for (int index = 0; index < PROPOSERS; index++) {
            random = random * 1664525 + 1013904223;
            proposers[index] = samples[(random >> 8) % (uint32_t)count];
            proposers[index].agrees = true;
        }
        Flow flow = proposal ? fit_flow(proposers, PROPOSERS, VELOCITY_X) : best; // first, a still camera
        int votes = 0;
        for (int index = 0; index < count; index++)
            votes += agrees(&flow, &samples[index]);
        if (votes > most)
            most = votes, best = flow;
    }
    for (int round = 0; round < 2; round++) {
        for (int index = 0; index < count; index++)
            samples[index].agrees = agrees(&best, &samples[index]);
        best = fit_flow(samples, count, VELOCITY_X);
    }
    return best;
}

// Returns whether what agrees spans the frame, as scenery does and a lone flying thing does not.
static bool fit_scenery(const Scene *scene, SkyMotion *motion) {
    Sample *samples = NEW_ARRAY(Sample, SPOTS);
    int count = 0;
    float sum = 0, left = 1, right = -1;
    for (int index = 0; index < SPOTS; index++) {
        samples[count] = sample_at(scene, survey_spot(index, scene->window.width, scene->window.height));
        sum += samples[count].nearness;
        count += samples[count].nearness > 0;
    }
    for (int index = 0; index < count; index++)
        samples[index].nearness *= (float)count / sum;
    if (count >= 4 * PROPOSERS) {
        motion->velocity = elect_flow(samples, count);
        motion->bend = fit_flow(samples, count, BEND_X);
    }
    for (int index = 0; index < count; index++)
        if (samples[index].agrees)
            left = min_float(left, samples[index].x), right = max_float(right, samples[index].x);
    memory_free(samples);
    return right - left > 0.8f;
}

typedef struct {
    const Guides *neighbour;
    float time; // of the neighbour
    int count;
    struct Probe {
        Sample sample;
        Spot spot; // in the neighbour's window
        Guide guide;
    } items[MOST_PROBES];
} Probes;

// The mean difference in colour, where both frames show sky; infinite if too few places do.
static float mismatch(const Probes *probes, const SkyMotion *motion) {
    const Guides *other = probes->neighbour;
    float sum = 0, count = 0;
    for (const struct Probe *probe = probes->items; probe < probes->items + probes->count; probe++) {
        float place[2] = {(float)probe->spot.x + 0.5f, (float)probe->spot.y + 0.5f};
        for (int axis = 0; axis < 2; axis++)
            place[axis] += flow_at(&motion->velocity, &probe->sample, axis) * probes->time +
                           flow_at(&motion->bend, &probe->sample, axis);
        if (!(place[0] >= 0 && place[0] < (float)other->window.width && place[1] >= 0 &&
              place[1] < (float)other->window.height))
            continue;
        Guide there = other->read(other->source, (int)place[0], (int)place[1]);
        for (int index = 0; index < GUIDE_COUNT && there.nearness == 0; index++)
            sum += fabsf(there.values[index] - probe->guide.values[index]);
        count += there.nearness == 0;
    }
    return 3 * count > (float)probes->count ? sum / count : INFINITY;
}

// Tries pans on ever finer grids.
static SkyMotion search_pans(const Probes *probes, int width) {
    SkyMotion best = {0};
    float least = INFINITY;
    for (int step = max_int(width / 80, 1), steps = 8; step > 0; step /= 2, steps = 1) {
        SkyMotion centre = best;
        for (int down = -steps; down <= steps; down++) {
            for (int across = -steps; across <= steps; across++) {
                SkyMotion tried = centre;
                tried.velocity.terms[PAN_X] += (float)(across * step);
                tried.velocity.terms[PAN_Y] += (float)(down * step);
                // A sky of one colour, or a plain gradient, must not drift.
                float cost = mismatch(probes, &tried) +
                             1e-3f *
                                 (fabsf(tried.velocity.terms[PAN_X]) + fabsf(tried.velocity.terms[PAN_Y])) /
                                 (float)width;
                if (cost < least)
                    least = cost, best = tried;
            }
        }
    }
    return best;
}

bool sky_estimate(const Scene *scene, const Guides *own, const Guides *neighbour, Direction direction,
                  SkyMotion *motion) {
    *motion = (SkyMotion){0};
    bool is_scenery = fit_scenery(scene, motion);
    if (!neighbour)
        return is_scenery;
    Probes probes = {neighbour, neighbour_time(scene, direction)};
    for (int index = 0; index < 4 * SPOTS && probes.count < MOST_PROBES; index++) {
        Spot spot = survey_spot(index, scene->window.width, scene->window.height);
        Sample sample = sample_at(scene, spot);
        if (sample.nearness == 0)
            probes.items[probes.count++] = (struct Probe){
                sample,
                {spot.x + own->window.x - neighbour->window.x, spot.y + own->window.y - neighbour->window.y},
                own->read(own->source, spot.x, spot.y)};
    }
    float still = mismatch(&probes, &(SkyMotion){0}), fitted = mismatch(&probes, motion);
    if (is_scenery ? fitted <= 1.2f * still : fitted < 0.3f * still)
        return true;
    *motion = search_pans(&probes, scene->window.width);
    return mismatch(&probes, motion) < 0.6f * still;
}
