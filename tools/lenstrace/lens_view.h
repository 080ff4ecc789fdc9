// The camera in one frame: a thin lens, and the pinhole at its centre.
#pragma once

#include "lenstrace/scene/track.h"
#include "lenstrace/trace/path.h"
#include "optics/lens.h"

// For tables of options and of fields alike.
#define FOCAL_RANGE .minimum = 0.01, .maximum = 1e5
#define FIELD_OF_VIEW_RANGE .minimum = 0.01, .maximum = 179
#define F_STOP_RANGE .minimum = 0.001, .maximum = 1e6
#define DEFOCUS_ANGLE_RANGE .maximum = 90
#define FOCUS_RANGE .minimum = 1e-4, .maximum = 1e9

typedef struct {
    Vector3 position;
    Basis axes; // right, up and forward
    Lens lens;  // with an infinite f-stop for a pinhole
    float focal_pixels, center[2], aperture_radius, inverse_focus;
} LensView;

// False when the camera looks at its own position.
bool lens_view_new(const CameraPose *pose, int width, int height, LensView *view);

// Through (x, y) on the film, where pixel (0, 0) spans 0 to 1, and a point of the aperture as
// aperture_sample gives it.
Ray lens_view_ray(const LensView *view, float x, float y, float lens_x, float lens_y);
// The film position of what lies at `offset` from the pinhole. What is behind it lands far outside.
void lens_view_project(const LensView *view, Vector3 offset, float film[2]);
