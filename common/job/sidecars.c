#include "job/sidecars.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "output/file_identity.h"

// Gives the new path, or NULL to keep the old. `folder` is absolute and ends in a slash.
typedef char *PathChange(const char *sidecar, const char *folder);

static char *folder_of(const char *path) {
    bool is_descriptor = strncmp(path, "/dev/", 5) == 0;
    const char *slash = strrchr(path, '/');
    char *typed = is_descriptor ? string_format("%s/..", path)
                                : string_format("%.*s.", slash ? (int)(slash - path) + 1 : 0, path);
    char *folder = path_resolved(typed);
    string_append(&folder, "/");
    memory_free(typed);
    return folder;
}

static void change_paths(Frame *frame, const char *path, PathChange *change) {
    for (int number = 0; number < frame->part_count; number++) {
        for (int index = 0; index < frame->parts[number]->attributes.count; index++) {
            Attribute *item = &frame->parts[number]->attributes.items[index];
            if (fnmatch("cryptomatte/*/manif_file", item->name, 0) != 0 || strcmp(item->type, "string") != 0)
                continue;
            char *folder = folder_of(path), *changed = change(item->value, folder);
            memory_free(folder);
            if (!changed)
                continue;
            memory_free(item->value);
            item->value = changed;
            item->size = strlen(changed);
        }
    }
}

static char *anchored(const char *sidecar, const char *folder) {
    char *joined = string_format("%s%s", folder, sidecar);
    char *absolute = *sidecar && *sidecar != '/' && access(joined, F_OK) == 0 ? path_resolved(joined) : NULL;
    memory_free(joined);
    return absolute;
}

static char *related(const char *sidecar, const char *folder) {
    if (*sidecar != '/' || access(sidecar, F_OK) != 0)
        return NULL;
    size_t shared = 0;
    for (size_t at = 0; folder[at] && folder[at] == sidecar[at]; at++)
        shared = folder[at] == '/' ? at + 1 : shared;
    char *relative = NULL;
    for (const char *slash = strchr(folder + shared, '/'); slash; slash = strchr(slash + 1, '/'))
        string_append(&relative, "../");
    string_append(&relative, "%s", sidecar + shared);
    return relative;
}

void sidecars_anchor(Frame *frame, const char *path) {
    change_paths(frame, path, anchored);
}

void sidecars_relate(Frame *frame, const char *path) {
    change_paths(frame, path, related);
}
