#include "defocus/scene.h"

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

void defocus_scene_free(DefocusScene *scene) {
    planes_free(scene->color, 4);
    plane_free(&scene->radius);
}

bool defocus_scene_is_sharp(const DefocusScene *scene) {
    return scene->least_radius == 0 && scene->greatest_radius == 0;
}
