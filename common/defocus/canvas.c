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

bool canvas_writes(const Layer *layer, int index) {
    bool is_lone = layer->channels[0] == layer->channels[1]; // a lone Y has no fringe
    return layer->channels[index] && (index % 2 || !is_lone);
}

CanvasWriter canvas_writer(const Canvas *canvas, const Layer *layer) {
    Box output = canvas->output, grown = box_union(layer->part->data_window, output);
    part_set_data_window(layer->part, grown);
    if (layer->alpha_part)
        part_set_data_window(layer->alpha_part, box_union(layer->alpha_part->data_window, grown));
    CanvasWriter writer = {*canvas, .has_alpha = layer->channels[3] && is_alpha(layer->channels[3])};
    for (int index = 0; index < 4; index++) {
        Channel *channel = writer.channels[index] =
            canvas_writes(layer, index) ? layer->channels[index] : NULL;
        if (!channel)
            continue;
        if (!box_equal(channel->window, output))
            channel_detach(channel);
        else if (!canvas->in_place)
            channel_allocate(channel);
        channel->data = (Box){0};
    }
    return writer;
}

void canvas_write_row(const CanvasWriter *writer, Box row, float *const values[4]) {
    row.x += writer->canvas.window.x;
    row.y += writer->canvas.window.y;
    Box kept = box_intersection(row, writer->canvas.output);
    if (box_is_empty(kept))
        return;
    if (writer->has_alpha)
        SIMD(limit_row)(values[3], row.width, 1);
    for (int index = 0; index < 4; index++)
        if (writer->channels[index])
            channel_write_row(writer->channels[index], kept.x, kept.y, kept.width,
                              values[index] + (kept.x - row.x));
}

void canvas_write(const Canvas *canvas, const Layer *layer, const Plane planes[4]) {
    CanvasWriter writer = canvas_writer(canvas, layer);
#pragma omp parallel for schedule(dynamic, 32) if (worth_threads(canvas->window))
    for (int y = 0; y < canvas->window.height; y++) {
        float *rows[4];
        for (int index = 0; index < 4; index++)
            rows[index] = writer.channels[index] ? plane_row(&planes[index], y) : NULL;
        canvas_write_row(&writer, (Box){0, y, canvas->window.width, 1}, rows);
    }
}
