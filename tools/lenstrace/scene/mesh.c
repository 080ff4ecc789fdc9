#include "mesh.h"

#include "base/memory.h"

// The corners go anticlockwise, seen from the front.
static void add_face(Mesh *mesh, int a, int b, int c, int d) {
    APPEND(mesh->triangles, mesh->triangle_count, (Triangle){{a, b, c}});
    APPEND(mesh->triangles, mesh->triangle_count, (Triangle){{a, c, d}});
}

// Bits 0, 1 and 2 of a corner's index pick its side along X, Y and Z.
static Mesh corners_only(int count, float depth) {
    Mesh mesh = {0};
    for (int i = 0; i < count; i++)
        APPEND(mesh.positions, mesh.position_count,
               vector3(i & 1 ? 0.5f : -0.5f, i & 2 ? 0.5f : -0.5f, (i & 4 ? 0.5f : -0.5f) * depth));
    return mesh;
}

Mesh mesh_quad(void) {
    Mesh mesh = corners_only(4, 0);
    add_face(&mesh, 0, 1, 3, 2);
    return mesh;
}

Mesh mesh_box(void) {
    static const int faces[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                    {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    Mesh mesh = corners_only(8, 1);
    for (int i = 0; i < COUNT_OF(faces); i++)
        add_face(&mesh, faces[i][0], faces[i][1], faces[i][2], faces[i][3]);
    return mesh;
}

void mesh_smooth(Mesh *mesh) {
    memory_free(mesh->normals);
    memory_free(mesh->normal_triangles);
    mesh->normal_count = mesh->position_count;
    mesh->normals = NEW_ARRAY(Vector3, mesh->normal_count);
    mesh->normal_triangles = memory_share(mesh->triangles);
    for (int i = 0; i < mesh->triangle_count; i++) {
        const int *corners = mesh->triangles[i].corners;
        Vector3 first = mesh->positions[corners[0]];
        Vector3 face = vector3_cross(vector3_subtract(mesh->positions[corners[1]], first),
                                     vector3_subtract(mesh->positions[corners[2]], first));
        for (int k = 0; k < 3; k++)
            mesh->normals[corners[k]] = vector3_add(mesh->normals[corners[k]], face);
    }
    for (int i = 0; i < mesh->normal_count; i++)
        mesh->normals[i] = vector3_normalize(mesh->normals[i]);
}

void mesh_free(Mesh *mesh) {
    memory_free(mesh->positions);
    memory_free(mesh->normals);
    memory_free(mesh->triangles);
    memory_free(mesh->normal_triangles);
    *mesh = (Mesh){0};
}
