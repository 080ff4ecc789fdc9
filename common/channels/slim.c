// It is an EXR file too. Its first part has a single pixel, and the real header as an attribute. Each other
// part has channels of one real part, and that part's number.
#include "channels/slim.h"

#include "base/memory.h"
#include "exr/packed.h"

#define HEADER_ATTRIBUTE "postlens/slimHeader"
#define HEADER_TYPE "postlensHeader"
#define NUMBER_ATTRIBUTE "postlens/slimPart"

// Chunks go on if the part will be written whole, or has not been unpacked.
static bool goes_whole(const Part *part, const Needs *needs) {
    bool is_unpacked = true;
    for (int index = 0; index < part->channel_count; index++)
        is_unpacked &= !part->channels[index]->absent || !needs_have(needs, part->channels[index]);
    return part->packed &&
           (!is_unpacked || channel_set_count_in(&needs->written, part) == part->channel_count);
}

// It borrows the channels and the chunks.
static void add_view_of(Frame *slim, const Part *part, int number, const Needs *needs) {
    Part *view = frame_add_part(slim, part->data_window, slim->parts[0]->display_window);
    bool whole = goes_whole(part, needs);
    attributes_set_int(&view->attributes, NUMBER_ATTRIBUTE, number);
    if (whole)
        part_share_file(view, part);
    for (int index = 0; index < part->channel_count; index++) {
        Channel *channel = part->channels[index];
        if (whole || (!channel->absent && needs_have(needs, channel)))
            APPEND(view->channels, view->channel_count, channel);
    }
    if (!view->channel_count)
        frame_remove_part(slim, view);
}

ExrEncoding slim_encode(Frame *frame, const Needs *needs, ExrStorage storage) {
    static char blank[sizeof(float)];
    Frame *slim = frame_new(frame->origin);
    Part *first = frame_add_part(slim, (Box){0, 0, 1, 1}, (Box){0, 0, 1, 1});
    part_declare_channel(first, "Y", PIXEL_FLOAT)->pixels = blank;
    size_t size;
    char *header = exr_format_header(frame, NULL, &size);
    attributes_set(&first->attributes, HEADER_ATTRIBUTE, HEADER_TYPE, header, size);
    memory_free(header);
    for (int number = 0; number < frame->part_count; number++)
        add_view_of(slim, frame->parts[number], number, needs);
    ExrEncoding encoding = exr_encode(slim, storage);
    for (int number = 1; number < slim->part_count; number++)
        slim->parts[number]->channel_count = 0;
    frame_free(slim);
    return encoding;
}

bool frame_is_slim(const Frame *frame) {
    return attributes_find(&frame->parts[0]->attributes, HEADER_ATTRIBUTE);
}

static bool move_pixels(const Part *from, const Frame *whole) {
    int number = -1;
    attributes_get(&from->attributes, NUMBER_ATTRIBUTE, "int", &number, sizeof number);
    Part *part = number >= 0 && number < whole->part_count ? whole->parts[number] : NULL;
    if (!part || part->packed || !box_equal(part->data_window, from->data_window))
        return false;
    part_share_file(part, from);
    for (int index = 0; index < from->channel_count; index++) {
        Channel *channel = part_find_channel(part, from->channels[index]->name);
        if (!channel || channel->type != from->channels[index]->type)
            return false;
        channel_take_pixels(channel, from->channels[index]);
    }
    return true;
}

bool slim_restore(Frame *frame, Error *error) {
    const Attribute *header = attributes_find(&frame->parts[0]->attributes, HEADER_ATTRIBUTE);
    Frame *whole = frame_new(frame->origin);
    ExrLayout layout = {0};
    bool good = header->size && exr_header_size(header->value, header->size) == header->size &&
                exr_parse_header(header->value, header->size, whole, &layout, error);
    for (int number = 0; good && number < whole->part_count; number++)
        for (int index = 0; index < whole->parts[number]->channel_count; index++)
            channel_leave_out(whole->parts[number]->channels[index]);
    for (int number = 1; good && number < frame->part_count; number++)
        good = move_pixels(frame->parts[number], whole);
    if (good) {
        Frame slim = *frame;
        *frame = *whole;
        *whole = slim;
    }
    frame_free(whole);
    memory_free(layout.parts);
    return good || error_set(error, "has a damaged header");
}
