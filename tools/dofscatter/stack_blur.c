// Blurs a stack's scenes from the back, with all the planes that are to get the same weights.
#include "stack.h"

#include "base/memory.h"
#include "surfaces/surfaces.h"

// A deep scene's samples of each layer of a batch.
typedef struct {
    Plane last_layers[BATCH_MOST_LAYERS][4];
    DeepLayers *deep[BATCH_MOST_LAYERS];
} DeepPayloads;

typedef struct {
    const PayloadBatch *batch;
    bool with_color;
    CanvasWriter color;
    Subject subjects[MOST_SCENES];
    DeepPayloads *deep[MOST_SCENES];
    int slots[MOST_VALUES]; // of each value of the batch, among its sink's rows

    int layer, last_layer;     // the scene being blurred, and the farthest
    ValueSet pictured;         // the values that go into the result
    Plane behind[MOST_VALUES]; // the picture of the layers behind that scene
    float *ones;               // a row, for the alpha of a scene that has no such plane
} Blur;

static void read_deep_payloads(const Stack *stack, int scene, Blur *blur) {
    const DeepSource *source = &stack->sources[scene];
    DeepPayloads *own = blur->deep[scene] = NEW(DeepPayloads);
    for (int layer = 0; layer < blur->batch->count; layer++)
        own->deep[layer] = deep_payload_read(source, &stack->scenes[scene].margin,
                                             &blur->batch->payloads[layer][source->inputs - stack->inputs],
                                             own->last_layers[layer]);
}

static void add_subject(const Stack *stack, int index, Blur *blur) {
    const DefocusScene *scene = &stack->scenes[index];
    const PayloadBatch *batch = blur->batch;
    Subject *subject = &blur->subjects[index];
    *subject = subject_of(scene);
    if (scene->deep)
        read_deep_payloads(stack, index, blur);
    const Plane *planes[MOST_VALUES];
    for (int slot = 0; slot < 4 * batch->count; slot++) {
        int layer = slot / 4, channel = slot % 4;
        const Plane *plane =
            &batch->payloads[layer][stack->sources[index].inputs - stack->inputs].planes[channel];
        if (!plane->pixels)
            continue;
        planes[subject->count] = scene->deep ? &blur->deep[index]->last_layers[layer][channel] : plane;
        blur->slots[subject->count] = slot;
        subject->values[subject->count] =
            (Value){planes[subject->count]->pixels, batch->kinds[layer] == PAYLOAD_LIGHT ? channel : ALPHA,
                    scene->deep ? blur->deep[index]->deep[layer] : NULL, channel};
        subject->count++;
    }
    int first = scene->deep ? subject->count : subject->own_count;
#pragma omp parallel for if (first < subject->count && worth_threads(scene->margin.known))
    for (int value = first; value < subject->count; value++)
        margin_fill(&scene->margin, planes[value], true);
}

static void lay_over(const Blur *blur, Box row, float *const values[]) {
    // Alpha comes last, since the others need it as it was.
    for (ValueSet left = blur->pictured & ~value_bit(ALPHA), last = blur->pictured & value_bit(ALPHA);
         left | last;) {
        int value = value_take(left ? &left : &last);
        float *behind = plane_row(&blur->behind[value], row.y) + row.x, *own = values[value];
        const float *alpha = values[ALPHA];
        if (blur->layer < blur->last_layer)
            for (int x = 0; x < row.width; x++)
                own[x] += max_float(1 - alpha[x], 0) * behind[x];
        memcpy(behind, own, (size_t)row.width * sizeof(float));
    }
}

static void write_row(void *context, Box row, float *const values[]) {
    const Blur *blur = context;
    const Subject *subject = blur->subjects;
    if (blur->last_layer)
        lay_over(blur, row, values);
    if (blur->layer)
        return;
    if (blur->with_color)
        canvas_write_row(
            &blur->color, row,
            (float *[]){values[0], values[1], values[2], blur->ones ? blur->ones : values[ALPHA]});
    if (!blur->batch->count)
        return;
    float *rows[4 * BATCH_MOST_LAYERS] = {0};
    for (int value = subject->own_count; value < subject->count; value++)
        rows[blur->slots[value]] = values[value];
    blur->batch->sink.write(blur->batch->sink.context, row, rows);
}

