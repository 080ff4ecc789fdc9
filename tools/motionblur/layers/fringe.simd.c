// The front surface's share of each pixel is its sharp outline, blurred by a disc. Silhouettes are taken in
// groups of about one depth, nearest first, and a pixel belongs to the first group that reaches it.
#include "fringe.h"

#include <stdlib.h>

#include "simd/vector.h"
#include "split_cell.h"

enum { MOST_GROUPS = 6, MOST_DISC_ROWS = 32 };

#define GROUP_DEPTH 0.8f // a group spans this ratio of depths
#define FAINT_SHARE 0.15f
#define LEAST_SHARE 0.002f

typedef struct {
    const Edge **edges;
    int count;
    float radius;
    float divide; // the nearness from which a pixel is in front
} Group;

static float nearness_at(const Scene *scene, Point point) {
    return scene->nearness.pixels[point_offset(scene, point)];
}

static Group edges_in_reach(const Scene *scene, const Layers *layers, Box box, float reach) {
    Group all = {0};
    Box cells = cells_under(scene, box_grow(box, (int)reach + 1));
    for (int row = cells.y; row < cells.y + cells.height; row++) {
        for (int column = cells.x; column < cells.x + cells.width; column++) {
            const Edges *edges = &layers->edges[row * layers->grid.columns + column];
            for (const Edge *edge = edges->items; edges->count && edge < edges->items + edges->count; edge++)
                if (edge->radius > 0 && edge->share >= 0.3f &&
                    box_contains(box_grow(box, (int)blur_reach(edge->radius)),
                                 (Box){edge->at.x, edge->at.y, 1, 1}))
                    APPEND(all.edges, all.count, edge);
        }
    }
    return all;
}

// Moves the nearest of the `rest` to its end, and returns them.
static Group take_nearest(const Scene *scene, Group *rest) {
    float nearest = 0, least = INFINITY, radii = 0, middles = 0;
    for (int index = 0; index < rest->count; index++)
        nearest = max_float(nearest, nearness_at(scene, rest->edges[index]->front));
    int end = rest->count;
    for (int index = end - 1; index >= 0; index--) {
        const Edge *edge = rest->edges[index];
        float front = nearness_at(scene, edge->front);
        if (front < GROUP_DEPTH * nearest)
            continue;
        least = min_float(least, front);
        radii += edge->radius;
        middles += (front + nearness_at(scene, edge->back)) / 2;
        rest->edges[index] = rest->edges[--rest->count];
        rest->edges[rest->count] = edge;
    }
    float count = (float)(end - rest->count);
    return (Group){rest->edges + rest->count, end - rest->count, radii / count,
                   clamp_float(middles / count, GROUP_DEPTH * least, 0.9999f * least)};
}

// Each row of the disc is the difference of two running sums. Wide discs skip rows.
static void blur_outline(const Scene *scene, const Group *group, Box box, float shares[CELL_PIXELS]) {
    int margin = (int)group->radius + 2, skip = 1 + 2 * margin / MOST_DISC_ROWS;
    Plane sums = plane_new(CELL_WIDTH + 2 * margin + 1, box.height + 2 * margin, 0);
    for (int y = 0; y < sums.height; y++) {
        const float *nearness =
            plane_row(&scene->nearness, clamp_int(box.y - margin + y, 0, scene->window.height - 1));
        float *row = plane_row(&sums, y);
        for (int x = 0, sum = 0; x < sums.width; x++) {
            row[x] = (float)sum;
            sum += nearness[clamp_int(box.x - margin + x, 0, scene->window.width - 1)] > group->divide;
        }
    }
    memset(shares, 0, CELL_PIXELS * sizeof(float));
    float area = 0;
    for (int down = -(margin - 2) / skip * skip; down <= margin - 2; down += skip) {
        float half = max_float(sqrtf(group->radius * group->radius - (float)(down * down)), 0.5f);
        int whole = (int)(half - 0.5f);
        float part = half - 0.5f - (float)whole;
        area += 2 * half;
        for (int y = 0; y < box.height; y++) {
            for (int x = 0; x < CELL_WIDTH; x += LANES) {
                const float *centre = plane_row(&sums, y + margin + down) + x + margin;
                vfloat inside = vload(centre + whole + 1) - vload(centre - whole),
                       wider = vload(centre + whole + 2) - vload(centre - whole - 1);
                float *share = shares + y * CELL_WIDTH + x;
                vstore(share, vload(share) + vmix(inside, wider, vsplat(part)));
            }
        }
    }
    for (int place = 0; place < CELL_PIXELS; place += LANES)
        vstore(shares + place, vload(shares + place) / area);
    plane_free(&sums);
}

