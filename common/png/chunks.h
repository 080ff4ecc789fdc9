// A finished PNG file as a list of chunks, without decoding its pixels.
#pragma once

#include "base/memory.h"

// The signature and IHDR, after which any other chunk may stand.
enum { PNG_OPENING_SIZE = 33 };

// A whole tEXt chunk. The caller frees its bytes.
Buffer png_text_chunk(const char *key, const char *text);
// Whether every chunk up to IEND is there and has the right checksum. Then *text is a copy of what the tEXt
// chunk with this key says, or NULL.
bool png_check_chunks(const char *bytes, size_t size, const char *key, char **text);
