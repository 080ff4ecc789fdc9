#include "stack.h"

#include "hair/coverage.h"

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
                ScatterMethod *method) {
    *stack = (Stack){method, .inputs = inputs, .canvas = *canvas};
    bool all_deep = true;
    for (int index = 0; index < count; index++)
        all_deep &= input_is_deep(&inputs[index]);
    for (int index = 0; index < (all_deep ? 1 : count); index++)
        add_scene(stack, (DeepSource){&inputs[index], all_deep ? count : 1, *canvas});
    stack->plates = stack->count > 1 && is_opaque(&stack->scenes[0]);
    if (stack->count == 1 && stack->scenes->is_opaque)
        plane_free(&stack->scenes->color[ALPHA]);
}

void stack_close(Stack *stack) {
    for (int index = 0; index < stack->count; index++) {
        deep_layers_free(stack->scenes[index].deep);
        coverage_free(stack->scenes[index].coverage);
        defocus_scene_free(&stack->scenes[index]);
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
