// Settles the order in which a cell's patches are drawn.
#pragma once

#include "patches.h"

// Whatever their farthest pixels say, makes a patch come after those that lie in front of it. `labels` holds
// the layers one after another, `samples` in all.
void keep_backs_behind(Patch *patches, int count, const uint8_t *labels, int samples);
