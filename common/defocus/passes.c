#include "defocus/passes.h"

#include "base/memory.h"
#include "defocus/cryptomatte.h"
#include "kernels/convert.h"

// A blurred colour pass is raised to this where it carries light, so that dividing by it can be undone.
#define LEAST_COLOR 1e-4f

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
    for (int y = 0; y < light->height; y++) {
        for (int channel = 0; channel < 3; channel++) {
            float *values = plane_row(&light[channel], y), *divisors = plane_row(&color[channel], y);
#pragma omp simd
            for (int x = 0; x < light->width; x++) {
                float divisor = max_float(divisors[x], LEAST_COLOR);
                divisors[x] = values[x] != 0 ? divisor : divisors[x];
                values[x] /= divisor;
            }
        }
    }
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

typedef struct {
    const Channel *light, *factor; // the factor is a lobe's colour, or NULL
} Term;

// Raises the terms' negative values to 0, and scales their others so that each pixel's sum stays.
static void lift_row(const Term *terms, int count, Box row, const Plane *scratch) {
    float *sum = plane_row(scratch, count), *positive = plane_row(scratch, count + 1),
          *factors = plane_row(scratch, count + 2), least = 0;
    for (int x = 0; x < row.width; x++)
        sum[x] = positive[x] = 0;
    for (int term = 0; term < count; term++) {
        float *values = plane_row(scratch, term);
        channel_read_row(terms[term].light, row.x, row.y, row.width, 0, values);
        bool has_factor = terms[term].factor;
        if (has_factor)
            channel_read_row(terms[term].factor, row.x, row.y, row.width, 0, factors);
#pragma omp simd reduction(min : least)
        for (int x = 0; x < row.width; x++) {
            float light = has_factor ? values[x] * factors[x] : values[x];
            sum[x] += light;
            positive[x] += max_float(light, 0);
            least = min_float(least, values[x]);
        }
    }
    for (int term = 0; least < 0 && term < count; term++) {
        float *values = plane_row(scratch, term);
#pragma omp simd
        for (int x = 0; x < row.width; x++)
            values[x] =
                max_float(values[x], 0) * (sum[x] < positive[x] ? max_float(sum[x] / positive[x], 0) : 1);
        channel_write_row(terms[term].light, row.x, row.y, row.width, values);
    }
}

// A blur that splits a pixel between two surfaces may hand one of them more of a noisy pass than there was.
// The passes of the leader's set settle that among themselves, so that their sum does not change.
static void lift_negatives(const AovList *aovs, int leader, const bool *is_signed, Box window) {
    int set = aovs->items[leader].set;
    Term *terms = NEW_ARRAY(Term, aovs->count);
    for (int channel = 0; channel < 3; channel++) {
        int count = 0;
        for (int index = 0; index < aovs->count; index++) {
            const Aov *aov = &aovs->items[index];
            if ((set == AOV_SET_NONE ? index == leader : aov->set == set) && !is_signed[index] &&
                aov->layer.channels[channel])
                terms[count++] = (Term){
                    aov->layer.channels[channel],
                    aov->kind == AOV_LOBE_LIGHT ? aovs->items[aov->color].layer.channels[channel] : NULL};
        }
#pragma omp parallel if (count && worth_threads(window))
        {
            Plane scratch = plane_new(window.width, count + 3, 0);
#pragma omp for
            for (int y = window.y; y < window.y + window.height; y++)
                lift_row(terms, count, (Box){window.x, y, window.width, 1}, &scratch);
            plane_free(&scratch);
        }
    }
    memory_free(terms);
}

static bool leads_set(const AovList *aovs, int leader) {
    const Aov *aov = &aovs->items[leader];
    for (const Aov *earlier = aovs->items; aov->set != AOV_SET_NONE && earlier < aov; earlier++)
        if (earlier->set == aov->set)
            return false;
    return aov->kind != AOV_CRYPTOMATTE;
}

void passes_blur(const PayloadBlur *blur, const AovList *aovs) {
    bool *is_signed = NEW_ARRAY(bool, aovs->count);
    for (int index = 0; index < aovs->count; index++) {
        if (aovs->items[index].kind == AOV_CRYPTOMATTE)
            cryptomatte_blur(blur, aovs->items[index].name);
        else if (aovs->items[index].kind != AOV_LOBE_LIGHT)
            blur_with_its_light(blur, aovs, index, is_signed);
    }
    for (int index = 0; index < aovs->count; index++)
        if (leads_set(aovs, index))
            lift_negatives(aovs, index, is_signed, blur->canvas.output);
    memory_free(is_signed);
}
