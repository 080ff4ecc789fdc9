// Lens values keyed by frame. Each line is: frame, focus, then optionally f-stop and focal length.
// A header row may name the columns otherwise. A dash or an empty cell leaves a value out of that key.
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef enum { KEY_FOCUS, KEY_FSTOP, KEY_FOCAL, KEY_TRACKS } KeyTrack;

typedef struct {
    double frame, value;
} Key;

typedef struct {
    Key *tracks[KEY_TRACKS]; // each by rising frame
    int counts[KEY_TRACKS];
} Keys;

// The caller frees the keys, after an error too.
bool keys_parse(const char *bytes, size_t size, Keys *keys, Error *error);
bool keys_load(const char *path, Keys *keys, Error *error);
void keys_free(Keys *keys);

// Warns if all the keys lie before the shot, or after it.
void keys_check_span(const Keys *keys, const char *path, int first_frame, int last_frame);
// Eased between keys and held beyond the ends. NAN when the track has no keys.
double keys_value(const Keys *keys, KeyTrack track, double frame);
