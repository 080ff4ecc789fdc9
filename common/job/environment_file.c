#include "job/environment_file.h"

#include <string.h>

#include "base/memory.h"
#include "job/frame_file.h"
#include "kernels/convert.h"
#include "renderers/roles.h"

// OpenEXR's attribute knows only the first two layouts, which it numbers as we do.
#define STANDARD_ATTRIBUTE "envmap"
#define ROUND_ATTRIBUTE "postlens/envmap"

static bool is_round(int layout) {
    return layout == LAYOUT_SPHERE || layout == LAYOUT_PARABOLOID;
}

void environment_mark(Part *part, EnvironmentLayout layout) {
    attributes_remove(&part->attributes, STANDARD_ATTRIBUTE);
    attributes_remove(&part->attributes, ROUND_ATTRIBUTE);
    attributes_remove(&part->attributes, "wrapmodes");
    unsigned char number = (unsigned char)layout;
    if (is_round(layout))
        attributes_set_string(&part->attributes, ROUND_ATTRIBUTE, layout_names[layout]);
    else
        attributes_set(&part->attributes, STANDARD_ATTRIBUTE, "envmap", &number, 1);
}

static int marked_layout(const Part *part) {
    unsigned char number;
    if (attributes_get(&part->attributes, STANDARD_ATTRIBUTE, "envmap", &number, 1) && number <= LAYOUT_CUBE)
        return number;
    const char *name = attributes_string(&part->attributes, ROUND_ATTRIBUTE);
    for (int layout = 0; name && layout < LAYOUT_COUNT; layout++)
        if (strcmp(name, layout_names[layout]) == 0)
            return layout;
    return LAYOUT_UNSTATED;
}

// A square could be a mirror ball, an angular map or a fisheye, so only these two are guessed.
static int suggested_layout(Box window) {
    if (window.width / 2 == window.height || window.width == 2 * window.height - 1)
        return LAYOUT_LATLONG;
    return window.height == 6 * window.width ? LAYOUT_CUBE : LAYOUT_UNSTATED;
}

// The box around a ball that was rendered or cut out with a transparent margin.
static Box opaque_bounds(const Channel *alpha, Box region) {
    Box bounds = {0};
    float *row = NEW_ARRAY(float, region.width);
    for (int y = region.y; y < region.y + region.height; y++) {
        channel_read_row(alpha, region.x, y, region.width, 0, row);
        int first = 0, end = region.width;
        while (first < end && row[first] < 0.5f)
            first++;
        while (first < end && row[end - 1] < 0.5f)
            end--;
        bounds = box_union(bounds, (Box){region.x + first, y, end - first, 1});
    }
    memory_free(row);
    return box_is_empty(bounds) ? region : bounds;
}

bool environment_locate(const Part *part, int stated_layout, StoredEnvironment *stored, Error *error) {
    // OpenEXR lays its maps over the data window. In any other file that may be cropped or overscanned.
    int marked = marked_layout(part);
    Box region = marked == LAYOUT_UNSTATED ? part->display_window : part->data_window;
    int layout = stated_layout != LAYOUT_UNSTATED ? stated_layout
                 : marked != LAYOUT_UNSTATED      ? marked
                                                  : suggested_layout(region);
    if (layout == LAYOUT_UNSTATED)
        return error_set(error,
                         "no envmap attribute, and %dx%d is the shape of neither a latitude-longitude map "
                         "(2:1) nor a cube (1:6); name the layout with envmap --from",
                         region.width, region.height);
    *stored =
        (StoredEnvironment){.side_by_side = layout == LAYOUT_PARABOLOID && region.width == 2 * region.height,
                            .bare_rim = is_round(layout) && layout != marked};
    const Channel *alpha = part_find_channel(part, "A");
    if (layout == LAYOUT_SPHERE && stored->bare_rim && alpha)
        region = opaque_bounds(alpha, region);
    stored->region = region;
    stored->shape = stored->side_by_side ? shape_of_width(layout, region.height)
                                         : (EnvironmentShape){layout, region.width, region.height};
    int faces = layout_faces(layout);
    if (faces > 1 && stored->shape.height != faces * stored->shape.width)
        return error_set(error,
                         "a %s map is %d squares, one above the other, which %dx%d is not; check the layout",
                         layout_names[layout], faces, region.width, region.height);
    return memory_admits((double)region.width * region.height * sizeof(Texel), "the environment map", error);
}

static bool environment_of(const Frame *frame, Environment *environment, Error *error) {
    if (frame->format != FORMAT_EXR)
        return error_set(error, "a PNG holds no linear light; give an EXR file");
    Layer color;
    if (!role_find(frame, &(RoleChoices){0}, ROLE_COLOR, &color, error))
        return false;
    if (!color.part)
        return error_set(error, "no colour channels; give an RGB environment map");
    StoredEnvironment stored;
    if (!environment_locate(color.part, LAYOUT_UNSTATED, &stored, error))
        return false;
    *environment = environment_read(&stored, color.channels, 0);
    return true;
}

bool environment_load(const char *path, Environment *environment, Error *error) {
    Frame *frame = frame_load(path, error);
    if (!frame)
        return false;
    bool good = environment_of(frame, environment, error);
    frame_free(frame);
    return good || error_prefix(error, path);
}
