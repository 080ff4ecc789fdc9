#include "pixel.h"

#include "lenstrace/trace/sampler.h"

typedef union {
    PathResult result;
    float values[SUMMED_VALUES];
} PathValues;

// Where a wave's paths leave the camera.
typedef struct {
    Wave wave;
    int pixels[WAVE_PATHS];    // within the span
    float film[2][WAVE_PATHS]; // X, then Y
    float lens[WAVE_PATHS][2];
    bool is_open[WAVE_PATHS]; // false where the barrel hides the whole aperture
} Launch;

static void place_on_film_and_lens(const Exposure *exposure, int left, int y, Launch *launch) {
    const Wave *wave = &launch->wave;
    const uint32_t *seeds = wave->seeds;
    uint32_t shared[WAVE_PATHS];
    // Haeberli and Akeley, "The Accumulation Buffer", 1990: one shift of film and lens for the whole view.
    if (exposure->method == METHOD_ACCUMULATE) {
        for (int i = 0; i < WAVE_PATHS; i++)
            shared[i] = exposure->seed;
        seeds = shared;
    }
    float u[WAVE_PATHS], v[WAVE_PATHS], *film_x = launch->film[0], *film_y = launch->film[1];
    SIMD(sample_pairs)(seeds, wave->indices, PAIR_FILM, wave->count, film_x, film_y);
    SIMD(sample_pairs)(seeds, wave->indices, PAIR_LENS, wave->count, u, v);
    const float *center = exposure->views[THIS_FRAME].center;
    float to_field = 1 / hypotf(center[0], center[1]);
    for (int i = 0; i < wave->count; i++) {
        film_x[i] += (float)(left + launch->pixels[i]);
        film_y[i] += (float)y;
        launch->lens[i][0] = launch->lens[i][1] = 0;
        launch->is_open[i] =
            !exposure->aperture ||
            aperture_sample(exposure->aperture, u[i], v[i], (film_x[i] - center[0]) * to_field,
                            (film_y[i] - center[1]) * to_field, launch->lens[i]) > 0;
    }
}

static void trace_through_lens(const Exposure *exposure, Launch *launch, float scale, PathResult *results) {
    for (int i = 0; i < launch->wave.count; i++)
        launch->wave.rays[i] =
            lens_view_ray(&exposure->views[THIS_FRAME], launch->film[0][i], launch->film[1][i],
                          launch->lens[i][0] * scale, launch->lens[i][1] * scale);
    SIMD(paths_trace)(exposure->world, exposure->emitters, &launch->wave, results);
}

// With a colour fringe, red and blue see larger and smaller apertures, and so need paths of their own.
static void retrace_red_and_blue(const Exposure *exposure, Launch *launch, PathResult *results) {
    PathResult red[WAVE_PATHS], blue[WAVE_PATHS];
    trace_through_lens(exposure, launch, 1 + exposure->aperture->fringe, red);
    trace_through_lens(exposure, launch, 1 - exposure->aperture->fringe, blue);
    for (int i = 0; i < launch->wave.count; i++) {
        results[i].direct = vector3(red[i].direct.x, results[i].direct.y, blue[i].direct.z);
        results[i].indirect = vector3(red[i].indirect.x, results[i].indirect.y, blue[i].indirect.z);
    }
}

static void add_wave(const Exposure *exposure, int left, int y, Launch *launch, Sums *sums) {
    PathResult results[WAVE_PATHS];
    place_on_film_and_lens(exposure, left, y, launch);
    trace_through_lens(exposure, launch, 1, results);
    FirstHit hits[WAVE_PATHS];
    if (exposure->sorter)
        SIMD(first_hits)(exposure->world, launch->wave.rays, launch->wave.count, hits);
    if (exposure->aperture && exposure->aperture->fringe != 0)
        retrace_red_and_blue(exposure, launch, results);
    for (int i = 0; i < launch->wave.count; i++) {
        if (!launch->is_open[i])
            continue;
        Sums *pixel = exposure->sorter
                          ? exposure->sorter(exposure, launch->pixels[i], launch->wave.rays[i], &hits[i])
                          : &sums[launch->pixels[i]];
        PathValues sample = {results[i]};
        for (int k = 0; k < SUMMED_VALUES; k++)
            pixel->values[k] += sample.values[k];
        pixel->count++;
    }
    launch->wave.count = 0;
}

