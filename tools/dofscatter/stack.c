#include "stack.h"

#include <string.h>

#include "base/memory.h"
#include "job/history.h"

// The frames behind have their own names and their own coc, but show the same view.
const RoleChoices *stack_roles(const Stack *stack, int index) {
    static const RoleChoices automatic;
    return index ? &automatic : stack->roles;
}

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

#define SWAP(a, b)                                                                                           \
    do {                                                                                                     \
        __typeof__(a) held = (a);                                                                            \
        (a) = (b);                                                                                           \
        (b) = held;                                                                                          \
    } while (0)

static void sort_near_to_far(Stack *stack) {
    for (int placed = 2; placed < stack->count; placed++) {
        int place = 1;
        while (place < placed && !lies_nearer(&stack->scenes[placed], &stack->scenes[place]))
            place++;
        for (int index = placed; index > place; index--) {
            SWAP(stack->frames[index], stack->frames[index - 1]);
            SWAP(stack->inputs[index], stack->inputs[index - 1]);
            SWAP(stack->scenes[index], stack->scenes[index - 1]);
        }
    }
}

void stack_open(Stack *stack, Job *job, Frame *frame, const TextList *behind, const Aperture *aperture,
                DefocusMethod *method) {
    *stack = (Stack){method, &job->roles, behind->count + 1};
    for (int index = 0; index < stack->count; index++) {
        stack->frames[index] = index ? frame_load_beside(behind->items[index - 1], frame) : frame;
        stack->frames[index]->view = frame->view;
        DefocusInput *input = stack->inputs[index] = NEW(DefocusInput);
        *input = defocus_find(stack->frames[index], stack_roles(stack, index), aperture);
        Box own = input->color.part->display_window, main = stack->inputs[0]->color.part->display_window;
        if (!box_equal(own, main))
            fail("%s: its display window is %dx%d at %d,%d, but that of %s is %dx%d at %d,%d; render them "
                 "alike",
                 input->origin, own.width, own.height, own.x, own.y, frame->origin, main.width, main.height,
                 main.x, main.y);
        if (index && history_has_tool(stack->frames[index], job->tool->name))
            fail("%s: already defocused; --behind takes sharp frames with a coc channel", input->origin);
        stack->window = box_union(stack->window, defocus_window(input));
    }
    for (int index = 0; index < stack->count; index++)
        stack->scenes[index] = defocus_scene_read(stack->inputs[index], stack->window);
    stack->plates = stack->count > 1 && is_opaque(&stack->scenes[0]);
    sort_near_to_far(stack);
}

void stack_close(Stack *stack) {
    for (int index = 0; index < stack->count; index++) {
        defocus_scene_free(&stack->scenes[index]);
        plane_free(&stack->alphas[index]);
        memory_free(stack->inputs[index]);
        if (index)
            frame_free(stack->frames[index]);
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
            stack->method(scene, &settings, blurred); // a matte has no colours to fringe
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

void stack_blur_payload(Stack *stack, Plane payloads[][4], bool is_coverage, Plane result[4]) {
    for (int index = 0; index < stack->count; index++)
        stack->scenes[index].payload = payloads[index];
    blur(stack, is_coverage, result);
    for (int index = 0; index < stack->count; index++)
        planes_free(payloads[index], 4);
}

Layer stack_find_layer(const Stack *stack, int index, const char *name) {
    Layer layer;
    Error error;
    if (!layer_find(stack->frames[index], stack_roles(stack, index), name, &layer, &error))
        fail("%s: %s", stack->frames[index]->origin, error.message);
    return layer;
}
