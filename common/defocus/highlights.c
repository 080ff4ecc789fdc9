#include "defocus/highlights.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "defocus/silhouettes.h"

enum { SIDE = 2 * HIGHLIGHT_REACH + 1, AREA = SIDE * SIDE, CENTRE = AREA / 2, MOST_SURFACES = 8 };

#define DOMINANT 3.0f     // times the surroundings: the light is then most of a pixel
#define FAINTEST 0.004f   // of the peak, under which a pixel's light makes no halo
#define CLEAR_WINNER 1.2f // times the next surface's mean brightness

// The pixels around a peak.
typedef struct {
    float brightness[AREA], radius[AREA];
    float surroundings;
    bool lit[AREA]; // dominated by the light
} Spot;

typedef struct {
    float radius;        // of its brightest pixel
    float light, pixels; // the lit pixels' brightness, and the number of all
} Surface;

typedef struct {
    ptrdiff_t at;
    float radius;
} Claim;

typedef struct {
    Claim *items;
    int count;
} Claims;

static ptrdiff_t offset_of(const DefocusScene *scene, int place) {
    return (place / SIDE - HIGHLIGHT_REACH) * scene->radius.stride + place % SIDE - HIGHLIGHT_REACH;
}

static bool on_rim(int place) {
    return place < SIDE || place >= AREA - SIDE || place % SIDE == 0 || place % SIDE == SIDE - 1;
}

static void read_spot(const DefocusScene *scene, ptrdiff_t peak, Spot *spot) {
    float rim = 0;
    for (int place = 0; place < AREA; place++) {
        ptrdiff_t at = peak + offset_of(scene, place);
        spot->brightness[place] = pixel_brightness(scene->color, at);
        spot->radius[place] = scene->radius.pixels[at];
        rim += on_rim(place) ? sqrtf(spot->brightness[place]) / (4 * (SIDE - 1)) : 0; // slights other lights
    }
    spot->surroundings = rim * rim;
}

// Goes downhill from the peak, so that it stops short of any other light. Returns how many pixels it lists.
static int find_lit(Spot *spot, int places[AREA]) {
    float least = max_float(DOMINANT * spot->surroundings, FAINTEST * spot->brightness[CENTRE]);
    int count = 1;
    memset(spot->lit, 0, sizeof spot->lit);
    spot->lit[places[0] = CENTRE] = true;
    for (int done = 0; done < count; done++) {
        for (int index = 0, from = places[done]; index < 9; index++) {
            int next = from + (index / 3 - 1) * SIDE + index % 3 - 1;
            if (!spot->lit[next] && !on_rim(next) && spot->brightness[next] > least &&
                spot->brightness[next] <= spot->brightness[from] * 1.1f)
                spot->lit[places[count++] = next] = true;
        }
    }
    return count;
}

static Surface *surface_with(Surface *surfaces, int count, float radius) {
    for (int index = 0; index < count; index++)
        if (fabsf(surfaces[index].radius - radius) <= silhouette_step(surfaces[index].radius))
            return &surfaces[index];
    return NULL;
}

// The light's own surface is met where it is bright and nowhere else, while the others are met all around.
static bool find_owner(const Spot *spot, const int *lit, int lit_count, float *radius) {
    Surface surfaces[MOST_SURFACES];
    int count = 0;
    for (const int *place = lit; place < lit + lit_count; place++) {
        Surface *surface = surface_with(surfaces, count, spot->radius[*place]);
        if (!surface && count < MOST_SURFACES)
            *(surface = &surfaces[count++]) = (Surface){spot->radius[*place]};
        if (surface)
            surface->light += spot->brightness[*place];
    }
    for (int place = 0; count > 1 && place < AREA; place++) {
        Surface *surface = surface_with(surfaces, count, spot->radius[place]);
        if (surface)
            surface->pixels++;
    }
    float best = 0, second = 0;
    for (const Surface *surface = surfaces; count > 1 && surface < surfaces + count; surface++) {
        float mean = surface->light / (surface->pixels + 1);
        *radius = mean > best ? surface->radius : *radius;
        second = max_float(second, min_float(mean, best));
        best = max_float(best, mean);
    }
    return best > CLEAR_WINNER * second;
}

static void claim_spot(const DefocusScene *scene, int x, int y, Claims *claims) {
    Spot spot;
    ptrdiff_t peak = y * scene->radius.stride + x;
    read_spot(scene, peak, &spot);
    int lit[AREA], count = find_lit(&spot, lit);
    float radius = 0;
    if (spot.brightness[CENTRE] < HIGHLIGHT_CONTRAST * spot.surroundings ||
        !find_owner(&spot, lit, count, &radius))
        return;
    for (const int *place = lit; place < lit + count; place++) {
        Box pixel = {x + *place % SIDE - HIGHLIGHT_REACH, y + *place / SIDE - HIGHLIGHT_REACH, 1, 1};
        bool owned = fabsf(spot.radius[*place] - radius) <= silhouette_step(radius);
        if (box_contains(scene->margin.known, pixel))
            APPEND(claims->items, claims->count,
                   (Claim){peak + offset_of(scene, *place), owned ? spot.radius[*place] : radius});
    }
}

static int compare_offsets(const void *first, const void *second) {
    return (*(const ptrdiff_t *)first > *(const ptrdiff_t *)second) -
           (*(const ptrdiff_t *)first < *(const ptrdiff_t *)second);
}

void highlights_claim(DefocusScene *scene) {
    Box known = scene->margin.known;
    if (scene->greatest_radius - scene->least_radius <= silhouette_step(0))
        return;
    Claims *rows = NEW_ARRAY(Claims, known.height);
#pragma omp parallel if (worth_threads(known))
    {
        int *columns = NEW_ARRAY(int, scene->radius.width);
#pragma omp for schedule(dynamic, 32)
        for (int row = 0; row < known.height; row++)
            for (int index = 0, count = SIMD(find_light_peaks)(scene, known.y + row, columns); index < count;
                 index++)
                claim_spot(scene, columns[index], known.y + row, &rows[row]);
        memory_free(columns);
    }
    for (int row = 0; row < known.height; row++) {
        for (int index = 0; index < rows[row].count; index++) {
            scene->radius.pixels[rows[row].items[index].at] = rows[row].items[index].radius;
            APPEND(scene->claimed, scene->claimed_count, rows[row].items[index].at);
        }
        memory_free(rows[row].items);
    }
    memory_free(rows);
    if (!scene->claimed_count)
        return;
    qsort(scene->claimed, (size_t)scene->claimed_count, sizeof *scene->claimed, compare_offsets);
    margin_fill(&scene->margin, &scene->radius, false);
}

void highlights_keep_radii(const DefocusScene *scene, int y, float *radii) {
    ptrdiff_t start = y * scene->radius.stride;
    int first = 0;
    for (int step = 1 << 30; step; step /= 2)
        if (step <= scene->claimed_count - first && scene->claimed[first + step - 1] < start)
            first += step;
    for (; first < scene->claimed_count && scene->claimed[first] < start + scene->radius.width; first++)
        radii[scene->claimed[first] - start] = scene->radius.pixels[scene->claimed[first]];
}

float highlight_radius(const DefocusScene *scene, ptrdiff_t at) {
    ptrdiff_t best = at;
    for (int index = 0; index < 9; index++) {
        ptrdiff_t next = at + (index / 3 - 1) * scene->radius.stride + index % 3 - 1;
        best = pixel_brightness(scene->color, next) > pixel_brightness(scene->color, best) ? next : best;
    }
    return scene->radius.pixels[best];
}
