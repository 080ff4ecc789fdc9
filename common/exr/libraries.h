// The C faces of the two C++ libraries.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// tinyexr's codecs, one chunk at a time. Packing returns the packed size, which is `size` when the chunk
// was left as it was, or 0 when memory ran out. `packed` needs room for TINYEXR_PACKED_ROOM(size).
#define TINYEXR_PACKED_ROOM(size) (2 * (size) + ((size_t)256 << 10))
size_t tinyexr_pack_rle(const char *raw, size_t size, char *packed);
size_t tinyexr_pack_piz(const char *raw, size_t size, const int *pixel_types, int channel_count, int width,
                        int lines, char *packed);
// Expands the runs, and leaves the bytes as kernels/byte_planes.h describes.
bool tinyexr_unpack_rle(const char *packed, size_t packed_size, char *raw, size_t size);

// OpenEXR, a part or a file at a time. These return NULL, or what went wrong.
extern const char openexr_out_of_memory[];
extern const int openexr_codec_count; // that this version of it knows

typedef struct {
    const char *name;
    int pixel_type;
    char *pixels; // the data window's first
    size_t row_bytes;
} OpenExrChannel;

typedef struct {
    OpenExrChannel *channels;
    int channel_count, width, height;
} OpenExrPart;

const char *openexr_read_part(const char *bytes, size_t size, int number, const OpenExrPart *part,
                              int threads);
// Turns luminance and chroma into the half channels R, G, B and, if there is a fourth, A.
const char *openexr_read_luminance_chroma(const char *bytes, size_t size, const OpenExrPart *part,
                                          int threads);
// Writes a file of one part, with this header. `resize` allocates the result.
const char *openexr_write(const char *header, size_t size, const OpenExrPart *part, int threads,
                          void *(*resize)(void *, size_t), char **result, size_t *result_size);

// MurmurHash3 of 32 bits, by which Cryptomatte turns a name into an id.
unsigned openexr_murmur_hash(const char *text);

#ifdef __cplusplus
}
#endif
