// The names under which layer_find knows a frame's layers.
#pragma once

#include "renderers/roles.h"

typedef struct {
    char **items;
    int count;
} Names;

// The last word of a channel's name before its component and view, or else of its part's name. May be NULL.
char *layer_name_of(const Frame *frame, const Part *part, const Channel *channel);
// Those of all channels, once each.
Names layer_names(const Frame *frame);

// Of a frame with several view layers, those that coc has been run on.
Names view_layers_with_coc(const Frame *frame);

// Of a list with commas, which may be NULL. Blanks after a comma do not count.
Names names_split(const char *list);
// Takes the name, unless it is NULL or there already.
void names_add(Names *names, char *name);
void names_free(Names *names);
