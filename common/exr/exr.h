// EXR files in memory. The layout follows "OpenEXR File Layout" in the OpenEXR documentation.
#pragma once

#include <string.h>
#include <sys/uio.h>

#include "base/error.h"
#include "exr/libraries.h"
#include "image/frame.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "channels are used in EXR's own byte order"
#endif

#define EXR_MAGIC "v/1\1"

enum { EXR_LONGEST_NAME = 255 };
enum { EXR_VERSION = 2, EXR_TILED = 0x200, EXR_LONG_NAMES = 0x400, EXR_DEEP = 0x800, EXR_MULTIPART = 0x1000 };

typedef enum { // EXR's own numbering
    COMPRESSION_NONE,
    COMPRESSION_RLE,
    COMPRESSION_ZIPS,
    COMPRESSION_ZIP,
    COMPRESSION_PIZ,
    COMPRESSION_PXR24, // lossy from here on
    COMPRESSION_B44,
    COMPRESSION_B44A,
    COMPRESSION_DWAA,
    COMPRESSION_DWAB,
    COMPRESSION_COUNT,
    COMPRESSION_HTJ2K256 = COMPRESSION_COUNT, // only read, and only through OpenEXR 3.4 or later
    COMPRESSION_HTJ2K32,
    COMPRESSION_READ_COUNT
} Compression;

extern const char *const compression_names[COMPRESSION_COUNT + 1];

// How one part's pixels are stored.
typedef struct {
    Compression compression;
    bool tiled, subsampled, deep;
    int chunk_width, chunk_height;
    int64_t chunk_count; // over all mip levels; the top level comes first
    bool multipart;      // whether its file is
    int number;          // among that file's parts
    size_t table;        // where its chunk offsets are
} PartLayout;

typedef struct {
    PartLayout *parts;
    int part_count;
    bool multipart;
    size_t header_size, tables_end;
} ExrLayout;

// The size of the magic number and all headers, or 0 if they go on past `size`.
size_t exr_header_size(const char *bytes, size_t size);
// Checks the headers, and gives the frame its parts, attributes and channels, without storage.
// The caller frees layout->parts either way.
bool exr_parse_header(const char *bytes, size_t header_size, Frame *frame, ExrLayout *layout, Error *error);
enum { EXR_DEEP_SIZES = 24 }; // three numbers of eight bytes
// The bytes before a chunk's data, of which the last four, or EXR_DEEP_SIZES, give its size.
size_t exr_chunk_prefix(const PartLayout *layout);

// A file as pieces to be written in order. They point into the frame, which must outlive them.
typedef struct {
    struct iovec *pieces;
    size_t piece_count;
    char *header, *chunks;
    char **deep_lines;
    size_t deep_line_count;
    Frame *lossy; // holds the parts that OpenEXR has packed
} ExrEncoding;

typedef bool ChannelTest(const Part *part, const Channel *channel);

typedef struct {
    Compression compression;
    ChannelTest *is_color; // may be NULL for a lossless codec
    bool keeps_codecs;     // an unchanged part keeps its chunks under any codec, and not only under this one
} ExrStorage;

// A part that a lossy codec would damage in anything but colour is stored as ZIP instead. Deep parts are ZIPS
// unless the compression is none, and keep a frame from lossy codecs.
ExrEncoding exr_encode(Frame *frame, ExrStorage storage);
void exr_encoding_free(ExrEncoding *encoding);

// The magic number and the headers, with a codec for each part; NULL is none for all. Sorts the channels, as
// files have them.
char *exr_format_header(Frame *frame, const Compression *codecs, size_t *size);
void exr_sort_channels(Part *part);
int exr_chunk_lines(Compression compression);
// The part as OpenEXR is to read or write it, without its absent channels. The caller frees its `channels`.
OpenExrPart exr_openexr_part(const Part *part);

static inline int32_t load_int32(const char *at) {
    int32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline uint64_t load_uint64(const char *at) {
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

// The bytes of one pixel, over all channels.
static inline size_t part_pixel_size(const Part *part) {
    size_t size = 0;
    for (int index = 0; index < part->channel_count; index++)
        size += pixel_size(part->channels[index]->type);
    return size;
}
