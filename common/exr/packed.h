// Parts that stay as their file holds them. Their channels are absent until they are unpacked, and a part
// that nothing has changed is written from the same chunks.
#pragma once

#include "exr/exr.h"
#include "image/channel_set.h"

// Gives each part its chunks among `bytes`, which must be from memory_allocate. Uncompressed lines are used
// where they lie, and deep and subsampled parts are decoded at once; any other part is left packed.
bool exr_attach(char *bytes, size_t size, const ExrLayout *layout, Frame *frame, Error *error);
// Gives pixels to those of the `wanted` channels that are absent; NULL wants all. With `stays_packed` they
// are fingerprinted, so that a change is noticed. Without it the chunks are let go.
bool exr_unpack_part(Part *part, const ChannelSet *wanted, bool stays_packed, Error *error);
// Finds any damage that unpacking would, and keeps no pixels.
bool exr_check_part(const Part *part, Error *error);

// These take a part that is packed.
Compression exr_packed_compression(const Part *part);
// Whether its chunks could be written as they are, in a file of scanlines.
bool exr_packed_can_pass(const Part *part);
// The same, and they still hold just what the part does.
bool exr_packed_is_current(const Part *part);
