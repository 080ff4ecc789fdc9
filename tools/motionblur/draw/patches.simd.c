// A patch grows from a seed: fit to the pixels that agree, then see which agree with the fit.
#include "patches.h"

#include "base/memory.h"
#include "order.h"
#include "simd/vector.h"

enum { NEARNESS = PATH_TERMS, TERMS, SLIVER_SIZE = 160, SAMPLES = LAYER_COUNT * CELL_PIXELS };

#define TOLERANCE 0.2f         // pixels, at the ends of the shutter
#define FAST_TOLERANCE 0.02f   // and this share of the distance travelled
#define DEPTH_TOLERANCE 0.03f  // from a plane, where something may pass between two depths
#define SLIVER_TOLERANCE 0.15f // of the distance travelled
#define DEPTH_RANGE 1.4f

// The front layer, then those behind it.
typedef struct {
    float terms[TERMS][SAMPLES];
    float free[SAMPLES], chosen[SAMPLES]; // masks: in no patch yet, and in the one that is growing
    int count;
    float reach;
    bool by_depth;
} Samples;

typedef struct {
    Affine terms[TERMS];
} Model;

VECTOR_INLINE vfloat columns_of(int index) {
    return vlanes() + (float)(index % CELL_WIDTH);
}

VECTOR_INLINE float row_of(int index) {
    return (float)(index / CELL_WIDTH % CELL_HEIGHT); // NOLINT(bugprone-integer-division)
}

static void load_samples(const Scene *scene, const SplitCell *splits, Box box, Samples *samples) {
    samples->count = CELL_PIXELS;
    for (int y = 0; y < CELL_HEIGHT; y++) {
        for (int x = 0; x < CELL_WIDTH; x += LANES) {
            bool inside = y < box.height && x < box.width;
            ptrdiff_t at = inside ? scene_offset(scene, box.x + x, box.y + y) : 0;
            UNROLLED_FOR (int term = 0; term < TERMS; term++)
                vstore(samples->terms[term] + y * CELL_WIDTH + x,
                       vload((term == NEARNESS ? &scene->nearness : &scene->paths[term])->pixels + at));
            vstore(samples->free + y * CELL_WIDTH + x, (vfloat)(vlanes_int() + x < (inside ? box.width : 0)));
        }
    }
    if (!splits)
        return;
    for (int place = 0; place < CELL_PIXELS; place++) {
        if (!splits->splits[place].borrows_front)
            continue;
        const Edge *edge = splits->splits[place].edge;
        ptrdiff_t from = point_offset(scene, edge->front);
        int right = box.x + place % CELL_WIDTH - edge->front.x,
            down = box.y + place / CELL_WIDTH - edge->front.y;
        samples->terms[NEARNESS][place] = scene->nearness.pixels[from];
        for (int term = 0; term < PATH_TERMS; term++)
            samples->terms[term][place] = scene->paths[term].pixels[from] +
                                          edge->slopes[0].terms[term] * (float)right +
                                          edge->slopes[1].terms[term] * (float)down;
    }
    for (const SplitCell *layer = splits; layer; layer = layer->below, samples->count += CELL_PIXELS) {
        for (int term = 0; term < TERMS; term++)
            memcpy(samples->terms[term] + samples->count,
                   term == NEARNESS ? layer->back_nearness : layer->back_paths[term], sizeof layer->shares);
        for (int place = 0; place < CELL_PIXELS; place += LANES)
            vstore(samples->free + samples->count + place, (vfloat)(vload(layer->back_nearness + place) > 0));
    }
}

