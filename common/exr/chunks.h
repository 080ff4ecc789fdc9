// What flat and deep chunks have in common. Private to this folder.
#pragma once

#include "exr/exr.h"
#include "kernels/deflate.h"

struct libdeflate_decompressor;

typedef struct {
    char *bytes;
    size_t size;
    const PartLayout *layout;
    Part *part;
    size_t pixel_size; // or a sample's
} PartReader;

// Of the full-size level.
int64_t exr_top_chunk_count(const PartReader *reader);
// Sets the pixels that a chunk holds, and returns where its sizes start; NULL if it is not where it should
// be.
char *exr_find_chunk(const PartReader *reader, int64_t index, Box *box);

// Of a flat part.
typedef struct {
    Box box;
    char *data;
    size_t size, raw_size;
} StoredChunk;

bool exr_find_flat_chunk(const PartReader *reader, int64_t index, StoredChunk *chunk);

struct libdeflate_decompressor *exr_inflater_new(void);
// Undoes RLE or ZIP, and leaves the differences of all even bytes, and then of all odd ones. False unless
// exactly `raw_size` come out.
bool exr_expand(Compression compression, struct libdeflate_decompressor *inflater, const char *packed,
                size_t size, uint8_t *split, size_t raw_size);

// Gives pixels to the channels that are not absent.
bool exr_decode_part(const PartReader *reader, Error *error);
// Fills in the part's samples, and its pixels with their flattening.
bool exr_decode_deep(const PartReader *reader, Error *error);

// Notes in the part where its chunks are.
void exr_keep_packed(const PartReader *reader);
// Of a part that is current.
StoredChunk exr_packed_chunk(const Part *part, int64_t index);

// `lossy`, or ZIP if that would change anything in the part but colour.
Compression exr_safe_compression(const Part *part, Compression lossy, ChannelTest *is_color);
// Adds to `holder` a part like this one, which is packed and current.
Part *exr_pack_lossy(Part *part, Compression lossy, Frame *holder);

// Ready when zeroed.
typedef struct {
    Deflater deflater;
    char *raw, *packed;
} Packer;

// Packs `size` bytes of packer->raw, which are split as above, into packer->packed. Returns 0 if it does not
// help.
size_t exr_pack_zip(Packer *packer, size_t size);
void exr_packer_free(Packer *packer);

// One line of a deep part, from its three sizes on.
typedef struct {
    char *bytes;
    size_t size;
    bool lacks_samples; // they are to follow, straight from the channels
} DeepLine;

DeepLine exr_pack_deep_line(const Part *part, int y, bool zip, Packer *packer);
