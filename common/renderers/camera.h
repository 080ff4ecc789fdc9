// The camera, as far as a frame's header describes it, whichever renderer wrote it.
#pragma once

#include "optics/lens.h"
#include "optics/shutter.h"
#include "renderers/roles.h"

// As in OpenEXR, a point is a row: (x, y, z, 1) times the matrix. The translation is in m[3].
typedef struct {
    float m[4][4];
} Matrix4;

// Numbers are NAN where the header does not say.
typedef struct {
    const char *renderer; // that the header shows, or NULL
    double focal, sensor; // millimetres; the sensor spans the display window's width
    double field_of_view; // degrees across the display window
    double fstop;
    double focus;           // scene units
    double focus_meters;    // the standard attribute; `focus` follows from it once the unit is known
    double meters_per_unit; // 1, unless the header says otherwise or shows a renderer with no fixed unit
    bool has_world_to_camera, has_world_to_ndc;
    // In OpenEXR's conventions, whatever the file's were. Camera space: X right, Y up, Z forward. NDC, after
    // dividing by the fourth coordinate: (0, 0) is the display window's top left corner, (1, 1) its bottom
    // right.
    Matrix4 world_to_camera, world_to_ndc;
    bool mirrored_z; // the renderer's own camera space looks along -Z, and so do its camera-space passes
    double shutter;  // frames
    ShutterPhase shutter_phase;
} Camera;

// Looks in `part` (may be NULL), then in the frame's other parts.
Camera camera_read(const Frame *frame, const Part *part);

// Writes the standard attributes. Without `world_to_camera` (NULL) it leaves out both matrices. An infinite
// f-stop, a pinhole's, is left out too.
void camera_write(Part *part, const Lens *lens, const Matrix4 *world_to_camera);

// The centre of pixel (x, y) sees the camera-space ray ((x - center[0]) / focal[0], (center[1] - y) /
// focal[1], 1).
typedef struct {
    float focal[2], center[2]; // pixels
} Projection;

// From the two matrices, else from the field of view or the lens. A missing sensor counts as 36 mm.
// False when the header says too little.
bool camera_projection(const Camera *camera, const Part *part, Projection *projection);

// How to read a depth layer, with `type` in place of the layer's own unless it is DEPTH_UNKNOWN. For
// DEPTH_DISTANCE it needs the projection, and is false without one. The `ends` are left to the caller.
bool camera_depth_encoding(const Camera *camera, const Layer *depth, DepthType type, DepthEncoding *encoding);

// False if the matrix is singular.
bool matrix4_invert(const Matrix4 *matrix, Matrix4 *inverse);
Matrix4 matrix4_multiply(const Matrix4 *first, const Matrix4 *then);

#define DEFAULT_SENSOR 36.0 // millimetres: a full-frame still camera, and most renderers' default

#define SAMPLES_ATTRIBUTE "samplesPerPixel" // pbrt's, which lenstrace writes too

// Samples a pixel, from that attribute or from Cycles', and the fewest if there are several. 0 if the header
// does not say.
double stated_samples(const Frame *frame);
