#include "keys.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "key_cells.h"

enum { MOST_BYTES = 64 << 20 };
#define LEAST_VALUE 1e-6 // keeps 1 / focus, and so every radius, finite
#define GREATEST_LENS_VALUE 1e6

static const char *const track_names[KEY_TRACKS] = {"focus distance", "f-stop", "focal length"};

enum { COLUMN_FRAME = KEY_TRACKS, COLUMN_OTHER };

typedef struct {
    int kinds[TEXT_MOST_WORDS]; // a track, or one of those two
    int count, frame;
    bool named;
} Columns;

static int column_named(const char *title) {
    static const struct {
        const char *word;
        int kind;
    } words[] = {{"frame", COLUMN_FRAME}, {"focus", KEY_FOCUS},    {"dist", KEY_FOCUS}, {"stop", KEY_FSTOP},
                 {"num", KEY_FSTOP},      {"aperture", KEY_FSTOP}, {"iris", KEY_FSTOP}, {"f/", KEY_FSTOP},
                 {"focal", KEY_FOCAL},    {"lens", KEY_FOCAL},     {"zoom", KEY_FOCAL}};
    for (int index = 0; index < COUNT_OF(words); index++)
        if (strcasestr(title, words[index].word))
            return words[index].kind;
    return COLUMN_OTHER;
}

static bool parse_header(const Text *text, Columns *columns, Error *error) {
    int found[COLUMN_OTHER + 1] = {0};
    *columns = (Columns){.count = text->word_count, .named = true};
    for (int index = 0; index < text->word_count; index++) {
        int kind = columns->kinds[index] = column_named(text->words[index]);
        if (found[kind]++ && kind != COLUMN_OTHER)
            return error_set(error, "line %d: \"%s\" is a second column for the %s; keep one",
                             text->line_number, text->words[index],
                             kind == COLUMN_FRAME ? "frame" : track_names[kind]);
        columns->frame = kind == COLUMN_FRAME ? index : columns->frame;
    }
    return found[COLUMN_FRAME] ||
           error_set(error, "line %d is no key, and as a header it has no column called frame",
                     text->line_number);
}

// Cells may hold f/2.8, 85mm or, in a table, 2,8. Three digits after a comma could be thousands, and are
// refused.
static bool parse_cell(const char *cell, int kind, bool in_table, double *value) {
    char *copy = string_copy(cell + (kind == KEY_FSTOP && strncasecmp(cell, "f/", 2) == 0 ? 2 : 0));
    char *comma = strchr(copy, ','), *unit = kind == KEY_FOCAL ? strcasestr(copy, "mm") : NULL;
    if (comma && in_table && (strspn(comma + 1, "0123456789") != 3 || *copy == '0'))
        *comma = '.';
    if (unit && !unit[2])
        unit[unit > copy && unit[-1] == ' ' ? -1 : 0] = '\0';
    bool is_number = parse_number(strcmp(copy, "\u221e") == 0 ? "inf" : copy, value);
    memory_free(copy);
    return is_number;
}

static bool parse_row(const KeyCells *cells, const Columns *columns, Keys *keys, Error *error) {
    const Text *text = &cells->text;
    double frame, value;
    if (text->word_count > columns->count || (text->word_count < 2 && !cells->separator))
        return error_set(error, "line %d has %d word%s; a key is %s", text->line_number, text->word_count,
                         text->word_count == 1 ? "" : "s",
                         columns->named
                             ? "a cell for each column of the header"
                             : "a frame and a focus distance, then optionally an f-stop and a focal length");
    const char *frame_cell = columns->frame < text->word_count ? text->words[columns->frame] : "";
    if (!parse_cell(frame_cell, COLUMN_FRAME, cells->separator, &frame) || !isfinite(frame))
        return error_set(error, "line %d: '%s' is not a frame number", text->line_number, frame_cell);
    for (int index = 0; index < text->word_count; index++) {
        const char *cell = text->words[index];
        int kind = columns->kinds[index];
        if (kind == COLUMN_FRAME || !*cell || strcmp(cell, "-") == 0)
            continue;
        bool is_number = parse_cell(cell, kind, cells->separator, &value);
        if (kind == COLUMN_OTHER && is_number)
            return error_set(error,
                             "line %d: column %d holds a number, but is not called frame, focus, fstop or "
                             "focal; rename it or delete it",
                             text->line_number, index + 1);
        if (kind == COLUMN_OTHER)
            continue;
        if (!is_number || value < LEAST_VALUE || (kind != KEY_FOCUS && value > GREATEST_LENS_VALUE))
            return error_set(error,
                             "line %d: \"%s\" is no %s; give a positive number such as 2.8, or - for none",
                             text->line_number, cell, track_names[kind]);
        APPEND(keys->tracks[kind], keys->counts[kind], (Key){frame, value});
    }
    return true;
}

