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

// Blurs all four planes as red (0), green or blue is.
static void blur_as_channel(const DefocusScene *scene, int channel, DefocusMethod *method,
                            const void *settings, Plane result[4]) {
    Aperture aperture = aperture_for_channel(scene->aperture, channel);
    float scale = aperture_channel_scale(&aperture, channel);
    DefocusScene own = *scene;
    own.aperture = &aperture;
    own.least_radius *= scale;
    own.greatest_radius *= scale;
    if (scale != 1)
        own.radius = scaled_radii(&scene->radius, scale);
    method(&own, settings, result);
    if (scale != 1)
        plane_free(&own.radius);
}

void defocus_blur(const DefocusScene *scene, DefocusMethod *method, const void *settings, Plane result[4]) {
    blur_as_channel(scene, 1, method, settings, result);
    for (int channel = 0; aperture_parts_colors(scene->aperture) && channel < 3; channel += 2) {
        Plane own[4];
        plane_free(&result[channel]);
        blur_as_channel(scene, channel, method, settings, own);
        result[channel] = own[channel];
        own[channel] = (Plane){0};
        planes_free(own, 4);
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
