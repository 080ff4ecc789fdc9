#include "cube.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

// Past this, differences of floats could overflow.
#define LARGEST_VALUE 1e30

typedef enum {
    KEY_SHAPER_SIZE,
    KEY_LATTICE_SIZE,
    KEY_SHAPER_RANGE,
    KEY_LATTICE_RANGE,
    KEY_DOMAIN_MIN,
    KEY_DOMAIN_MAX,
    KEY_VIDEO_IN,
    KEY_VIDEO_OUT,
    KEY_COUNT
} Key;

static const struct {
    const char *name;
    int value_count;
} keywords[KEY_COUNT] = {
    {"LUT_1D_SIZE", 1}, {"LUT_3D_SIZE", 1}, {"LUT_1D_INPUT_RANGE", 2}, {"LUT_3D_INPUT_RANGE", 2},
    {"DOMAIN_MIN", 3},  {"DOMAIN_MAX", 3},  {"LUT_IN_VIDEO_RANGE", 0}, {"LUT_OUT_VIDEO_RANGE", 0},
};

typedef struct {
    int lines[KEY_COUNT]; // 0 for a keyword that is absent
    float values[KEY_COUNT][3];
    float (*entries)[4];
    int entry_count;
} Contents;

// A baked view has a million numbers such as -0.123456, and strtod would take longer over them than the
// frame takes. With up to 15 digits this is exact. Anything else is left to text_number.
static bool read_plain_decimal(const char *word, double *value) {
    enum { MOST_DIGITS = 15 };
    const char *start = word + (*word == '-'), *at = start;
    int64_t digits = 0, scale = 0;
    for (; *at && at - start < MOST_DIGITS; at++) {
        if (*at == '.' && !scale && at > start) {
            scale = 1;
        } else if (*at >= '0' && *at <= '9') {
            digits = digits * 10 + (*at - '0');
            scale *= 10;
        } else {
            return false;
        }
    }
    *value = (double)(*word == '-' ? -digits : digits) / (double)(scale ? scale : 1);
    return !*at && at > start;
}

// The rest of the line, from word `first`, must be `count` numbers.
static bool read_numbers(const Text *text, int first, int count, float *values, Error *error) {
    for (int index = 0; index < count; index++) {
        double value;
        bool is_plain =
            first + index < text->word_count && read_plain_decimal(text->words[first + index], &value);
        if (!is_plain && !text_number(text, first + index, &value, error))
            return false;
        if (fabs(value) > LARGEST_VALUE)
            return error_set(error, "line %d: %g is too large", text->line_number, value);
        values[index] = (float)value;
    }
    if (text->word_count > first + count)
        return error_set(error, "line %d: '%s' is one value too many", text->line_number,
                         text->words[first + count]);
    return true;
}

static bool read_keyword(const Text *text, Contents *contents, Error *error) {
    if (strcasecmp(text->words[0], "TITLE") == 0)
        return true;
    for (Key key = 0; key < KEY_COUNT; key++) {
        if (strcasecmp(text->words[0], keywords[key].name) != 0)
            continue;
        if (contents->lines[key])
            return error_set(error, "line %d: %s was already given on line %d", text->line_number,
                             keywords[key].name, contents->lines[key]);
        contents->lines[key] = text->line_number;
        return read_numbers(text, 1, keywords[key].value_count, contents->values[key], error);
    }
    return error_set(
        error,
        "line %d: '%.40s' is neither a number nor a keyword of the .cube format; start comments with #",
        text->line_number, text->words[0]);
}

static bool read_line(const Text *text, Contents *contents, Error *error) {
    if (!strchr("+-.0123456789", text->words[0][0]))
        return read_keyword(text, contents, error);
    contents->entries =
        memory_resize(contents->entries, sizeof *contents->entries * (contents->entry_count + 1));
    float *entry = contents->entries[contents->entry_count++];
    entry[3] = 0;
    return read_numbers(text, 0, 3, entry, error);
}

