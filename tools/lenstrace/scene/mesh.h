// Triangle meshes: the built-in shapes, and Wavefront OBJ files.
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "shading/vector3.h"

typedef struct {
    int corners[3];
} Triangle;

typedef struct {
    Vector3 *positions, *normals;
    int position_count, normal_count;
    Triangle *triangles;        // indices of positions
    Triangle *normal_triangles; // indices of normals, or -1 on a flat triangle; NULL when built in
    int triangle_count;
} Mesh;

// Both are centred on the origin with sides of 1. The quad lies in the XY plane and faces +Z.
Mesh mesh_quad(void);
Mesh mesh_box(void);
// `mesh` starts zeroed, and needs mesh_free even after an error.
bool mesh_parse_obj(const char *bytes, size_t size, Mesh *mesh, Error *error);
// Replaces the normals by the area-weighted mean of the faces around each position.
void mesh_smooth(Mesh *mesh);
void mesh_free(Mesh *mesh);
