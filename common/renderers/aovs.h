// Which layers --aov names, and what kind of thing each holds.
#pragma once

#include "renderers/roles.h"

typedef enum {
    AOV_LIGHT,      // a part of the picture's light: a lobe, an emitter or a light group
    AOV_LOBE_LIGHT, // Cycles' DiffDir and the like, which are light once multiplied by their colour pass
    AOV_LOBE_COLOR, // DiffCol and the like
    AOV_CRYPTOMATTE,
    AOV_OTHER // anything else that was asked for by name
} AovKind;

typedef struct {
    char *name; // for layer_find. A Cryptomatte's lacks its digits
    AovKind kind;
    Layer layer; // a Cryptomatte's first
    int color;   // of AOV_LOBE_LIGHT: the index of its colour pass, which comes earlier in the list
    // Light of the same set adds up: Cycles' passes are one set, and so is each choice of layers that was
    // found to sum to the colour. The remaining light is AOV_SET_REST. Other kinds are in AOV_SET_NONE.
    int set;
} Aov;

enum { AOV_SET_NONE, AOV_SET_REST, AOV_SET_CYCLES, AOV_SET_FIRST_FOUND };

typedef struct {
    Aov *items;
    int count;
} AovList;

// Each request is layers joined by commas, looked up in the chosen view and the colour's view layer. "all"
// stands for every Cryptomatte, every layer whose name marks it as light, and layers of any name that sum to
// the colour. One of Cycles' passes brings the rest of its lobe. No layer is listed twice, and the colour
// never. Fails with a line that names the frame when a layer is missing or holds whole numbers.
AovList aovs_choose(const Frame *frame, const RoleChoices *roles, const char *const *requests, int count);
void aovs_free(AovList *aovs);

// The layer of this name, whose part is NULL if there is none. Fails if the name is ambiguous.
Layer layer_optional(const Frame *frame, const RoleChoices *roles, const char *name);
// The same, but fails unless it exists and holds floats.
Layer aov_required(const Frame *frame, const RoleChoices *roles, const char *name);

// A channel of a light pass that is neither a view's colour nor in the list, which may be NULL; else NULL.
const Channel *aov_left_out(const Frame *frame, const RoleChoices *roles, const AovList *chosen);
