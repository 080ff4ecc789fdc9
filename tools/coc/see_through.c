#include "see_through.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "kernels/convert.h"
#include "outlines.h"
#include "renderers/light_passes.h"

#define LEAST_BEYOND 0.03f // of a surface's distance, by which a path must go on
#define SKY_NORMAL 0.45f   // a mean normal shorter than this is mostly the sky's, which is 0
#define WHOLE_NORMAL 0.9f
#define CLEAR 0.5f // transmission colour from which a surface is glass

typedef struct {
    const Channel *depth, *path;
    Layer normal, transmission, diffuse; // any may be absent
    const Projection *projection;
    Box window;
    float clip; // the near plane's depth, from which paths are measured
    // Cycles counts anew where a ray enters a volume. These are the depths at which most rays have, and at
    // which the first ones do; infinite without one.
    float volume, volume_start;
} Passes;

typedef struct {
    Plane inverse; // of the surface's depth
    Plane beyond;  // how far the path goes on, along the view axis
    Plane solid;   // the share of it that does not end in the sky
    uint8_t *marks;
    const Passes *passes;
} Paths;

static float ray_length(const Passes *passes, int x, int y) {
    float across = ((float)x - passes->projection->center[0]) / passes->projection->focal[0];
    float down = ((float)y - passes->projection->center[1]) / passes->projection->focal[1];
    return sqrtf(1 + across * across + down * down);
}

static int compare_floats(const void *first, const void *second) {
    return (*(const float *)first > *(const float *)second) -
           (*(const float *)first < *(const float *)second);
}

// How far the path falls short of the depth, on a grid of pixels. On plain surfaces that is the clip
// distance, which makes the densest cluster. In a volume it is all the way to that volume.
static void measure_shortfalls(Passes *passes) {
    enum { GRID = 32, LEAST_IN_VOLUME = 16 };
    float gaps[GRID * GRID], volumes[GRID * GRID], tightest = INFINITY;
    int count = 0, volume_count = 0;
    for (int index = 0; index < GRID * GRID; index++) {
        int x = passes->window.x + index % GRID * passes->window.width / GRID,
            y = passes->window.y + index / GRID * passes->window.height / GRID;
        float depth[3], path[3];
        channel_read_row(passes->depth, x - 1, y, 3, 0, depth);
        channel_read_row(passes->path, x - 1, y, 3, 0, path);
        float gap = depth[1] - path[1] / ray_length(passes, x, y);
        bool is_smooth = depth[1] < DEPTH_SKY &&
                         fabsf(depth[0] + depth[2] - 2 * depth[1]) < 0.004f * depth[1] &&
                         fabsf(path[0] - path[2]) < 0.05f * path[1];
        if (is_smooth && gap > depth[1] / 2)
            volumes[volume_count++] = gap;
        else if (is_smooth && gap > -0.002f * depth[1])
            gaps[count++] = gap;
    }
    qsort(gaps, (size_t)count, sizeof(float), compare_floats);
    for (int first = 0, span = count / 4; span > 1 && first + span < count; first++) {
        passes->clip = gaps[first + span] - gaps[first] < tightest ? gaps[first + span / 2] : passes->clip;
        tightest = min_float(tightest, gaps[first + span] - gaps[first]);
    }
    qsort(volumes, (size_t)volume_count, sizeof(float), compare_floats);
    passes->volume = volume_count >= LEAST_IN_VOLUME ? volumes[volume_count * 3 / 4] : INFINITY;
    passes->volume_start = volume_count >= LEAST_IN_VOLUME ? volumes[volume_count / 4] : INFINITY;
}

// The length of a layer's vector, or `absent`.
static void read_length(const Layer *layer, Box row, float absent, float *scratch, float *lengths) {
    for (int x = 0; x < row.width; x++)
        lengths[x] = layer->channels[2] ? 0 : absent * absent;
    for (int channel = 0; layer->channels[2] && channel < 3; channel++) {
        channel_read_row(layer->channels[channel], row.x, row.y, row.width, 0, scratch);
#pragma omp simd
        for (int x = 0; x < row.width; x++)
            lengths[x] += scratch[x] * scratch[x];
    }
#pragma omp simd
    for (int x = 0; x < row.width; x++)
        lengths[x] = sqrtf(lengths[x]);
}

// Returns whether the row has any candidates.
static bool read_paths(const Passes *passes, int y, const Plane *scratch, const Paths *paths) {
    Box row = {passes->window.x, passes->window.y + y, passes->window.width, 1};
    float *inverse = plane_row(&paths->inverse, y), *beyond = plane_row(&paths->beyond, y),
          *solid = plane_row(&paths->solid, y);
    float *glass = plane_row(scratch, 1), *matte = plane_row(scratch, 2);
    uint8_t *marks = paths->marks + (size_t)y * (size_t)row.width;
    channel_read_row(passes->depth, row.x, row.y, row.width, 0, inverse);
    channel_read_row(passes->path, row.x, row.y, row.width, 0, beyond);
    read_length(&passes->normal, row, 1, scratch->pixels, solid);
    read_length(&passes->transmission, row, 0, scratch->pixels, glass);
    read_length(&passes->diffuse, row, 0, scratch->pixels, matte);
    int found = 0;
    const Passes own = *passes;
#pragma omp simd reduction(| : found)
    for (int x = 0; x < row.width; x++) {
        float depth = inverse[x], further = beyond[x] / ray_length(&own, row.x + x, row.y) + own.clip - depth;
        int is_surface =
            (depth > 0) & (depth < DEPTH_SKY) & (further > -LEAST_BEYOND * depth) & (further < DEPTH_SKY);
        int goes_on = (further > LEAST_BEYOND * depth) | (solid[x] < WHOLE_NORMAL);
        int marked = is_surface & ((glass[x] > CLEAR) | (goes_on & (matte[x] < CLEAR)));
        marks[x] = marked ? MARK_CANDIDATE : MARK_NONE;
        found |= marked;
        inverse[x] = depth > 0 ? 1 / depth : 0;
        beyond[x] = is_surface ? max_float(further, 0) : 0;
    }
    return found;
}

