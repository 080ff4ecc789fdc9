// Some renderers take a pixel's vector from one sample, and Cycles averages it like the colour. An averaged
// vector tells exactly how much of the pixel each surface covers. Otherwise that comes from the colour, as
// the least-squares solution of c = share F + (1 - share) B (Smith and Blinn, "Blue Screen Matting", 1996).
#include "edges.h"

#include "base/memory.h"
#include "simd/vector.h"

#define LEAST_RADIUS 1.2f // a smaller lens blur is like antialiasing
#define PURE 0.04f        // a vector within this share of one surface's is not an average

static const Point around[8] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}};

static Point step_from(const Scene *scene, Point point, Point step) {
    return (Point){clamp_int(point.x + step.x, 0, scene->window.width - 1),
                   clamp_int(point.y + step.y, 0, scene->window.height - 1)};
}

static Path path_at(const Scene *scene, Point point) {
    return scene_path(scene, point_offset(scene, point));
}

static float nearness_at(const Scene *scene, Point point) {
    return scene->nearness.pixels[point_offset(scene, point)];
}

// The neighbour whose path is least like `path`, or -1 if none is less like it than the centre's. Steps
// along the axes come first and win ties.
static int most_unlike(const Path *paths, Path centre, Path path, float reach) {
    int found = -1;
    float most = path_squared_distance(centre, path, reach);
    for (int side = 0; side < 8; side++) {
        float distance = path_squared_distance(paths[side], path, reach) * (side < 4 ? 1 : 0.95f);
        if (distance > most)
            most = distance, found = side;
    }
    return found;
}

// Steps on from `point` while that leads on along the line from `other` to its path, out of the averaged
// pixels. One more step, if that stays on the surface, leaves the antialiased colours too.
static Point purest(const Scene *scene, Point point, Point step, Path other, float reach) {
    for (int round = 0; round < 2; round++) {
        Point next = step_from(scene, point, step);
        Path path = path_at(scene, point), line = path_difference(path, other),
             gain = path_difference(path_at(scene, next), path);
        float length = path_dot(line, line, reach), along = path_dot(gain, line, reach),
              across = path_dot(gain, gain, reach) - along * along / length;
        if (along < -PURE * length || across > 0.02f * length + 0.02f * along * along / length)
            break;
        point = next;
        if (along < PURE * length)
            break;
    }
    return point;
}

// Pulled toward what the vector says where the two colours are alike.
static float share_from_color(const Scene *scene, const Edge *edge) {
    const float texture = 0.02f, alpha_weight = 10, least_own_share = 0.3f;
    ptrdiff_t own = point_offset(scene, edge->at), front = point_offset(scene, edge->front),
              back = point_offset(scene, edge->back);
    float along = 0, contrast = 0, powers[2] = {1e-12f, 1e-12f};
    for (int channel = 0; channel < 4; channel++) {
        const float *pixels = scene->color[channel].pixels;
        float difference = pixels[front] - pixels[back];
        float weighed = channel < 3 ? difference : difference * alpha_weight * (powers[0] + powers[1]);
        along += weighed * (pixels[own] - pixels[back]);
        contrast += weighed * difference;
        powers[0] += channel < 3 ? pixels[front] * pixels[front] : 0;
        powers[1] += channel < 3 ? pixels[back] * pixels[back] : 0;
    }
    bool in_front = edge->vector == PURE_FRONT;
    float pull = texture * powers[!in_front],
          share = (along + (in_front ? 0.8f : 0.15f) * pull) / (contrast + pull);
    return in_front ? clamp_float(share, least_own_share, 1) : clamp_float(share, 0, 1 - least_own_share);
}

// A steep but even change, as across a spinning wheel, is no silhouette.
static bool is_jump(const Scene *scene, Point at, const Path *paths, Path centre, float reach) {
    float least = LEAST_PARTING + LEAST_PARTING_SHARE * sqrtf(path_dot(centre, centre, reach));
    for (int side = 0; side < 8; side++) {
        Path slope = path_difference(paths[side], centre);
        float steepness = path_dot(slope, slope, reach);
        if (steepness < least * least)
            continue;
        Point beyond = {at.x + 2 * around[side].x, at.y + 2 * around[side].y};
        if (scene_holds(scene, beyond.x, beyond.y) &&
            path_squared_distance(path_difference(path_at(scene, beyond), paths[side]), slope, reach) >
                0.1f * steepness)
            return true;
    }
    return false;
}

static float steepness_beyond(const Scene *scene, Point point, Point step, float reach) {
    return path_squared_distance(path_at(scene, step_from(scene, point, step)), path_at(scene, point), reach);
}

// The two sides of a crease or of a curved limb differ by no more than their slopes explain. A thin thing
// has no slope to measure, but then there is a gap in depth.
static bool are_apart(const Scene *scene, const Point points[2], const Point steps[2], float reach) {
    const float margin = 2, least_gap = 1.04f;
    float across = (float)(points[0].x - points[1].x), down = (float)(points[0].y - points[1].y);
    float steepness = path_squared_distance(path_at(scene, points[0]), path_at(scene, points[1]), reach) /
                      (max_float(across * across + down * down, 1) * margin * margin);
    int gentler = 0;
    for (int side = 0; side < 2; side++)
        gentler += steepness_beyond(scene, points[side], steps[side], reach) < steepness;
    float ratio = nearness_at(scene, points[0]) / nearness_at(scene, points[1]);
    return gentler + (ratio > least_gap || ratio * least_gap < 1) *
                         (gentler ? 1 : 2 * (ratio > 1.2f || ratio < 1 / 1.2f)) >=
           2;
}