static bool shape_table(const Contents *contents, Key size_key, Key range_key, int longest, CubeTable *table,
                        Error *error) {
    float size = contents->values[size_key][0];
    if (contents->lines[size_key] && (size < 2 || size > (float)longest || size != floorf(size)))
        return error_set(error, "line %d: %s must be a whole number from 2 to %d, not %g",
                         contents->lines[size_key], keywords[size_key].name, longest, size);
    table->size = (int)size;
    for (int axis = 0; axis < 3; axis++) {
        table->low[axis] = contents->values[range_key][0];
        table->high[axis] = contents->values[range_key][1];
    }
    return true;
}

// Adobe's domain belongs to whichever table comes first.
static bool set_domain(const Contents *contents, Cube *cube, Error *error) {
    CubeTable *first = cube->shaper.size ? &cube->shaper : &cube->lattice;
    Key range = cube->shaper.size ? KEY_SHAPER_RANGE : KEY_LATTICE_RANGE;
    for (Key key = KEY_DOMAIN_MIN; key <= KEY_DOMAIN_MAX; key++) {
        float *bound = key == KEY_DOMAIN_MIN ? first->low : first->high;
        for (int axis = 0; axis < 3 && contents->lines[key]; axis++) {
            if (contents->lines[range] && bound[axis] != contents->values[key][axis])
                return error_set(error, "line %d: %s disagrees with %s; remove one", contents->lines[key],
                                 keywords[key].name, keywords[range].name);
            bound[axis] = contents->values[key][axis];
        }
    }
    for (int index = 0; index < 6; index++) {
        const CubeTable *table = index < 3 ? &cube->shaper : &cube->lattice;
        if (table->size && !(table->low[index % 3] < table->high[index % 3]))
            return error_set(error, "the input range from %g to %g is empty", table->low[index % 3],
                             table->high[index % 3]);
    }
    return true;
}

// Video range puts black at 64 and white at 940, of 1023.
static void expand_video_range(float values[3]) {
    for (int axis = 0; axis < 3; axis++)
        values[axis] = (values[axis] * 1023 - 64) / (940 - 64);
}

static bool build_cube(Contents *contents, Cube *cube, Error *error) {
    if (!shape_table(contents, KEY_SHAPER_SIZE, KEY_SHAPER_RANGE, CUBE_LONGEST_SHAPER, &cube->shaper,
                     error) ||
        !shape_table(contents, KEY_LATTICE_SIZE, KEY_LATTICE_RANGE, CUBE_LONGEST_SIDE, &cube->lattice, error))
        return false;
    int side = cube->lattice.size, expected = cube->shaper.size + side * side * side;
    if (!expected)
        return error_set(error, "has no LUT_1D_SIZE or LUT_3D_SIZE line, so is no .cube file");
    if (contents->entry_count != expected)
        return error_set(error, "its sizes call for %d rows of values, but it has %d%s", expected,
                         contents->entry_count,
                         contents->entry_count < expected ? "; it may be cut short" : "");
    if (!set_domain(contents, cube, error))
        return false;
    cube->shaper.entries = contents->entries;
    cube->lattice.entries = contents->entries + cube->shaper.size;
    if (contents->lines[KEY_VIDEO_IN]) {
        CubeTable *first = cube->shaper.size ? &cube->shaper : &cube->lattice;
        expand_video_range(first->low);
        expand_video_range(first->high);
    }
    if (contents->lines[KEY_VIDEO_OUT])
        for (int index = side ? cube->shaper.size : 0; index < expected; index++)
            expand_video_range(contents->entries[index]);
    return true;
}

bool cube_parse(const char *bytes, size_t size, Cube *cube, Error *error) {
    *cube = (Cube){0};
    Text text;
    if (!text_open(&text, bytes, size, error))
        return false;
    Contents contents = {.values = {[KEY_SHAPER_RANGE] = {0, 1}, [KEY_LATTICE_RANGE] = {0, 1}}};
    bool good = true;
    while (good && text_next_line(&text))
        good = read_line(&text, &contents, error);
    text_close(&text);
    if (good && build_cube(&contents, cube, error))
        return true;
    memory_free(contents.entries);
    *cube = (Cube){0};
    return false;
}

void cube_free(Cube *cube) {
    memory_free(cube->shaper.entries); // one block holds both tables
    *cube = (Cube){0};
}
