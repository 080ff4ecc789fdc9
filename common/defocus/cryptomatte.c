// Ids that lie too far apart to meet share a plane, so the number of blurs follows how crowded the frame is,
// not how many ids it has.
#include "defocus/cryptomatte.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "kernels/convert.h"
#include "renderers/cryptomatte_layers.h"

enum { RANKS_PER_LAYER = 2 };

// Less than this is the soft tail of a kernel, and not worth a rank.
#define LEAST_COVERAGE 1e-5f
#define NOBODY UINT64_MAX

// A rank's id and coverage. Ids are hashes that only look like floats, so they are handled as bits.
typedef struct {
    Plane planes[CRYPTOMATTE_MOST_LAYERS * RANKS_PER_LAYER][2];
    Layer layers[CRYPTOMATTE_MOST_LAYERS];
    int count;
} Ranks;

typedef struct {
    int across, down;
    Box *footprints;   // of each cell, in cells
    uint64_t **owners; // for each shared plane and cell, the id that it carries there
    int plane_count;
} Allotment;

static uint32_t id_at(const Plane *ids, int x, int y) {
    uint32_t id;
    memcpy(&id, plane_row(ids, y) + x, sizeof id);
    return id;
}

static void read_ranks(const PayloadBlur *blur, const PayloadSource *source, const char *name, Ranks *ranks) {
    ranks->count = RANKS_PER_LAYER * cryptomatte_layers(source->frame, source->roles, name, ranks->layers);
    for (int rank = 0; rank < ranks->count; rank++) {
        Channel *const *pair = ranks->layers[rank / RANKS_PER_LAYER].channels + 2 * (rank % RANKS_PER_LAYER);
        ranks->planes[rank][0] = channel_to_plane(pair[0], blur->canvas.window, 0);
        ranks->planes[rank][1] = canvas_read(&blur->canvas, pair[1], &(long){0});
    }
}

static void free_ranks(Ranks *ranks) {
    for (int rank = 0; rank < ranks->count; rank++)
        planes_free(ranks->planes[rank], 2);
}

static int cell_at(const Allotment *allotment, int x, int y) {
    return y / FOOTPRINT_CELL * allotment->across + x / FOOTPRINT_CELL;
}

