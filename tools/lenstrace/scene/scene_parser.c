#include "scene_parser.h"

#include <string.h>

#include "base/memory.h"

const char *parser_path(Parser *parser, const char *name) {
    Scene *scene = parser->scene;
    APPEND(scene->files, scene->file_count,
           string_format("%s%s", name[0] == '/' ? "" : parser->folder, name));
    return scene->files[scene->file_count - 1];
}

bool parser_blame_line(Parser *parser) {
    Error cause = *parser->error;
    return REFUSE(parser, "%s", cause.message);
}

// The line that a key follows is itself a key, at frame 1, unless the first key is no later than that.
bool parser_add_key(Parser *parser, Track *track, Key key, const TextField *fields) {
    int last = track->keys[track->count - 1].frame;
    if (key.frame <= last && parser->has_keys)
        return REFUSE(parser, "frame %d comes after frame %d; put the keys in rising order", key.frame, last);
    if (key.frame <= last)
        track->count = 0;
    key.ease = text_field_given(fields, "ease");
    APPEND(track->keys, track->count, key);
    parser->has_keys = true;
    return true;
}
