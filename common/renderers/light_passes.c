#include "renderers/light_passes.h"

typedef struct {
    const char *brief, *full;
} PassName;

static const struct {
    PassName direct, indirect, color;
} lobe_names[LOBE_COUNT] = {
    [LOBE_DIFFUSE] = {{"DiffDir", "Diffuse Direct"},
                      {"DiffInd", "Diffuse Indirect"},
                      {"DiffCol", "Diffuse Color"}},
    [LOBE_GLOSSY] = {{"GlossDir", "Glossy Direct"},
                     {"GlossInd", "Glossy Indirect"},
                     {"GlossCol", "Glossy Color"}},
    [LOBE_TRANSMISSION] = {{"TransDir", "Transmission Direct"},
                           {"TransInd", "Transmission Indirect"},
                           {"TransCol", "Transmission Color"}},
};

static Layer find_named(const Frame *frame, const RoleChoices *choices, const char *name) {
    Layer layer;
    Error error;
    if (!layer_find(frame, choices, name, &layer, &error))
        fail("%s: %s", frame->origin, error.message);
    return layer.part && layer.channels[0] && layer.channels[1] && layer.channels[2] ? layer : (Layer){0};
}

static Layer find_pass(const Frame *frame, const RoleChoices *choices, PassName name) {
    Layer layer = find_named(frame, choices, name.brief);
    return layer.part ? layer : find_named(frame, choices, name.full);
}

LightPasses light_passes_find(const Frame *frame, const RoleChoices *choices) {
    LightPasses passes = {
        .emission = find_pass(frame, choices, (PassName){"Emit", "Emission"}),
        .environment = find_pass(frame, choices, (PassName){"Env", "Environment"}),
    };
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++)
        passes.lobes[lobe] = (LobePasses){find_pass(frame, choices, lobe_names[lobe].direct),
                                          find_pass(frame, choices, lobe_names[lobe].indirect),
                                          find_pass(frame, choices, lobe_names[lobe].color)};
    return passes;
}
