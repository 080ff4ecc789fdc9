#include "hidden.h"

#include "motionblur/stored.h"
#include "simd/vector.h"

// The likely errors of an estimate, beside its size.
#define FRONT_ERROR 0.2f
#define SHARE_ERROR 0.3f
#define SEEN_ERROR 0.08f   // of a back surface that a neighbouring frame shows
#define GUESSED_ERROR 0.2f // and of one that is continued
#define BLIND_ERROR 3.0f

VECTOR_INLINE bool box_holds(Box box, int x, int y) {
    return (unsigned)(x - box.x) < (unsigned)box.width && (unsigned)(y - box.y) < (unsigned)box.height;
}

VECTOR_INLINE float nearness_in(const Neighbour *frame, int x, int y) {
    return stored_nearness(&frame->depth, x, y);
}

// Whether nothing of the front surface's depth lies within `margin`, where its blur would tint the pixel.
static bool is_clear(const Neighbour *frame, int x, int y, float divide, float margin) {
    const int rings = margin > 8 ? 2 : 1;
    for (int ring = 1; ring <= rings; ring++) {
        int far = (int)margin / ring, slant = (int)(margin / (float)ring * 0.71f + 0.5f);
        for (int sign = -1; sign <= 1; sign += 2)
            if (nearness_in(frame, x + sign * far, y) > divide ||
                nearness_in(frame, x, y + sign * far) > divide ||
                nearness_in(frame, x + sign * slant, y + slant) > divide ||
                nearness_in(frame, x + sign * slant, y - slant) > divide)
                return false;
    }
    return true;
}

typedef struct {
    float shift[2]; // from the hidden point to its place in the neighbouring frame
    float nearness;
} Sighting;

// Looks for a pixel of the neighbour whose vector leads to (x, y), by following the vectors that it finds.
// It must lie behind `front`.
static bool find_in(const Neighbour *frame, int x, int y, float front, float margin, Sighting *sighting) {
    const float agreement = 0.7f, depth_change = 0.15f;
    float guessed = sighting->nearness;
    for (int round = 0; round < 3; round++) {
        int there_x = x + (int)lrintf(sighting->shift[0]), there_y = y + (int)lrintf(sighting->shift[1]);
        if (!box_holds(box_grow(frame->window, -1), there_x, there_y))
            return false;
        float nearness = nearness_in(frame, there_x, there_y), error = 0;
        bool as_guessed = nearness <= guessed * (1 + depth_change) + SKY_NEARNESS &&
                          nearness + SKY_NEARNESS >= guessed * (1 - depth_change);
        if (nearness < SKY_NEARNESS || !frame->vectors[0]) {
            if (!as_guessed)
                return false;
        } else {
            if (!as_guessed && nearness > front * (1 - depth_change))
                return false;
            if (!box_holds(frame->vectors[0]->window, there_x, there_y))
                return false;
            for (int axis = 0; axis < 2; axis++) {
                float shift = -stored_value(frame->vectors[axis], there_x, there_y) * frame->scale[axis];
                error += fabsf(shift - sighting->shift[axis]);
                sighting->shift[axis] = shift;
            }
            // Where depths are close, only the motion tells the back surface from the front one.
            if (!(error < LIMIT_SIDE) || (error > 2 * agreement && nearness > front * (1 - depth_change)))
                return false;
        }
        if (error < agreement) {
            sighting->nearness = as_guessed ? guessed : nearness;
            return is_clear(frame, there_x, there_y, max_float((front + nearness) / 2, nearness * 1.03f),
                            margin);
        }
    }
    return false;
}

