// Finds the light that is worth drawing as sprites. A pixel gives up only its excess over a bar, so a
// highlight grows from nothing as it brightens.
#include <string.h>

#include "base/memory.h"
#include "defocus/highlights.h"
#include "sprites.h"

enum {
    SURROUNDINGS_LEVEL = 5, // the mean that a highlight must stand out from spans about 32 pixels
    CELLS_PER_RADIUS = 16   // pixels this close together, in place and in radius, share a sprite
};
#define SMALLEST_SPRITE 2.0f // radius; light passes from the gather to sprites between this and twice this

// Highlights being summed in one tile. Places and radii are means, weighted by light.
typedef struct {
    int latest[HIGHLIGHT_TILE][HIGHLIGHT_TILE]; // of the cell that starts at each pixel, from 1
    struct Cluster {
        float x, y, radius, color[3];
        float light, first_radius;
        int earlier; // in the same cell, from 1
    } clusters[HIGHLIGHT_TILE * HIGHLIGHT_TILE];
    int count;
} Tile;

static float brightness(const DefocusScene *scene, ptrdiff_t at) {
    return max_float(max_float(scene->color[0].pixels[at], scene->color[1].pixels[at]),
                     scene->color[2].pixels[at]);
}

static void add_pixel(Tile *tile, int x, int y, float radius, const float color[3], float light) {
    int cell = 1;
    while (cell < HIGHLIGHT_TILE && (float)(2 * cell * CELLS_PER_RADIUS) <= fabsf(radius))
        cell *= 2;
    int *latest = &tile->latest[y & -cell][x & -cell], index = *latest - 1;
    while (index >= 0 &&
           fabsf(tile->clusters[index].first_radius - radius) > fabsf(radius) / CELLS_PER_RADIUS)
        index = tile->clusters[index].earlier - 1;
    if (index < 0) {
        index = tile->count++;
        tile->clusters[index] = (struct Cluster){.first_radius = radius, .earlier = *latest};
        *latest = index + 1;
    }
    struct Cluster *highlight = &tile->clusters[index];
    highlight->light += light;
    float share = light / highlight->light;
    highlight->x = mix_float(highlight->x, (float)x, share);
    highlight->y = mix_float(highlight->y, (float)y, share);
    highlight->radius = mix_float(highlight->radius, radius, share);
    for (int plane = 0; plane < 3; plane++)
        highlight->color[plane] += color[plane];
}

static void move_excess(const DefocusScene *scene, Tile *tile, int x, int y, float excess,
                        Highlights *found) {
    ptrdiff_t at = y * scene->radius.stride + x;
    float radius = highlight_radius(scene, at), color[3];
    excess *= min_float(fabsf(radius) / SMALLEST_SPRITE - 1, 1);
    // The outermost pixels stand for all that lies beyond, and so stay in the gather.
    if (excess <= 0 || x == 0 || y == 0 || x == scene->radius.width - 1 || y == scene->radius.height - 1)
        return;
    Donor donor = {at, excess};
    for (int plane = 0; plane < 3; plane++) {
        donor.color[plane] = scene->color[plane].pixels[at];
        color[plane] = donor.color[plane] * excess;
    }
    APPEND(found->donors, found->donor_count, donor);
    add_pixel(tile, x % HIGHLIGHT_TILE, y % HIGHLIGHT_TILE, radius, color, excess * brightness(scene, at));
}

static void search_tile(const DefocusScene *scene, const Grid *surroundings, float threshold, Box box,
                        Highlights *found) {
    Tile tile;
    tile.count = 0;
    memset(tile.latest, 0, sizeof tile.latest);
    for (int y = box.y; y < box.y + box.height; y++) {
        float excess[HIGHLIGHT_TILE];
        if (SIMD(find_excess)(scene, surroundings, threshold, box.x, y, excess))
            for (int x = 0; x < box.width; x++)
                if (excess[x] > 0)
                    move_excess(scene, &tile, box.x + x, y, excess[x], found);
    }
    for (const struct Cluster *cluster = tile.clusters; cluster < tile.clusters + tile.count; cluster++)
        APPEND(found->items, found->count,
               (Highlight){cluster->x + (float)box.x,
                           cluster->y + (float)box.y,
                           cluster->radius,
                           {cluster->color[0], cluster->color[1], cluster->color[2]}});
}

static Highlights joined(Highlights *lists, int count) {
    Highlights all = {0};
    for (int list = 0; list < count; list++) {
        for (int index = 0; index < lists[list].count; index++)
            APPEND(all.items, all.count, lists[list].items[index]);
        for (size_t index = 0; index < lists[list].donor_count; index++)
            APPEND(all.donors, all.donor_count, lists[list].donors[index]);
        memory_free(lists[list].items);
        memory_free(lists[list].donors);
    }
    memory_free(lists);
    return all;
}

// None of them lies on the frame's edge, so the planes' borders stay right.
static void set_donors(const DefocusScene *scene, const Highlights *highlights, bool has_given) {
#pragma omp parallel for if (highlights->donor_count > 1 << 14)
    for (size_t index = 0; index < highlights->donor_count; index++) {
        const Donor *donor = &highlights->donors[index];
        for (int plane = 0; plane < 3; plane++)
            scene->color[plane].pixels[donor->at] =
                donor->color[plane] - (has_given ? donor->color[plane] * donor->excess : 0);
    }
}

Highlights sprites_extract(const DefocusScene *scene, float threshold) {
    Box frame = {0, 0, scene->radius.width, scene->radius.height};
    GridSource everything = {scene->color, &(DepthMap){scene->radius}, 0, 0, INFINITY};
    Reduction surroundings = reduction_new(everything, SURROUNDINGS_LEVEL, SIMD_MOST_LANES);
    reductions_run(&surroundings, 1);
    int rows = divide_up(frame.height, HIGHLIGHT_TILE);
    Highlights *lists = NEW_ARRAY(Highlights, rows);
#pragma omp parallel for schedule(dynamic)
    for (int row = 0; row < rows; row++)
        for (int x = 0; x < frame.width; x += HIGHLIGHT_TILE)
            search_tile(
                scene, &surroundings.grid, threshold,
                box_intersection((Box){x, row * HIGHLIGHT_TILE, HIGHLIGHT_TILE, HIGHLIGHT_TILE}, frame),
                &lists[row]);
    plane_free(&surroundings.grid.rows);
    Highlights all = joined(lists, rows);
    set_donors(scene, &all, true);
    return all;
}

void sprites_return(const DefocusScene *scene, Highlights *highlights) {
    set_donors(scene, highlights, false);
    memory_free(highlights->items);
    memory_free(highlights->donors);
}
