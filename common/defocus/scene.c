#include "defocus/scene.h"

#include "base/memory.h"

static Plane scaled_radii(const Plane *radii, float scale) {
    Plane scaled = plane_new(radii->width, radii->height, DEFOCUS_BORDER);
#pragma omp parallel for
    for (int y = 0; y < scaled.height; y++) {
        const float *from = plane_row(radii, y);
        float *to = plane_row(&scaled, y);
#pragma omp simd
        for (int x = 0; x < scaled.width; x++)
            to[x] = from[x] * scale;
    }
    plane_extend_edges(&scaled);
    return scaled;
}

static void write_row(void *writer, Box row, float *const values[]) {
    canvas_write_row(writer, row, values);
}

// Blurs all four planes as red (0), green or blue is.
static void blur_as_channel(const DefocusScene *scene, int channel, DefocusMethod *method,
                            const void *settings, CanvasWriter writer) {
    Aperture aperture = aperture_for_channel(scene->aperture, channel);
    float scale = aperture_channel_scale(&aperture, channel);
    DefocusScene own = *scene;
    own.aperture = &aperture;
    own.least_radius *= scale;
    own.greatest_radius *= scale;
    if (scale != 1)
        own.radius = scaled_radii(&scene->radius, scale);
    method(&own, settings, (RowSink){write_row, &writer});
    if (scale != 1)
        plane_free(&own.radius);
}

void defocus_blur(const DefocusScene *scene, DefocusMethod *method, const void *settings,
                  const CanvasWriter *writer) {
    CanvasWriter green = *writer;
    for (int channel = 0; aperture_parts_colors(scene->aperture) && channel < 3; channel += 2) {
        CanvasWriter own = {writer->canvas};
        own.channels[channel] = green.channels[channel];
        green.channels[channel] = NULL;
        if (own.channels[channel])
            blur_as_channel(scene, channel, method, settings, own);
    }
    blur_as_channel(scene, 1, method, settings, green);
}

void defocus_paint(const DefocusScene *scene, int top, int end, ResultPainter *paint, const void *context,
                   RowSink sink) {
#pragma omp parallel if (end - top > RESULT_ROWS)
    {
        ResultRows result = {.width = scene->radius.width};
        planes_new(result.planes, 4, result.width, RESULT_ROWS, 0);
#pragma omp for schedule(dynamic) nowait
        for (int first = top; first < end; first += RESULT_ROWS) {
            result.top = first;
            result.end = min_int(first + RESULT_ROWS, end);
            paint(context, &result);
            for (int y = first; y < result.end; y++) {
                float *rows[4];
                for (int plane = 0; plane < 4; plane++)
                    rows[plane] = result_row(&result, plane, y);
                sink.write(sink.context, (Box){0, y, result.width, 1}, rows);
            }
        }
        planes_free(result.planes, 4);
    }
}

void defocus_scene_free(DefocusScene *scene) {
    planes_free(scene->color, 4);
    plane_free(&scene->radius);
    margin_free(&scene->margin);
    memory_free(scene->claimed);
}

bool defocus_scene_is_sharp(const DefocusScene *scene) {
    return scene->least_radius == 0 && scene->greatest_radius == 0;
}
