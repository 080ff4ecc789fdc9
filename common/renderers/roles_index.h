// Every way in which the channels of one view can be named. Private to the roles*.c files.
#pragma once

#include "renderers/renderers.h"

// The components of a layer, or one channel under its full name.
typedef struct {
    Part *part;
    char *path; // without the view; for a layer, without the component
    Channel *channels[4];
    char letters[5];    // of the components present, in upper case; "?" for one with a longer name
    const char *family; // "RGBA", "XYZW" or "UV"; "" for other components; NULL for a channel by itself
    bool in_vector;     // a channel such as the Z of N.X, N.Y and N.Z
    bool qualified;     // the path starts with the part's name
    bool viewless;      // shared between the views of a stereo frame
} Group;

typedef struct {
    Group *groups;
    int count;
    bool multipart;
    const Renderer *renderer; // or NULL
} GroupIndex;

// `view` is NULL for the first.
GroupIndex group_index_new(const Frame *frame, const char *view);
void group_index_free(GroupIndex *index);
const Group *group_index_find(const GroupIndex *index, const Part *part, const char *path,
                              const char *family);

// If the path ends with `name` after a dot, or is `name`, the length of what comes before the dot; else -1.
// Case, blanks and underscores do not count.
int path_scope_length(const char *path, const char *name);
// The first pass of any renderer that the path ends with, or NULL.
const Pass *pass_named(const char *path);

// What to call a new channel of this view in this part. The caller frees it.
char *view_channel_name(const Part *part, const char *view, const char *scope, const char *name);
