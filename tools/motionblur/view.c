#include "view.h"

#include "base/memory.h"
#include "optics/filtered_depth.h"
#include "paths.h"
#include "stored.h"

View view_find(const Frame *frame, const RoleChoices *roles, const Settings *settings) {
    View view = {frame};
    if (!frame)
        return view;
    view.color = role_required(frame, roles, ROLE_COLOR);
    view.motion[BACKWARD] = role_optional(frame, roles, ROLE_MOTION);
    view.motion[FORWARD] = role_optional(frame, roles, ROLE_FORWARD_MOTION);
    if (!view.motion[BACKWARD].part && !view.motion[FORWARD].part)
        fail("%s: no motion vectors; render a vector pass, or name its channels with --motion",
             frame->origin);
    view.depth = role_required(frame, roles, ROLE_DEPTH);
    view.camera = camera_read(frame, view.color.part);
    // Without a lens, distance along the ray will do: it puts the surfaces of each pixel in the same order.
    DepthType type = settings->depth_type < 0 ? DEPTH_UNKNOWN : (DepthType)settings->depth_type;
    if (!camera_depth_encoding(&view.camera, &view.depth, type, &view.encoding))
        view.encoding = (DepthEncoding){.type = DEPTH_PLANAR};
    memcpy(view.encoding.ends, settings->clip, sizeof settings->clip);
    return view;
}

void view_read_depth(View *view, Box window, bool is_neighbour) {
    view_free(view);
    view->window = window;
    const Channel *depth = view->depth.channels[0];
    DepthType type = view->encoding.type;
    if (type == DEPTH_PLANAR || type == DEPTH_DISTANCE)
        depth =
            depth_mend(depth, view->color.channels[3], view->color.part->data_window, false, &view->mended);
    view->depths = (DepthValues){*depth};
    if (is_neighbour && type == DEPTH_PLANAR && depth->type != PIXEL_UINT &&
        box_contains(depth->window, window))
        return;
    view->nearness = SIMD(nearness_read)(depth, &view->encoding, window);
    view->depths = (DepthValues){plane_as_channel(&view->nearness, window), true};
}

void view_free(View *view) {
    plane_free(&view->nearness);
    memory_free(view->mended.storage);
    view->mended = (Channel){0};
}

static float nearness_at(const View *view, int x, int y) {
    return stored_nearness(&view->depths, view->window.x + x, view->window.y + y);
}

static Guide read_guide(const void *source, int x, int y) {
    const View *view = source;
    Guide guide = {.nearness = nearness_at(view, x, y)};
    for (int channel = 0; channel < 3; channel++) {
        float value = clamp_float(
            stored_value(view->color.channels[channel], view->window.x + x, view->window.y + y), 0, 1e6f);
        guide.values[channel] = 2 * sqrtf(value / (1 + value));
    }
    return guide;
}

// The nearest of nine, which does not flicker where depth is sampled at a new place in each frame.
static Guide read_depth_guide(const void *source, int x, int y) {
    Guide guide = {0};
    for (int tap = 0; tap < 9; tap++)
        guide.nearness = max_float(guide.nearness, nearness_at(source, x + tap % 3 - 1, y + tap / 3 - 1));
    return guide;
}

Guides view_guides(const View *view) {
    return (Guides){view->window, read_guide, view};
}

Guides view_depth_guides(const View *view) {
    return (Guides){view->window, read_depth_guide, view};
}
