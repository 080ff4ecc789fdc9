// Where the camera stands and what it sees, from the header and the command line.
#pragma once

#include "cli/options.h"
#include "renderers/camera.h"
#include "shading/vector3.h"

typedef enum { UP_Y, UP_Z } UpAxis;

// NAN, empty or -1 where the command line says nothing.
typedef struct {
    NumberList eye, look_at, rotation;
    double field_of_view, focal, sensor;
    int up;
} ViewOptions;

typedef struct {
    Vector3 eye;
    Basis axes; // camera space's, in the world: right, up and ahead
    UpAxis up;
    bool has_projection;
    Projection projection;
} View;

// Ends the tool with status 2 if the options contradict one another.
void view_options_check(const ViewOptions *options);
// Overrides `camera`'s lens with the options', too.
bool view_find(const ViewOptions *options, Camera *camera, const Part *part, View *view, Error *error);
// The environment map's axes in camera space, turned anticlockwise as seen from above.
Basis view_environment_axes(const View *view, double degrees);
