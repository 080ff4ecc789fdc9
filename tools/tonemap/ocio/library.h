// Loads the OpenColorIO module, and runs its processors on spans.
#pragma once

#include "module.h"
#include "simd/dispatch.h"
#include "tonemap/span.h"

extern const OcioModule *ocio; // NULL until ocio_load

// Ends the tool if the module or its library is missing.
void ocio_load(void);
// Ends the tool with the library's last error, on one line.
_Noreturn void ocio_fail(const char *subject);

// Leaves alpha alone.
SIMD_KERNEL(void, ocio_apply, (const OcioProcessor *processor, Span *span));
