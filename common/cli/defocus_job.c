#include "cli/defocus_job.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/threads.h"
#include "cli/aperture_options.h"
#include "defocus/scene_rows.h"
#include "kernels/convert.h"

enum { PARALLEL_PIXELS = 1 << 14 }; // below this, waking the team costs more than the work

static bool is_large(Box window) {
    return (double)window.width * window.height > PARALLEL_PIXELS;
}

DefocusInput defocus_find(const Frame *frame, const RoleChoices *roles, const Aperture *aperture) {
    DefocusInput input = {frame->origin, role_required(frame, roles, ROLE_COLOR),
                          role_required(frame, roles, ROLE_COC)};
    input.data = input.color.part->data_window;
    input.aperture = aperture_on_part(aperture, input.color.part);
    return input;
}

// Each run of NaNs and infinities takes the smaller of the values at its ends, so that it cannot copy a
// highlight. False when the row has no finite value.
static bool mend_row(float *values, int count, long *replaced) {
    for (int first = 0; first < count; first++) {
        int end = first;
        while (end < count && !isfinite(values[end]))
            end++;
        *replaced += end - first;
        if (end - first == count)
            return false;
        float left = first > 0 ? values[first - 1] : INFINITY, right = end < count ? values[end] : INFINITY;
        for (; first < end; first++)
            values[first] = fabsf(left) < fabsf(right) ? left : right;
    }
    return true;
}

// `count` finite values from (x, y). A row with none borrows from a row nearby.
static void read_finite_row(const Channel *channel, int x, int y, int count, float *values, long *replaced) {
    static const int detours[] = {0, -1, 1, -2, 2, -4, 4, -8, 8, -16, 16, -64, 64};
    long uncounted = 0;
    for (int index = 0; index < COUNT_OF(detours); index++) {
        if (!box_contains(channel->window, (Box){channel->window.x, y + detours[index], 1, 1}) && index > 0)
            continue;
        channel_read_row(channel, x, y + detours[index], count, 0, values);
        if (SIMD(cap_row)(values, count) || mend_row(values, count, index ? &uncounted : replaced))
            return;
    }
    memset(values, 0, (size_t)count * sizeof(float));
}

static void read_color_row(const DefocusInput *input, Box window, int y, float *const color[4],
                           long *replaced) {
    Channel *const *channels = input->color.channels;
    for (int index = 0; index < 4; index++)
        if (index > 0 && channels[index] == channels[0])
            memcpy(color[index], color[0], (size_t)window.width * sizeof(float));
        else if (channels[index])
            read_finite_row(channels[index], window.x, y, window.width, color[index], replaced);
    if (channels[3])
        return;
    Box opaque = box_intersection(input->data, (Box){window.x, y, window.width, 1});
    int first = opaque.x - window.x, end = opaque.height ? first + opaque.width : first;
#pragma omp simd
    for (int x = 0; x < window.width; x++)
        color[3][x] = x >= first && x < end ? 1 : 0;
}

// Returns whether any pixel is empty.
static bool read_scene_row(const DefocusInput *input, Box window, int y, float *const rows[5],
                           float extremes[2], long *replaced) {
    read_color_row(input, window, y, rows, replaced);
    read_finite_row(input->coc.channels[0], window.x, y, window.width, rows[4], replaced);
    return SIMD(measure_radius_row)(rows[4], rows, window.width, part_pixel_aspect(input->color.part),
                                    extremes);
}

static void check_radius(const DefocusInput *input, float radius) {
    if (radius > LIMIT_RADIUS)
        fail("%s: the blur radius reaches %.6g pixels, over the limit of %d; check the focus and the units, "
             "or "
             "give coc --max-radius",
             input->origin, radius, LIMIT_RADIUS);
}

static float largest_radius(const DefocusInput *input) {
    Box data = input->data;
    float largest = 0;
#pragma omp parallel if (is_large(data)) reduction(max : largest)
    {
        Plane scratch = plane_new(data.width, 5, 0);
        float *rows[5], extremes[2] = {0, 0};
        long replaced = 0;
        for (int index = 0; index < 5; index++)
            rows[index] = plane_row(&scratch, index);
#pragma omp for
        for (int y = data.y; y < data.y + data.height; y++)
            read_scene_row(input, data, y, rows, extremes, &replaced);
        largest = max_float(-extremes[0], extremes[1]);
        plane_free(&scratch);
    }
    return largest;
}

