#include "renderers/color_space.h"

#include <ctype.h>
#include <string.h>

#include "base/numbers.h"

#define INTEROP_ID "colorInteropID"
#define CHROMATICITIES "chromaticities"

typedef struct {
    char text[256];
} Plain;

// Lower case, with only letters and digits.
static Plain plain(const char *name) {
    Plain result = {0};
    for (size_t length = 0; *name && length + 1 < sizeof result.text; name++)
        if (isalnum((unsigned char)*name))
            result.text[length++] = (char)tolower((unsigned char)*name);
    return result;
}

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

const Primaries *color_space_named(const char *name) {
    static const struct {
        const char *word;
        const Primaries *primaries;
        bool always_linear;
    } spaces[] = {
        {"acescg", &primaries_ap1, true}, {"aces20651", &primaries_ap0, true},
        {"aces2065", &primaries_ap0},     {"ap1", &primaries_ap1},
        {"ap0", &primaries_ap0},          {"rec2020", &primaries_rec2020},
        {"bt2020", &primaries_rec2020},   {"p3d65", &primaries_p3},
        {"displayp3", &primaries_p3},     {"rec709", &primaries_rec709},
        {"bt709", &primaries_rec709},     {"srgb", &primaries_rec709},
        {"xyzd65", &primaries_xyz},       {"adobergb", &primaries_adobe},
    };
    Plain text = plain(name);
    if (strcmp(text.text, "p3") == 0)
        return &primaries_p3;
    for (int index = 0; index < COUNT_OF(spaces); index++) {
        bool is_aces = spaces[index].always_linear && ends_with(text.text, spaces[index].word);
        if (strcmp(text.text, spaces[index].word) == 0 || is_aces ||
            (strstr(text.text, spaces[index].word) && strstr(text.text, "lin")))
            return spaces[index].primaries;
    }
    return NULL;
}

// Such as arnold/color_space, oiio:ColorSpace and unreal/colorSpace/destination; not what a file was read as.
static bool is_renderers_own(const Attribute *attribute) {
    Plain name = plain(attribute->name);
    return strcmp(attribute->type, "string") == 0 && !strstr(name.text, "input") &&
           (ends_with(name.text, "colorspace") || ends_with(name.text, "colorspacedestination"));
}

static bool names_no_primaries(const char *name) {
    static const char *const words[] = {"",         "linear",  "scenelinear", "raw", "data",
                                        "noncolor", "unknown", "none",        "auto"};
    Plain text = plain(name);
    for (int index = 0; index < COUNT_OF(words); index++)
        if (strcmp(text.text, words[index]) == 0)
            return true;
    return false;
}

static void take(ColorSpace *space, const char *attribute, const Primaries *primaries) {
    if (!space->attribute) {
        space->primaries = *primaries;
        space->attribute = attribute;
    } else if (!primaries_equal(&space->primaries, primaries)) {
        space->dissenter = attribute;
    }
}

static bool take_name(ColorSpace *space, const Attribute *attribute, Error *error) {
    if (!attribute || strcmp(attribute->type, "string") != 0 || names_no_primaries(attribute->value))
        return true;
    Plain text = plain(attribute->value);
    // In a header, a bare "sRGB" may mean the curve as well as the primaries.
    const Primaries *primaries = strcmp(text.text, "srgb") == 0 ? NULL : color_space_named(attribute->value);
    if (!space->name && (!space->attribute || !primaries))
        space->name = attribute->value;
    if (!primaries) {
        space->display_encoded |= ends_with(text.text, "display");
        return error_set(error, "%s is '%.80s', which is no known linear colour space", attribute->name,
                         attribute->value);
    }
    take(space, attribute->name, primaries);
    return true;
}

bool color_space_find(const Attributes *attributes, ColorSpace *space, Error *error) {
    *space = (ColorSpace){.primaries = primaries_rec709};
    bool understood = take_name(space, attributes_find(attributes, INTEROP_ID), error);
    Primaries stated;
    if (attributes_get(attributes, CHROMATICITIES, CHROMATICITIES, &stated, sizeof stated)) {
        if (primaries_valid(&stated))
            take(space, CHROMATICITIES, &stated);
        else
            understood = error_set(error, "its chromaticities span no colour space");
    }
    for (int index = 0; index < attributes->count; index++)
        if (is_renderers_own(&attributes->items[index]))
            understood &= take_name(space, &attributes->items[index], error);
    return understood || space->attribute;
}

void color_space_mark(Attributes *attributes, const Display *display) {
    static const char *const untrue[] = {CHROMATICITIES, "acesImageContainerFlag", "adoptedNeutral",
                                         "whiteLuminance"};
    for (int index = 0; index < COUNT_OF(untrue); index++)
        attributes_remove(attributes, untrue[index]);
    for (int index = attributes->count - 1; index >= 0; index--)
        if (is_renderers_own(&attributes->items[index]))
            attributes_remove(attributes, attributes->items[index].name);
    attributes_set_string(attributes, INTEROP_ID, display ? display->interop_id : "data");
    if (display)
        attributes_set(attributes, CHROMATICITIES, CHROMATICITIES, display->primaries, sizeof(Primaries));
}

void color_space_mark_unknown(Attributes *attributes) {
    color_space_mark(attributes, NULL);
    attributes_set_string(attributes, INTEROP_ID, "unknown");
}
