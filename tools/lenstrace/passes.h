// The channels that lenstrace writes, and the loop that fills them.
#pragma once

#include "pixel.h"
#include "renderers/roles.h"

// Reads a list of roles such as "color,depth", or "all", as ROLE_BITs.
bool passes_parse(const char *list, unsigned *roles, Error *error);
// The bytes that they take for one pixel.
int passes_pixel_bytes(unsigned roles, bool all_float);

typedef void Progress(void *context, double fraction);

// Adds the channels to the part and renders into them. `progress` is called from any thread.
void passes_render(const Exposure *exposure, Part *part, unsigned roles, bool all_float, Progress *progress,
                   void *context);
