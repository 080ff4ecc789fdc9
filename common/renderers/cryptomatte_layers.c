#include "renderers/cryptomatte_layers.h"

#include <string.h>

#include "base/memory.h"

int cryptomatte_name_length(const Frame *frame, const char *layer_name) {
    size_t length = strlen(layer_name);
    if (length < 3 || strspn(layer_name + length - 2, "0123456789") != 2)
        return 0;
    length -= 2;
    bool listed = strcasestr(layer_name, "crypto");
    for (int number = 0; number < frame->part_count; number++) {
        for (int index = 0; index < frame->parts[number]->attributes.count; index++) {
            const Attribute *item = &frame->parts[number]->attributes.items[index];
            listed |= strncmp(item->name, "cryptomatte/", strlen("cryptomatte/")) == 0 &&
                      item->size >= length &&
                      strncmp(item->value + item->size - length, layer_name, length) == 0;
        }
    }
    return listed ? (int)length : 0;
}

bool is_cryptomatte_manifest(const Attribute *attribute) {
    return strncmp(attribute->name, "cryptomatte/", strlen("cryptomatte/")) == 0 &&
           strcmp(strrchr(attribute->name, '/'), "/manifest") == 0;
}

int cryptomatte_layers(const Frame *frame, const RoleChoices *roles, const char *name,
                       Layer layers[CRYPTOMATTE_MOST_LAYERS]) {
    int count = 0;
    for (bool found = true; found && count < CRYPTOMATTE_MOST_LAYERS; count += found) {
        char *layer_name = string_format("%s%02d", name, count);
        Error error;
        if (!layer_find(frame, roles, layer_name, &layers[count], &error))
            fail("%s: %s", frame->origin, error.message);
        found = layers[count].part && layers[count].channels[3];
        memory_free(layer_name);
    }
    return count;
}