// Least squares, about the seed so that equal values give slopes of exactly 0.
static Model fit(const Samples *samples, const float *mask, int seed) {
    const float damping = 0.02f; // keeps the slope across a line of pixels at 0
    float seed_x = (float)(seed % CELL_WIDTH), seed_y = row_of(seed);
    vfloat moments[6] = {0}, sums[TERMS][3] = {0};
    for (int index = 0; index < samples->count; index += LANES) {
        vint lanes = (vint)vload(mask + index);
        if (!vany(lanes))
            continue;
        vfloat x = vkeep(lanes, columns_of(index) - seed_x), y = vkeep(lanes, vsplat(row_of(index) - seed_y));
        moments[0] += vkeep(lanes, vsplat(1)), moments[1] += x, moments[2] += y;
        moments[3] += x * x, moments[4] += x * y, moments[5] += y * y;
        UNROLLED_FOR (int term = 0; term < TERMS; term++) {
            vfloat value = vkeep(lanes, vload(samples->terms[term] + index) - samples->terms[term][seed]);
            sums[term][0] += value, sums[term][1] += value * x, sums[term][2] += value * y;
        }
    }
    float count = max_float(vsum(moments[0]), 1), mean_x = vsum(moments[1]) / count,
          mean_y = vsum(moments[2]) / count;
    float xx = vsum(moments[3]) / count - mean_x * mean_x + damping,
          xy = vsum(moments[4]) / count - mean_x * mean_y,
          yy = vsum(moments[5]) / count - mean_y * mean_y + damping,
          determinant = max_float(xx * yy - xy * xy, damping * damping);
    Model model;
    for (int term = 0; term < TERMS; term++) {
        float mean = vsum(sums[term][0]) / count, with_x = vsum(sums[term][1]) / count - mean * mean_x,
              with_y = vsum(sums[term][2]) / count - mean * mean_y;
        float across = (with_x * yy - with_y * xy) / determinant,
              down = (with_y * xx - with_x * xy) / determinant;
        model.terms[term] = (Affine){samples->terms[term][seed] + mean - across * (mean_x + seed_x) -
                                         down * (mean_y + seed_y),
                                     across, down};
    }
    return model;
}

// Chooses the free samples that agree with the model, and returns how many do not.
static int choose(Samples *samples, const Model *model, int seed, float looseness) {
    Path path;
    for (int term = 0; term < PATH_TERMS; term++)
        path.terms[term] = samples->terms[term][seed];
    float squared = samples->reach * samples->reach, nearness = samples->terms[NEARNESS][seed];
    float tolerance = (TOLERANCE + FAST_TOLERANCE * sqrtf(path_dot(path, path, samples->reach))) * looseness;
    float depth_tolerance = nearness * DEPTH_TOLERANCE * looseness * looseness + SKY_NEARNESS,
          range = 1 + (DEPTH_RANGE - 1) * looseness;
    int refused = 0;
    for (int index = 0; index < samples->count; index += LANES) {
        vint free = (vint)vload(samples->free + index), agrees = free;
        if (vany(free)) {
            vfloat errors[TERMS], own = vload(samples->terms[NEARNESS] + index);
            UNROLLED_FOR (int term = 0; term < TERMS; term++)
                errors[term] = vload(samples->terms[term] + index) -
                               model->terms[term].across * columns_of(index) -
                               affine_at(model->terms[term], 0, row_of(index));
            agrees &= (errors[0] * errors[0] + errors[1] * errors[1] +
                       (errors[2] * errors[2] + errors[3] * errors[3]) * squared) *
                          squared <=
                      tolerance * tolerance;
            if (samples->by_depth)
                agrees &= (vabs(errors[NEARNESS]) <= depth_tolerance) &
                          (own <= nearness * range + SKY_NEARNESS) & (own * range + SKY_NEARNESS >= nearness);
            refused += __builtin_popcount(vbits(free & ~agrees));
        }
        vstore(samples->chosen + index, (vfloat)agrees);
    }
    return refused;
}

// The middle one of the free samples, or -1.
static int find_seed(const Samples *samples) {
    int count = 0;
    for (int index = 0; index < samples->count; index += LANES)
        count += __builtin_popcount(vbits((vint)vload(samples->free + index)));
    for (int index = 0, skipped = count / 2; count; index += LANES) {
        unsigned lanes = vbits((vint)vload(samples->free + index));
        for (; lanes && skipped < __builtin_popcount(lanes); lanes &= lanes - 1, skipped--)
            if (!skipped)
                return index + __builtin_ctz(lanes);
        skipped -= __builtin_popcount(lanes);
    }
    return -1;
}

