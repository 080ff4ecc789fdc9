// The spaces that renderers mean by OpenEXR's worldToCamera and worldToNDC. Private to camera.c.
#pragma once

#include "renderers/camera.h"

// Brings the matrices into OpenEXR's conventions, and forgets a worldToNDC that suits none that is known.
void camera_normalize_matrices(Camera *camera, const Part *part, bool always_transposed);
// False for an orthographic camera too.
bool camera_matrix_projection(const Camera *camera, Box display, Projection *projection);
