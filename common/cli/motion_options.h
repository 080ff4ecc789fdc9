// The options that describe the motion vectors' convention, for every tool that reads them.
#pragma once

#include "cli/options.h"
#include "motion/vectors.h"

extern const Option motion_options[];

// Call it after job_start.
VectorSettings vector_settings_from_options(void);
