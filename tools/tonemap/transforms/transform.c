#include "transform.h"

#include <math.h>

#include "agx.h"
#include "base/memory.h"

#define HABLE_WHITE 11.2f

Transform *transform_new(TransformSettings settings) {
    const Display *display = &displays[settings.display];
    Transform *transform = NEW(Transform);
    if (settings.white == 0)
        settings.white = settings.operator_kind == OPERATOR_HABLE ? HABLE_WHITE : INFINITY;
    transform->settings = settings;
    switch (settings.operator_kind) {
    case OPERATOR_ACES1:
        transform->input = &primaries_ap0;
        aces1_setup(&transform->aces1, display, settings.peak);
        break;
    case OPERATOR_ACES2:
        transform->input = &primaries_ap1;
        SIMD(aces2_setup)(&transform->aces2, display->primaries, settings.peak);
        break;
    case OPERATOR_AGX:
        agx_setup(&transform->agx);
        __attribute__((fallthrough));
    case OPERATOR_NEUTRAL:
        transform->input = &primaries_rec709;
        transform->converts = display->primaries != &primaries_rec709;
        transform->to_display = primaries_conversion(&primaries_rec709, display->primaries);
        break;
    case OPERATOR_NONE:
        break;
    default:
        transform->input = display->primaries;
    }
    return transform;
}
