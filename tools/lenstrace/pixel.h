// Everything that lenstrace knows about one pixel.
#pragma once

#include "lens_view.h"
#include "lenstrace/trace/path.h"
#include "optics/aperture.h"

#define SKY_DEPTH 1e10f

typedef enum {
    METHOD_LENS,      // every pixel samples the lens in its own way
    METHOD_ACCUMULATE // all pixels share each point of the lens, which makes one pinhole view
} Method;

enum { LONGEST_SPAN = 512 };

enum { SUMMED_VALUES = sizeof(PathResult) / sizeof(float) };

typedef struct {
    double values[SUMMED_VALUES]; // floats would drift over a million samples
    int count;
} Sums;

// The rendering of one moment.
typedef struct Exposure {
    const World *world;
    const Emitters *emitters;
    LensView views[FRAMES_IN_VIEW];
    const Aperture *aperture; // NULL for a pinhole
    Method method;
    int first_sample, samples;
    uint32_t seed;
    // NULL, or what picks the sums for each path of pixel x in a span, by what the path meets first.
    Sums *(*sorter)(const struct Exposure *exposure, int x, Ray ray, const FirstHit *hit);
    void *sorter_context;
} Exposure;

// All floats. Those down to `albedo` are means over the samples. The rest come from the pinhole's ray
// through the pixel's centre, since a mean of two surfaces' depths or normals belongs to neither.
typedef struct {
    Vector3 color;
    float alpha;
    Vector3 direct, indirect, albedo;
    float depth;
    Vector3 normal, position;
    float motion[2], forward[2];
    float id; // 0 for the sky, then the objects in the order of the file
    float roughness, metalness;
} Pixel;

// These take `count` pixels from (left, y) rightward, at most LONGEST_SPAN.
// Adds the exposure's samples to the sums.
void light_add(const Exposure *exposure, int left, int y, int count, Sums *sums);
void pixel_set_means(const Sums *sums, Pixel *pixel);
// The sums' means, and the exposure's geometry.
void pixels_finish(const Exposure *exposure, int left, int y, int count, const Sums *sums, Pixel *pixels);
