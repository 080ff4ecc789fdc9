#include "surfaces.h"

#include "base/memory.h"
#include "base/threads.h"
#include "defocus/payload.h"

Box patches_under(const Surfaces *surfaces, Box pixels) {
    int left = clamp_int(pixels.x, 0, surfaces->width - 1) / PATCH,
        top = clamp_int(pixels.y, 0, surfaces->height - 1) / PATCH;
    int right = clamp_int(pixels.x + pixels.width - 1, 0, surfaces->width - 1) / PATCH;
    int bottom = clamp_int(pixels.y + pixels.height - 1, 0, surfaces->height - 1) / PATCH;
    return (Box){left, top, right - left + 1, bottom - top + 1};
}

void slices_under(const Surfaces *surfaces, Box pixels, SliceSet slices[SAMPLE_KINDS]) {
    Box under = patches_under(surfaces, pixels);
    memset(slices, 0, SAMPLE_KINDS * sizeof *slices);
    for (int row = under.y; row < under.y + under.height; row++)
        for (int column = under.x; column < under.x + under.width; column++)
            for (int kind = 0; kind < SAMPLE_KINDS; kind++)
                slices[kind] |= patch_at(surfaces, column, row)->slices[kind];
}

ValueSet values_under(const Surfaces *surfaces, int slice, Samples samples, Box pixels) {
    if (surfaces->value_count == surfaces->own_count)
        return surfaces->scatter->wanted;
    Box under = patches_under(surfaces, pixels);
    ValueSet values = 0;
    for (int row = under.y; row < under.y + under.height; row++) {
        for (int column = under.x; column < under.x + under.width; column++) {
            const Patch *patch = patch_at(surfaces, column, row);
            values |= patch->slices[samples] & slice_bit(slice) ? patch->values[samples] : 0;
        }
    }
    return values & surfaces->scatter->wanted;
}

// Two sweeps spread each silhouette's radius outward, less what the distance costs it.
static void spread_silhouettes(const Surfaces *surfaces) {
    int across = surfaces->patches_across, down = surfaces->patches_down;
    // No ray gets much farther behind an edge than the difference of the radii.
    float reach =
        min_float(1.2f * surfaces->extent * (1 + fabsf(surfaces->scene->aperture->fringe)), FILL_REACH);
    for (int way = 1; way >= -1; way -= 2) {
        for (int row = way > 0 ? 0 : down - 1; row >= 0 && row < down; row += way) {
            for (int column = way > 0 ? 0 : across - 1; column >= 0 && column < across; column += way) {
                float *here = &patch_at(surfaces, column, row)->behind_edges;
                const int earlier[4][2] = {{-way, 0}, {-1, -way}, {0, -way}, {1, -way}};
                for (int index = 0; index < 4; index++) {
                    const Patch *other =
                        patch_at(surfaces, clamp_int(column + earlier[index][0], 0, across - 1),
                                 clamp_int(row + earlier[index][1], 0, down - 1));
                    *here = max_float(*here, other->behind_edges - PATCH / reach);
                }
            }
        }
    }
}

static void mark_lights(const Surfaces *surfaces) {
    const DefocusScene *scene = surfaces->scene;
    for (int index = 0; index < scene->claimed_count; index++) {
        Box pixel = {(int)(scene->claimed[index] % scene->radius.stride),
                     (int)(scene->claimed[index] / scene->radius.stride), 1, 1};
        Box under = patches_under(surfaces, box_grow(pixel, 2));
        for (int patch = 0; patch < under.width * under.height; patch++)
            patch_at(surfaces, under.x + patch % under.width, under.y + patch / under.width)->near_light =
                true;
    }
}

static void look_around(const Surfaces *surfaces, int column, int row) {
    Patch *patch = patch_at(surfaces, column, row);
    Box around = patches_under(surfaces, box_grow((Box){column * PATCH, row * PATCH, PATCH, PATCH}, PATCH));
    float log_light = 0, lit = 0;
    for (int y = around.y; y < around.y + around.height; y++) {
        for (int x = around.x; x < around.x + around.width; x++) {
            const Patch *other = patch_at(surfaces, x, y);
            log_light += other->log_light;
            lit += other->lit;
            patch->farthest_back = max_float(patch->farthest_back, other->behind_edges);
        }
    }
    patch->typical = exp2f(log_light / max_float(lit, 1)); // the geometric mean ignores highlights
}

