// What the parts of the scene file's parser share.
#pragma once

#include "base/text_fields.h"
#include "scene.h"

// The smallest radius, scale or distance, in metres.
#define SMALLEST_LENGTH 1e-6
#define LENGTH_RANGE .minimum = SMALLEST_LENGTH, .maximum = FIELD_LARGEST

typedef struct {
    Text text;
    const char *folder;
    Scene *scene;
    Error *error;
    void *materials, *mesh_files;                                 // search trees of Named
    enum { SUBJECT_NONE, SUBJECT_CAMERA, SUBJECT_MODEL } subject; // that `key` and `repeat` apply to
    int first_repeated;                                           // the object that the last model began with
    bool has_keys;                                                // the subject does
    bool has_render, has_sky;
} Parser;

// Always returns false.
#define REFUSE(parser, format, ...)                                                                          \
    error_set((parser)->error, "line %d: " format, (parser)->text.line_number, ##__VA_ARGS__)

// The path of a file that the scene names, which the scene owns.
const char *parser_path(Parser *parser, const char *name);
// Puts the line's number before the error that another file gave. Returns false.
bool parser_blame_line(Parser *parser);

// In scene_objects.c.
bool parse_material(Parser *parser);
bool parse_model(Parser *parser, Shape shape);
bool parse_model_key(Parser *parser);
bool parse_repeat(Parser *parser);
void parser_forget_names(Parser *parser);

#define COLOR_FIELD(largest) .count = 3, .maximum = (largest)

// A pose's table starts with the fields that only its `key` lines have.
enum { KEY_FIELD_COUNT = 2 };
#define KEY_FIELDS(key)                                                                                      \
    {"frame", .integer = &(key).frame, .required = true}, {                                                  \
        "ease"                                                                                               \
    }
bool parser_add_key(Parser *parser, Track *track, Key key, const TextField *fields);
