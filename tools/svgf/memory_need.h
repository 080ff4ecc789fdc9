// How much memory a shot takes, so that one that cannot fit is refused from its first header.
#pragma once

#include "settings.h"

// The most that is held at once, besides the frame that is being read.
double memory_needed(const Settings *settings, const Frame *header, Box window);
