#include "renderers/normals.h"

#include "kernels/convert.h"
#include "shading/vector3.h"

// Whether more of a grid of normals have unit length when read over 0..1 than as they are.
bool normals_are_unsigned(Channel *const channels[3]) {
    enum { GRID = 32 };
    const float tolerance = 0.02f; // passes normals that went through 8 bits
    Box window = channels[0]->window;
    int votes = 0;
    for (int cell = 0; cell < GRID * GRID; cell++) {
        int x = window.x + cell % GRID * window.width / GRID,
            y = window.y + cell / GRID * window.height / GRID;
        float stored[3];
        for (int axis = 0; axis < 3; axis++)
            channel_read_row(channels[axis], x, y, 1, 0, &stored[axis]);
        if (stored[0] < -tolerance || stored[1] < -tolerance || stored[2] < -tolerance)
            return false;
        Vector3 normal = {stored[0], stored[1], stored[2]};
        votes += fabsf(vector3_length(vector3_add_scaled(vector3_all(-1), normal, 2)) - 1) < tolerance;
        votes -= fabsf(vector3_length(normal) - 1) < tolerance;
    }
    return votes > 0;
}
