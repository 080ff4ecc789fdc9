// lenstrace's scene files.
#include "fuzz.h"

#include "job/environment_file.h"
#include "lenstrace/scene/placement.h"

// A sky's map is an EXR file, which has a target of its own.
bool environment_load(const char *path, Environment *environment, Error *error) {
    (void)environment;
    return error_set(error, "%s: not read", path);
}

static void fuzz(const char *bytes, size_t size) {
    if (size && memchr(bytes, '/', size)) // so that no file outside the folder is named
        return;
    Scene scene;
    Error error;
    if (scene_parse(bytes, size, "no-such-folder/", &scene, &error)) {
        require(scene.width > 0 && scene.height > 0 && scene.samples > 0);
        require(isfinite(track_pose(&scene.camera, 2).camera.from.x));
        for (int object = 0; object < min_int(scene.object_count, 100); object++)
            require(isfinite(placement_of(&scene, object, 2).origin.x));
    }
    scene_free(&scene);
}
