// Reads and checks EXR headers. Nothing later trusts a number that has not passed through here.
#include <stdlib.h>

#include "base/memory.h"
#include "exr/exr.h"

enum { MOST_ATTRIBUTES = 1 << 16 };

const char *const compression_names[COMPRESSION_COUNT + 1] = {"none", "rle",  "zips", "zip",  "piz", "pxr24",
                                                              "b44",  "b44a", "dwaa", "dwab", NULL};

int exr_chunk_lines(Compression compression) {
    static const int lines[COMPRESSION_READ_COUNT] = {1, 1, 1, 16, 32, 16, 32, 32, 32, 256, 256, 32};
    return lines[compression];
}

size_t exr_chunk_prefix(const PartLayout *layout) {
    return (layout->multipart ? 4 : 0) + (layout->tiled ? 16 : 4) + (layout->deep ? EXR_DEEP_SIZES : 4);
}

// Steps over one attribute. Returns NULL if it goes on past `end`.
static const char *next_attribute(const char *at, const char *end, Attribute *attribute) {
    const char *name_end = memchr(at, 0, (size_t)(end - at));
    const char *type_end = name_end ? memchr(name_end + 1, 0, (size_t)(end - name_end - 1)) : NULL;
    if (!type_end || end - type_end < 5)
        return NULL;
    *attribute = (Attribute){(char *)at, (char *)name_end + 1, (char *)type_end + 5,
                             (uint32_t)load_int32(type_end + 1)};
    return attribute->size <= (size_t)(end - attribute->value) ? attribute->value + attribute->size : NULL;
}

size_t exr_header_size(const char *bytes, size_t size) {
    if (size < 8)
        return 0;
    bool multipart = load_int32(bytes + 4) & EXR_MULTIPART, in_header = false;
    const char *at = bytes + 8, *end = bytes + size;
    while (at && at < end) {
        Attribute attribute;
        if (*at) {
            at = next_attribute(at, end, &attribute);
            in_header = true;
        } else if (multipart && in_header) {
            at++;
            in_header = false;
        } else {
            return (size_t)(at + 1 - bytes);
        }
    }
    return 0;
}

static int compare_channels(const void *a, const void *b) {
    return strcmp((*(Channel *const *)a)->name, (*(Channel *const *)b)->name);
}

void exr_sort_channels(Part *part) {
    qsort(part->channels, (size_t)part->channel_count, sizeof(Channel *), compare_channels);
}

static bool parse_channels(const Attributes *stored, Part *part, PartLayout *layout, Error *error) {
    const Attribute *list = attributes_find(stored, "channels");
    if (!list || !list->value[0])
        return error_set(error, "has no channels");
    for (const char *at = list->value, *end = at + list->size; at < end && *at;) {
        size_t length = strlen(at);
        if (length > EXR_LONGEST_NAME || (size_t)(end - at) < length + 17)
            return error_set(error, "has a damaged channel list");
        if (part->channel_count == LIMIT_CHANNELS)
            return error_set(error, "has more than the limit of %d channels", LIMIT_CHANNELS);
        const char *fields = at + length + 1;
        uint32_t type = (uint32_t)load_int32(fields);
        if (type > PIXEL_FLOAT)
            return error_set(error, "channel %s has the unknown pixel type %u", at, type);
        part_declare_channel(part, at, type)->perceptually_linear = fields[4];
        if (load_int32(fields + 8) != 1 || load_int32(fields + 12) != 1) {
            if (strcmp(at, "RY") != 0 && strcmp(at, "BY") != 0)
                return error_set(error, "channel %s is subsampled, which only chroma may be", at);
            layout->subsampled = true;
        }
        at = fields + 16;
    }
    exr_sort_channels(part);
    for (int index = 1; index < part->channel_count; index++)
        if (compare_channels(&part->channels[index - 1], &part->channels[index]) == 0)
            return error_set(error, "has two channels named %s", part->channels[index]->name);
    return true;
}

static bool parse_window(const Attributes *stored, const char *name, Box *box, Error *error) {
    int32_t corners[4];
    if (!attributes_get(stored, name, "box2i", corners, sizeof corners))
        return error_set(error, "has no %s in its header", name);
    long long width = (long long)corners[2] - corners[0] + 1, height = (long long)corners[3] - corners[1] + 1;
    if (width < 1 || height < 1)
        return error_set(error, "has an empty %s", name);
    if (width > LIMIT_SIDE || height > LIMIT_SIDE)
        return error_set(error, "its %s of %lldx%lld is over the limit of %d pixels a side", name, width,
                         height, LIMIT_SIDE);
    if (llabs(corners[0]) > LIMIT_COORDINATE || llabs(corners[1]) > LIMIT_COORDINATE)
        return error_set(error, "its %s lies beyond the limit of %d pixels from the origin", name,
                         LIMIT_COORDINATE);
    *box = (Box){corners[0], corners[1], (int)width, (int)height};
    return true;
}

static int level_size(int size, int level, bool rounds_up) {
    return max_int(rounds_up ? divide_up(size, 1 << level) : size >> level, 1);
}

static int level_count(int size, bool rounds_up) {
    int count = 1;
    while (level_size(size, count - 1, rounds_up) > 1)
        count++;
    return count;
}

