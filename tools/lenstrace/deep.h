// --deep: a sample for each surface that a pixel's camera rays meet first.
#pragma once

#include "passes.h"

// The passes that a sample can hold. Colour and depth are always written.
#define DEEP_ROLES                                                                                           \
    (ROLE_BIT(ROLE_COLOR) | ROLE_BIT(ROLE_DEPTH) | ROLE_BIT(ROLE_ALBEDO) | ROLE_BIT(ROLE_ID) |               \
     ROLE_BIT(ROLE_DIRECT) | ROLE_BIT(ROLE_INDIRECT))

// Like passes_render, but makes the part deep. Its flattening is the flat frame.
void deep_render(const Exposure *exposure, Part *part, unsigned roles, bool all_float, Progress *progress,
                 void *context);
