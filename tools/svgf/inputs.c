#include "inputs.h"

#include "base/memory.h"
#include "job/steps.h"
#include "kernels/digest.h"
#include "renderers/normals.h"

static Treatment treatment_of(const Aov *aov, int component) {
    return aov->kind == AOV_LOBE_COLOR ? AS_TINT : aov->layer.channels[2] ? (Treatment)component : AS_ALPHA;
}

// A Cryptomatte's ids cannot be averaged, so it passes through.
static void find_passes(Inputs *inputs, const Frame *frame, const RoleChoices *roles,
                        const Settings *settings) {
    inputs->aovs = aovs_choose(frame, roles, settings->aovs, settings->aov_count);
    int *firsts = NEW_ARRAY(int, inputs->aovs.count);
    for (int index = 0; index < inputs->aovs.count; index++) {
        const Aov *aov = &inputs->aovs.items[index];
        firsts[index] = inputs->pass_count;
        for (int component = 0;
             aov->kind != AOV_CRYPTOMATTE && component < 4 && aov->layer.channels[component]; component++) {
            bool divided = aov->kind == AOV_LOBE_LIGHT && component < 3;
            APPEND(inputs->passes, inputs->pass_count,
                   (PassChannel){
                       aov->layer.channels[component], digest_of_text(aov->name).low + (uint64_t)component,
                       treatment_of(aov, component), index, divided ? firsts[aov->color] + component : -1});
        }
    }
    memory_free(firsts);
}

void inputs_free(Inputs *inputs) {
    aovs_free(&inputs->aovs);
    memory_free(inputs->passes);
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
    inputs->lobes = light_passes_find(frame, roles);
    const LobePasses *diffuse = &inputs->lobes.lobes[LOBE_DIFFUSE];
    if (diffuse->color.part && diffuse->direct.part && diffuse->indirect.part) {
        inputs->split = SPLIT_LOBES;
        verbose("%s: direct diffuse, indirect diffuse and other light are filtered apart", frame->origin);
    }
}

Inputs inputs_find(const Frame *frame, const RoleChoices *roles, const Settings *settings) {
    Inputs inputs = {.origin = frame->origin};
    inputs.color = role_required(frame, roles, ROLE_COLOR);
    bool paper = settings->preset == PRESET_PAPER;
    inputs.depth = (paper ? role_required : role_optional)(frame, roles, ROLE_DEPTH);
    inputs.normal = (paper ? role_required : role_optional)(frame, roles, ROLE_NORMAL);
    inputs.albedo = role_optional(frame, roles, ROLE_ALBEDO);
    inputs.id = role_optional(frame, roles, ROLE_ID);
    inputs.motion[BACKWARD] = role_optional(frame, roles, ROLE_MOTION);
    inputs.motion[FORWARD] = role_optional(frame, roles, ROLE_FORWARD_MOTION);
    if (paper) {
        Layer position = role_optional(frame, roles, ROLE_POSITION);
        inputs.position = position.camera_space ? (Layer){0} : position;
    }
    if (paper && settings->split_light)
        find_split(&inputs, frame, roles);
    if (settings->aov_count)
        find_passes(&inputs, frame, roles, settings);

    inputs.samples = stated_samples(frame);
    inputs.window = inputs.color.part->data_window;
    inputs.unsigned_normals = inputs.normal.part && normals_are_unsigned(inputs.normal.channels);
    inputs.camera = camera_read(frame, inputs.color.part);
    // Without a lens, distance along the ray will do: only neighbours' depths are ever compared.
    DepthType type = settings->depth_type < 0 ? DEPTH_UNKNOWN : (DepthType)settings->depth_type;
    if (inputs.depth.part &&
        !camera_depth_encoding(&inputs.camera, &inputs.depth, type, &inputs.depth_encoding))
        inputs.depth_encoding = (DepthEncoding){.type = DEPTH_PLANAR};
    return inputs;
}
