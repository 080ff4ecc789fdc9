#include "transform.h"

#include "agx.h"
#include "classic.h"

static void apply_operator(const Transform *transform, Span *span) {
    switch (transform->settings.operator_kind) {
    case OPERATOR_REINHARD:
        SIMD(reinhard_apply)(transform->settings.white, span);
        break;
    case OPERATOR_HABLE:
        SIMD(hable_apply)(transform->settings.white, span);
        break;
    case OPERATOR_ACES1:
        SIMD(aces1_apply)(&transform->aces1, span);
        break;
    case OPERATOR_ACES2:
        SIMD(aces2_apply)(&transform->aces2, span);
        break;
    case OPERATOR_NEUTRAL:
        SIMD(neutral_apply)(span);
        break;
    default:
        break;
    }
    if (transform->converts)
        for (int x = 0; x < span->count; x += LANES)
            span_store(span, x, vcolor_transform(&transform->to_display, span_load(span, x)));
}

static void clamp_signal(Span *span) {
    FOR_EACH_COLOR_VECTOR(at, span)
    vstore(at, vclamp(vload(at), 0, 1));
}

void SIMD(transform_apply)(const Transform *transform, Span *span) {
    TransformSettings settings = transform->settings;
    if (settings.view) {
        SIMD(ocio_cache_apply)(settings.view, span);
        clamp_signal(span);
    } else if (settings.operator_kind == OPERATOR_AGX) {
        SIMD(agx_apply)(&transform->agx, &displays[settings.display], &transform->to_display, span);
    } else if (settings.operator_kind != OPERATOR_NONE) {
        Transfer transfer = displays[settings.display].transfer;
        apply_operator(transform, span);
        FOR_EACH_COLOR_VECTOR(at, span)
        vstore(at, vclamp(vtransfer_encode(transfer, vclamp(vload(at), 0, settings.peak)), 0, 1));
    }
    if (settings.lut) {
        SIMD(cube_apply)(settings.lut, span);
        clamp_signal(span);
    }
}
