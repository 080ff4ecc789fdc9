#include "passes.h"

#include <string.h>

#include "renderers/normals.h"

static VectorPass vector_pass(const Layer *layer, const Camera *camera, const View *view, bool is_position) {
    VectorPass pass = {{layer->channels[0], layer->channels[1], layer->channels[2]}, view->axes, .scale = 1};
    if (layer->camera_space)
        pass.axes = (Basis){{1, 0, 0}, {0, 1, 0}, {0, 0, camera->mirrored_z ? -1 : 1}};
    else if (is_position)
        pass.origin = view->eye;
    return pass;
}

static void find_geometry(const Frame *frame, const RoleChoices *choices, const PassOptions *options,
                          GBuffer *gbuffer) {
    Layer normal = role_required(frame, choices, ROLE_NORMAL), position = {0};
    if (!choices->channels[ROLE_DEPTH] || choices->channels[ROLE_POSITION] || choices->files[ROLE_POSITION])
        position = role_optional(frame, choices, ROLE_POSITION);
    Layer depth = position.part ? role_optional(frame, choices, ROLE_DEPTH) : role_true_depth(frame, choices);

    Error error;
    Camera camera = camera_read(frame, normal.part);
    if (!camera.renderer)
        camera.renderer = normal.renderer;
    if (!view_find(&options->view, &camera, normal.part, &gbuffer->view, &error))
        fail("%s: %s", frame->origin, error.message);
    if (!gbuffer->view.has_projection && (!position.part || options->draws_background))
        fail("%s: the header does not say how wide the camera sees; give --fov or --focal", frame->origin);

    gbuffer->normal = vector_pass(&normal, &camera, &gbuffer->view, false);
    if (normals_are_unsigned(normal.channels)) {
        verbose("normals are stored over 0..1");
        gbuffer->normal.scale = 2;
        gbuffer->normal.offset = -1;
    }
    gbuffer->position = vector_pass(&position, &camera, &gbuffer->view, true);
    gbuffer->depth = depth.channels[0];
    if (!depth.part || position.part) // beside a position, depth only marks the sky
        return;
    DepthType type = options->depth_type < 0 ? DEPTH_UNKNOWN : (DepthType)options->depth_type;
    camera_depth_encoding(&camera, &depth, type, &gbuffer->depth_encoding);
    if (type == DEPTH_UNKNOWN && depth.unsure)
        fail("%s: renderers differ in what they keep in %s; say which with --depth-type", frame->origin,
             gbuffer->depth->name);
    for (int end = 0; end < options->clip.count; end++)
        gbuffer->depth_encoding.ends[end] = (float)options->clip.values[end];
}

static void find_color(Frame *frame, const RoleChoices *choices, GBuffer *gbuffer) {
    Layer color = role_optional(frame, choices, ROLE_COLOR);
    Part *part = color.part ? color.part : frame->parts[0];
    bool has_rgb = color.part && color.channels[0] != color.channels[1];
    memcpy(gbuffer->old_color, color.channels, sizeof color.channels);
    gbuffer->window = part->data_window;
    for (int index = 0; index < 3; index++) {
        const char *name = (const char *[]){"R", "G", "B"}[index];
        if (!has_rgb && part_find_channel(part, name))
            fail("%s: no colour to replace, and %s is taken; name the channels with --color", frame->origin,
                 name);
        gbuffer->color[index] = has_rgb ? color.channels[index] : part_add_channel(part, name, PIXEL_HALF);
    }
}

GBuffer passes_find(Frame *frame, const RoleChoices *choices, const PassOptions *options) {
    GBuffer gbuffer = {0};
    find_geometry(frame, choices, options, &gbuffer);
    memcpy(gbuffer.albedo, role_required(frame, choices, ROLE_ALBEDO).channels, sizeof gbuffer.albedo);
    gbuffer.roughness =
        (MaterialPass){role_optional(frame, choices, ROLE_ROUGHNESS).channels[0], (float)options->roughness};
    gbuffer.metalness =
        (MaterialPass){role_optional(frame, choices, ROLE_METALNESS).channels[0], (float)options->metalness};
    find_color(frame, choices, &gbuffer);
    return gbuffer;
}
