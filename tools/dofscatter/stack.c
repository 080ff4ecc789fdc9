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

void stack_open(Stack *stack, const DefocusScene *scenes, int count, DefocusMethod *method) {
    *stack = (Stack){method, count, .plates = count > 1 && is_opaque(&scenes[0]), .scenes = {scenes[0]}};
    for (int placed = 1; placed < count; placed++) {
        int place = 1;
        while (place < placed && !lies_nearer(&scenes[placed], &stack->scenes[place]))
            place++;
        for (int index = placed; index > place; index--) {
            stack->scenes[index] = stack->scenes[index - 1];
            stack->given_as[index] = stack->given_as[index - 1];
        }
        stack->scenes[place] = scenes[placed];
        stack->given_as[place] = placed;
    }
}

void stack_close(Stack *stack) {
    for (int index = 0; index < stack->count; index++) {
        defocus_scene_free(&stack->scenes[index]);
        plane_free(&stack->alphas[index]);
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

void stack_blur_payloads(void *context, const Payload *payloads, PayloadKind kind, Plane result[4]) {
    Stack *stack = context;
    for (int index = 0; index < stack->count; index++)
        stack->scenes[index].payload = payloads[stack->given_as[index]].planes;
    blur(stack, kind == PAYLOAD_COVERAGE, result);
    for (int index = 0; index < stack->count; index++)
        stack->scenes[index].payload = NULL;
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