static void find_pixel(const Scene *scene, const Neighbour neighbours[DIRECTION_COUNT], SplitCell *cell,
                       int place, Point at) {
    Split *split = &cell->splits[place];
    Path guess = back_path(cell, place);
    float front = scene->nearness.pixels[point_offset(scene, split->borrows_front ? split->edge->front : at)];
    float corrections[DIRECTION_COUNT][2], nearness = 0;
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        float time = neighbour_time(scene, direction);
        Sighting sighting = {{path_shift(guess, 0, time), path_shift(guess, 1, time)},
                             cell->back_nearness[place]};
        bool seen = !box_is_empty(neighbours[direction].window) &&
                    find_in(&neighbours[direction], scene->window.x + at.x, scene->window.y + at.y, front,
                            max_float(blur_reach(split->edge->radius), 2), &sighting);
        for (int axis = 0; axis < 2; axis++)
            corrections[direction][axis] = (sighting.shift[axis] - path_shift(guess, axis, time)) / time;
        // A surface that the pixel partly shows is known, and nothing else will do.
        if (cell->shares[place] < 1)
            seen &= fabsf(corrections[direction][0]) + fabsf(corrections[direction][1]) < 2;
        if (seen && direction == FORWARD && split->seen[BACKWARD] &&
            fabsf(corrections[FORWARD][0] - corrections[BACKWARD][0]) +
                    fabsf(corrections[FORWARD][1] - corrections[BACKWARD][1]) >
                2) {
            seen = sighting.nearness > nearness; // two surfaces, of which the nearer hides the other
            split->seen[BACKWARD] = !seen;
        }
        split->seen[direction] = seen;
        nearness = seen ? sighting.nearness : nearness;
    }
    if (!split->seen[BACKWARD] && !split->seen[FORWARD])
        return;
    cell->back_nearness[place] = nearness;
    for (int axis = 0; axis < 2; axis++) {
        float before = corrections[split->seen[BACKWARD] ? BACKWARD : FORWARD][axis],
              after = corrections[split->seen[FORWARD] ? FORWARD : BACKWARD][axis];
        cell->back_paths[VELOCITY_X + axis][place] += (after + before) / 2;
        cell->back_paths[BEND_X + axis][place] += (after - before) / (float)(2 * scene->step);
    }
}

void SIMD(hidden_find)(const Scene *scene, const Neighbour neighbours[DIRECTION_COUNT], SplitCell *cell,
                       Box box) {
    for (int place = 0; place < CELL_PIXELS; place++) {
        Split *split = &cell->splits[place];
        if (!split->edge)
            continue;
        Point at = {box.x + place % CELL_WIDTH, box.y + place / CELL_WIDTH};
        find_pixel(scene, neighbours, cell, place, at);
        if (split->farther && !split->seen[BACKWARD] && !split->seen[FORWARD]) {
            split->outer = split->farther - 1;
            set_back_surface(scene, cell, place, split->outer);
            find_pixel(scene, neighbours, cell, place, at);
        }
        split->own_weight = split->inner_weight = 0;
    }
}

VECTOR_INLINE float value_between(const Channel *channel, int x, int y, float right, float down) {
    return mix_float(mix_float(stored_value(channel, x, y), stored_value(channel, x + 1, y), right),
                     mix_float(stored_value(channel, x, y + 1), stored_value(channel, x + 1, y + 1), right),
                     down);
}

// The back surface by itself. False if that is from the scene's own frame.
static bool outer_values(const Scene *scene, const Plane values[4], const NeighbourValues *others,
                         const SplitCell *cell, int place, Point at, float outer[4]) {
    const Split *split = &cell->splits[place];
    float sums[4] = {0}, count = 0;
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        const Channel *const *channels = others->channels[direction];
        if (!split->seen[direction] || !channels[0])
            continue;
        float time = neighbour_time(scene, direction), seen[4];
        float x = path_shift(back_path(cell, place), 0, time),
              y = path_shift(back_path(cell, place), 1, time);
        for (int channel = 0; channel < 4; channel++)
            seen[channel] =
                !channels[channel]
                    ? (float)(channel == 3 && others->is_opaque)
                    : value_between(channels[channel], scene->window.x + at.x + (int)floorf(x),
                                    scene->window.y + at.y + (int)floorf(y), x - floorf(x), y - floorf(y));
        if (!(fabsf(seen[0]) + fabsf(seen[1]) + fabsf(seen[2]) + fabsf(seen[3]) < 1e18f))
            continue;
        for (int channel = 0; channel < 4; channel++)
            sums[channel] += seen[channel];
        count++;
    }
    for (int channel = 0; channel < 4; channel++)
        outer[channel] = count > 0 ? sums[channel] / count : values[channel].pixels[split->outer];
    return count > 0;
}

// How much of a pixel the edge's front surface covers; `otherwise` if the pixel is not split that way.
static float share_at(const Scene *scene, const Layers *layers, const Edge *edge, int offset,
                      float otherwise) {
    int x = offset % (int)scene->nearness.stride, y = offset / (int)scene->nearness.stride,
        place = place_in_cell(x, y);
    const SplitCell *cell = layers->cells[cell_at(scene, x, y)];
    if (!cell || !cell->splits[place].edge || cell->splits[place].share == 1)
        return otherwise;
    float reach = shutter_reach(scene->shutter);
    Path front = scene_path(scene, point_offset(scene, cell->splits[place].edge->front));
    return path_squared_distance(front, scene_path(scene, point_offset(scene, edge->front)), reach) <
                   path_squared_distance(front, scene_path(scene, point_offset(scene, edge->back)), reach)
               ? cell->splits[place].share
               : otherwise;
}