// Returns whether the patch takes all that was free.
static bool grow(Samples *samples, int seed, float looseness, Model *model) {
    for (int term = 0; term < TERMS; term++)
        model->terms[term] = (Affine){samples->terms[term][seed]};
    // The first choice is looser, so that it finds the slope of a fast wheel.
    int refused = choose(samples, model, seed, 2 * looseness), before = SAMPLES;
    for (int round = 0; round < 5 && refused != before; round++) {
        before = round ? refused : -1;
        *model = fit(samples, samples->chosen, seed);
        refused = choose(samples, model, seed, looseness);
        if (!refused)
            return true;
    }
    vint seed_lanes = (vint)vload(samples->chosen + seed / LANES * LANES);
    if (!seed_lanes[seed % LANES]) { // the fit has left it behind
        for (int term = 0; term < TERMS; term++)
            model->terms[term] = (Affine){samples->terms[term][seed]};
        refused = choose(samples, model, seed, looseness);
    }
    return !refused;
}

// Gives the chosen samples the patch's label, and the patch its box and its depth. A pixel can lie in a
// patch only once, so a back sample waits for another if its front one is chosen too.
static void take_chosen(Samples *samples, Patch *patch, uint8_t *labels) {
    vfloat farthest = vsplat(INFINITY);
    int left = CELL_WIDTH, right = 0, top = CELL_HEIGHT, bottom = 0;
    for (int index = 0; index < samples->count; index += LANES) {
        vint lanes = (vint)vload(samples->chosen + index);
        for (int above = index - CELL_PIXELS; above >= 0; above -= CELL_PIXELS)
            lanes &= ~(vint)vload(samples->chosen + above);
        unsigned bits = vbits(lanes);
        if (!bits)
            continue;
        vstore(samples->free + index, vkeep(~lanes, vload(samples->free + index)));
        farthest = vselect(lanes, vmin(farthest, vload(samples->terms[NEARNESS] + index)), farthest);
        patch->size += __builtin_popcount(bits);
        vuchar stored;
        memcpy(&stored, labels + index, sizeof stored);
        stored |= __builtin_convertvector(lanes & patch->label, vuchar);
        memcpy(labels + index, &stored, sizeof stored);
        left = min_int(left, index % CELL_WIDTH + __builtin_ctz(bits));
        right = max_int(right, index % CELL_WIDTH + 32 - __builtin_clz(bits));
        top = min_int(top, (int)row_of(index)), bottom = max_int(bottom, (int)row_of(index) + 1);
    }
    patch->box = (Box){left, top, right - left, bottom - top};
    patch->nearness = vleast(farthest);
}

static Path path_in_middle(const Patch *patch, Box box) {
    Path path;
    for (int term = 0; term < PATH_TERMS; term++)
        path.terms[term] = affine_at(patch->paths[term], (float)box.x + (float)(box.width - 1) / 2,
                                     (float)box.y + (float)(box.height - 1) / 2);
    return path;
}

// The larger patch of about the same depth whose path is most like the sliver's, if that is close; or NULL.
static Patch *find_host(Patch *patches, int count, const Patch *sliver, float reach) {
    Path path = path_in_middle(sliver, sliver->box);
    float least = SLIVER_TOLERANCE * SLIVER_TOLERANCE * path_dot(path, path, reach);
    Patch *host = NULL;
    for (Patch *other = patches; other < patches + count; other++) {
        float distance = path_squared_distance(path, path_in_middle(other, sliver->box), reach);
        if (other->size > sliver->size && distance < least &&
            fabsf(other->nearness - sliver->nearness) <= 0.1f * sliver->nearness)
            least = distance, host = other;
    }
    return host;
}

// False, with nothing changed, if a pixel would lie in the host twice.
static bool relabel(uint8_t *labels, int samples, const Patch *sliver, const Patch *host) {
    for (int round = 0; round < 2; round++) {
        for (int y = sliver->box.y; y < sliver->box.y + sliver->box.height; y++) {
            for (int x = sliver->box.x; x < sliver->box.x + sliver->box.width; x++) {
                uint8_t *own = NULL;
                bool is_taken = false;
                for (int index = y * CELL_WIDTH + x; index < samples; index += CELL_PIXELS) {
                    own = labels[index] == sliver->label ? &labels[index] : own;
                    is_taken |= labels[index] == host->label;
                }
                if (own && is_taken)
                    return false;
                if (own && round)
                    *own = (uint8_t)host->label;
            }
        }
    }
    return true;
}

