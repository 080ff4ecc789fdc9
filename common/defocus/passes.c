#include "defocus/passes.h"

#include "base/memory.h"
#include "defocus/cryptomatte.h"
#include "renderers/aov_sums.h"

static Payload read_payload(const PayloadBlur *blur, int source, const char *name) {
    const Frame *frame = blur->sources[source].frame;
    Payload payload = {.layer = aov_required(frame, blur->sources[source].roles, name)};
    long replaced = 0;
    for (int channel = 0; channel < 4; channel++)
        payload.planes[channel] = canvas_read(&blur->canvas, payload.layer.channels[channel], &replaced);
    if (replaced)
        warning("%s: %ld NaN or infinite values of %s kept out of the blur", frame->origin, replaced, name);
    return payload;
}

static void multiply(const Plane light[4], const Plane color[4]) {
    for (int channel = 0; channel < 3; channel++) {
#pragma omp parallel for
        for (int y = 0; y < light->height; y++)
#pragma omp simd
            for (int x = 0; x < light->width; x++)
                plane_row(&light[channel], y)[x] *= plane_row(&color[channel], y)[x];
        plane_extend_edges(&light[channel]);
    }
}

static void divide(const Plane light[4], const Plane color[4]) {
#pragma omp parallel for
    for (int y = 0; y < light->height; y++)
        for (int channel = 0; channel < 3; channel++)
            lobe_divide_row(plane_row(&light[channel], y), plane_row(&color[channel], y), light->width);
}

static bool has_negatives(const Plane planes[3]) {
    float least = 0;
#pragma omp parallel for reduction(min : least)
    for (int y = 0; y < planes->height; y++)
        for (int channel = 0; channel < 3; channel++)
#pragma omp simd reduction(min : least)
            for (int x = 0; x < planes->width; x++)
                least = min_float(least, plane_row(&planes[channel], y)[x]);
    return least < 0;
}

// Returns whether the layer had negative values to begin with.
static bool blur_layer(const PayloadBlur *blur, const AovList *aovs, const Aov *aov, Plane result[4]) {
    Payload *payloads = NEW_ARRAY(Payload, blur->source_count);
    bool is_signed = false;
    for (int source = 0; source < blur->source_count; source++) {
        payloads[source] = read_payload(blur, source, aov->name);
        if (aov->kind == AOV_LOBE_LIGHT) {
            Payload color = read_payload(blur, source, aovs->items[aov->color].name);
            multiply(payloads[source].planes, color.planes);
            planes_free(color.planes, 4);
            payloads[source].layer = (Layer){0};
        }
        is_signed |= has_negatives(payloads[source].planes);
    }
    blur->blur(blur->context, payloads, aov->layer.channels[2] ? PAYLOAD_LIGHT : PAYLOAD_COVERAGE, result);
    for (int source = 0; source < blur->source_count; source++)
        planes_free(payloads[source].planes, 4);
    memory_free(payloads);
    return is_signed;
}

// Cycles divides light by its colour pass, and the blur of a product is not the product of the blurs. So the
// products are blurred, and divided again by the blurred colour: the usual formula still gives the picture.
static void blur_with_its_light(const PayloadBlur *blur, const AovList *aovs, int first, bool *is_signed) {
    Plane own[4], light[4];
    is_signed[first] = blur_layer(blur, aovs, &aovs->items[first], own);
    for (int index = first + 1; index < aovs->count && aovs->items[index].kind == AOV_LOBE_LIGHT; index++) {
        is_signed[index] = blur_layer(blur, aovs, &aovs->items[index], light);
        divide(light, own);
        canvas_write(&blur->canvas, &aovs->items[index].layer, light);
        planes_free(light, 4);
    }
    canvas_write(&blur->canvas, &aovs->items[first].layer, own);
    planes_free(own, 4);
}

void passes_blur(const PayloadBlur *blur, const AovList *aovs) {
    bool *is_signed = NEW_ARRAY(bool, aovs->count);
    for (int index = 0; index < aovs->count; index++) {
        if (aovs->items[index].kind == AOV_CRYPTOMATTE)
            cryptomatte_blur(blur, aovs->items[index].name);
        else if (aovs->items[index].kind != AOV_LOBE_LIGHT)
            blur_with_its_light(blur, aovs, index, is_signed);
    }
    aovs_lift_negatives(aovs, is_signed, blur->canvas.output);
    memory_free(is_signed);
}