// The index of the closest edge that reaches each pixel, or -1.
static void find_closest(const Group *group, Box box, int closest[CELL_PIXELS]) {
    float distances[CELL_PIXELS], spacing = group->radius / 6;
    for (int place = 0; place < CELL_PIXELS; place++)
        closest[place] = -1, distances[place] = INFINITY;
    Point last = {-LIMIT_SIDE, 0};
    for (int index = 0; index < group->count; index++) {
        Point at = group->edges[index]->at;
        if ((float)(abs(at.x - last.x) + abs(at.y - last.y)) < spacing)
            continue;
        last = at;
        float reach = blur_reach(group->edges[index]->radius);
        Box near = box_intersection(box, box_grow((Box){at.x, at.y, 1, 1}, (int)reach));
        for (int y = near.y - box.y; y < near.y + near.height - box.y; y++) {
            for (int x = (near.x - box.x) / LANES * LANES; x < near.x + near.width - box.x; x += LANES) {
                int place = y * CELL_WIDTH + x;
                vfloat across = vlanes() + (float)(box.x + x - at.x);
                vfloat distance = across * across + (float)((box.y + y - at.y) * (box.y + y - at.y));
                vint closer = (distance < vload(distances + place)) & (distance < reach * reach);
                vstore(distances + place, vselect(closer, distance, vload(distances + place)));
                vint chosen;
                memcpy(&chosen, closest + place, sizeof chosen);
                chosen = vselect_int(closer, vsplat_int(index), chosen);
                memcpy(closest + place, &chosen, sizeof chosen);
            }
        }
    }
}

// A pixel as far inside the front surface as its blur reaches, or else about its middle.
static Point inner_point(const Scene *scene, const Edge *edge, float divide, float toward_x, float toward_y) {
    float scale = blur_reach(edge->radius) / max_float(sqrtf(toward_x * toward_x + toward_y * toward_y), 1);
    for (int halvings = 0; halvings < 4; halvings++, scale /= 2) {
        Point point = {edge->at.x - (int)lrintf(toward_x * scale),
                       edge->at.y - (int)lrintf(toward_y * scale)};
        if (scene_holds(scene, point.x, point.y) && nearness_at(scene, point) > divide)
            return point;
    }
    return edge->front;
}

static void split_pixel(const Scene *scene, const Group *group, const Edge *edge, Point at, Split *split) {
    bool in_front = nearness_at(scene, at) > group->divide;
    float out_x = (float)(at.x - edge->at.x) * (in_front ? -1 : 1),
          out_y = (float)(at.y - edge->at.y) * (in_front ? -1 : 1);
    if (fabsf(out_x) + fabsf(out_y) < 3)
        out_x = (float)(edge->back.x - edge->front.x), out_y = (float)(edge->back.y - edge->front.y);
    // On the silhouette itself, the pixel's own depth and path may be a mixture.
    const Edge *own = split->edge;
    bool is_mixed = own && nearness_at(scene, own->front) > group->divide &&
                    (own->vector == MIXED || (own->vector == PURE_FRONT) != in_front);
    *split = (Split){is_mixed ? own : edge,
                     (int)point_offset(scene, inner_point(scene, edge, group->divide, out_x, out_y)),
                     (int)point_offset(scene, outer_point(scene, edge, out_x, out_y)),
                     .borrows_front = is_mixed || !in_front,
                     .keeps_back = !is_mixed && !in_front,
                     .is_fringe = true};
}

static void split_group(const Scene *scene, Layers *layers, int cell, const Group *group) {
    Box box = cell_box(scene, cell);
    float shares[CELL_PIXELS], reach = shutter_reach(scene->shutter);
    int closest[CELL_PIXELS];
    find_closest(group, box, closest);
    blur_outline(scene, group, box, shares);
    SplitCell *splits = split_cell_in(layers, &layers->cells[cell]);
    for (int y = 0; y < box.height; y++) {
        for (int x = 0; x < box.width; x++) {
            int place = y * CELL_WIDTH + x;
            Split *split = &splits->splits[place];
            if (closest[place] < 0 || split->is_fringe)
                continue;
            const Edge *edge = group->edges[closest[place]];
            Point at = {box.x + x, box.y + y};
            // Something nearer hides this fringe, and what moves along with the front surface is part of it.
            float nearness = nearness_at(scene, at), front = nearness_at(scene, edge->front);
            Path path = scene_path(scene, point_offset(scene, at));
            if (nearness > group->divide && !split->edge &&
                (nearness * GROUP_DEPTH > front ||
                 path_squared_distance(path, scene_path(scene, point_offset(scene, edge->back)), reach) <
                     LEAST_PARTING * LEAST_PARTING))
                continue;
            if (split->edge && nearness_at(scene, split->edge->front) * GROUP_DEPTH > front)
                continue;
            // A faint fringe matters less than the sharp silhouette under it.
            if (split->edge && nearness_at(scene, split->edge->front) <= group->divide &&
                shares[place] < FAINT_SHARE)
                continue;
            split_pixel(scene, group, edge, at, split);
            splits->shares[place] = split->share =
                max_float(shares[place], LEAST_SHARE / (1 + group->radius));
        }
    }
}

void SIMD(fringe_split)(const Scene *scene, Layers *layers, int cell, float reach) {
    Group rest = edges_in_reach(scene, layers, cell_box(scene, cell), reach);
    for (int round = 0; round < MOST_GROUPS && rest.count; round++) {
        Group group = take_nearest(scene, &rest);
        split_group(scene, layers, cell, &group);
    }
    memory_free((void *)rest.edges);
}
