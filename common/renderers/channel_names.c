#include "renderers/channel_names.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

#define DIGITS "0123456789"
#define SEPARATORS " _-"

// The dot before a number that ends the name or stands before a lower-case component, or NULL.
static const char *find_serial(const char *name) {
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
        const char *end = dot + 1 + strspn(dot + 1, DIGITS);
        if (end - dot > 3 && (!*end || (*end == '.' && islower((unsigned char)end[1]) && !end[2])))
            return dot;
    }
    return NULL;
}

// A number that several channels share, as in Blender's ViewLayer.001, belongs to their layer's name.
static void drop_serial(const Part *part, char *name) {
    const char *dot = find_serial(name);
    if (!dot)
        return;
    size_t start = (size_t)(dot - name), end = start + 1 + strspn(dot + 1, DIGITS);
    int sharers = 0;
    for (int index = 0; index < part->channel_count; index++)
        sharers += strncmp(part->channels[index]->name, name, end) == 0;
    if (sharers == 1)
        memmove(name + start, name + end, strlen(name + end) + 1);
}

// Whether the part has this name ending in each of these letters, in the case that the name's own has.
static bool has_components(const Part *part, const char *name, const char *letters) {
    char *other = string_copy(name), *last = strchr(other, '\0') - 1;
    bool is_upper = isupper((unsigned char)*last), found = true;
    for (; *letters && found; letters++) {
        *last = (char)(is_upper ? toupper((unsigned char)*letters) : *letters);
        found = part_find_channel(part, other);
    }
    memory_free(other);
    return found;
}

static bool ends_in_component(const Part *part, const char *name) {
    size_t length = strlen(name);
    if (length < 2 || name[length - 2] == '.')
        return false;
    char letter = (char)tolower((unsigned char)name[length - 1]);
    // Two letters are too little to go by, unless they stand apart: dzdx and dzdy are no vector.
    bool stands_apart = strchr(SEPARATORS, name[length - 2]);
    return (strchr("rgba", letter) && has_components(part, name, "rgb")) ||
           (strchr("xyzw", letter) && has_components(part, name, stands_apart ? "xy" : "xyz")) ||
           (strchr("uv", letter) && stands_apart && has_components(part, name, "uv"));
}

char *channel_plain_name(const Part *part, const Channel *channel) {
    const char *own = channel->name;
    if (ends_in_component(part, own)) {
        int length = (int)strlen(own), stem = length - 1 - (strchr(SEPARATORS, own[length - 2]) != NULL);
        return string_format("%.*s.%c", stem, own, own[length - 1]);
    }
    char *name = string_copy(own);
    drop_serial(part, name);
    return name;
}

int path_scope_length(const char *path, const char *name) {
    int left = (int)strlen(path), wanted = (int)strlen(name);
    if (wanted == 0)
        return left;
    for (;;) {
        while (left > 0 && strchr(SEPARATORS, path[left - 1]))
            left--;
        while (wanted > 0 && strchr(SEPARATORS, name[wanted - 1]))
            wanted--;
        if (wanted == 0)
            return left == 0 ? 0 : path[left - 1] == '.' ? left - 1 : -1;
        if (left == 0 || tolower((unsigned char)path[left - 1]) != tolower((unsigned char)name[wanted - 1]))
            return -1;
        left--;
        wanted--;
    }
}

char *path_undecorated(const char *path) {
    static const char *const prefixes[] = {"vray", "finalimage", "movierenderqueue", "aov", "pxr",
                                           "rs_",  "ai_"};
    static const char *const suffixes[] = {"pass", "aov", "element"};
    const char *word = strrchr(path, '.') ? strrchr(path, '.') + 1 : path, *start = word;
    const char *end = strchr(path, '\0');
    for (int index = 0; index < COUNT_OF(prefixes); index++)
        if (strncasecmp(start, prefixes[index], strlen(prefixes[index])) == 0)
            start += strlen(prefixes[index]);
    for (int index = 0; index < COUNT_OF(suffixes); index++) {
        ptrdiff_t length = (ptrdiff_t)strlen(suffixes[index]);
        if (end - start > length && strncasecmp(end - length, suffixes[index], (size_t)length) == 0)
            end -= length;
    }
    while (end > start && strchr(SEPARATORS, end[-1]))
        end--;
    end -= end - start > 4 && tolower((unsigned char)end[-1]) == 's'; // a plural, but not Ns
    if (end == start || (start == word && !*end))
        return NULL;
    return string_format("%.*s%.*s", (int)(word - path), path, (int)(end - start), start);
}
