#include "exhibit.h"

#include "base/escape.h"
#include "base/memory.h"
#include "exrdiff/inventory.h"

static ExhibitLayer layer_new(Group group, const Frame *frame) {
    const char *name = pair_name(group.pairs);
    Survey survey = survey_group(group);
    return (ExhibitLayer){group.count == 1 ? string_copy(name)
                                           : string_format("%.*sRGB", layer_length(name), name),
                          string_copy(pair_name(&group.pairs[survey.channel])),
                          survey,
                          picture_of_side(group, &survey, true, frame),
                          picture_of_side(group, &survey, false, frame),
                          picture_of_difference(group, &survey, frame)};
}

// Channels that have no say by their thresholds, as under --outliers, still come before equal ones.
static const Group *worst_group(const FrameResult *result, const Pairing *pairing) {
    const ChannelResult *worst = result->channels;
    for (const ChannelResult *channel = worst; channel < result->channels + result->channel_count; channel++)
        if (channel->severity > worst->severity || (channel->differing && !worst->differing))
            worst = channel;
    const Group *group = pairing->groups;
    while (group->pairs + group->count <= pairing->pairs + (worst - result->channels))
        group++;
    return group;
}

Exhibit exhibit_new(const FrameResult *result, int index, const Pairing *pairing, const Heat *heat) {
    const Frame *frame = pairing->reference;
    const Group *worst = worst_group(result, pairing);
    Exhibit exhibit = {index,
                       frame->parts[0]->display_window,
                       part_pixel_aspect(frame->parts[0]),
                       picture_of_heat(heat, frame),
                       {layer_new(*worst, frame)},
                       1};
    if (worst != pairing->groups && kind_is_color(pairing->pairs->kind))
        exhibit.layers[exhibit.layer_count++] = layer_new(pairing->groups[0], frame);
    return exhibit;
}

static void write_picture(FILE *out, const char *key, Picture picture) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const unsigned char *bytes = picture.bytes;
    fprintf(out, ",\"%s\":\"data:image/png;base64,", key);
    for (size_t at = 0; at < picture.size; at += 3) {
        size_t left = picture.size - at;
        unsigned bits =
            (unsigned)bytes[at] << 16 | (left > 1 ? bytes[at + 1] << 8 : 0) | (left > 2 ? bytes[at + 2] : 0);
        for (size_t digit = 0; digit < 4; digit++)
            putc_unlocked(digit <= left ? digits[bits >> (18 - 6 * digit) & 63] : '=', out);
    }
    fputc('"', out);
}

static void write_number(FILE *out, const char *key, double value) {
    fprintf(out, ",\"%s\":", key);
    write_json_number(out, value);
}

static void write_box(FILE *out, const char *key, Box box) {
    fprintf(out, ",\"%s\":{\"x\":%d,\"y\":%d,\"width\":%d,\"height\":%d}", key, box.x, box.y, box.width,
            box.height);
}

static void write_layer(FILE *out, const ExhibitLayer *layer) {
    const Survey *survey = &layer->survey;
    fputs("{\"name\":", out);
    write_json_string(out, layer->name);
    if (survey->is_stretched) {
        write_number(out, "low", survey->low);
        write_number(out, "high", survey->high);
    }
    write_number(out, "largest", survey->largest);
    write_number(out, "codesPerStop", DIFFERENCE_CODES_PER_STOP);
    if (survey->differs) {
        fputs(",\"worst\":{\"channel\":", out);
        write_json_string(out, layer->worst_channel);
        write_number(out, "x", survey->x);
        write_number(out, "y", survey->y);
        write_number(out, "test", survey->test);
        write_number(out, "reference", survey->reference);
        fputc('}', out);
    }
    write_picture(out, "test", layer->test);
    write_picture(out, "reference", layer->reference);
    write_picture(out, "difference", layer->difference);
    fputc('}', out);
}

void exhibit_write_json(FILE *out, const Exhibit *exhibit, const FrameResult *result) {
    fputs("{\"layers\":[", out);
    for (int index = 0; index < exhibit->layer_count; index++) {
        fputs(index ? "," : "", out);
        write_layer(out, &exhibit->layers[index]);
    }
    fputc(']', out);
    write_number(out, "pixelAspect", exhibit->pixel_aspect);
    write_box(out, "window", exhibit->window);
    if (!box_is_empty(result->bias_region))
        write_box(out, "region", result->bias_region);
    write_picture(out, "heat", exhibit->heat);
    fputc('}', out);
}

void exhibit_free(Exhibit *exhibit) {
    memory_free(exhibit->heat.bytes);
    for (ExhibitLayer *layer = exhibit->layers; layer < exhibit->layers + exhibit->layer_count; layer++) {
        memory_free(layer->name);
        memory_free(layer->worst_channel);
        memory_free(layer->test.bytes);
        memory_free(layer->reference.bytes);
        memory_free(layer->difference.bytes);
    }
}