Box defocus_window(const DefocusInput *input) {
    Box display = input->color.part->display_window;
    if (box_contains(input->data, display))
        return input->data;
    float radius = largest_radius(input);
    check_radius(input, radius);
    if (radius == 0)
        return input->data;
    // Methods that filter at reduced size spread a little further, and the outermost pixels must stay empty.
    float reach = radius * aperture_extent(&input->aperture) * (1 + fabsf(input->aperture.fringe));
    Box grown = box_grow(input->data, (int)(reach * 1.25f) + 4);
    return box_union(input->data, box_intersection(grown, display));
}

static void extend_edges(const DefocusScene *scene, bool in_parallel) {
#pragma omp parallel for if (in_parallel)
    for (int index = 0; index < 5; index++)
        plane_extend_edges(index < 4 ? &scene->color[index] : &scene->radius);
}

DefocusScene defocus_scene_read(const DefocusInput *input, Box window) {
    DefocusScene scene = {.display = input->color.part->display_window, .aperture = &input->aperture};
    scene.display.x -= window.x;
    scene.display.y -= window.y;
    planes_new(scene.color, 4, window.width, window.height, DEFOCUS_BORDER);
    scene.radius = plane_new(window.width, window.height, DEFOCUS_BORDER);
    float least = INFINITY, greatest = -INFINITY;
    long replaced = 0;
    bool any_empty = false;
#pragma omp parallel for schedule(dynamic, 32) if (is_large(window)) reduction(min : least) reduction(max : greatest) reduction(+ : replaced) reduction(|| : any_empty)
    for (int y = 0; y < window.height; y++) {
        float *rows[5], extremes[2] = {least, greatest};
        for (int index = 0; index < 5; index++)
            rows[index] = plane_row(index < 4 ? &scene.color[index] : &scene.radius, y);
        any_empty |= read_scene_row(input, window, window.y + y, rows, extremes, &replaced);
        least = extremes[0];
        greatest = extremes[1];
    }
    if (least <= greatest) {
        scene.least_radius = least;
        scene.greatest_radius = greatest;
    }
    check_radius(input, max_float(-scene.least_radius, scene.greatest_radius));
    if (any_empty) {
#pragma omp parallel for if (is_large(window))
        for (int y = 0; y < window.height; y++)
            SIMD(limit_row)(plane_row(&scene.radius, y), window.width, scene.greatest_radius);
    }
    extend_edges(&scene, is_large(window));
    if (replaced)
        warning("%s: %ld NaN or infinite value%s kept out of the blur", input->origin, replaced,
                replaced == 1 ? "" : "s");
    return scene;
}

void defocus_scene_free(DefocusScene *scene) {
    planes_free(scene->color, 4);
    plane_free(&scene->radius);
}

bool defocus_scene_is_sharp(const DefocusScene *scene) {
    return scene->least_radius == 0 && scene->greatest_radius == 0;
}

Plane defocus_plane_read(const Channel *channel, Box window, long *replaced) {
    if (!channel)
        return plane_filled(window.width, window.height, DEFOCUS_BORDER, 0);
    Plane plane = plane_new(window.width, window.height, DEFOCUS_BORDER);
    long count = 0;
#pragma omp parallel for if (is_large(window)) reduction(+ : count)
    for (int y = 0; y < window.height; y++)
        read_finite_row(channel, window.x, window.y + y, window.width, plane_row(&plane, y), &count);
    plane_extend_edges(&plane);
    *replaced += count;
    return plane;
}

