// Blurs one view of one frame.
#pragma once

#include "view.h"

// `others` are the frames before and after, as they were read; either may be NULL.
void filter_view(Frame *frame, const Frame *const others[DIRECTION_COUNT], const RoleChoices *roles,
                 const Settings *settings);
