#include "exr/packed.h"

#include <assert.h>

#include "base/memory.h"
#include "exr/chunks.h"
#include "kernels/digest.h"

// Tools change pixels in place, and in many ways. Comparing fingerprints costs a hundredth of compressing,
// and leaves them nothing to remember.
typedef struct {
    char name[EXR_LONGEST_NAME + 1];
    PixelType type;
    Digest unpacked;
} PackedChannel;

typedef struct PackedPart {
    PartLayout layout;
    Box window;
    int channel_count;
    PackedChannel channels[];
} PackedPart;

void exr_keep_packed(const PartReader *reader) {
    Part *part = reader->part;
    part->file = memory_share(reader->bytes);
    part->file_size = reader->size;
    part->packed = memory_zeroed(sizeof(PackedPart) + (size_t)part->channel_count * sizeof(PackedChannel));
    *part->packed = (PackedPart){*reader->layout, part->data_window, part->channel_count};
    for (int index = 0; index < part->channel_count; index++) {
        const Channel *channel = part->channels[index];
        memcpy(part->packed->channels[index].name, channel->name, strlen(channel->name));
        part->packed->channels[index].type = channel->type;
    }
}

bool exr_attach(char *bytes, size_t size, const ExrLayout *layout, Frame *frame, Error *error) {
    for (int number = 0; number < frame->part_count; number++) {
        Part *part = frame->parts[number];
        const PartLayout *own = &layout->parts[number];
        PartReader reader = {bytes, size, own, part, part_pixel_size(part)};
        if (own->deep || own->subsampled || (own->compression == COMPRESSION_NONE && !own->tiled)) {
            if (!exr_decode_part(&reader, error))
                return false;
            continue;
        }
        exr_keep_packed(&reader);
        for (int index = 0; index < part->channel_count; index++)
            channel_leave_out(part->channels[index]);
    }
    return true;
}

// Its part is a new one, as the file has it, with every channel absent.
static PartReader open_packed(const Part *part, Frame **holder) {
    const PackedPart *packed = part->packed;
    *holder = frame_new("");
    Part *stored = frame_add_part(*holder, packed->window, packed->window);
    for (const PackedChannel *channel = packed->channels; channel < packed->channels + packed->channel_count;
         channel++)
        channel_leave_out(part_declare_channel(stored, channel->name, channel->type));
    return (PartReader){part->file, part->file_size, &packed->layout, stored, part_pixel_size(stored)};
}

// Unknown for rows that are not as unpacking leaves them.
static Digest fingerprint(const Channel *channel) {
    bool is_tight = channel->row_bytes == pixel_size(channel->type) * (size_t)channel->window.width;
    return is_tight ? digest_of_bytes(channel->pixels, channel->row_bytes * (size_t)channel->window.height)
                    : (Digest){0};
}

bool exr_unpack_part(Part *part, const ChannelSet *wanted, bool stays_packed, Error *error) {
    if (!part->packed)
        return true;
    Frame *holder;
    PartReader reader = open_packed(part, &holder);
    Channel **stored = reader.part->channels;
    bool any = false;
    for (int index = 0; index < reader.part->channel_count; index++) {
        const Channel *own = part_find_channel(part, stored[index]->name);
        stored[index]->absent = !own || !own->absent || (wanted && !channel_set_has(wanted, own));
        any |= !stored[index]->absent;
    }
    bool good = !any || exr_decode_part(&reader, error);
    for (int index = 0; good && index < reader.part->channel_count; index++) {
        if (stored[index]->absent)
            continue;
        if (stays_packed)
            part->packed->channels[index].unpacked = fingerprint(stored[index]);
        channel_take_pixels(part_find_channel(part, stored[index]->name), stored[index]);
    }
    frame_free(holder);
    if (good && !stays_packed)
        part_forget_file(part);
    return good;
}

bool exr_check_part(const Part *part, Error *error) {
    Frame *holder;
    PartReader reader = open_packed(part, &holder);
    // OpenEXR decodes nothing unless it has somewhere to put a channel.
    reader.part->channels[0]->absent = reader.layout->compression <= COMPRESSION_ZIP;
    bool good = exr_decode_part(&reader, error);
    frame_free(holder);
    return good;
}

Compression exr_packed_compression(const Part *part) {
    return part->packed->layout.compression;
}

// Only its chunks are looked up, so the part's own channels serve if they are the stored ones.
static PartReader chunk_finder(const Part *part) {
    return (PartReader){part->file, part->file_size, &part->packed->layout, (Part *)part,
                        part_pixel_size(part)};
}

StoredChunk exr_packed_chunk(const Part *part, int64_t index) {
    PartReader reader = chunk_finder(part);
    StoredChunk chunk = {0};
    exr_find_flat_chunk(&reader, index, &chunk);
    assert(chunk.data);
    return chunk;
}

bool exr_packed_can_pass(const Part *part) {
    return !part->packed->layout.tiled;
}

static bool channel_is_current(const Channel *channel, const PackedChannel *stored) {
    if (!channel || channel->type != stored->type)
        return false;
    if (channel->absent || !digest_is_known(stored->unpacked))
        return channel->absent;
    Digest now = fingerprint(channel);
    return now.high == stored->unpacked.high && now.low == stored->unpacked.low;
}

bool exr_packed_is_current(const Part *part) {
    const PackedPart *packed = part->packed;
    bool current = exr_packed_can_pass(part) && box_equal(part->data_window, packed->window) &&
                   part->channel_count == packed->channel_count;
    for (int index = 0; current && index < packed->channel_count; index++)
        current = channel_is_current(part_find_channel(part, packed->channels[index].name),
                                     &packed->channels[index]);
    // Readers differ on a chunk that has grown in packing, and OpenEXR finds chunks without their table.
    PartReader reader = chunk_finder(part);
    StoredChunk chunk;
    for (int64_t index = 0; current && index < packed->layout.chunk_count; index++)
        current = exr_find_flat_chunk(&reader, index, &chunk) && chunk.size <= chunk.raw_size;
    return current;
}