static int compare_sightings(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

// Each sighting is an id in the high half and a cell in the low. A small table drops most repeats.
static void note_sightings(const Allotment *allotment, const Plane rank[2], uint64_t **sightings,
                           size_t *count) {
    enum { REMEMBERED = 4093 };
    uint64_t recent[REMEMBERED];
    memset(recent, 0xff, sizeof recent);
    for (int y = 0; y < rank->height; y++) {
        for (int x = 0; x < rank->width; x++) {
            if (!(plane_row(&rank[1], y)[x] > 0))
                continue;
            uint64_t sighting = (uint64_t)id_at(&rank[0], x, y) << 32 | (uint32_t)cell_at(allotment, x, y);
            if (recent[sighting % REMEMBERED] != sighting)
                APPEND(*sightings, *count, recent[sighting % REMEMBERED] = sighting);
        }
    }
}

// Visits the cells that one id's sightings reach: to claim them, or else to say whether they are free.
static bool visit_cells(const Allotment *allotment, uint64_t *owners, const uint64_t *sightings, size_t count,
                        bool claim) {
    for (size_t index = 0; index < count; index++) {
        Box around = allotment->footprints[(uint32_t)sightings[index]];
        for (int step = 0; step < around.width * around.height; step++) {
            uint64_t *owner = &owners[(around.y + step / around.width) * allotment->across + around.x +
                                      step % around.width];
            if (claim)
                *owner = *sightings >> 32;
            else if (*owner != NOBODY)
                return false;
        }
    }
    return true;
}

static void add_plane(Allotment *allotment) {
    size_t size = (size_t)allotment->across * (size_t)allotment->down * sizeof(uint64_t);
    APPEND(allotment->owners, allotment->plane_count, memset(memory_allocate(size), 0xff, size));
}

static Allotment measure_footprints(const PayloadBlur *blur) {
    Box pixels = {0, 0, blur->canvas.window.width, blur->canvas.window.height};
    int across = divide_up(pixels.width, FOOTPRINT_CELL), down = divide_up(pixels.height, FOOTPRINT_CELL);
    Box *cells = NEW_ARRAY(Box, across * down);
    for (int cell = 0; cell < across * down; cell++)
        cells[cell] = (Box){cell % across * FOOTPRINT_CELL, cell / across * FOOTPRINT_CELL, FOOTPRINT_CELL,
                            FOOTPRINT_CELL};
    blur->find_footprints(blur->context, cells);
    for (int cell = 0; cell < across * down; cell++) {
        Box box = box_intersection(cells[cell], pixels);
        int left = box.x / FOOTPRINT_CELL, top = box.y / FOOTPRINT_CELL;
        cells[cell] = (Box){left, top, divide_up(box.x + box.width, FOOTPRINT_CELL) - left,
                            divide_up(box.y + box.height, FOOTPRINT_CELL) - top};
    }
    return (Allotment){across, down, cells};
}

static Allotment allot_planes(const PayloadBlur *blur, const Ranks *ranks) {
    Allotment allotment = measure_footprints(blur);
    uint64_t *sightings = memory_allocate(0);
    size_t count = 0;
    for (int index = 0; index < blur->source_count; index++)
        for (int rank = 0; rank < ranks[index].count; rank++)
            note_sightings(&allotment, ranks[index].planes[rank], &sightings, &count);
    qsort(sightings, count, sizeof *sightings, compare_sightings);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sightings[end] >> 32 == sightings[first] >> 32)
            end++;
        int plane = 0;
        while (plane < allotment.plane_count &&
               !visit_cells(&allotment, allotment.owners[plane], sightings + first, end - first, false))
            plane++;
        if (plane == allotment.plane_count)
            add_plane(&allotment);
        visit_cells(&allotment, allotment.owners[plane], sightings + first, end - first, true);
    }
    while (allotment.plane_count % 4)
        add_plane(&allotment);
    memory_free(sightings);
    memory_free(allotment.footprints);
    return allotment;
}

static Plane coverage_of(const Allotment *allotment, const uint64_t *owners, const Ranks *ranks, Box window) {
    Plane coverage = plane_filled(window.width, window.height, CANVAS_BORDER, 0);
#pragma omp parallel for
    for (int y = 0; y < window.height; y++) {
        for (int x = 0; x < window.width; x++) {
            uint64_t owner = owners[cell_at(allotment, x, y)];
            for (int rank = 0; owner != NOBODY && rank < ranks->count; rank++)
                if (id_at(&ranks->planes[rank][0], x, y) == owner)
                    plane_row(&coverage, y)[x] += plane_row(&ranks->planes[rank][1], y)[x];
        }
    }
    plane_extend_edges(&coverage);
    return coverage;
}

static void insert_ranked(const Allotment *allotment, const uint64_t *owners, const Plane *blurred,
                          const Ranks *ranks, const Plane *total) {
#pragma omp parallel for
    for (int y = 0; y < blurred->height; y++) {
        for (int x = 0; x < blurred->width; x++) {
            plane_row(total, y)[x] += plane_row(blurred, y)[x];
            float coverage = min_float(plane_row(blurred, y)[x], 1);
            if (coverage < LEAST_COVERAGE || owners[cell_at(allotment, x, y)] == NOBODY)
                continue;
            uint32_t id = (uint32_t)owners[cell_at(allotment, x, y)];
            for (int rank = 0; rank < ranks->count; rank++) { // what each rank held moves on down
                float *held = plane_row(&ranks->planes[rank][1], y) + x, displaced = *held;
                if (coverage <= displaced)
                    continue;
                uint32_t displaced_id = id_at(&ranks->planes[rank][0], x, y);
                memcpy(plane_row(&ranks->planes[rank][0], y) + x, &id, sizeof id);
                *held = coverage;
                id = displaced_id;
                coverage = displaced;
            }
        }
    }
}

