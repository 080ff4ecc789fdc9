// The walks are planned first. Each row of cells then takes its part of them, in one order whatever the
// threads.
#include "walks.h"

#include "split_cell.h"

enum { MOST_NEEDLESS_STEPS = 16 };

#define CLEARLY_FARTHER 0.9f

typedef struct {
    const Edge *edge;
    Point start;
    float way[2]; // a step
    float per_travel;
    int steps, outer;
    int farther, farther_from; // as in Split, from this step on
} Walk;

typedef struct {
    Walk *items;
    int count;
    Box walked, contested;
} Walks;

static Point along(Point from, const float way[2], int steps) {
    const float bias = 2 * LIMIT_RADIUS * LIMIT_SHUTTER; // so that the cast rounds down
    return (Point){from.x + (int)(way[0] * (float)steps + (bias + 0.5f)) - (int)bias,
                   from.y + (int)(way[1] * (float)steps + (bias + 0.5f)) - (int)bias};
}

static bool lies_behind(const Scene *scene, ptrdiff_t far, ptrdiff_t near) {
    return scene->nearness.pixels[far] < 0.95f * scene->nearness.pixels[near] &&
           path_squared_distance(scene_path(scene, far), scene_path(scene, near),
                                 shutter_reach(scene->shutter)) > 1;
}

// The edge at a pixel, if it belongs to the same silhouette as `edge`.
static const Edge *fellow_at(const Scene *scene, const Layers *layers, const Edge *edge, Point at) {
    const SplitCell *cell = scene_holds(scene, at.x, at.y) ? layers->cells[cell_at(scene, at.x, at.y)] : NULL;
    if (!cell || !cell->on_edge[place_in_cell(at.x, at.y)])
        return NULL;
    const Edge *other = cell->splits[place_in_cell(at.x, at.y)].edge;
    ptrdiff_t back = point_offset(scene, edge->back), others_back = point_offset(scene, other->back);
    return other->travel > 0.8f * edge->travel && !lies_behind(scene, back, others_back) &&
                   !lies_behind(scene, others_back, back)
               ? other
               : NULL;
}

// Goes on while the pixels are of the edge's front surface, or of something nearer still.
static void measure(const Scene *scene, Walk *walk, int most_steps) {
    const int most_misses = 3;
    const float *nearness = scene->nearness.pixels;
    ptrdiff_t front = point_offset(scene, walk->edge->front), back = point_offset(scene, walk->edge->back);
    Path front_path = scene_path(scene, front), behind = scene_path(scene, back);
    float reach = shutter_reach(scene->shutter), middle = (nearness[front] + nearness[back]) / 2,
          limit = nearness[back] * CLEARLY_FARTHER;
    for (int step = 1, stride, misses = 0; step <= most_steps && misses <= most_misses; step += stride) {
        stride = misses ? 1 : min_int(1 + step / 8, max_int(most_steps - step, 1));
        Point at = along(walk->start, walk->way, step);
        if (!scene_holds(scene, at.x, at.y))
            return;
        ptrdiff_t offset = point_offset(scene, at);
        Path path = scene_path(scene, offset);
        float from_back = path_squared_distance(path, behind, reach);
        if (nearness[offset] <= nearness[back] || from_back < LEAST_PARTING * LEAST_PARTING ||
            (nearness[offset] < middle && path_squared_distance(path, front_path, reach) > from_back)) {
            // Back to just after the last hit, and on in single steps.
            step = misses++ ? step : walk->steps, stride = 1;
            continue;
        }
        walk->steps = step;
        if (walk->farther || nearness[back] < SKY_NEARNESS)
            continue;
        Point clean = along(walk->edge->at, walk->way, -step - 2);
        if (scene_holds(scene, clean.x, clean.y) && nearness[point_offset(scene, clean)] < limit &&
            nearness[point_offset(scene, along(walk->edge->at, walk->way, -step))] < limit)
            walk->farther = (int)point_offset(scene, clean) + 1, walk->farther_from = step;
    }
}

