// Pettineo and de Rousiers, "Depth of Field with Bokeh Rendering" (OpenGL Insights, 2012): highlights are
// taken out of the picture and drawn as exact aperture shapes, and the rest is gathered.
#include "sprites.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

typedef struct {
    const DefocusScene *scene;
    float threshold;
    Highlights highlights;
} Sprites;

// The least radius in each tile.
static Plane nearest_in_tiles(const Plane *radii) {
    Plane nearest = plane_filled(divide_up(radii->width, OCCLUDER_TILE),
                                 divide_up(radii->height, OCCLUDER_TILE), 0, INFINITY);
#pragma omp parallel for
    for (int row = 0; row < nearest.height; row++)
        for (int column = 0; column < nearest.width; column++) {
            float least[OCCLUDER_TILE], *tile = plane_row(&nearest, row) + column;
            memcpy(least, plane_row(radii, row * OCCLUDER_TILE) + column * OCCLUDER_TILE, sizeof least);
            for (int y = 1; y < OCCLUDER_TILE; y++)
#pragma omp simd
                for (int x = 0; x < OCCLUDER_TILE; x++)
                    least[x] = min_float(
                        least[x], plane_row(radii, row * OCCLUDER_TILE + y)[column * OCCLUDER_TILE + x]);
            for (int x = 0; x < OCCLUDER_TILE; x++)
                *tile = min_float(*tile, least[x]);
        }
    return nearest;
}

// False when the list is full.
static bool note_occluder(Highlight *highlight, float radius, float tolerance) {
    for (int index = 0; index < highlight->occluder_count; index++)
        if (fabsf(highlight->occluders[index] - radius) <= tolerance)
            return true;
    if (highlight->occluder_count == MOST_OCCLUDERS)
        return false;
    highlight->occluders[highlight->occluder_count++] = radius;
    return true;
}

// Lists the radii of the surfaces in the cone between the highlight and the lens, merging those within the
// tolerance. A surface is in the cone if it is no farther off than the difference of the two radii.
static bool list_occluders(const DefocusScene *scene, const Plane *nearest, Highlight *highlight,
                           float tolerance) {
    float extent = aperture_extent(scene->aperture) / OCCLUDER_TILE, limit = occluder_limit(highlight);
    int reach = (int)((highlight->radius - scene->least_radius) * extent) + 1;
    int centre_x = (int)highlight->x / OCCLUDER_TILE, centre_y = (int)highlight->y / OCCLUDER_TILE;
    highlight->occluder_count = 0;
    for (int y = max_int(centre_y - reach, 0); y <= min_int(centre_y + reach, nearest->height - 1); y++)
        for (int x = max_int(centre_x - reach, 0); x <= min_int(centre_x + reach, nearest->width - 1); x++) {
            float radius = plane_row(nearest, y)[x];
            int gap = max_int(abs(x - centre_x), abs(y - centre_y)) - 1;
            if (radius < limit && (float)gap <= (highlight->radius - radius) * extent &&
                !note_occluder(highlight, radius, tolerance))
                return false;
        }
    return true;
}

static void prepare(const DefocusScene *scene, const Plane *nearest, Highlight *highlight) {
    float off_axis[2];
    off_axis_position(scene->display, highlight->x, highlight->y, off_axis);
    highlight->sprite = aperture_sprite(scene->aperture, highlight->radius, off_axis[0], off_axis[1]);
    float tolerance = 3;
    while (!list_occluders(scene, nearest, highlight, tolerance))
        tolerance *= 2;
}

static void take_highlights(void *context) {
    Sprites *sprites = context;
    sprites->highlights = sprites_extract(sprites->scene, sprites->threshold);
    Plane nearest = nearest_in_tiles(&sprites->scene->radius);
#pragma omp parallel for schedule(dynamic, 64)
    for (int index = 0; index < sprites->highlights.count; index++)
        prepare(sprites->scene, &nearest, &sprites->highlights.items[index]);
    plane_free(&nearest);
}

static void draw_highlights(const void *context, const ResultRows *result) {
    const Sprites *sprites = context;
    for (int index = 0; index < sprites->highlights.count; index++)
        SIMD(draw_highlight)(&sprites->highlights.items[index], &sprites->scene->radius, result);
}

void sprites_defocus(const DefocusScene *scene, const void *settings, RowSink sink) {
    const SpriteSettings *given = settings;
    Sprites sprites = {scene, given->threshold};
    gather_with(scene, given->quality, &(GatherExtra){take_highlights, draw_highlights, &sprites}, sink);
    sprites_return(scene, &sprites.highlights);
}