static int by_frame(const void *first, const void *second) {
    double a = ((const Key *)first)->frame, b = ((const Key *)second)->frame;
    return (a > b) - (a < b);
}

static bool sort_tracks(Keys *keys, Error *error) {
    int total = 0;
    for (int track = 0; track < KEY_TRACKS; track++) {
        Key *list = keys->tracks[track];
        if (!list)
            continue;
        total += keys->counts[track];
        qsort(list, (size_t)keys->counts[track], sizeof *list, by_frame);
        for (int index = 1; index < keys->counts[track]; index++)
            if (list[index].frame == list[index - 1].frame && list[index].value != list[index - 1].value)
                return error_set(error, "frame %.10g has two values for the %s, %g and %g; keep one",
                                 list[index].frame, track_names[track], list[index - 1].value,
                                 list[index].value);
    }
    return total > 0 ||
           error_set(error, "it has no keys; each line is a frame, focus, f-stop and focal length");
}

bool keys_parse(const char *bytes, size_t size, Keys *keys, Error *error) {
    *keys = (Keys){0};
    KeyCells cells;
    if (!key_cells_open(&cells, bytes, size, error))
        return false;
    Columns columns = {{COLUMN_FRAME, KEY_FOCUS, KEY_FSTOP, KEY_FOCAL}, 1 + KEY_TRACKS};
    bool sound = true;
    for (bool has_begun = false; sound && key_cells_next_row(&cells);) {
        has_begun |= !key_cells_are_heading(&cells);
        if (has_begun)
            sound = parse_row(&cells, &columns, keys, error);
        else if (!columns.named && cells.text.word_count > 1) // one cell is a title
            sound = parse_header(&cells.text, &columns, error);
    }
    text_close(&cells.text);
    return sound && sort_tracks(keys, error);
}

bool keys_load(const char *path, Keys *keys, Error *error) {
    char *bytes;
    size_t size;
    *keys = (Keys){0};
    if (!file_read(path, MOST_BYTES, &bytes, &size, error))
        return error_prefix(error, path);
    bool sound = keys_parse(bytes, size, keys, error);
    memory_free(bytes);
    return sound || error_prefix(error, path);
}

void keys_free(Keys *keys) {
    for (int track = 0; track < KEY_TRACKS; track++)
        memory_free(keys->tracks[track]);
}

void keys_check_span(const Keys *keys, const char *path, int first_frame, int last_frame) {
    double first = INFINITY, last = -INFINITY;
    for (int track = 0; track < KEY_TRACKS; track++)
        for (int index = 0; index < keys->counts[track]; index++) {
            first = fmin(first, keys->tracks[track][index].frame);
            last = fmax(last, keys->tracks[track][index].frame);
        }
    if (first > last_frame || last < first_frame)
        warning(
            "%s: its keys run from frame %.10g to %.10g, but the shot from %d to %d, so the lens stays at the %s "
            "key; number them alike",
            path, first, last, first_frame, last_frame, last < first_frame ? "last" : "first");
}

// Each value moves evenly as its ring on the lens turns: focus in 1 / distance, and the aperture in stops.
static double blend(KeyTrack track, double from, double to, double amount) {
    if (track == KEY_FOCUS)
        return 1 / ((1 - amount) / from + amount / to);
    return track == KEY_FSTOP ? from * pow(to / from, amount) : from + (to - from) * amount;
}

double keys_value(const Keys *keys, KeyTrack track, double frame) {
    const Key *list = keys->tracks[track];
    if (!list)
        return NAN;
    int before = 0, after = keys->counts[track] - 1;
    if (frame <= list[before].frame || frame >= list[after].frame)
        return list[frame <= list[before].frame ? before : after].value;
    while (after - before > 1) {
        int middle = (before + after) / 2;
        *(list[middle].frame <= frame ? &before : &after) = middle;
    }
    double progress = (frame - list[before].frame) / (list[after].frame - list[before].frame);
    return blend(track, list[before].value, list[after].value, progress * progress * (3 - 2 * progress));
}
