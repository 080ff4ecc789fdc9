#include "stack.h"

#include <string.h>

#include "surfaces/surfaces.h"

static bool is_opaque(const DefocusScene *scene) {
    const Plane *alpha = &scene->color[3];
    float least = 1;
#pragma omp parallel for reduction(min : least)
    for (int y = 0; y < alpha->height; y++)
        for (int x = 0; x < alpha->width; x++)
            least = min_float(least, plane_row(alpha, y)[x]);
    return least > 0.999f;
}

// By a vote of the pixels that both cover.
static bool lies_nearer(const DefocusScene *a, const DefocusScene *b) {
    long votes = 0;
#pragma omp parallel for reduction(+ : votes)
    for (int y = 0; y < a->radius.height; y++) {
        for (int x = 0; x < a->radius.width; x++) {
            float difference = plane_row(&b->radius, y)[x] - plane_row(&a->radius, y)[x];
            if (plane_row(&a->color[3], y)[x] > 0.5f && plane_row(&b->color[3], y)[x] > 0.5f)
                votes += (difference > 0) - (difference < 0);
        }
    }
    return votes > 0;
}

static void add_scene(Stack *stack, DeepSource source) {
    DefocusScene scene = input_is_deep(source.inputs) ? deep_scene_read(&source)
                                                      : defocus_scene_read(source.inputs, &source.canvas);
    int place = min_int(stack->count, 1);
    while (place < stack->count && !lies_nearer(&scene, &stack->scenes[place]))
        place++;
    for (int index = stack->count++; index > place; index--) {
        stack->scenes[index] = stack->scenes[index - 1];
        stack->sources[index] = stack->sources[index - 1];
    }
    stack->scenes[place] = scene;
    stack->sources[place] = source;
}

void stack_open(Stack *stack, const DefocusInput *inputs, int count, const Canvas *canvas,
                DefocusMethod *method) {
    *stack = (Stack){method, .inputs = inputs};
    bool all_deep = true;
    for (int index = 0; index < count; index++)
        all_deep &= input_is_deep(&inputs[index]);
    for (int index = 0; index < (all_deep ? 1 : count); index++)
        add_scene(stack, (DeepSource){&inputs[index], all_deep ? count : 1, *canvas});
    stack->plates = stack->count > 1 && is_opaque(&stack->scenes[0]);
}

void stack_close(Stack *stack) {
    for (int index = 0; index < stack->count; index++) {
        deep_layers_free(stack->scenes[index].deep);
        coverage_free(stack->scenes[index].coverage);
        defocus_scene_free(&stack->scenes[index]);
        plane_free(&stack->alphas[index]);
    }
}

void stack_measure_coverage(Stack *stack, const PayloadSource *frames) {
    for (int index = 0; index < (stack->plates ? 1 : stack->count); index++) {
        DefocusScene *scene = &stack->scenes[index];
        const DeepSource *source = &stack->sources[index];
        if (!scene->deep)
            scene->coverage = coverage_new(scene, &frames[source->inputs - stack->inputs], &source->canvas);
    }
}

static Plane copy_of(const Plane *plane) {
    Plane copy = plane_new(plane->width, plane->height, 0);
    for (int y = 0; y < plane->height; y++)
        memcpy(plane_row(&copy, y), plane_row(plane, y), (size_t)plane->width * sizeof(float));
    return copy;
}

// Lays `front` over `back`, in place of `front`, and frees `back`.
static void composite(Plane front[4], const Plane *alpha, Plane back[4]) {
#pragma omp parallel for
    for (int y = 0; y < alpha->height; y++) {
        for (int channel = 0; channel < 4; channel++) {
            float *over = plane_row(&front[channel], y);
            const float *under = plane_row(&back[channel], y), *cover = plane_row(alpha, y);
#pragma omp simd
            for (int x = 0; x < alpha->width; x++)
                over[x] += max_float(1 - cover[x], 0) * under[x];
        }
    }
    planes_free(back, 4);
}

static void blur(Stack *stack, bool is_coverage, Plane result[4]) {
    ScatterSettings settings = {is_coverage, stack->scenes + 1, stack->plates ? stack->count - 1 : 0};
    int last = stack->plates ? 0 : stack->count - 1;
    for (int index = last; index >= 0; index--) {
        const DefocusScene *scene = &stack->scenes[index];
        Plane blurred[4];
        if (is_coverage)
            defocus_blur_as_channel(scene, 1, stack->method, &settings, blurred); // like alpha
        else
            defocus_blur(scene, stack->method, &settings, blurred);
        if (index < last && !scene->payload)
            stack->alphas[index] = copy_of(&blurred[3]);
        if (index < last)
            composite(blurred, &stack->alphas[index], result);
        for (int channel = 0; channel < 4; channel++)
            result[channel] = blurred[channel];
    }
}

void stack_blur_color(Stack *stack, Plane result[4]) {
    blur(stack, false, result);
}

void stack_blur_payloads(void *context, const Payload *payloads, PayloadKind kind, Plane result[4]) {
    Stack *stack = context;
    Plane last_layers[MOST_SCENES][4] = {0};
    for (int index = 0; index < stack->count; index++) {
        DefocusScene *scene = &stack->scenes[index];
        const Payload *own = &payloads[stack->sources[index].inputs - stack->inputs];
        scene->payload = scene->deep ? last_layers[index] : own->planes;
        if (scene->deep)
            scene->deep_payload =
                deep_payload_read(&stack->sources[index], &scene->margin, own, last_layers[index]);
        for (int channel = 0; !scene->deep && channel < 4; channel++)
            margin_fill(&scene->margin, &own->planes[channel], true);
    }
    blur(stack, kind == PAYLOAD_COVERAGE, result);
    for (int index = 0; index < stack->count; index++) {
        deep_layers_free(stack->scenes[index].deep_payload);
        planes_free(last_layers[index], 4);
        stack->scenes[index].payload = NULL;
        stack->scenes[index].deep_payload = NULL;
    }
}

void stack_find_footprints(void *context, Box *cells) {
    const Stack *stack = context;
    ScatterSettings settings = {true, stack->scenes + 1, stack->plates ? stack->count - 1 : 0};
    for (int index = 0; index < (stack->plates ? 1 : stack->count); index++) {
        Surfaces surfaces = surfaces_separate(&stack->scenes[index], &settings);
        surfaces_grow_footprints(&surfaces, cells);
        surfaces_free(&surfaces);
    }
}