// The inner and the outer pixel are two mixtures of the surfaces, which gives estimates F and B of both. What
// share F + (1 - share) B leaves unexplained of the pixel goes to each in proportion to how unsure its part
// is.
static void weigh_pixel(const Scene *scene, const Layers *layers, const NeighbourValues *colors,
                        SplitCell *cell, int place, Point at) {
    Split *split = &cell->splits[place];
    float outer[4], share = cell->shares[place], rest = 1 - share;
    bool seen = outer_values(scene, scene->color, colors, cell, place, at, outer);
    float inner_share = max_float(share_at(scene, layers, split->edge, split->inner, 1), share);
    float outer_share =
        seen ? 0 : min_float(share_at(scene, layers, split->edge, split->outer, 0), 0.6f * inner_share);
    float per_span = 1 / (inner_share - outer_share), powers[2] = {1e-20f, 1e-20f}, own[4], inner[4],
          contrast = 0;
    for (int channel = 0; channel < 4; channel++) {
        own[channel] = scene->color[channel].pixels[point_offset(scene, at)];
        inner[channel] = scene->color[channel].pixels[split->inner];
        float front = ((1 - outer_share) * inner[channel] - (1 - inner_share) * outer[channel]) * per_span;
        float back = (inner_share * outer[channel] - outer_share * inner[channel]) * per_span;
        powers[0] += channel < 3 ? front * front : 0;
        powers[1] += channel < 3 ? back * back : 0;
        contrast += channel < 3 ? (front - back) * (front - back) : 0;
    }
    float share_error = SHARE_ERROR * (share * rest + (split->is_fringe ? 1 / (1 + split->edge->radius) : 0));
    // Beside the silhouette may lie another surface than the pixel's own, of which that tells nothing.
    float ratio = scene->nearness.pixels[split->outer] / cell->back_nearness[place];
    float back_error = seen ? SEEN_ERROR : ratio > 0.85f && ratio < 1.18f ? GUESSED_ERROR : BLIND_ERROR;
    float front_variance = FRONT_ERROR * FRONT_ERROR * powers[0],
          back_variance = back_error * back_error * powers[1];
    float gain =
        rest * back_variance /
        (share * share * front_variance + share_error * share_error * contrast + rest * rest * back_variance);
    gain = isfinite(gain) ? gain : 0;
    float own_weight = gain, inner_weight = -(outer_share + gain * (share - outer_share)) * per_span;

    // Neither surface may go negative. A dark one may cover more than was thought. Beyond that, the estimate
    // yields to the pixel's own value, which is always safe.
    float trust = 1, changes[4], least_rest = max_float(rest - share - share_error, 0);
    for (int channel = 0; channel < 4; channel++) {
        float back = outer[channel] + own_weight * (own[channel] - outer[channel]) +
                     inner_weight * (inner[channel] - outer[channel]);
        changes[channel] = back - own[channel];
        if (own[channel] >= 0 && back * rest > own[channel])
            rest = max_float(own[channel] / back, least_rest);
    }
    share = cell->shares[place] = max_float(1 - rest, share);
    for (int channel = 0; channel < 4; channel++) {
        float change = changes[channel];
        float room = change < 0 ? own[channel] : own[channel] * share / rest;
        if (own[channel] >= 0 && fabsf(change) * trust > room + 1e-3f * sqrtf(powers[1]))
            trust = room / fabsf(change);
    }
    split->own_weight = mix_float(1, own_weight, trust);
    split->inner_weight = inner_weight * trust;
}

void SIMD(hidden_weigh)(const Scene *scene, const Layers *layers, const NeighbourValues *colors, int cell) {
    Box box = cell_box(scene, cell);
    for (int place = 0; place < CELL_PIXELS; place++)
        if (layers->cells[cell]->shares[place] < 1)
            weigh_pixel(scene, layers, colors, layers->cells[cell], place,
                        (Point){box.x + place % CELL_WIDTH, box.y + place / CELL_WIDTH});
}

void SIMD(hidden_fill)(const Scene *scene, const Plane values[4], const NeighbourValues *others,
                       SplitCell *cell, Box box) {
    for (int place = 0; place < CELL_PIXELS; place++) {
        const Split *split = &cell->splits[place];
        if (!split->edge)
            continue;
        Point at = {box.x + place % CELL_WIDTH, box.y + place / CELL_WIDTH};
        float outer[4];
        outer_values(scene, values, others, cell, place, at, outer);
        for (int channel = 0; channel < 4; channel++) {
            const float *pixels = values[channel].pixels;
            cell->back_values[channel][place] =
                outer[channel] + split->own_weight * (pixels[point_offset(scene, at)] - outer[channel]) +
                split->inner_weight * (pixels[split->inner] - outer[channel]);
        }
    }
}
