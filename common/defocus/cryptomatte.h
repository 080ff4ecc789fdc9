// Blurs a Cryptomatte (Friedman and Jones, 2015) as one coverage for each id, and ranks the ids again.
#pragma once

#include "defocus/payload.h"

// `name` is that of its layers without their digits.
void cryptomatte_blur(const PayloadBlur *blur, const char *name);
