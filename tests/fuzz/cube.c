// .cube lookup tables.
#include "fuzz.h"

#include "tonemap/transforms/cube.h"

static void fuzz(const char *bytes, size_t size) {
    Cube cube;
    Error error;
    if (!cube_parse(bytes, size, &cube, &error))
        return;
    require(cube.shaper.size >= 2 || cube.lattice.size >= 2);
    cube_free(&cube);
}
