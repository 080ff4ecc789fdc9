#include "image/frame.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

void channel_report_absent(const Channel *channel) {
    fail("%s was left out as unused, but is needed after all; this is a fault in postlens", channel->name);
}

void channel_leave_out(Channel *channel) {
    memory_free(channel->storage);
    channel->storage = channel->pixels = NULL;
    channel->absent = true;
}

void channel_allocate(Channel *channel) {
    memory_free(channel->storage);
    channel->absent = false;
    channel->data = (Box){0};
    channel->row_bytes = (size_t)channel->window.width * pixel_size(channel->type);
    channel->storage = memory_allocate(channel->row_bytes * (size_t)channel->window.height);
    channel->pixels = channel->storage;
}

uint32_t *part_make_deep(Part *part) {
    Box window = part->data_window;
    part->deep = (DeepIndex){window, NEW_ARRAY(uint32_t, (size_t)window.width * (size_t)window.height + 1)};
    return part->deep.starts;
}

void channel_allocate_samples(Channel *channel, const DeepIndex *index) {
    memory_free(channel->samples);
    channel->samples = memory_allocate(deep_sample_count(index) * pixel_size(channel->type));
}

bool frame_has_deep_part(const Frame *frame) {
    for (int number = 0; number < frame->part_count; number++)
        if (frame->parts[number]->deep.starts)
            return true;
    return false;
}

void frame_drop_samples(Frame *frame) {
    for (int number = 0; number < frame->part_count; number++) {
        Part *part = frame->parts[number];
        if (!part->deep.starts)
            continue;
        for (int index = 0; index < part->channel_count; index++) {
            memory_free(part->channels[index]->samples);
            part->channels[index]->samples = NULL;
        }
        memory_free(part->deep.starts);
        part->deep = (DeepIndex){0};
        attributes_remove(&part->attributes, "deepImageState");
    }
}

static void channel_free(Channel *channel) {
    memory_free(channel->samples);
    memory_free(channel->name);
    memory_free(channel->storage);
    memory_free(channel);
}

void part_share_file(Part *part, const Part *from) {
    part->file = memory_share(from->file);
    part->file_size = from->file_size;
    part->packed = memory_share(from->packed);
}

void part_forget_file(Part *part) {
    memory_free(part->file);
    memory_free(part->packed);
    part->file = NULL;
    part->packed = NULL;
}

static void part_free(Part *part) {
    part_forget_file(part);
    for (int index = 0; index < part->channel_count; index++)
        channel_free(part->channels[index]);
    memory_free(part->channels);
    memory_free(part->deep.starts);
    attributes_free(&part->attributes);
    memory_free(part);
}

Frame *frame_new(const char *origin) {
    Frame *frame = NEW(Frame);
    frame->origin = string_copy(origin);
    frame->number = 1;
    return frame;
}

void frame_free(Frame *frame) {
    if (!frame)
        return;
    for (int index = 0; index < frame->part_count; index++)
        part_free(frame->parts[index]);
    for (int index = 0; index < FRAME_COMPANIONS; index++)
        frame_free(frame->companions[index]);
    memory_free(frame->parts);
    memory_free(frame->origin);
    memory_free(frame);
}

Part *frame_add_part(Frame *frame, Box data_window, Box display_window) {
    Part *part = NEW(Part);
    part->data_window = data_window;
    part->display_window = display_window;
    APPEND(frame->parts, frame->part_count, part);
    return part;
}

Part *frame_part_named(const Frame *frame, const char *name) {
    for (int number = 0; number < frame->part_count; number++) {
        const char *own = attributes_string(&frame->parts[number]->attributes, "name");
        if (own && strcmp(own, name) == 0)
            return frame->parts[number];
    }
    return NULL;
}

Frame *frame_share(const Frame *frame) {
    Frame *copy = memory_copy(frame, sizeof *frame);
    copy->origin = string_copy(frame->origin);
    copy->parts = NULL;
    copy->part_count = 0;
    for (int number = 0; number < frame->part_count; number++) {
        const Part *from = frame->parts[number];
        Part *part = frame_add_part(copy, from->data_window, from->display_window);
        for (int index = 0; index < from->attributes.count; index++) {
            const Attribute *item = &from->attributes.items[index];
            attributes_append(&part->attributes, item->name, item->type, item->value, item->size);
        }
        for (int index = 0; index < from->channel_count; index++) {
            Channel *channel = memory_copy(from->channels[index], sizeof *channel);
            channel->name = string_copy(channel->name);
            memory_share(channel->storage);
            channel->samples = NULL;
            APPEND(part->channels, part->channel_count, channel);
        }
    }
    for (int index = 0; index < FRAME_COMPANIONS; index++)
        copy->companions[index] = frame->companions[index] ? frame_share(frame->companions[index]) : NULL;
    return copy;
}