static void blur_free(Blur *blur) {
    for (int scene = 0; scene < MOST_SCENES; scene++) {
        for (int layer = 0; blur->deep[scene] && layer < blur->batch->count; layer++) {
            deep_layers_free(blur->deep[scene]->deep[layer]);
            planes_free(blur->deep[scene]->last_layers[layer], 4);
        }
        memory_free(blur->deep[scene]);
    }
    planes_free(blur->behind, MOST_VALUES);
    memory_free(blur->ones);
    memory_free(blur);
}

void stack_blur_batch(void *context, const PayloadBatch *batch) {
    Stack *stack = context;
    Blur *blur = NEW(Blur);
    blur->batch = batch;
    for (int index = 0; index < stack->count; index++)
        add_subject(stack, index, blur);
    const Subject *front = blur->subjects;
    const Canvas *canvas = &stack->canvas;
    blur->with_color = !stack->color_done;
    stack->color_done = true;
    if (blur->with_color)
        blur->color = canvas_writer(canvas, &stack->inputs->color);
    if (front->own_count == 3) {
        int count = round_up(canvas->window.width, SIMD_MOST_LANES);
        blur->ones = NEW_ARRAY(float, count);
        for (int x = 0; x < count; x++)
            blur->ones[x] = 1;
        blur->color.has_alpha = false; // so that threads leave the shared row alone
    }
    blur->last_layer = stack->plates ? 0 : stack->count - 1;
    blur->pictured = value_bit(front->count) - value_bit(blur->with_color ? 0 : front->own_count);
    for (ValueSet left = blur->last_layer ? blur->pictured : 0; left;)
        blur->behind[value_take(&left)] = plane_new(canvas->window.width, canvas->window.height, 0);
    for (blur->layer = blur->last_layer; blur->layer >= 0; blur->layer--)
        stack->method(&(Scatter){&blur->subjects[blur->layer],
                                 front + 1,
                                 stack->plates ? stack->count - 1 : 0,
                                 blur->pictured | (blur->layer < blur->last_layer ? value_bit(ALPHA) : 0),
                                 {write_row, blur}});
    blur_free(blur);
}

void stack_blur_color(Stack *stack) {
    if (!stack->color_done)
        stack_blur_batch(stack, &(PayloadBatch){0});
}

static void write_to_planes(void *context, Box row, float *const values[]) {
    const Plane *planes = context;
    for (int index = 0; index < 4; index++)
        memcpy(plane_row(&planes[index], row.y) + row.x, values[index], (size_t)row.width * sizeof(float));
}

void stack_blur_payloads(void *context, const Payload *payloads, PayloadKind kind, Plane result[4]) {
    Box window = ((const Stack *)context)->canvas.window;
    planes_new(result, 4, window.width, window.height, DEFOCUS_BORDER);
    stack_blur_batch(context, &(PayloadBatch){1, {kind}, {(Payload *)payloads}, {write_to_planes, result}});
}

void stack_find_footprints(void *context, Box *cells) {
    const Stack *stack = context;
    Subject *subjects = NEW_ARRAY(Subject, stack->count);
    for (int index = 0; index < stack->count; index++)
        subjects[index] = subject_of(&stack->scenes[index]);
    for (int index = 0; index < (stack->plates ? 1 : stack->count); index++) {
        Scatter scatter = {&subjects[index], subjects + 1, stack->plates ? stack->count - 1 : 0};
        Surfaces surfaces = surfaces_separate(&scatter);
        surfaces_grow_footprints(&surfaces, cells);
        surfaces_free(&surfaces);
    }
    memory_free(subjects);
}
