// The layers of a Cryptomatte: NAME00, NAME01, ..., each with the id and coverage of two ranks.
#pragma once

#include "renderers/roles.h"

enum { CRYPTOMATTE_MOST_LAYERS = 32 };

// For the name of one such layer, the length of NAME; for any other, 0.
int cryptomatte_name_length(const Frame *frame, const char *layer_name);
// Whether it is the JSON object that gives the id of each name.
bool is_cryptomatte_manifest(const Attribute *attribute);
// Returns how many layers there are.
int cryptomatte_layers(const Frame *frame, const RoleChoices *roles, const char *name,
                       Layer layers[CRYPTOMATTE_MOST_LAYERS]);
