// The lossy codecs: which parts they may be given, and packing one through OpenEXR.
#include <strings.h>

#include "base/memory.h"
#include "base/threads.h"
#include "exr/chunks.h"

static bool codec_changes(Compression compression, const Channel *channel) {
    if (compression == COMPRESSION_PXR24)
        return channel->type == PIXEL_FLOAT;
    if (compression == COMPRESSION_B44 || compression == COMPRESSION_B44A)
        return channel->type == PIXEL_HALF;
    // DWA goes by the name's last word, so it takes N.Y for luminance.
    static const char *const words[] = {"R", "G", "B", "Y", "RY", "BY"};
    const char *dot = strrchr(channel->name, '.');
    for (int index = 0; index < COUNT_OF(words); index++)
        if (strcasecmp(dot ? dot + 1 : channel->name, words[index]) == 0)
            return channel->type != PIXEL_UINT;
    return false;
}

Compression exr_safe_compression(const Part *part, Compression lossy, ChannelTest *is_color) {
    for (int index = 0; index < part->channel_count; index++) {
        const Channel *channel = part->channels[index];
        if (codec_changes(lossy, channel) && !is_color(part, channel)) {
            WARNING_ONCE("%s would damage %s, which is not colour; using zip for its part",
                         compression_names[lossy], channel->name);
            return COMPRESSION_ZIP;
        }
    }
    return lossy;
}

Part *exr_pack_lossy(Part *part, Compression lossy, Frame *holder) {
    size_t header_size, size;
    char *header = exr_format_header(&(Frame){&part, 1}, &lossy, &header_size), *file;
    OpenExrPart pixels = exr_openexr_part(part);
    const char *problem =
        openexr_write(header, header_size, &pixels, threads_count(), memory_resize, &file, &size);
    Error error;
    ExrLayout layout;
    if (problem || !exr_parse_header(file, exr_header_size(file, size), holder, &layout, &error))
        fail("%s: cannot be stored as %s: %s", holder->origin, compression_names[lossy],
             problem ? problem : error.message);
    Part *packed = holder->parts[holder->part_count - 1];
    exr_keep_packed(&(PartReader){file, size, layout.parts, packed});
    memory_free(layout.parts);
    memory_free(file);
    memory_free(pixels.channels);
    memory_free(header);
    return packed;
}
