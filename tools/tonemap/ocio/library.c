#include "library.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "output/file_identity.h"

const OcioModule *ocio;

// The build folder and an installation have the same layout.
static char *module_path(void) {
    char *program = path_resolved("/proc/self/exe");
    for (int level = 0; level < 2 && strrchr(program, '/'); level++)
        *strrchr(program, '/') = 0;
    char *path = string_format("%s/lib/postlens/ocio.so", program);
    memory_free(program);
    return path;
}

void ocio_load(void) {
    char *path = module_path();
    if (access(path, F_OK) != 0 && errno == ENOENT)
        fail("this tonemap has no OpenColorIO, since %s is missing; install libopencolorio-dev, then build "
             "and install postlens again",
             path);
    void *module = dlopen(path, RTLD_NOW);
    ocio = module ? dlsym(module, OCIO_MODULE_SYMBOL) : NULL;
    if (!ocio)
        fail("cannot load OpenColorIO: %s", dlerror());
    memory_free(path);
}

void ocio_fail(const char *subject) {
    char *message = string_copy(ocio->error());
    for (char *at = message; (at = strpbrk(at, "\r\n"));)
        *at = ' ';
    fail("%s: OpenColorIO: %s", subject, message);
}