static bool has_mark(const Paths *paths, int x, int y, Mark mark) {
    return x >= 0 && y >= 0 && x < paths->inverse.width && y < paths->inverse.height &&
           paths->marks[(size_t)y * (size_t)paths->inverse.width + (size_t)x] == mark;
}

// The passes are antialiased. Beside the sky, a pixel takes the side that it has more of.
static float sampled_inverse_depth(const Paths *paths, int x, int y) {
    float own = plane_row(&paths->beyond, y)[x], solid = plane_row(&paths->solid, y)[x],
          surface = 1 / plane_row(&paths->inverse, y)[x];
    if (solid < SKY_NORMAL)
        return 0;
    bool beside_sky = false;
    for (int index = 0; index < 9; index++) {
        int column = x + index % 3 - 1, row = y + index / 3 - 1;
        beside_sky |=
            has_mark(paths, column, row, MARK_FLAT) && plane_row(&paths->solid, row)[column] < SKY_NORMAL;
    }
    own /= beside_sky ? min_float(solid, 1) : 1;
    // A path that reached the volume lacks the stretch from the glass to there.
    return 1 / (own + (surface + own > paths->passes->volume_start ? max_float(paths->passes->volume, surface)
                                                                   : surface));
}

// The rim's passes are mixed with what lies beside the glass, so it goes by the nearest pixel inside.
static float rim_inverse_depth(const Paths *paths, int x, int y) {
    for (int reach = 1; reach <= 2; reach++)
        for (int row = y - reach; row <= y + reach; row++)
            for (int column = x - reach; column <= x + reach; column++)
                if (has_mark(paths, column, row, MARK_FLAT))
                    return sampled_inverse_depth(paths, column, row);
    return -1;
}

static Plane resolve(const Paths *paths) {
    Plane seen = plane_new(paths->inverse.width, paths->inverse.height, 0);
#pragma omp parallel for schedule(dynamic, 16)
    for (int y = 0; y < seen.height; y++)
        for (int x = 0; x < seen.width; x++)
            plane_row(&seen, y)[x] = has_mark(paths, x, y, MARK_FLAT) ? sampled_inverse_depth(paths, x, y)
                                     : has_mark(paths, x, y, MARK_FLAT_RIM) ? rim_inverse_depth(paths, x, y)
                                                                            : -1;
    return seen;
}

static Layer optional_layer(const Frame *frame, const RoleChoices *roles, const char *name) {
    Layer layer;
    return layer_find(frame, roles, name, &layer, &(Error){0}) ? layer : (Layer){0};
}

Plane see_through_depth(const Frame *frame, const RoleChoices *roles, const Channel *depth,
                        const Projection *projection, float gain) {
    Passes passes = {depth, optional_layer(frame, roles, "Denoising Depth").channels[0],
                     .projection = projection, depth->window};
    if (!passes.path || passes.path == depth)
        return (Plane){0};
    LightPasses lobes = light_passes_find(frame, roles);
    passes.normal = optional_layer(frame, roles, "Denoising Normal");
    passes.transmission = lobes.lobes[LOBE_TRANSMISSION].color;
    passes.diffuse = lobes.lobes[LOBE_DIFFUSE].color;
    measure_shortfalls(&passes);
    int width = passes.window.width, height = passes.window.height;
    Paths paths = {plane_new(width, height, 1), plane_new(width, height, 0), plane_new(width, height, 0),
                   memory_allocate((size_t)width * (size_t)height), &passes};
    bool any = false;
#pragma omp parallel reduction(|| : any)
    {
        Plane scratch = plane_new(width, 3, 0);
#pragma omp for
        for (int y = 0; y < height; y++)
            any |= read_paths(&passes, y, &scratch, &paths);
        plane_free(&scratch);
    }
    plane_extend_edges(&paths.inverse);
    Layer color;
    role_find(frame, roles, ROLE_COLOR, &color, &(Error){0});
    Outlines outlines = {&color, passes.window, &paths.inverse};
    int count = any ? mark_flat_regions(&paths.inverse, projection->focal[0],
                                        depth->type == PIXEL_HALF ? 5e-4f : 2e-6f, paths.marks, outlines_note,
                                        &outlines)
                    : 0;
    verbose("%s: glass and mirrors: %d flat, seen through by %s%s%s", frame->origin, count, passes.path->name,
            passes.normal.part ? ", its normal" : "",
            passes.transmission.part ? ", the transmission colour" : "");
    Plane seen = count ? resolve(&paths) : (Plane){0};
    outlines_limit(&outlines, gain, &seen);
    plane_free(&paths.inverse);
    plane_free(&paths.beyond);
    plane_free(&paths.solid);
    memory_free(paths.marks);
    return seen;
}
