#include "defocus/canvas.h"

#include <string.h>
#include <strings.h>

#include "defocus/scene_rows.h"
#include "kernels/convert.h"
#include "kernels/finite.h"

bool layer_is_cropped(const Layer *color) {
    return !box_contains(channel_data(color->channels[0]), color->part->display_window);
}

Canvas canvas_around(const Layer *color, int reach) {
    Box data = channel_data(color->channels[0]);
    Box window = box_union(data, box_intersection(box_grow(data, reach), color->part->display_window));
    return (Canvas){window, window};
}

Plane canvas_read(const Canvas *canvas, const Channel *channel, long *replaced) {
    Box window = canvas->window;
    if (!channel)
        return plane_filled(window.width, window.height, CANVAS_BORDER, 0);
    Plane plane = plane_new(window.width, window.height, CANVAS_BORDER);
    long count = 0;
#pragma omp parallel for if (worth_threads(window)) reduction(+ : count)
    for (int y = 0; y < window.height; y++)
        channel_read_finite_row(channel, window.x, window.y + y, window.width, plane_row(&plane, y), &count);
    plane_extend_edges(&plane);
    *replaced += count;
    return plane;
}

void canvas_read_color_row(const Canvas *canvas, const Layer *color, int y, float *const rows[4],
                           long *replaced) {
    Box row = {canvas->window.x, canvas->window.y + y, canvas->window.width, 1};
    Channel *const *channels = color->channels;
    for (int index = 0; index < 4; index++)
        if (index > 0 && channels[index] == channels[0])
            memcpy(rows[index], rows[0], (size_t)row.width * sizeof(float));
        else if (channels[index])
            channel_read_finite_row(channels[index], row.x, row.y, row.width, rows[index], replaced);
    if (channels[3])
        return;
    Box opaque = box_intersection(channel_data(channels[0]), row);
    int first = opaque.x - row.x, end = opaque.height ? first + opaque.width : first;
#pragma omp simd
    for (int x = 0; x < row.width; x++)
        rows[3][x] = x >= first && x < end ? 1 : 0;
}

void canvas_read_color(const Canvas *canvas, const Layer *color, Plane planes[4], long *replaced) {
    planes_new(planes, 4, canvas->window.width, canvas->window.height, CANVAS_BORDER);
    long count = 0;
#pragma omp parallel for if (worth_threads(canvas->window)) reduction(+ : count)
    for (int y = 0; y < planes->height; y++) {
        float *rows[4];
        for (int index = 0; index < 4; index++)
            rows[index] = plane_row(&planes[index], y);
        canvas_read_color_row(canvas, color, y, rows, &count);
    }
    for (int index = 0; index < 4; index++)
        plane_extend_edges(&planes[index]);
    *replaced += count;
}

// The fourth component of a vector is not.
static bool is_alpha(const Channel *channel) {
    const char *dot = strrchr(channel->name, '.');
    return strcasecmp(dot ? dot + 1 : channel->name, "W") != 0;
}

void canvas_write(const Canvas *canvas, const Layer *layer, const Plane planes[4]) {
    Box output = canvas->output, grown = box_union(layer->part->data_window, output);
    part_set_data_window(layer->part, grown);
    if (layer->alpha_part)
        part_set_data_window(layer->alpha_part, box_union(layer->alpha_part->data_window, grown));
    Channel *channels[4];
    memcpy(channels, layer->channels, sizeof channels);
    if (channels[0] == channels[1])
        channels[0] = channels[2] = NULL; // a lone Y has no fringe
    for (int index = 0; index < 4; index++) {
        if (channels[index] && box_equal(channels[index]->window, output))
            channel_allocate(channels[index]);
        else if (channels[index]) {
            channel_detach(channels[index]);
            channels[index]->data = (Box){0};
        }
    }
    bool has_alpha = channels[3] && is_alpha(channels[3]);
#pragma omp parallel for schedule(dynamic, 32) if (worth_threads(output))
    for (int y = output.y; y < output.y + output.height; y++) {
        int row = y - canvas->window.y, left = output.x - canvas->window.x;
        if (has_alpha)
            SIMD(limit_row)(plane_row(&planes[3], row), canvas->window.width, 1);
        for (int index = 0; index < 4; index++)
            if (channels[index])
                channel_write_row(channels[index], output.x, y, output.width,
                                  plane_row(&planes[index], row) + left);
    }
}
