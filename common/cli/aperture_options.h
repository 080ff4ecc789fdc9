// The options that describe the aperture, for every tool that draws one.
#pragma once

#include "cli/options.h"

#include "optics/aperture.h"

extern const Option aperture_options[];

// The aperture that was asked for, on square pixels. Call it after job_start, and aperture_free at the end.
Aperture aperture_from_options(void);
