// From radii to knots, and which knots each tile holds.
#include <math.h>

#include "defocus/gather/gather_plan.h"
#include "simd/math.h"

#define NEGLIGIBLE 1e-5f // share of a knot; rounding alone gives this much

// Between the last fixed knot and the frame's extreme radius, where the outermost knot stands.
typedef struct {
    float knot, radius, width;
} LastStep;

static LastStep last_step(int outermost, float extreme) {
    float radius = knot_radius(outermost - 1);
    return outermost ? (LastStep){(float)outermost - 1, radius, extreme - radius}
                     : (LastStep){0, INFINITY, 1};
}

void SIMD(find_knots_row)(const void *context, float *row, int count) {
    const GatherPlan *plan = context;
    const DefocusScene *scene = plan->scene;
    LastStep near = last_step(-plan->knots.first, -scene->least_radius * plan->stretch);
    LastStep far = last_step(plan->knots.end - 1, scene->greatest_radius * plan->stretch);
    float per_octave = 1 / log2f(KNOT_RATIO), offset = 1 / KNOT_OFFSET;
    for (int x = 0; x < count; x += LANES) {
        vfloat radius = vload(row + x) * plan->stretch, size = vabs(radius);
        vint is_near = radius < 0;
        vfloat past = size - vselect(is_near, vsplat(near.radius), vsplat(far.radius));
        vfloat knot = vselect(is_near, vsplat(near.knot), vsplat(far.knot)) +
                      vmin(past / vselect(is_near, vsplat(near.width), vsplat(far.width)), vsplat(1));
        if (!vall(past > 0))
            knot = vselect(past > 0, knot, vlog2(1 + size * offset) * per_octave);
        vstore(row + x, vcopysign(knot, radius));
    }
}

// Nodes with no weight get a knot outside the band.
static void average_knots(const Band *band, int y) {
    const Grid *grid = &band->source;
    float *knots = grid_row(grid, y, GRID_KEY), first = (float)band_first_knot(band);
    const float *weights = grid_row(grid, y, GRID_WEIGHT);
    for (int x = -grid->border; x < grid->width + grid->border; x += LANES) {
        vfloat weight = vload(weights + x);
        vstore(knots + x, vselect(weight > 1e-20f, vload(knots + x) / weight, vsplat(-2)) + first);
    }
}

void SIMD(note_knots_row)(const GatherPlan *plan, const Band *band, int y) {
    if (band->level)
        average_knots(band, y);
    if (y < band->held.first || y >= band->held.end)
        return;
    const float *knots = band->level ? grid_row(&band->source, y, GRID_KEY) : plane_row(&plan->keys.plane, y);
    uint8_t *tiles = band->knots_held + (size_t)(y - band->held.first) * band->columns;
    float first = (float)band_first_knot(band);
    int reach = divide_up(band->reach_x, TILE_WIDTH);
    for (int column = 0; column < band->columns; column++) {
        // At full size the keys' own tiles rule most of the frame out.
        if (!band->level &&
            (plane_row(&plan->keys.least, y / KEY_TILE_HEIGHT)[column] >= first + BAND_KNOTS ||
             plane_row(&plan->keys.greatest, y / KEY_TILE_HEIGHT)[column] <= first - 1))
            continue;
        unsigned bits = 0;
        for (int x = 0; x < TILE_WIDTH; x += LANES) {
            vfloat knot = vload(knots + column * TILE_WIDTH + x) - first;
            UNROLLED_FOR (int index = 0; index < BAND_KNOTS; index++)
                bits |= (unsigned)vany(vabs(knot - (float)index) < 1 - NEGLIGIBLE) << index;
        }
        for (int near = max_int(column - reach, 0);
             bits && near <= min_int(column + reach, band->columns - 1); near++)
            tiles[near] |= (uint8_t)bits;
    }
}
