// Writes EXR headers.
#include "base/memory.h"
#include "exr/exr.h"

enum { LONGEST_SHORT_NAME = 31 };

typedef struct {
    Buffer data;
    bool long_names;
} Header;

static void put(Header *header, const void *bytes, size_t size) {
    buffer_append(&header->data, bytes, size);
}

static void put_name(Header *header, const char *name) {
    header->long_names |= strlen(name) > LONGEST_SHORT_NAME;
    put(header, name, strlen(name) + 1);
}

static void put_attribute(Header *header, const char *name, const char *type, const void *value,
                          size_t size) {
    put_name(header, name);
    put_name(header, type);
    put(header, &(int32_t){(int32_t)size}, 4);
    put(header, value, size);
}

static void put_window(Header *header, const char *name, Box box) {
    int32_t corners[4] = {box.x, box.y, box.x + box.width - 1, box.y + box.height - 1};
    put_attribute(header, name, "box2i", corners, sizeof corners);
}

static void put_channels(Header *header, const Part *part) {
    Header list = {0};
    for (int index = 0; index < part->channel_count; index++) {
        const Channel *channel = part->channels[index];
        int32_t fields[4] = {(int32_t)channel->type, channel->perceptually_linear, 1, 1};
        put_name(&list, channel->name);
        put(&list, fields, sizeof fields);
    }
    put(&list, "", 1);
    put_attribute(header, "channels", "chlist", list.data.bytes, list.data.size);
    header->long_names |= list.long_names;
    memory_free(list.data.bytes);
}

static void put_if_absent(Header *header, const Part *part, const char *name, const char *type,
                          const void *value, size_t size) {
    if (!attributes_find(&part->attributes, name))
        put_attribute(header, name, type, value, size);
}

// OpenEXR refuses a file in which a later part has chromaticities that the first does not share, as happens
// when one part is tone mapped. Those are kept under another name.
static const char *stored_name(const Attribute *item, const Part *first) {
    if (strcmp(item->name, "chromaticities") != 0)
        return item->name;
    const Attribute *shared = attributes_find(&first->attributes, item->name);
    bool agrees = shared && shared->size == item->size && memcmp(shared->value, item->value, item->size) == 0;
    return agrees ? item->name : "postlens/chromaticities";
}

static void put_part(Header *header, const Part *part, const Part *first, Compression compression) {
    put_channels(header, part);
    put_attribute(header, "compression", "compression", &(uint8_t){compression}, 1);
    put_window(header, "dataWindow", part->data_window);
    put_window(header, "displayWindow", part->display_window);
    put_attribute(header, "lineOrder", "lineOrder", "", 1);
    const char *type = part->deep.starts ? "deepscanline" : "scanlineimage";
    put_attribute(header, "type", "string", type, strlen(type));
    if (part->deep.starts)
        put_if_absent(header, part, "version", "int", &(int32_t){1}, 4);
    put_if_absent(header, part, "pixelAspectRatio", "float", &(float){1}, 4);
    put_if_absent(header, part, "screenWindowCenter", "v2f", (float[]){0, 0}, 8);
    put_if_absent(header, part, "screenWindowWidth", "float", &(float){1}, 4);
    for (int index = 0; index < part->attributes.count; index++) {
        const Attribute *item = &part->attributes.items[index];
        put_attribute(header, stored_name(item, first), item->type, item->value, item->size);
    }
}

char *exr_format_header(Frame *frame, const Compression *codecs, size_t *size) {
    bool multipart = frame->part_count > 1, deep = false;
    Header header = {0};
    put(&header, EXR_MAGIC "\0\0\0", 8);
    for (int number = 0; number < frame->part_count; number++) {
        Part *part = frame->parts[number];
        exr_sort_channels(part);
        Compression own = codecs ? codecs[number] : COMPRESSION_NONE;
        put_part(&header, part, frame->parts[0], own);
        deep |= part->deep.starts != NULL;
        int32_t chunks = divide_up(part->data_window.height, exr_chunk_lines(own));
        if (multipart || deep)
            put_attribute(&header, "chunkCount", "int", &chunks, 4);
        if (multipart) {
            char *name = string_format("part%d", number);
            put_if_absent(&header, part, "name", "string", name, strlen(name));
            memory_free(name);
        }
        put(&header, "", 1);
    }
    if (multipart)
        put(&header, "", 1);
    int32_t version = EXR_VERSION | (deep ? EXR_DEEP : 0) | (multipart ? EXR_MULTIPART : 0) |
                      (header.long_names ? EXR_LONG_NAMES : 0);
    memcpy(header.data.bytes + 4, &version, 4);
    *size = header.data.size;
    return (char *)header.data.bytes;
}
