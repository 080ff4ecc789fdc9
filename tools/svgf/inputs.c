#include "inputs.h"

#include "job/steps.h"
#include "kernels/convert.h"
#include "renderers/normals.h"

float inputs_value(const Inputs *inputs, const Channel *channel, int x, int y) {
    float value;
    channel_read_row(channel, inputs->window.x + x, inputs->window.y + y, 1, 0, &value);
    return value;
}

static void find_split(Inputs *inputs, const Frame *frame, const RoleChoices *roles) {
    if (frame_has_had(frame, STEP_RELIGHT)) // the renderer's passes hold the light that it replaced
        return;
    inputs->direct = role_optional(frame, roles, ROLE_DIRECT);
    if (inputs->direct.part) {
        inputs->split = SPLIT_DIRECT;
        return;
    }
    // The passes describe the renderer's own picture, not another that the user points at.
    if (roles->channels[ROLE_COLOR] || roles->files[ROLE_COLOR])
        return;
    inputs->passes = light_passes_find(frame, roles);
    const LobePasses *diffuse = &inputs->passes.lobes[LOBE_DIFFUSE];
    if (diffuse->color.part && diffuse->direct.part && diffuse->indirect.part) {
        inputs->split = SPLIT_LOBES;
        verbose("%s: direct diffuse, indirect diffuse and other light are filtered apart", frame->origin);
    }
}

Inputs inputs_find(const Frame *frame, const RoleChoices *roles, const Settings *settings) {
    Inputs inputs = {.origin = frame->origin};
    inputs.color = role_required(frame, roles, ROLE_COLOR);
    inputs.depth = role_required(frame, roles, ROLE_DEPTH);
    inputs.normal = role_required(frame, roles, ROLE_NORMAL);
    inputs.albedo = role_optional(frame, roles, ROLE_ALBEDO);
    inputs.id = role_optional(frame, roles, ROLE_ID);
    inputs.motion[BACKWARD] = role_optional(frame, roles, ROLE_MOTION);
    inputs.motion[FORWARD] = role_optional(frame, roles, ROLE_FORWARD_MOTION);
    if (settings->preset == PRESET_PAPER) {
        Layer position = role_optional(frame, roles, ROLE_POSITION);
        inputs.position = position.camera_space ? (Layer){0} : position;
    }
    if (settings->split_light)
        find_split(&inputs, frame, roles);

    inputs.window = inputs.color.part->data_window;
    inputs.unsigned_normals = normals_are_unsigned(inputs.normal.channels);
    inputs.camera = camera_read(frame, inputs.color.part);
    // Without a lens, distance along the ray will do: only neighbours' depths are ever compared.
    DepthType type = settings->depth_type < 0 ? DEPTH_UNKNOWN : (DepthType)settings->depth_type;
    if (!camera_depth_encoding(&inputs.camera, &inputs.depth, type, &inputs.depth_encoding))
        inputs.depth_encoding = (DepthEncoding){.type = DEPTH_PLANAR};
    return inputs;
}
