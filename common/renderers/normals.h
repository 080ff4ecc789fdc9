// How a normal pass is stored.
#pragma once

#include "image/frame.h"

// Whether the components run over 0..1, as in a normal map, and not over -1..1.
bool normals_are_unsigned(Channel *const channels[3]);
