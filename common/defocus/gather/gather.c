#include "defocus/gather/gather.h"

#include "base/memory.h"

#include "defocus/gather/gather_plan.h"
#include "defocus/gather/hidden.h"

enum { STRIP = 16 }; // rows that a thread takes at a time

const char *const gather_quality_names[] = {"low", "medium", "high", NULL};
static const float densities[] = {0.7f, 1, 2};

// Makes room for a band whose pixels lie in `rows`.
static void allocate_band(Band *band, Span rows, int width, int height) {
    int level = band->level, reach = band->reach_y;
    if (level) {

        width = grid_nodes(width, level);
        height = grid_nodes(height, level);
        rows = (Span){rows.first >> level, min_int(((rows.end - 1) >> level) + 4, height)};
    }
    band->held = rows;
    // Two more rows all round, of zeros, to interpolate toward.
    band->reached = (Span){max_int(rows.first - reach - 2, 0) / GATHER_ROWS * GATHER_ROWS,
                           round_up(min_int(rows.end + reach + 2, height + (level > 0)), GATHER_ROWS)};
    band->columns = divide_up(width, TILE_WIDTH);
    band->knots_held = NEW_ARRAY(uint8_t, (size_t)(rows.end - rows.first) * band->columns);
    band->knots_reached = NEW_ARRAY(uint8_t, (size_t)(band->reached.end - band->reached.first) / GATHER_ROWS *
                                                 (band->columns + 1));
    if (!level)
        return;
    band->source = grid_new(level, width, (Span){band->reached.first - reach, band->reached.end + reach},
                            GRID_PLANES, band->reach_x);
    band->blurred = grid_new(level, width, band->reached, GRID_WEIGHT + 1, 0);
}

static void plan_bands(GatherPlan *plan, float density) {
    int width = plan->keys.plane.width, height = plan->keys.plane.height;
    for (int number = plan->knots.first / BAND_KNOTS - 1; number <= plan->knots.end / BAND_KNOTS + 1;
         number++) {
        Band band = {.number = number, .level = band_level(plan, number, density)};
        int first = band_first_knot(&band);
        Span rows =
            depth_keys_rows(&plan->keys, (Span){0, height}, (float)(first - 1), (float)(first + BAND_KNOTS));
        if (!rows.end)
            continue;
        band_make_kernels(&band, plan);
        allocate_band(&band, rows, width, height);
        plan->bands[plan->band_count++] = band;
    }
}

static void reduce(GatherPlan *plan) {
    Reduction reductions[HIDDEN_MOST_LEVELS + MOST_BANDS];
    int levels = hidden_levels(plan->scene, &plan->keys, knot_of_radius, reductions), count = levels;
    for (const Band *band = plan->bands; band < plan->bands + plan->band_count; band++) {
        float first = (float)band_first_knot(band);
        if (band->level)
            reductions[count++] = (Reduction){
                {plan->scene->color, &plan->keys, first, first + BAND_KNOTS - 1, 1}, band->source};
    }
    reductions_run(reductions, count);
    plan->hidden = hidden_guess(reductions, levels);
}

static void note_knots(const GatherPlan *plan) {
#pragma omp parallel
    for (const Band *band = plan->bands; band < plan->bands + plan->band_count; band++) {
        Span rows = band->level ? (Span){band->source.top, band->source.bottom} : band->held;
#pragma omp for schedule(dynamic, STRIP) nowait
        for (int y = rows.first; y < rows.end; y++)
            SIMD(note_knots_row)(plan, band, y);
    }
}

static void blur_bands(const GatherPlan *plan) {
#pragma omp parallel
    for (int index = 0; index < plan->band_count; index++) {
        const Band *band = &plan->bands[index];
#pragma omp for schedule(dynamic, 2) nowait
        for (int y = band->blurred.top; y < band->blurred.bottom; y += GATHER_ROWS)
            SIMD(blur_band_rows)(band, y);
    }
}

void gather_part(const DefocusScene *whole, const DefocusScene *part, GatherQuality quality,
                 Plane result[4]) {
    GatherPlan plan = {.scene = part, .stretch = aperture_extent(part->aperture)};
    plan.knots = knots_of_scene(part, plan.stretch);
    plan.keys = depth_keys_new(whole, SIMD(find_knots_row), &plan);
    plan_bands(&plan, densities[quality]);
    reduce(&plan);
    note_knots(&plan);
    blur_bands(&plan);
    for (int index = 0; index < plan.band_count; index++)
        plane_free(&plan.bands[index].source.rows);
    planes_new(result, 4, plan.keys.plane.width, plan.keys.plane.height, 0);
#pragma omp parallel for schedule(dynamic, STRIP / GATHER_ROWS)
    for (int y = 0; y < plan.keys.plane.height; y += GATHER_ROWS)
        SIMD(composite_rows)(&plan, y, result);

    for (int index = 0; index < plan.band_count; index++)
        band_free(&plan.bands[index]);
    plane_free(&plan.hidden.rows);
    depth_keys_free(&plan.keys);
}

void gather_defocus(const DefocusScene *scene, const void *settings, Plane result[4]) {
    gather_part(scene, scene, *(const GatherQuality *)settings, result);
}