// Splitting an edge pixel can leave an id with less than nothing. Dropping it must not raise the sum.
static void limit_ranks(const Ranks *ranks, const Plane *total) {
#pragma omp parallel for
    for (int y = 0; y < total->height; y++) {
        for (int x = 0; x < total->width; x++) {
            float sum = 0, most = max_float(plane_row(total, y)[x], 0);
            for (int rank = 0; rank < ranks->count; rank++)
                sum += plane_row(&ranks->planes[rank][1], y)[x];
            for (int rank = 0; sum > most && rank < ranks->count; rank++)
                plane_row(&ranks->planes[rank][1], y)[x] *= most / sum;
        }
    }
}

static void blur_ranks(const PayloadBlur *blur, const Ranks *ranks, const Ranks *result) {
    Allotment allotment = allot_planes(blur, ranks);
    Box window = blur->canvas.window;
    Plane total = plane_filled(window.width, window.height, 0, 0), blurred[4];
    Payload *payloads = NEW_ARRAY(Payload, blur->source_count);
    for (int first = 0; first < allotment.plane_count; first += 4) {
        for (int source = 0; source < blur->source_count; source++)
            for (int index = 0; index < 4; index++)
                payloads[source].planes[index] =
                    coverage_of(&allotment, allotment.owners[first + index], &ranks[source], window);
        blur->blur(blur->context, payloads, PAYLOAD_COVERAGE, blurred);
        for (int source = 0; source < blur->source_count; source++)
            planes_free(payloads[source].planes, 4);
        for (int index = 0; index < 4; index++) {
            insert_ranked(&allotment, allotment.owners[first + index], &blurred[index], result, &total);
            memory_free(allotment.owners[first + index]);
        }
        planes_free(blurred, 4);
    }
    limit_ranks(result, &total);
    plane_free(&total);
    memory_free(allotment.owners);
    memory_free(payloads);
}

// Manifests are JSON objects, so two are joined by their members. A name that both have has the same id in
// both.
static char *joined_manifest(const char *first, const char *second) {
    const char *end = strrchr(first, '}'), *start = strchr(second, '{');
    if (!end || !start || !strchr(start, '"') || strstr(first, start + 1))
        return NULL;
    return string_format("%.*s%s%s", (int)(end - first), first, strchr(first, '"') ? "," : "", start + 1);
}

static void merge_manifests(const Frame *frame, const Frame *behind) {
    for (int pair = 0; frame != behind && pair < frame->part_count * behind->part_count; pair++) {
        Attributes *own = &frame->parts[pair / behind->part_count]->attributes;
        const Attributes *other = &behind->parts[pair % behind->part_count]->attributes;
        for (const Attribute *item = other->items; item < other->items + other->count; item++) {
            const char *first = is_cryptomatte_manifest(item) ? attributes_string(own, item->name) : NULL;
            char *joined = first ? joined_manifest(first, item->value) : NULL;
            if (joined)
                attributes_set_string(own, item->name, joined);
            memory_free(joined);
        }
    }
}

void cryptomatte_blur(const PayloadBlur *blur, const char *name) {
    Ranks *ranks = NEW_ARRAY(Ranks, blur->source_count + 1), *result = &ranks[blur->source_count];
    for (int index = 0; index < blur->source_count; index++) {
        read_ranks(blur, &blur->sources[index], name, &ranks[index]);
        merge_manifests(blur->sources->frame, blur->sources[index].frame);
    }
    result->count = ranks->count;
    for (int index = 0; index < 2 * result->count; index++)
        result->planes[index / 2][index % 2] =
            plane_filled(blur->canvas.window.width, blur->canvas.window.height, 0, 0);
    blur_ranks(blur, ranks, result);
    for (int rank = 0; rank < result->count; rank += RANKS_PER_LAYER) {
        const Layer *layer = &ranks->layers[rank / RANKS_PER_LAYER];
        Plane planes[4] = {result->planes[rank][0], result->planes[rank][1], result->planes[rank + 1][0],
                           result->planes[rank + 1][1]};
        canvas_write(&blur->canvas, layer, planes);
    }
    for (int index = 0; index <= blur->source_count; index++)
        free_ranks(&ranks[index]);
    memory_free(ranks);
}
