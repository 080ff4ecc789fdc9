#include "cli/aperture_options.h"

#include <math.h>

#include "base/memory.h"
#include "job/source.h"
#include "kernels/convert.h"

static struct {
    int blades;
    double rotation, roundness, squeeze, cats_eye, rim, fringe;
    const char *picture;
} given = {.blades = -1};

const Option aperture_options[] = {
    {"blades", "N", "sides of the aperture, from 3; 0 is a disc (the header's, or 0)",
     .integer = &given.blades, .maximum = APERTURE_MOST_BLADES},
    {"rotation", "DEG",
     "turn the aperture anticlockwise; at 0 a flat side faces right behind the focus plane (the header's, or 0)",
     .number = &given.rotation},
    {"roundness", "AMOUNT", "bow the blades, from straight (0) to a disc (1)", "0",
     .number = &given.roundness, .maximum = 1},
    {"squeeze", "RATIO",
     "anamorphic ovals: the blur's height over its width; the height is kept (the header's, or 1)",
     .number = &given.squeeze, .minimum = 0.25, .maximum = 4},
    {"aperture", "FILE", "an EXR or PNG picture of the aperture, bright where it is open; it may be coloured",
     .text = &given.picture, .is_file = true},
    {"cats-eye", "AMOUNT", "how much the barrel cuts the shape toward the frame's corners", "0",
     .number = &given.cats_eye, .maximum = 1},
    {"rim", "AMOUNT", "a soft (-1), even (0) or bright (1) edge", "0", .number = &given.rim, .minimum = -1,
     .maximum = 1},
    {"fringe", "FRACTION", "colour fringing: red blurs this much wider, and blue narrower", "0",
     .number = &given.fringe, .minimum = -0.5, .maximum = 0.5},
    {0},
};

// R, G and B over the display window. A PNG's values count as stored, as a matte's do.
static void read_transmission(const Frame *frame, Plane planes[4]) {
    Layer color = role_required(frame, &(RoleChoices){0}, ROLE_COLOR);
    Box window = color.part->display_window;
    Error error;
    if (!memory_admits(4.0 * sizeof(float) * window.width * window.height, "its display window", &error))
        fail("%s: %s", frame->origin, error.message);
    bool has_straight_alpha = frame->format == FORMAT_PNG && color.channels[3];

    for (int index = 0; index < 3 + has_straight_alpha; index++)
        planes[index] = channel_to_plane(color.channels[index], window, 0);
    for (int index = 0; has_straight_alpha && index < 3; index++)
        for (int y = 0; y < window.height; y++)
            for (int x = 0; x < window.width; x++)
                plane_row(&planes[index], y)[x] *= plane_row(&planes[3], y)[x];
}

static void load_picture(Aperture *aperture, const char *path) {
    Error error;
    Frame *frame = frame_load(path, &error);
    if (!frame)
        fail("%s", error.message);
    Plane transmission[4] = {0};
    read_transmission(frame, transmission);
    bool is_open = aperture_set_colors(aperture, transmission);
    planes_free(transmission, 4);
    frame_free(frame);
    if (!is_open)
        fail("%s: the aperture picture is all black; paint the opening white", path);
}

Aperture aperture_from_options(void) {
    if (given.blades == 1 || given.blades == 2)
        fail_usage("--blades %d makes no shape; give 3 to %d, or 0 for a disc", given.blades,
                   APERTURE_MOST_BLADES);
    if (given.blades > 0 && given.picture)
        fail_usage("--blades and --aperture both give the shape; keep one");
    Aperture aperture = {.blades = max_int(given.blades, 0),
                         .rotation =
                             isnan(given.rotation) ? 0 : (float)fmod(given.rotation, 360) * (PI / 180),
                         .roundness = (float)given.roundness,
                         .squeeze = isnan(given.squeeze) ? 1 : (float)given.squeeze,
                         .cats_eye = (float)given.cats_eye,
                         .rim = (float)given.rim,
                         .fringe = (float)given.fringe,
                         .blades_unsaid = given.blades < 0 && !given.picture,
                         .rotation_unsaid = isnan(given.rotation) && !given.picture,
                         .squeeze_unsaid = isnan(given.squeeze)};
    if (given.picture)
        load_picture(&aperture, given.picture);
    return aperture;
}