static bool parse_tiles(const Attributes *stored, Box window, PartLayout *layout, Error *error) {
    enum { ONE_LEVEL, MIP_MAP, RIP_MAP };
    char tiles[9];
    if (!attributes_get(stored, "tiles", "tiledesc", tiles, sizeof tiles))
        return error_set(error, "is tiled, but its header gives no tile size");
    int width = load_int32(tiles), height = load_int32(tiles + 4), mode = tiles[8] & 0xf;
    bool rounds_up = tiles[8] & 0x10;
    if (width < 1 || height < 1 || mode > RIP_MAP)
        return error_set(error, "has a damaged tile description");
    layout->chunk_width = min_int(width, window.width);
    layout->chunk_height = min_int(height, window.height);
    int across = level_count(window.width, rounds_up), down = level_count(window.height, rounds_up);
    if (mode != RIP_MAP)
        across = down = mode == MIP_MAP ? max_int(across, down) : 1;
    for (int y = 0; y < down; y++)
        for (int x = 0; x < across; x++)
            if (mode == RIP_MAP || x == y)
                layout->chunk_count +=
                    (int64_t)divide_up(level_size(window.width, x, rounds_up), layout->chunk_width) *
                    divide_up(level_size(window.height, y, rounds_up), layout->chunk_height);
    return true;
}

static bool parse_layout(const Attributes *stored, int flags, Part *part, PartLayout *layout, Error *error) {
    const char *type = attributes_string(stored, "type");
    layout->deep = type && strncmp(type, "deep", 4) == 0;
    if (flags & EXR_DEEP && !(flags & EXR_MULTIPART) && !layout->deep)
        return error_set(error, "is marked as deep, but its header gives no deep type");
    uint8_t compression;
    if (!attributes_get(stored, "compression", "compression", &compression, 1))
        return error_set(error, "has no compression in its header");
    if (compression >= COMPRESSION_READ_COUNT)
        return error_set(error, "uses the unknown compression %d; save it as zip", compression);
    if (compression >= openexr_codec_count)
        return error_set(
            error,
            "is compressed as HTJ2K, which takes OpenEXR 3.4; build postlens with that, or save the frame as ZIP, DWAA or PIZ");
    layout->compression = compression;
    if (!parse_window(stored, "dataWindow", &part->data_window, error) ||
        !parse_window(stored, "displayWindow", &part->display_window, error) ||
        !parse_channels(stored, part, layout, error))
        return false;
    if (layout->deep && (compression > COMPRESSION_ZIP || layout->subsampled))
        return error_set(error, "is deep, but compressed or subsampled as only flat images may be");
    if (layout->deep) {
        attributes_remove(&part->attributes, "version");
        attributes_remove(&part->attributes, "maxSamplesPerPixel");
    }
    layout->tiled = flags & EXR_MULTIPART || layout->deep
                        ? type && (strcmp(type, "tiledimage") == 0 || strcmp(type, "deeptile") == 0)
                        : flags & EXR_TILED;
    if (layout->tiled)
        return parse_tiles(stored, part->data_window, layout, error);
    layout->chunk_width = part->data_window.width;
    layout->chunk_height = min_int(exr_chunk_lines(compression), part->data_window.height);
    layout->chunk_count = divide_up(part->data_window.height, layout->chunk_height);
    return true;
}

// Those that say how the pixels are stored are not kept, since the writer decides that anew.
static bool describes_layout(const char *name) {
    static const char *const names[] = {"channels",      "chunkCount", "compression", "dataWindow",
                                        "displayWindow", "lineOrder",  "tiles",       "type"};
    for (int index = 0; index < COUNT_OF(names); index++)
        if (strcmp(name, names[index]) == 0)
            return true;
    return false;
}

// Returns the end of this part's header, or NULL.
static const char *parse_part(const char *at, const char *end, int flags, Part *part, PartLayout *layout,
                              Error *error) {
    Attributes stored = {0};
    bool good = true;
    while (good && at && *at) {
        Attribute item;
        at = next_attribute(at, end, &item);
        if (!at || strlen(item.name) > EXR_LONGEST_NAME || strlen(item.type) > EXR_LONGEST_NAME)
            good = error_set(error, "has a damaged header");
        else if (stored.count + part->attributes.count == MOST_ATTRIBUTES)
            good = error_set(error, "has more than the limit of %d attributes", MOST_ATTRIBUTES);
        else if (describes_layout(item.name) && attributes_find(&stored, item.name))
            good =
                error_set(error, "has %s twice in its header", item.name); // readers differ on which counts
        else
            attributes_append(describes_layout(item.name) ? &stored : &part->attributes, item.name, item.type,
                              item.value, item.size);
    }
    good = good && parse_layout(&stored, flags, part, layout, error);
    attributes_free(&stored);
    return good && at ? at + 1 : NULL;
}

bool exr_parse_header(const char *bytes, size_t header_size, Frame *frame, ExrLayout *layout, Error *error) {
    int flags = load_int32(bytes + 4), channel_count = 0;
    *layout = (ExrLayout){
        .multipart = flags & EXR_MULTIPART, .header_size = header_size, .tables_end = header_size};
    if ((flags & ~(EXR_TILED | EXR_LONG_NAMES | EXR_DEEP | EXR_MULTIPART)) != EXR_VERSION)
        return error_set(error, "is in an unknown version of EXR (0x%x)", (unsigned)flags);
    const char *at = bytes + 8, *end = bytes + header_size;
    do {
        Part *part = frame_add_part(frame, (Box){0}, (Box){0});
        PartLayout stored = {
            .multipart = layout->multipart, .number = layout->part_count, .table = layout->tables_end};
        at = parse_part(at, end, flags, part, &stored, error);
        if (!at)
            return false;
        channel_count += part->channel_count;
        if (channel_count > LIMIT_CHANNELS)
            return error_set(error, "has more than the limit of %d channels", LIMIT_CHANNELS);
        if (stored.subsampled && layout->multipart)
            return error_set(error, "has subsampled chroma in a multipart file; save it as RGB");
        layout->tables_end += (size_t)stored.chunk_count * sizeof(uint64_t);
        APPEND(layout->parts, layout->part_count, stored);
    } while (layout->multipart && *at);
    return true;
}