// One channel of the result that every radius times `scale` gives.
static Plane blur_scaled(const DefocusScene *scene, DefocusMethod *method, const void *settings, int channel,
                         float scale) {
    DefocusScene scaled = *scene;
    scaled.radius = plane_new(scene->radius.width, scene->radius.height, DEFOCUS_BORDER);
    scaled.least_radius *= scale;
    scaled.greatest_radius *= scale;
#pragma omp parallel for
    for (int y = 0; y < scaled.radius.height; y++) {
        const float *from = plane_row(&scene->radius, y);
        float *to = plane_row(&scaled.radius, y);
#pragma omp simd
        for (int x = 0; x < scaled.radius.width; x++)
            to[x] = from[x] * scale;
    }
    plane_extend_edges(&scaled.radius);
    Plane result[4];
    method(&scaled, settings, result);
    Plane kept = result[channel];
    result[channel] = scaled.radius;
    planes_free(result, 4);
    return kept;
}

void defocus_blur(const DefocusScene *scene, DefocusMethod *method, const void *settings, Plane result[4]) {
    method(scene, settings, result);
    float fringe = scene->aperture->fringe;
    if (fringe == 0)
        return;
    plane_free(&result[0]);
    plane_free(&result[2]);
    result[0] = blur_scaled(scene, method, settings, 0, 1 + fringe);
    result[2] = blur_scaled(scene, method, settings, 2, 1 - fringe);
}

void defocus_write(const Layer *layer, Box window, const Plane result[4]) {
    Box grown = box_union(layer->part->data_window, window);
    part_set_data_window(layer->part, grown);
    Channel *channels[4];
    memcpy(channels, layer->channels, sizeof channels);
    if (channels[0] == channels[1])
        channels[0] = channels[2] = NULL; // a lone Y has no fringe
    for (int index = 0; index < 4; index++)
        if (channels[index] && box_equal(grown, window))
            channel_allocate(channels[index]);
#pragma omp parallel for schedule(dynamic, 32) if (is_large(window))
    for (int y = 0; y < window.height; y++) {
        if (channels[3])
            SIMD(limit_row)(plane_row(&result[3], y), window.width, 1);
        for (int index = 0; index < 4; index++)
            if (channels[index])
                channel_write_row(channels[index], window.x, window.y + y, window.width,
                                  plane_row(&result[index], y));
    }
}

static bool layers_hold(const Layer *layers, int count, const Channel *channel) {
    for (const Layer *layer = layers; layer && layer < layers + count; layer++)
        for (int index = 0; index < 4; index++)
            if (layer->channels[index] == channel)
                return true;
    return false;
}

void defocus_notice_sharp_passes(const Frame *frame, const RoleChoices *roles, const Layer *blurred,
                                 int blurred_count) {
    char *views[MOST_VIEWS];
    int view_count = frame_views(frame, views);
    Layer colors[MOST_VIEWS] = {0};
    for (int index = 0; index < view_count; index++) {
        Frame viewed = *frame;
        viewed.view = views[index];
        if (!role_find(&viewed, roles, ROLE_COLOR, &colors[index], &(Error){0}))
            colors[index] = (Layer){0};
        memory_free(views[index]);
    }
    for (int number = 0; number < frame->part_count; number++) {
        const Part *part = frame->parts[number];
        for (int index = 0; index < part->channel_count; index++) {
            const Channel *channel = part->channels[index];
            if (layers_hold(colors, view_count, channel) || layers_hold(blurred, blurred_count, channel) ||
                !channel_is_color(part, channel))
                continue;
            WARNING_ONCE(
                "%s: passes such as %s stay sharp under the blurred colour; dofscatter --aov blurs them too",
                frame->origin, channel->name);
            return;
        }
    }
}

void defocus_frame(Job *job, Frame *frame, const Aperture *aperture, DefocusMethod *method,
                   const void *settings) {
    double start = seconds_now();
    DefocusInput input = defocus_find(frame, &job->roles, aperture);
    Box window = defocus_window(&input);
    DefocusScene scene = defocus_scene_read(&input, window);
    step_done("prepare", &start);
    if (defocus_scene_is_sharp(&scene)) {
        defocus_scene_free(&scene);
        return;
    }
    Plane result[4];
    defocus_blur(&scene, method, settings, result);
    defocus_scene_free(&scene);
    step_done("blur", &start);
    defocus_write(&input.color, window, result);
    planes_free(result, 4);
    defocus_notice_sharp_passes(frame, &job->roles, NULL, 0);
    step_done("store", &start);
}
