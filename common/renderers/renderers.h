// What each renderer calls its passes and lens values, and what it means by them. docs/renderers.md says
// how well each entry is known.
#pragma once

#include "renderers/roles.h"

typedef enum {
    PASS_MARKED = 1 << 0,          // the name means this only in a frame that shows its renderer
    PASS_EXACT = 1 << 1,           // only under this very spelling
    PASS_UNSURE = 1 << 2,          // the depth type, or the motion's sign and scale, may be otherwise
    PASS_CAMERA_SPACE = 1 << 3,    // of normals and positions
    PASS_SECOND_PAIR = 1 << 4,     // motion in the third and fourth components
    PASS_LOOSE_ALPHA = 1 << 5,     // alpha lies outside the layer
    PASS_ONLY_A_GUIDE = 1 << 6,    // see Layer
    PASS_ELSEWHERE_LIGHT = 1 << 7, // other renderers give the name to a light pass
} PassTrait;

#define ANY_LAYER "*"

typedef struct {
    Role role;
    const char *name; // a layer or a channel; "" is no layer, and ANY_LAYER one that no other pass names
    unsigned traits;
    const char *components; // the layer's own, when they tell it from another of that name
    DepthType depth_type;
    float motion_scale[2];
} Pass;

typedef enum {
    LENS_FOCAL,
    LENS_FSTOP,
    LENS_FOCUS,
    LENS_SENSOR,
    LENS_FIELD_OF_VIEW,
    LENS_VALUE_COUNT
} LensValue;

typedef struct {
    const char *name;
    double scale; // to millimetres, degrees across the frame, or scene units for the focus
} LensAttribute;

typedef struct {
    const char *name;
    const char *header_marks[5];             // beginnings of attribute names; after "=", of a string's value
    const char *channel_marks[4];            // endings of channel names
    double meters_per_unit;                  // 0 when each scene chooses its own
    LensAttribute lens[LENS_VALUE_COUNT][2]; // a name, and the one that other versions use
    const Pass *passes;                      // better ones first; ends with a NULL name
    // A focal length and a film width in some other unit, whose ratio alone is known. A NULL width is 1.
    const char *focal_ratio[2];
    const char *projection_attribute; // above 0 for a camera that is not perspective
    bool may_scale_depth;             // to 0..1, under any name
    bool has_part_for_each_pass;      // and cannot read a part that holds more
    bool transposes_matrices, always_filters_depth;
} Renderer;

// The first holds the native names and those that many programs share, and has no name itself.
extern const Renderer renderers[];
extern const int renderer_count;

// Whether a layer's name says that it is part of the picture's light: a lobe, an emitter or a light group.
bool is_light_pass_name(const char *path);

// NULL when the frame does not show who made it. The last also goes by telltale channels.
const Renderer *renderer_from_header(const Frame *frame);
const Renderer *renderer_from_part(const Part *part);
const Renderer *renderer_of(const Frame *frame);