void frame_drop_pixels(Frame *frame) {
    Attributes kept = {0};
    if (frame->part_count) {
        kept = frame->parts[0]->attributes;
        frame->parts[0]->attributes = (Attributes){0};
    }
    while (frame->part_count)
        part_free(frame->parts[--frame->part_count]);
    Part *part = frame_add_part(frame, (Box){0, 0, 1, 1}, (Box){0, 0, 1, 1});
    part->attributes = kept;
    memset(part_add_channel(part, "Y", PIXEL_FLOAT)->pixels, 0, sizeof(float));
}

Part *frame_packed_part(const Frame *frame) {
    for (int number = 0; number < frame->part_count; number++)
        if (frame->parts[number]->packed)
            return frame->parts[number];
    return NULL;
}

void frame_remove_part(Frame *frame, Part *part) {
    int kept = 0;
    for (int number = 0; number < frame->part_count; number++)
        if (frame->parts[number] != part)
            frame->parts[kept++] = frame->parts[number];
    frame->part_count = kept;
    part_free(part);
}

double frame_size(const Frame *frame) {
    double bytes = 0;
    for (int number = 0; number < frame->part_count; number++) {
        const Part *part = frame->parts[number];
        for (int index = 0; index < part->channel_count; index++)
            if (!part->channels[index]->absent)
                bytes += (double)pixel_size(part->channels[index]->type) * part->data_window.width *
                         part->data_window.height;
    }
    return bytes;
}

Channel *part_find_channel(const Part *part, const char *name) {
    for (int index = 0; index < part->channel_count; index++)
        if (strcmp(part->channels[index]->name, name) == 0)
            return part->channels[index];
    return NULL;
}

Channel *part_declare_channel(Part *part, const char *name, PixelType type) {
    Channel *channel = NEW(Channel);
    *channel = (Channel){.name = string_copy(name), .type = type, .window = part->data_window};
    APPEND(part->channels, part->channel_count, channel);
    return channel;
}

Channel *part_add_channel(Part *part, const char *name, PixelType type) {
    Channel *channel = part_find_channel(part, name);
    if (!channel)
        channel = part_declare_channel(part, name, type);
    channel->type = type;
    channel_allocate(channel);
    return channel;
}

void part_remove_channel(Part *part, Channel *channel) {
    int kept = 0;
    for (int index = 0; index < part->channel_count; index++)
        if (part->channels[index] != channel)
            part->channels[kept++] = part->channels[index];
    part->channel_count = kept;
    channel_free(channel);
}

static void channel_set_window(Channel *channel, Box window) {
    Channel old = *channel;
    channel->window = window;
    if (channel->absent)
        return;
    channel->storage = NULL;
    channel_allocate(channel);
    channel->data = box_intersection(channel_data(&old), window);
    Box kept = box_intersection(old.window, window);
    size_t size = pixel_size(channel->type);
#pragma omp parallel for
    for (int y = window.y; y < window.y + window.height; y++) {
        memset(channel_row(channel, y), 0, channel->row_bytes);
        if (kept.width > 0 && y >= kept.y && y < kept.y + kept.height)
            memcpy(channel_row(channel, y) + (size_t)(kept.x - window.x) * size,
                   channel_row(&old, y) + (size_t)(kept.x - old.window.x) * size, (size_t)kept.width * size);
    }
    memory_free(old.storage);
}

void channel_detach(Channel *channel) {
    if (channel->absent)
        channel_report_absent(channel);
    channel_set_window(channel, channel->window);
}

void channel_take_pixels(Channel *channel, const Channel *from) {
    Box window = channel->window;
    memory_free(channel->storage);
    channel->storage = memory_share(from->storage);
    channel->pixels = from->pixels;
    channel->row_bytes = from->row_bytes;
    channel->window = from->window;
    channel->absent = from->absent;
    if (!box_equal(window, from->window))
        channel_set_window(channel, window);
}

void part_set_data_window(Part *part, Box window) {
    if (box_equal(part->data_window, window))
        return;
    part->data_window = window;
    for (int index = 0; index < part->channel_count; index++)
        channel_set_window(part->channels[index], window);
}

float part_pixel_aspect(const Part *part) {
    double aspect;
    bool known = attributes_number(&part->attributes, "pixelAspectRatio", &aspect);
    return known && isfinite(aspect) && aspect > 0 ? (float)aspect : 1;
}
