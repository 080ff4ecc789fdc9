// The scene's objects in one frame, ready for rays.
#pragma once

#include "embree.h"
#include "lenstrace/scene/placement.h"

// Spheres share one geometry, and so do the triangles of quads and boxes. Each OBJ mesh is built once and
// instanced, so moving or repeating it costs next to nothing.
enum { GEOMETRY_SPHERES, GEOMETRY_FACES, GEOMETRY_FIRST_INSTANCE };

// Motion vectors need the frames on either side.
enum { THIS_FRAME, PREVIOUS_FRAME, NEXT_FRAME, FRAMES_IN_VIEW };

static inline double frame_in_view(double frame, int which) {
    return frame + (which == NEXT_FRAME) - (which == PREVIOUS_FRAME);
}

typedef struct {
    const Model *model;
    Basis unit_axes;      // at right angles, but for a quad's
    Vector3 rounding;     // bounds the error of its coordinates
    Vector3 texture_size; // of the shape at its first key, so that a texture grows with it
    Placement placements[FRAMES_IN_VIEW];
} Body;

typedef struct {
    int object, triangle;
} Face;

typedef struct {
    const Scene *scene;
    RTCDevice device;
    RTCScene top;
    RTCScene *meshes; // NULL for the built-in ones
    Vector3 *extents; // of each mesh: its largest coordinates
    Body *bodies;     // one for each object
    int *spheres;     // objects
    Face *faces;
    int sphere_count, face_count;
    bool is_animated;
} World;

World *world_new(const Scene *scene);
void world_set_frame(World *world, double frame);
void world_free(World *world);
