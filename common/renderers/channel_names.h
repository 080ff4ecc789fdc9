// Brings the many ways of spelling a channel's name to one form: LAYER.COMPONENT.
#pragma once

#include "image/frame.h"

// Drops the serial number of RenderMan's Ci.003.r and a.006, and gives Nsx, N_x and albedoR their dot when
// the part has their fellow components. The caller frees the name.
char *channel_plain_name(const Part *part, const Channel *channel);

// If the path ends with `name` after a dot, or is `name`, the length of what comes before the dot; else -1.
// Case, blanks, hyphens and underscores do not count.
int path_scope_length(const char *path, const char *name);
// The path with its last word bare of what vendors and users add: VRayNormals and normal_pass give Normal and
// normal. NULL if there is nothing to take off. The caller frees it.
char *path_undecorated(const char *path);
