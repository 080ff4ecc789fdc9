// The options that say when the shutter is open, for the tools that blur motion or trace it.
#pragma once

#include "cli/options.h"
#include "optics/shutter.h"

extern const Option shutter_options[];

// What the options say, and otherwise the arguments. Call it after job_start.
Shutter shutter_from_options(double frames, ShutterPhase phase);
