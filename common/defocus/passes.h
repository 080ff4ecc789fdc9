// --aov: further layers, blurred exactly as the colour was.
#pragma once

#include "defocus/payload.h"
#include "renderers/aovs.h"

// Blurs the layers, which were chosen in the first source, and writes them back. Light that had no negative
// values gets none, and passes that summed to the colour still do.
void passes_blur(const PayloadBlur *blur, const AovList *aovs);