void pixel_set_means(const Sums *sums, Pixel *pixel) {
    PathValues values;
    double share = 1.0 / max_int(sums->count, 1);
    for (int k = 0; k < SUMMED_VALUES; k++)
        values.values[k] = (float)(sums->values[k] * share);
    PathResult mean = values.result;
    *pixel = (Pixel){vector3_add(mean.direct, mean.indirect),
                     mean.alpha,
                     mean.direct,
                     mean.indirect,
                     mean.albedo,
                     SKY_DEPTH};
}

void light_add(const Exposure *exposure, int left, int y, int count, Sums *sums) {
    Launch launch = {0};
    Wave *wave = &launch.wave;
    uint32_t row_seed = seed_with(exposure->seed, (uint32_t)y);
    for (int x = 0; x < count; x++) {
        uint32_t seed = seed_with(row_seed, (uint32_t)(left + x));
        for (int index = 0; index < exposure->samples; index++) {
            launch.pixels[wave->count] = x;
            wave->seeds[wave->count] = seed;
            wave->indices[wave->count++] = (uint32_t)(exposure->first_sample + index);
            if (wave->count == WAVE_PATHS || (x == count - 1 && index == exposure->samples - 1))
                add_wave(exposure, left, y, &launch, sums);
        }
    }
}

// This frame's position is worked out like the others', so that what stands still gets exactly 0.
// The sky moves only as the camera turns.
static void find_motion(const Exposure *exposure, Ray ray, const FirstHit *hit, Pixel *pixel) {
    float film[FRAMES_IN_VIEW][2];
    for (int frame = 0; frame < FRAMES_IN_VIEW; frame++) {
        const LensView *view = &exposure->views[frame];
        lens_view_project(
            view,
            hit->body
                ? vector3_subtract(placed_point(&hit->body->placements[frame], hit->local), view->position)
                : ray.direction,
            film[frame]);
    }
    for (int axis = 0; axis < 2; axis++) {
        pixel->motion[axis] = film[PREVIOUS_FRAME][axis] - film[THIS_FRAME][axis];
        pixel->forward[axis] = film[NEXT_FRAME][axis] - film[THIS_FRAME][axis];
    }
}

static void render_geometry(const Exposure *exposure, int left, int y, int count, Pixel *pixels) {
    const LensView *view = &exposure->views[THIS_FRAME];
    Ray rays[LONGEST_SPAN] = {0};
    FirstHit hits[LONGEST_SPAN];
    for (int x = 0; x < count; x++)
        rays[x] = lens_view_ray(view, (float)(left + x) + 0.5f, (float)y + 0.5f, 0, 0);
    SIMD(first_hits)(exposure->world, rays, count, hits);
    for (int x = 0; x < count; x++) {
        const FirstHit *hit = &hits[x];
        Pixel *pixel = &pixels[x];
        find_motion(exposure, rays[x], hit, pixel);
        if (!hit->body)
            continue;
        pixel->depth = hit->distance * vector3_dot(rays[x].direction, view->axes.z);
        pixel->normal = hit->normal;
        pixel->position = hit->position;
        pixel->id = (float)(hit->body - exposure->world->bodies + 1);
        pixel->roughness = hit->body->model->material.roughness;
        pixel->metalness = hit->body->model->material.metalness;
    }
}

void pixels_finish(const Exposure *exposure, int left, int y, int count, const Sums *sums, Pixel *pixels) {
    for (int x = 0; x < count; x++)
        pixel_set_means(&sums[x], &pixels[x]);
    render_geometry(exposure, left, y, count, pixels);
}