// A silhouette is several pixels thick. Only its innermost edge walks, for the outermost, which knows the
// back surface best.
static void plan_walk(const Scene *scene, const Layers *layers, const Edge *edge, Path path, float time,
                      Walks *walks) {
    const int spare_steps = 2, thickest = 4;
    float way_x = path_shift(path, 0, time), way_y = path_shift(path, 1, time),
          length = max_float(fabsf(way_x), fabsf(way_y));
    if (length < LEAST_PARTING)
        return;
    Walk walk = {edge, edge->at, {way_x / length, way_y / length}};
    int turn =
        (int)min_float(0.5f / max_float(min_float(fabsf(walk.way[0]), fabsf(walk.way[1])), 1e-3f), length) +
        1; // its first step aside
    if (fellow_at(scene, layers, edge, along(edge->at, walk.way, 1)) &&
        fellow_at(scene, layers, edge, along(edge->at, walk.way, turn)))
        return;
    float reach = shutter_reach(scene->shutter), purest = 0;
    Path front = scene_path(scene, point_offset(scene, edge->front));
    const Edge *other = edge;
    for (int step = 1; other && step <= thickest;
         other = fellow_at(scene, layers, edge, along(edge->at, walk.way, -step++))) {
        float distance =
            path_squared_distance(front, scene_path(scene, point_offset(scene, other->back)), reach);
        if (distance > purest)
            purest = distance, walk.edge = other;
    }
    edge = walk.edge;
    walk.per_travel = 1 / edge->travel;
    walk.outer = (int)point_offset(scene, outer_point(scene, edge, (float)(edge->back.x - edge->front.x),
                                                      (float)(edge->back.y - edge->front.y)));
    measure(scene, &walk, (int)min_float(length + blur_reach(edge->radius), 2 * LIMIT_RADIUS) + spare_steps);
    if (!walk.steps)
        return;
    Point end = along(walk.start, walk.way, walk.steps);
    walks->walked = box_union(box_union(walks->walked, (Box){walk.start.x, walk.start.y, 1, 1}),
                              (Box){end.x, end.y, 1, 1});
    APPEND(walks->items, walks->count, walk);
}

// Whether the walks along the relative path pass within a pixel of where `path` leads in that time.
static bool is_covered(Path path, Path relative, Shutter shutter, float time) {
    float speed = hypotf(relative.terms[VELOCITY_X], relative.terms[VELOCITY_Y]);
    float ahead = path.terms[VELOCITY_X] * relative.terms[VELOCITY_X] +
                  path.terms[VELOCITY_Y] * relative.terms[VELOCITY_Y];
    float aside = path.terms[VELOCITY_X] * relative.terms[VELOCITY_Y] -
                  path.terms[VELOCITY_Y] * relative.terms[VELOCITY_X];
    return fabsf(aside) * time < speed &&
           fabsf(ahead) * time < speed * speed * (min_float(-shutter.open, shutter.close) + time);
}

// The shutter uncovers what lies along the two surfaces' relative path. Each is also smeared a little along
// its own path before it is drawn, and the back one must reach beyond that too.
static Walks plan_walks(const Scene *scene, const Layers *layers, const Edges *edges) {
    Walks walks = {0};
    float smear = (scene->shutter.close - scene->shutter.open) / 8;
    for (int index = 0; index < edges->count; index++) {
        const Edge *edge = &edges->items[index];
        Path back = scene_path(scene, point_offset(scene, edge->back));
        Path relative = path_difference(scene_path(scene, point_offset(scene, edge->front)), back);
        for (int end = 0; end < 2; end++) {
            float time = end ? scene->shutter.close + smear : scene->shutter.open - smear;
            if (edge->share > 0) {
                plan_walk(scene, layers, edge, relative, time, &walks);
                if (!is_covered(back, relative, scene->shutter, smear))
                    plan_walk(scene, layers, edge, back, end ? smear : -smear, &walks);
            }
            int across = (int)(fabsf(path_shift(relative, 0, time)) + blur_reach(edge->radius)) + 1,
                down = (int)(fabsf(path_shift(relative, 1, time)) + blur_reach(edge->radius)) + 1;
            walks.contested = box_union(
                walks.contested, (Box){edge->at.x - across, edge->at.y - down, 2 * across + 1, 2 * down + 1});
        }
    }
    return walks;
}

