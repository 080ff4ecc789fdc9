#include "flat_regions.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"

enum { LEAST_PIXELS = 64, RIM_WIDTH = 2 };
#define CREASE 0.35f        // radians between neighbouring pixels; the facets of a ball meet at less
#define MOST_CURVATURE 0.2f // one over the radius, in units of the surface's distance

typedef struct {
    int x, y;
} Point;

typedef struct {
    const Plane *inverse;
    float focal, precision;
    uint8_t *marks;
    Point *points;
    size_t count;
    EdgePoint *edge;
    int edge_count;
} Region;

// Inverse depth is linear across a plane's picture.
typedef struct {
    double centre[2], level, slope[2], residual;
} PlaneFit;

static uint8_t *mark_at(const Region *region, int x, int y) {
    static uint8_t outside = MARK_VISITED;
    bool inside = x >= 0 && y >= 0 && x < region->inverse->width && y < region->inverse->height;
    return inside ? &region->marks[(size_t)y * (size_t)region->inverse->width + (size_t)x] : &outside;
}

static bool bends(const Region *region, const float *own, ptrdiff_t step) {
    float unit = *own / region->focal,
          slope = min_float(fabsf(own[step] - *own), fabsf(own[-step] - *own)) / unit;
    return fabsf(own[step] + own[-step] - 2 * *own) >
           CREASE * unit * (1 + min_float(slope * slope, 16)) + 4 * region->precision * *own;
}

static void visit(Region *region, int x, int y) {
    uint8_t *mark = mark_at(region, x, y);
    if (*mark != MARK_CANDIDATE)
        return;
    const float *own = plane_row(region->inverse, y) + x;
    *mark = bends(region, own, 1) || bends(region, own, region->inverse->stride) ? MARK_NONE : MARK_VISITED;
    if (*mark == MARK_VISITED)
        region->points[region->count++] = (Point){x, y};
}

static float value_at(const Region *region, Point point) {
    return plane_row(region->inverse, point.y)[point.x];
}

static PlaneFit fit_plane(const Region *region) {
    PlaneFit fit = {0};
    double count = (double)region->count, xx = 0, xy = 0, yy = 0, xv = 0, yv = 0, vv = 0;
    for (const Point *point = region->points; point < region->points + region->count; point++) {
        fit.centre[0] += point->x;
        fit.centre[1] += point->y;
        fit.level += value_at(region, *point);
    }
    fit = (PlaneFit){{fit.centre[0] / count, fit.centre[1] / count}, fit.level / count};
    for (const Point *point = region->points; point < region->points + region->count; point++) {
        double x = point->x - fit.centre[0], y = point->y - fit.centre[1],
               value = value_at(region, *point) - fit.level;
        xx += x * x;
        xy += x * y;
        yy += y * y;
        xv += x * value;
        yv += y * value;
        vv += value * value;
    }
    double determinant = xx * yy - xy * xy;
    fit.slope[0] = (xv * yy - yv * xy) / determinant;
    fit.slope[1] = (yv * xx - xv * xy) / determinant;
    fit.residual = determinant > 0
                       ? sqrt(fmax(vv - fit.slope[0] * xv - fit.slope[1] * yv, 0) / count) / fit.level
                       : INFINITY;
    return fit;
}

// A cap of radius a and curvature k departs from its plane by k a^2 / 6.9, as a root mean square.
static bool is_flat(const Region *region, const PlaneFit *fit) {
    double squared_radius = (double)region->count / M_PI / region->focal / region->focal;
    return fit->residual < MOST_CURVATURE * squared_radius / 6.9 + region->precision / 2;
}

static void mark_rim(const Region *region, const PlaneFit *fit, Point point) {
    for (int y = point.y - RIM_WIDTH; y <= point.y + RIM_WIDTH; y++) {
        for (int x = point.x - RIM_WIDTH; x <= point.x + RIM_WIDTH; x++) {
            uint8_t *mark = mark_at(region, x, y);
            double expected =
                fit->level + fit->slope[0] * (x - fit->centre[0]) + fit->slope[1] * (y - fit->centre[1]);
            if (*mark <= MARK_CANDIDATE && fabs(value_at(region, (Point){x, y}) - expected) <
                                               (3 * fit->residual + region->precision + 1e-5) * expected)
                *mark = MARK_FLAT_RIM;
        }
    }
}

static bool mark_if_flat(Region *region, int x, int y) {
    region->count = 0;
    region->edge_count = 0;
    visit(region, x, y);
    for (size_t done = 0; done < region->count; done++)
        for (int side = 0; side < 4; side++)
            visit(region, region->points[done].x + (side == 0) - (side == 1),
                  region->points[done].y + (side == 2) - (side == 3));
    if (region->count < LEAST_PIXELS)
        return false;
    PlaneFit fit = fit_plane(region);
    if (!is_flat(region, &fit))
        return false;
    for (const Point *point = region->points; point < region->points + region->count; point++) {
        *mark_at(region, point->x, point->y) = MARK_FLAT;
        for (int side = 0; side < 4; side++) {
            EdgePoint edge = {point->x, point->y, {(side == 0) - (side == 1), (side == 2) - (side == 3)}};
            Mark beside = *mark_at(region, edge.x + edge.outward[0], edge.y + edge.outward[1]);
            if (beside == MARK_VISITED || beside == MARK_FLAT)
                continue;
            APPEND(region->edge, region->edge_count, edge);
            mark_rim(region, &fit, *point);
        }
    }
    return true;
}

int mark_flat_regions(const Plane *inverse_depth, float focal, float precision, uint8_t *marks,
                      EdgeVisitor *visit_edge, void *context) {
    size_t pixels = (size_t)inverse_depth->width * (size_t)inverse_depth->height;
    Region region = {inverse_depth, focal, precision, marks, memory_allocate(sizeof(Point) * pixels)};
    int count = 0;
    for (size_t at = 0, width = (size_t)inverse_depth->width; at < pixels; at++) {
        if (marks[at] == MARK_CANDIDATE && mark_if_flat(&region, (int)(at % width), (int)(at / width))) {
            visit_edge(context, region.edge, region.edge_count);
            count++;
        }
    }
    memory_free(region.points);
    memory_free(region.edge);
    return count;
}
