// Compiles the system's tinyexr, and exposes its chunk codecs. Its whole-file calls lose windows,
// attributes and line order, so exr_decode.c and exr_encode.c deal with everything around the chunks.
#include "exr/libraries.h"

#define NDEBUG // no input may abort a tool
#define TINYEXR_IMPLEMENTATION
#include <tinyexr.h>

static unsigned char *bytes_of(const char *text) {
    return reinterpret_cast<unsigned char *>(const_cast<char *>(text));
}

size_t tinyexr_pack_rle(const char *raw, size_t size, char *packed) try {
    tinyexr::tinyexr_uint64 packed_size = 0;
    tinyexr::CompressRle(bytes_of(packed), packed_size, bytes_of(raw), size);
    return packed_size;
} catch (const std::bad_alloc &) {
    return 0;
}

size_t tinyexr_pack_piz(const char *raw, size_t size, const int *pixel_types, int channel_count, int width,
                        int lines, char *packed) try {
    std::vector<tinyexr::ChannelInfo> channels(channel_count);
    for (int index = 0; index < channel_count; index++)
        channels[index].pixel_type = channels[index].requested_pixel_type = pixel_types[index];
    unsigned packed_size = 0;
    tinyexr::CompressPiz(bytes_of(packed), &packed_size, bytes_of(raw), size, channels, width, lines);
    return packed_size;
} catch (const std::bad_alloc &) {
    return 0;
}

bool tinyexr_unpack_rle(const char *packed, size_t packed_size, char *raw, size_t size) {
    // Not DecompressRle, which refuses the two bytes that a narrow, flat line packs into.
    return static_cast<size_t>(tinyexr::rleUncompress(static_cast<int>(packed_size), static_cast<int>(size),
                                                      reinterpret_cast<const signed char *>(packed), raw)) ==
           size;
}
