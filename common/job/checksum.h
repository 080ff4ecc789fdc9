// An EXR file's header holds a checksum of all that follows it, so that a check need not decode the file.
#pragma once

#include "exr/exr.h"

#define CHECKSUM_ATTRIBUTE "postlens/checksum"

// Like exr_encode, with the checksum.
ExrEncoding exr_encode_with_checksum(Frame *frame, ExrStorage storage);
// False too when the header, which the caller has read into `frame`, has none.
bool checksum_holds(const Frame *frame, int descriptor, size_t header_size);
