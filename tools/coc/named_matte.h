// Mattes from the names of objects or materials in a Cryptomatte.
#pragma once

#include "renderers/roles.h"

// A new frame with one channel: the coverage of the names, which are joined by commas. NULL if the frame has
// no Cryptomatte. Fails if its manifests lack one of the names.
Frame *named_matte_new(const Frame *frame, const RoleChoices *roles, const char *names);
