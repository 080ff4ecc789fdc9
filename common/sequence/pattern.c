#include "sequence/pattern.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/numbers.h"

#define DIGITS "0123456789"

enum { WIDEST_PADDING = 30 };

// Where the number goes.
typedef struct {
    const char *start, *end; // NULL for no place
    int width;
} Slot;

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static Slot slot_at(const char *at) {
    Slot slot = {.start = at};
    if (*at == '#' || *at == '@') {
        slot.width = (int)strspn(at, *at == '#' ? "#" : "@");
        slot.end = at + slot.width;
    } else if (*at == '%' || (at[0] == '$' && at[1] == 'F')) {
        const char *digits = at + (*at == '%' ? 1 : 2);
        size_t count = strspn(digits, DIGITS);
        slot.end = digits + count;
        // Without its zero, %20d is more likely a space from a web address.
        if (count > 2 || (*at == '%' && (*slot.end++ != 'd' || (count > 1 && *digits != '0'))))
            return (Slot){0};
        slot.width = count ? (int)strtol(digits, NULL, 10) : 1;
    }
    // One mark inside a word, as in logo@2x or take#3, is part of the name.
    if (!slot.end || slot.width > WIDEST_PADDING || (slot.width <= 1 && isalnum((unsigned char)*slot.end)))
        return (Slot){0};
    slot.width = max_int(slot.width, 1);
    return slot;
}

static Slot last_slot(const char *pattern) {
    Slot last = {0};
    for (const char *at = file_name(pattern); *at;) {
        Slot slot = slot_at(at);
        if (slot.start)
            last = slot;
        at = slot.start ? slot.end : at + 1;
    }
    return last;
}

bool pattern_is_sequence(const char *name) {
    return last_slot(name).start && access(name, F_OK) != 0;
}

static char *fill_slot(const char *pattern, Slot slot, int width, int number) {
    return string_format("%.*s%0*d%s", (int)(slot.start - pattern), pattern, width, number, slot.end);
}

char *pattern_path(const char *pattern, int number) {
    Slot slot = last_slot(pattern);
    return pattern_is_sequence(pattern) ? fill_slot(pattern, slot, slot.width, number) : string_copy(pattern);
}

char *pattern_find(const char *pattern, int number) {
    if (!pattern_is_sequence(pattern))
        return string_copy(pattern);
    Slot slot = last_slot(pattern);
    for (int width = 0; width <= WIDEST_PADDING; width++) {
        char *path = fill_slot(pattern, slot, width ? width : slot.width, number);
        if (access(path, F_OK) == 0)
            return path;
        memory_free(path);
    }
    return NULL;
}

// One bit for each padding that writes this number so; 0 if it is no number. Programs differ on whether
// a minus sign counts toward the width.
static unsigned paddings_of(const char *text, size_t length, int *number) {
    bool negative = *text == '-';
    const char *digits = text + negative;
    size_t count = length - negative;
    if (length <= negative || length > WIDEST_PADDING || strspn(digits, DIGITS) < count)
        return 0;
    long value = 0;
    for (size_t index = 0; index < count && value <= LIMIT_FRAME_NUMBER; index++)
        value = value * 10 + digits[index] - '0';
    if (value > LIMIT_FRAME_NUMBER || (negative && !value))
        return 0;
    *number = (int)(negative ? -value : value);
    return *digits == '0' && count > 1 ? 1U << count | 1U << length : (2U << length) - 2;
}

bool pattern_writes(const char *pattern, const char *path) {
    Slot slot = last_slot(pattern);
    size_t length = strlen(path), before = slot.start ? (size_t)(slot.start - pattern) : length;
    int number = 0;
    if (slot.start && length > before + strlen(slot.end))
        paddings_of(path + before, length - before - strlen(slot.end), &number);
    char *written = pattern_path(pattern, number);
    bool same = strcmp(written, path) == 0;
    memory_free(written);
    return same;
}

bool pattern_scan(const char *pattern, FrameList *found, Error *error) {
    *found = (FrameList){0};
    Slot slot = last_slot(pattern);
    const char *name = file_name(pattern);
    if (!slot.start)
        return error_set(error, "has no place for a frame number, such as ####");
    char *folder = string_format("%.*s.", (int)(name - pattern), pattern);
    DIR *listing = opendir(folder);
    int cause = errno;
    memory_free(folder);
    if (!listing)
        return error_set(error, "cannot list its folder: %s", strerror(cause));

    FrameList others = {0};
    unsigned shared_paddings = ~0U;
    size_t before = (size_t)(slot.start - name), after = strlen(slot.end);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        size_t length = strlen(entry->d_name);
        int number = 0;
        if (length <= before + after || strncmp(entry->d_name, name, before) != 0 ||
            strcmp(entry->d_name + length - after, slot.end) != 0)
            continue;
        unsigned paddings = paddings_of(entry->d_name + before, length - before - after, &number);
        if (!paddings)
            continue;
        shared_paddings &= paddings;
        FrameList *list = paddings >> slot.width & 1 ? found : &others;
        APPEND(list->numbers, list->count, number);
    }
    closedir(listing);
    // Files padded otherwise belong to the sequence if one padding explains them all, and are another if not.
    for (int index = 0; shared_paddings && index < others.count; index++)
        APPEND(found->numbers, found->count, others.numbers[index]);
    frame_list_free(&others);
    frame_list_normalize(found);
    return true;
}

bool path_frame_number(const char *path, int *number) {
    const char *name = file_name(path), *end = strrchr(name, '.'), *start = end;
    if (!end)
        return false;
    while (start > name && isdigit((unsigned char)start[-1]))
        start--;
    if (start > name + 1 && start[-1] == '-' && strchr("._", start[-2]))
        start--;
    bool stands_apart = start == name || strchr("._- ", start[-1]);
    return stands_apart && paddings_of(start, (size_t)(end - start), number);
}