// The surface that is uncovered soonest wins the pixel. If the loser lies behind it, that is the third layer.
// Returns whether the offer changed nothing, since a sooner walk has brought the same surface.
static bool offer(const Scene *scene, Layers *layers, SplitCell *cell, int place, Split offered) {
    Split *split = &cell->splits[place], loser = offered;
    if (!split->edge || (!split->is_fringe && offered.lateness < split->lateness)) {
        loser = *split;
        *split = offered;
        cell->shares[place] = 1;
    }
    if (!loser.edge || !offered.edge)
        return false;
    if (!lies_behind(scene, point_offset(scene, loser.edge->back),
                     split->keeps_back ? offered.inner : point_offset(scene, split->edge->back)))
        return loser.edge == offered.edge && split->share == 1 && !split->is_fringe &&
               split->edge->travel > 0.8f * offered.edge->travel;
    Split *third = &split_cell_in(layers, &cell->below)->splits[place];
    if (!third->edge || loser.lateness < third->lateness)
        *third = (Split){loser.edge, offered.inner, loser.outer, .share = 1, .lateness = loser.lateness};
    return false;
}

static void walk_in_row(const Scene *scene, Layers *layers, const Walk *walk, int row) {
    int top = row * CELL_HEIGHT, first = 1, last = walk->steps;
    if (fabsf(walk->way[1]) > 1e-3f) {
        float enters = (float)(top - 1 - walk->start.y) / walk->way[1],
              leaves = enters + (CELL_HEIGHT + 1) / walk->way[1];
        first = max_int(first, (int)min_float(enters, leaves));
        last = min_int(last, (int)max_float(enters, leaves) + 1);
    }
    float back = scene->nearness.pixels[point_offset(scene, walk->edge->back)];
    for (int step = first, needless = 0; step <= last && needless < MOST_NEEDLESS_STEPS; step++) {
        Point at = along(walk->start, walk->way, step);
        int offset = (int)point_offset(scene, at);
        if ((unsigned)(at.y - top) >= CELL_HEIGHT || scene->nearness.pixels[offset] <= back)
            continue;
        bool is_needless = offer(
            scene, layers,
            split_cell_in(layers, &layers->cells[row * layers->grid.columns + at.x / CELL_WIDTH]),
            place_in_cell(at.x, at.y),
            (Split){walk->edge, offset, walk->outer, .share = 1, .lateness = (float)step * walk->per_travel,
                    .farther = step >= walk->farther_from ? walk->farther : 0});
        needless = is_needless ? needless + 1 : 0;
    }
}

static void walk_row(const Scene *scene, Layers *layers, const Walks *plans, int row) {
    for (const Walks *walks = plans; walks < plans + layers->grid.count; walks++) {
        Box walked = cells_under(scene, walks->walked), contested = cells_under(scene, walks->contested);
        for (int index = 0; row >= walked.y && row < walked.y + walked.height && index < walks->count;
             index++)
            walk_in_row(scene, layers, &walks->items[index], row);
        if (row >= contested.y && row < contested.y + contested.height)
            memset(layers->contested + row * layers->grid.columns + contested.x, true,
                   (size_t)contested.width);
    }
}

void walk_from_edges(const Scene *scene, Layers *layers) {
    Walks *plans = NEW_ARRAY(Walks, layers->grid.count);
#pragma omp parallel
    {
#pragma omp for schedule(dynamic, 4)
        for (int cell = 0; cell < layers->grid.count; cell++)
            plans[cell] = plan_walks(scene, layers, &layers->edges[cell]);
#pragma omp for schedule(dynamic)
        for (int row = 0; row < layers->grid.rows; row++)
            walk_row(scene, layers, plans, row);
    }
    for (int cell = 0; cell < layers->grid.count; cell++)
        memory_free(plans[cell].items);
    memory_free(plans);
}
