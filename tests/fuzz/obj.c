// Wavefront OBJ meshes.
#include "fuzz.h"

#include "lenstrace/scene/mesh.h"

static void fuzz(const char *bytes, size_t size) {
    Mesh mesh = {0};
    Error error;
    if (mesh_parse_obj(bytes, size, &mesh, &error))
        mesh_smooth(&mesh); // follows every index
    mesh_free(&mesh);
}
