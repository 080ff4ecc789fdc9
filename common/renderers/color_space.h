// What a header says about the colour space of its pixels.
#pragma once

#include "base/error.h"
#include "color/display.h"
#include "image/attributes.h"

// A linear space, named as people and programs do: "ACEScg", "Rec.709", "lin_ap1_scene", "Linear P3-D65".
// NULL for anything else, encoded spaces such as "ACEScct" and "sRGB - Texture" included.
const Primaries *color_space_named(const char *name);

typedef struct {
    Primaries primaries;   // Rec.709, EXR's default, when the header says nothing
    const char *attribute; // that said so, or NULL
    const char *name;      // that the header gives the space, understood or not; may be NULL
    const char *dissenter; // another attribute that says otherwise, or NULL
    bool display_encoded;  // the header calls the pixels a finished picture
} ColorSpace;

// Believes colorInteropID, then chromaticities, then a renderer's own attribute. Fails when the header
// describes a space and none of its descriptions is understood.
bool color_space_find(const Attributes *attributes, ColorSpace *space, Error *error);

// Replaces all of those attributes by this display's, or by the mark for values that are no colours (NULL).
void color_space_mark(Attributes *attributes, const Display *display);
// The same for a picture whose display is none of ours.
void color_space_mark_unknown(Attributes *attributes);
