// The light from infinitely far: a gradient, or an environment map.
#pragma once

#include "shading/environment.h"

typedef struct {
    Vector3 zenith, horizon, nadir;
    Environment map; // when it has texels, it replaces the gradient
    float intensity;
    float cosine, sine; // of the map's turn about +Y
    // Running sums that pick directions toward a map's bright parts; NULL for a gradient, which is smooth
    // enough for surfaces to find by themselves.
    float *row_sums, *cell_sums;
} Sky;

Vector3 sky_radiance(const Sky *sky, Vector3 direction);
// Makes the sums, once the map is there.
void sky_prepare_sampling(Sky *sky);
// These two are only for a sky with a map.
Vector3 sky_sample(const Sky *sky, float u, float v);
// Of sky_sample, per steradian.
float sky_density(const Sky *sky, Vector3 direction);
void sky_free(Sky *sky);
