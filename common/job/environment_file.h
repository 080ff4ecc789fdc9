// Environment maps in frames: which layout a part holds, and where.
#pragma once

#include "base/error.h"
#include "shading/environment_read.h"

enum { LAYOUT_UNSTATED = -1 };

// Takes the layout that the user stated, else the header's, else the one that the proportions suggest.
bool environment_locate(const Part *part, int stated_layout, StoredEnvironment *stored, Error *error);
// Records a layout in the header.
void environment_mark(Part *part, EnvironmentLayout layout);

// The colour of one EXR file. The error names the file.
bool environment_load(const char *path, Environment *environment, Error *error);