// The change in path over one step, from the straightest three pixels in a line that include this one. It is
// 0 if that is slight, or none are straight.
static Path slope_at(const Scene *scene, Point point, Point step, float reach) {
    const float slight = 0.1f;
    float least_bend = 0.05f;
    ptrdiff_t stride = point_offset(scene, step), at = point_offset(scene, point) - 2 * stride;
    Path changes[4], slope = {0};
    for (int index = 0; index < 4; index++, at += stride)
        changes[index] = path_difference(scene_path(scene, at + stride), scene_path(scene, at));
    for (int index = 0; index < 3; index++) {
        Path change = changes[max_int(index, 1)];
        float steepness = path_dot(change, change, reach),
              bend = path_squared_distance(changes[index], changes[index + 1], reach) /
                     (steepness + slight * slight);
        if (bend < least_bend)
            least_bend = bend, slope = steepness > slight * slight ? change : (Path){0};
    }
    return slope;
}

// The ground just before a wheel is nearer than its tread, but hides none of it. Continued under the ground,
// the tread would show as specks.
static bool is_under_wheel(const Scene *scene, const Edge *edge, float reach) {
    const float least_gap = 1.03f;
    for (int axis = 0;
         axis < 2 && nearness_at(scene, edge->front) < least_gap * nearness_at(scene, edge->back); axis++) {
        Path slope = slope_at(scene, edge->back, (Point){!axis, axis}, reach);
        if (path_dot(slope, slope, reach) > 0)
            return true;
    }
    return false;
}

static bool examine(const Scene *scene, Point at, Edge *edge) {
    float reach = shutter_reach(scene->shutter);
    ptrdiff_t offset = point_offset(scene, at);
    Path centre = scene_path(scene, offset), paths[8];
    for (int side = 0; side < 8; side++)
        paths[side] = scene_path(scene, offset + scene_offset(scene, around[side].x, around[side].y));
    if (!is_jump(scene, at, paths, centre, reach))
        return false;
    int one = most_unlike(paths, centre, centre, reach),
        other = most_unlike(paths, centre, paths[one], reach);
    Point step = around[one], other_step = other < 0 ? (Point){-step.x, -step.y} : around[other];
    Point first = step_from(scene, at, step), second = other < 0 ? at : step_from(scene, at, other_step);
    first = purest(scene, first, step, path_at(scene, second), reach);
    second = purest(scene, second, other_step, path_at(scene, first), reach);
    if (!are_apart(scene, (Point[]){first, second}, (Point[]){step, other_step}, reach))
        return false;
    bool first_is_front = nearness_at(scene, first) > nearness_at(scene, second);
    *edge = (Edge){at, first_is_front ? first : second, first_is_front ? second : first};
    if (is_under_wheel(scene, edge, reach))
        return false;
    for (int axis = 0; axis < 2; axis++)
        edge->slopes[axis] = slope_at(scene, edge->front, (Point){!axis, axis}, reach);

    Path back = path_at(scene, edge->back), line = path_difference(path_at(scene, edge->front), back);
    float length = max_float(path_dot(line, line, reach), 1e-6f);
    float share = path_dot(path_difference(centre, back), line, reach) / length;
    edge->travel = LEAST_PARTING + sqrtf(length);
    bool averaged = false;
    for (int side = 0; side < 8; side++) {
        Path from_back = path_difference(paths[side], back);
        float along = path_dot(from_back, line, reach) / length;
        averaged |= fabsf(along - 0.5f) < 0.4f &&
                    path_dot(from_back, from_back, reach) < (along * along + 0.003f) * length;
    }
    averaged |= fabsf(share - 0.5f) < 0.4f;
    edge->vector = averaged && fabsf(share - 0.5f) < 0.5f - PURE / 4 ? MIXED
                   : share > 0.5f                                    ? PURE_FRONT
                                                                     : PURE_BACK;
    edge->share = averaged ? clamp_float(share, 0, 1) : share_from_color(scene, edge);
    if (scene->radius.pixels) {
        float radius = fabsf(scene->radius.pixels[point_offset(scene, edge->front)]);
        edge->radius = radius >= LEAST_RADIUS ? min_float(radius, LIMIT_RADIUS) : 0;
    }
    return true;
}

VECTOR_INLINE vint may_be_edge(const Scene *scene, ptrdiff_t at) {
    float reach = shutter_reach(scene->shutter), squared = reach * reach;
    vfloat most = {0}, centre[PATH_TERMS];
    UNROLLED_FOR (int term = 0; term < PATH_TERMS; term++)
        centre[term] = vload(scene->paths[term].pixels + at);
    UNROLLED_FOR (int side = 0; side < 8; side++) {
        vfloat change[PATH_TERMS];
        UNROLLED_FOR (int term = 0; term < PATH_TERMS; term++)
            change[term] =
                vload(scene->paths[term].pixels + at + scene_offset(scene, around[side].x, around[side].y)) -
                centre[term];
        most = vmax(most, change[0] * change[0] + change[1] * change[1] +
                              (change[2] * change[2] + change[3] * change[3]) * squared);
    }
    vfloat least = LEAST_PARTING +
                   LEAST_PARTING_SHARE * reach * vmax(vabs(centre[VELOCITY_X]), vabs(centre[VELOCITY_Y]));
    return most * squared >= least * least;
}

Edges SIMD(edges_find)(const Scene *scene, int cell) {
    Box box = cell_box(scene, cell);
    Edge found[CELL_PIXELS];
    int count = 0;
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x += LANES)
            for (unsigned lanes = vbits(may_be_edge(scene, scene_offset(scene, x, y)) &
                                        (vlanes_int() + x < scene->window.width));
                 lanes; lanes &= lanes - 1)
                count += examine(scene, (Point){x + __builtin_ctz(lanes), y}, &found[count]);
    return (Edges){count ? memory_copy(found, (size_t)count * sizeof(Edge)) : NULL, count};
}
