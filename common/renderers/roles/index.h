// Every way in which the channels of one view can be named. Private to the roles.
#pragma once

#include "renderers/channel_names.h"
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
    char *bare_path;    // as path_undecorated gives it, or NULL
} Group;

typedef struct {
    Group *groups;
    int count;
    bool multipart;
    const Renderer *renderer; // or NULL
    Part *alpha_part;         // the one part that holds nothing but an alpha, or NULL
} GroupIndex;

// `view` is NULL for the first.
GroupIndex group_index_new(const Frame *frame, const char *view);
void group_index_free(GroupIndex *index);
const Group *group_index_find(const GroupIndex *index, const Part *part, const char *path,
                              const char *family);

// The first pass of any renderer that the path ends with, or NULL. Names that only their own
// renderer uses so do not count.
const Pass *pass_named(const char *path);

// What to call a new channel of this view in this part. The caller frees it.
char *view_channel_name(const Part *part, const char *view, const char *scope, const char *name);