// Runs of this many patches keep two threads from waiting on the same fresh page.
static int run_length(const Surfaces *surfaces) {
    return clamp_int(surfaces->patches_across * surfaces->patches_down / (8 * threads_count()), 1,
                     8 * surfaces->patches_across);
}

Surfaces surfaces_separate(const Scatter *scatter) {
    const Subject *subject = scatter->subject;
    const DefocusScene *scene = subject->scene;
    int width = scene->radius.width, height = scene->radius.height, across = divide_up(width, PATCH),
        down = divide_up(height, PATCH), count = across * down;
    Surfaces surfaces = {scatter,
                         scene,
                         subject->values,
                         subject->own_count,
                         subject->count,
                         scene->deep,
                         width,
                         height,
                         scene->radius.stride,
                         aperture_extent(scene->aperture),
                         memory_allocate(sizeof(Patch) * (size_t)count),
                         across,
                         down,
                         .arena = NEW(Arena),
                         plane_new(width, height, DEFOCUS_BORDER),
                         plane_new(across, down, 0)};
    *surfaces.arena = arena_new(width, height);
    for (int value = 0; value < subject->count; value++)
        surfaces.mattes |= subject->values[value].channel == ALPHA ? value_bit(value) : 0;

    bool in_parallel = count > 32;
    double start = seconds_now();
#pragma omp parallel for schedule(dynamic, run_length(&surfaces)) if (in_parallel)
    for (int index = 0; index < count; index++) {
        SIMD(survey_patch)(&surfaces, index % across, index / across);
    }
    plane_extend_edges(&surfaces.eroded);
    spread_silhouettes(&surfaces);
    mark_lights(&surfaces);
    step_done("find silhouettes", &start);
#pragma omp parallel if (in_parallel)
    {
        Room room = {surfaces.arena};
        // The fill looks far up and down, so going down a few patches before going on keeps that in the
        // cache.
        enum { COLUMN = 4 };
#pragma omp for schedule(dynamic, 8) nowait
        for (int index = 0; index < across * divide_up(down, COLUMN); index++) {
            for (int row = index / across * COLUMN, end = min_int(row + COLUMN, down); row < end; row++) {
                look_around(&surfaces, index % across, row);
                SIMD(separate_patch)(&surfaces, index % across, row, &room);
            }
        }
    }
    slices_under(&surfaces, (Box){0, 0, width, height}, surfaces.slices);
    arena_adopt(surfaces.arena, surfaces.eroded.storage, sizeof(float) * (size_t)(surfaces.stride * height));
    surfaces.eroded = (Plane){0};
    plane_free(&surfaces.peaks);
    step_done("separate surfaces", &start);
    return surfaces;
}

void surfaces_free(Surfaces *surfaces) {
    arena_free(surfaces->arena);
    memory_free(surfaces->arena);
    memory_free(surfaces->patches);
}

_Static_assert((int)PATCH == (int)FOOTPRINT_CELL, "a patch is a cell");

// Coarse slices have soft rims, and so reach `spread` times their radius.
static Box blurred_box(Box box, SliceSet slices, float spread) {
    float reach = 0;
    while (slices)
        reach = max_float(reach, slice_reach(slice_take_nearest(&slices)));
    return box_grow(box, (int)(spread * reach) + 2);
}

void surfaces_grow_footprints(const Surfaces *surfaces, Box *cells) {
    enum { UNMIX_REACH = 2 };
    for (int index = 0; index < surfaces->patches_across * surfaces->patches_down; index++) {
        const Patch *patch = &surfaces->patches[index];
        Box own = {index % surfaces->patches_across * PATCH, index / surfaces->patches_across * PATCH, PATCH,
                   PATCH};
        Box reached = box_union(blurred_box(own, slices_of_any_kind(patch->slices), 1.5f),
                                blurred_box(own, patch->slices[SAMPLES_HIDDEN], 2));
        int taken_from =
            patch->slices[SAMPLES_HIDDEN] ? max_int((int)patch->fill_distance + 1, UNMIX_REACH) : 0;
        Box sources = patches_under(surfaces, box_grow(own, taken_from));
        for (int row = sources.y; row < sources.y + sources.height; row++)
            for (int column = sources.x; column < sources.x + sources.width; column++) {
                Box *cell = &cells[row * surfaces->patches_across + column];
                *cell = box_union(*cell, reached);
            }
    }
}