// A long streak of a few pixels costs nearly as much as a whole cell's, and a small error in it does not
// show. The patches that are merged away are left with a size of 0.
static void merge_slivers(Patch *patches, int count, uint8_t *labels, const Samples *samples) {
    for (Patch *sliver = patches; sliver < patches + count; sliver++) {
        Patch *host = sliver->size < SLIVER_SIZE ? find_host(patches, count, sliver, samples->reach) : NULL;
        if (!host || !relabel(labels, samples->count, sliver, host))
            continue;
        host->box = box_union(host->box, sliver->box);
        host->size += sliver->size;
        sliver->size = 0;
    }
}

// A point on a wheel that turns by an angle a frame lies on the parabola through its three places only at
// those places: there it is slower by sin(angle) / angle. The parabola's bend points at the hub, which tells
// how much speed is missing. That is right for a rolling wheel too.
static void round_arcs(Affine paths[PATH_TERMS], float reach) {
    float sine = (paths[VELOCITY_Y].across - paths[VELOCITY_X].down) / 2,
          cosine = 1 + (paths[BEND_X].across + paths[BEND_Y].down) / 2;
    float angle = atan2f(sine, cosine);
    if (fabsf(angle) < 0.05f || fabsf(angle) > 2.8f ||
        fabsf(hypotf(sine, cosine) - 1) > 0.25f * (1 - cosf(angle)) + 0.01f)
        return;
    // The last factors give the parabola that is closest to the arc while the shutter is open.
    float swept = min_float(angle * angle * reach * reach, 3);
    float boost = (angle * (1 - swept / 10) - sinf(angle)) / (1 - cosf(angle));
    float tightening = angle * angle / (2 * (1 - cosf(angle))) * (1 - swept / 17);
    for (int axis = 0; axis < 2; axis++) {
        Affine *velocity = &paths[VELOCITY_X + axis], bend = paths[BEND_Y - axis];
        float factor = axis ? -boost : boost;
        *velocity = (Affine){velocity->value + factor * bend.value, velocity->across + factor * bend.across,
                             velocity->down + factor * bend.down};
    }
    for (Affine *bend = paths + BEND_X; bend <= paths + BEND_Y; bend++)
        *bend = (Affine){bend->value * tightening, bend->across * tightening, bend->down * tightening};
}

CellPatches SIMD(patches_find)(const Scene *scene, const Layers *layers, int cell) {
    Samples samples;
    Box box = cell_box(scene, cell);
    load_samples(scene, layers->cells[cell], box, &samples);
    samples.reach = shutter_reach(scene->shutter);
    samples.by_depth = layers->contested[cell];
    uint8_t labels[SAMPLES] = {0};
    Patch patches[MOST_PATCHES];
    int count = 0;
    // Hair and foliage would take a patch for every pixel, so each further patch is less exact.
    for (int seed; count < MOST_PATCHES && (seed = find_seed(&samples)) >= 0; count++) {
        Model model;
        float looseness =
            count >= MOST_PATCHES - LAYER_COUNT ? 1e6f : powf(1.15f, (float)max_int(count - 6, 0));
        grow(&samples, seed, looseness, &model);
        Patch *patch = &patches[count];
        *patch = (Patch){cell, count + 1};
        memcpy(patch->paths, model.terms, sizeof patch->paths);
        round_arcs(patch->paths, samples.reach);
        take_chosen(&samples, patch, labels);
    }
    merge_slivers(patches, count, labels, &samples);
    keep_backs_behind(patches, count, labels, samples.count);
    return (CellPatches){memory_copy(patches, (size_t)count * sizeof(Patch)), count,
                         count > 1 || layers->cells[cell] ? memory_copy(labels, (size_t)samples.count)
                                                          : NULL};
}
