// Cycles divides light by its colour pass, and the blur of a product is not the product of the blurs. So the
// products are blurred, and divided again by the blurred colour: the usual formula still gives the picture.
#include "defocus/passes.h"

#include <string.h>

#include "base/memory.h"
#include "defocus/cryptomatte.h"
#include "defocus/scene_rows.h"
#include "kernels/finite.h"
#include "renderers/aov_sums.h"

#define BATCH_BYTES 512e6 // of planes, past which sharing the weights further is not worth the memory
enum { PIECE = 256 };     // pixels that are written at a time

// A run of the list, in which no lobe's light is apart from its colour.
typedef struct {
    const PayloadBlur *blur;
    const Aov *aovs;
    int first; // in the whole list
    PayloadBatch batch;
    CanvasWriter writers[BATCH_MOST_LAYERS];
} Run;

static bool is_used(const Aov *aov, int index) {
    bool is_lobe = aov->kind == AOV_LOBE_COLOR || aov->kind == AOV_LOBE_LIGHT;
    return canvas_writes(&aov->layer, index) || (is_lobe && index < 3);
}

// The layer of the run that this plane is multiplied by, or -1.
static int factor_of(const Run *run, int layer, int index) {
    return run->aovs[layer].kind == AOV_LOBE_LIGHT && index < 3 ? run->aovs[layer].color - run->first : -1;
}

typedef struct {
    float extremes[BATCH_MOST_LAYERS][4][2];
    long replaced[BATCH_MOST_LAYERS];
} Findings;

static void read_row(const Run *run, int source, int y, Findings *findings) {
    Box window = run->blur->canvas.window;
    for (int plane = 0; plane < 4 * run->batch.count; plane++) {
        int layer = plane / 4, index = plane % 4, factor = factor_of(run, layer, index);
        const Payload *payload = &run->batch.payloads[layer][source];
        if (!payload->planes[index].pixels)
            continue;
        float *row = plane_row(&payload->planes[index], y);
        if (payload->layer.channels[index])
            channel_read_finite_row(payload->layer.channels[index], window.x, window.y + y, window.width, row,
                                    &findings->replaced[layer]);
        else
            memset(row, 0, (size_t)window.width * sizeof(float));
        const float *factors =
            factor < 0 ? NULL : plane_row(&run->batch.payloads[factor][source].planes[index], y);
        SIMD(measure_product_row)(row, factors, window.width, findings->extremes[layer][index]);
    }
}

static void merge_findings(Findings *all, const Findings *some) {
    for (int layer = 0; layer < BATCH_MOST_LAYERS; layer++) {
        all->replaced[layer] += some->replaced[layer];
        for (int index = 0; index < 4; index++) {
            float *extremes = all->extremes[layer][index];
            extremes[0] = min_float(extremes[0], some->extremes[layer][index][0]);
            extremes[1] = max_float(extremes[1], some->extremes[layer][index][1]);
        }
    }
}

static void read_source(Run *run, int source, Findings *findings) {
    const PayloadSource *from = &run->blur->sources[source];
    Box window = run->blur->canvas.window;
    for (int layer = 0; layer < run->batch.count; layer++) {
        Payload *payload = &run->batch.payloads[layer][source];
        payload->layer = aov_required(from->frame, from->roles, run->aovs[layer].name);
        for (int index = 0; index < 4; index++)
            if (is_used(&run->aovs[layer], index))
                payload->planes[index] = plane_new(window.width, window.height, CANVAS_BORDER);
        findings->replaced[layer] = 0;
    }
#pragma omp parallel if (worth_threads(window))
    {
        Findings own = {0};
#pragma omp for schedule(dynamic, 32)
        for (int y = 0; y < window.height; y++)
            read_row(run, source, y, &own);
#pragma omp critical(pass_findings)
        merge_findings(findings, &own);
#pragma omp for schedule(dynamic) nowait
        for (int plane = 0; plane < 4 * run->batch.count; plane++)
            if (is_used(&run->aovs[plane / 4], plane % 4))
                plane_extend_edges(&run->batch.payloads[plane / 4][source].planes[plane % 4]);
    }
    for (int layer = 0; layer < run->batch.count; layer++) {
        if (findings->replaced[layer])
            warning("%s: %ld NaN or infinite values of %s kept out of the blur", from->frame->origin,
                    findings->replaced[layer], run->aovs[layer].name);
        if (run->aovs[layer].kind == AOV_LOBE_LIGHT)
            run->batch.payloads[layer][source].layer = (Layer){0};
    }
}

// Renderers write every pass that was ticked, whether or not anything in the shot gives it light.
static void drop_if_black(const Run *run, int layer, int index, const float extremes[2]) {
    Payload *payloads = run->batch.payloads[layer];
    bool is_black = extremes[0] == 0 && extremes[1] == 0;
    for (int source = 0; source < run->blur->source_count; source++) {
        const Channel *channel = payloads[source].layer.channels[index];
        is_black &= !channel || !channel->samples; // which may hold more than their flattening shows
    }
    for (int source = 0; is_black && source < run->blur->source_count; source++)
        plane_free(&payloads[source].planes[index]);
}

static void write_piece(const Run *run, Box row, float *const values[], int skipped) {
    _Alignas(64) float zeros[2][4][PIECE]; // for a lobe's colour, and for its light
    float *rows[BATCH_MOST_LAYERS][4];
    for (int layer = 0, color = 0; layer < run->batch.count; layer++) {
        bool is_light = run->aovs[layer].kind == AOV_LOBE_LIGHT;
        color = is_light ? color : layer;
        for (int index = 0; index < 4; index++) {
            float *blurred = values[4 * layer + index];
            rows[layer][index] = blurred ? blurred + skipped : zeros[is_light][index];
            if (!blurred && is_used(&run->aovs[layer], index))
                memset(rows[layer][index], 0, (size_t)round_up(row.width, SIMD_MOST_LANES) * sizeof(float));
            if (blurred && is_light && index < 3)
                lobe_divide_row(rows[layer][index], rows[color][index], row.width);
        }
        if (is_light)
            canvas_write_row(&run->writers[layer], row, rows[layer]);
        if (layer + 1 == run->batch.count || run->aovs[layer + 1].kind != AOV_LOBE_LIGHT)
            canvas_write_row(&run->writers[color], row, rows[color]);
    }
}

static void write_row(void *run, Box row, float *const values[]) {
    for (int x = 0; x < row.width; x += PIECE)
        write_piece(run, (Box){row.x + x, row.y, min_int(PIECE, row.width - x), 1}, values, x);
}

static void free_planes(const PayloadBlur *blur, Payload *payloads) {
    for (int source = 0; source < blur->source_count; source++)
        planes_free(payloads[source].planes, 4);
}

// For a blur that takes four planes at a time.
static void blur_one_by_one(const PayloadBlur *blur, const PayloadBatch *batch) {
    Box window = blur->canvas.window;
    Plane results[BATCH_MOST_LAYERS][4] = {0};
    for (int layer = 0; layer < batch->count; layer++) {
        Payload *payloads = batch->payloads[layer];
        for (int plane = 0; plane < 4 * blur->source_count; plane++)
            if (!payloads[plane / 4].planes[plane % 4].pixels)
                payloads[plane / 4].planes[plane % 4] =
                    plane_filled(window.width, window.height, CANVAS_BORDER, 0);
        blur->blur(blur->context, payloads, batch->kinds[layer], results[layer]);
        free_planes(blur, payloads);
    }
#pragma omp parallel for if (worth_threads(window))
    for (int y = 0; y < window.height; y++) {
        float *rows[4 * BATCH_MOST_LAYERS];
        for (int plane = 0; plane < 4 * batch->count; plane++)
            rows[plane] = plane_row(&results[plane / 4][plane % 4], y);
        batch->sink.write(batch->sink.context, (Box){0, y, window.width, 1}, rows);
    }
    for (int layer = 0; layer < batch->count; layer++)
        planes_free(results[layer], 4);
}

// Notes which layers had negative values to begin with.
static void blur_run(const PayloadBlur *blur, const AovList *aovs, int first, int end, bool *is_signed) {
    Run run = {blur, aovs->items + first, first, {end - first, .sink = {write_row, &run}}};
    for (int layer = 0; layer < run.batch.count; layer++) {
        run.batch.kinds[layer] = run.aovs[layer].layer.channels[2] ? PAYLOAD_LIGHT : PAYLOAD_COVERAGE;
        run.batch.payloads[layer] = NEW_ARRAY(Payload, blur->source_count);
    }
    Findings findings = {0};
    for (int source = 0; source < blur->source_count; source++)
        read_source(&run, source, &findings);
    for (int layer = 0; layer < run.batch.count; layer++) {
        for (int index = 0; index < 4; index++) {
            is_signed[first + layer] |= index < 3 && findings.extremes[layer][index][0] < 0;
            drop_if_black(&run, layer, index, findings.extremes[layer][index]);
        }
        run.writers[layer] = canvas_writer(&blur->canvas, &run.aovs[layer].layer);
    }
    if (blur->blur_batch)
        blur->blur_batch(blur->context, &run.batch);
    else
        blur_one_by_one(blur, &run.batch);
    for (int layer = 0; layer < run.batch.count; layer++) {
        free_planes(blur, run.batch.payloads[layer]);
        memory_free(run.batch.payloads[layer]);
    }
}

// Takes one layer or lobe, and as many more as fit.
static int end_of_run(const PayloadBlur *blur, const AovList *aovs, int first) {
    double plane_bytes = (double)blur->canvas.window.width * blur->canvas.window.height * sizeof(float);
    double allowed = min_float(BATCH_BYTES, (float)memory_limit() / 16) / (plane_bytes * blur->source_count);
    int most = blur->blur_batch ? (int)min_float((float)allowed, BATCH_MOST_PLANES) : 0, end = first;
    for (int next = first, planes = 0; next < aovs->count && aovs->items[next].kind != AOV_CRYPTOMATTE;) {
        for (int index = 0; index < 4; index++)
            planes += is_used(&aovs->items[next], index);
        if (end > first && (planes > most || next - first == BATCH_MOST_LAYERS))
            break;
        if (++next == aovs->count || aovs->items[next].kind != AOV_LOBE_LIGHT)
            end = next;
    }
    return end;
}

void passes_blur(const PayloadBlur *blur, const AovList *aovs) {
    bool *is_signed = NEW_ARRAY(bool, aovs->count);
    for (int first = 0, end; first < aovs->count; first = end) {
        bool is_cryptomatte = aovs->items[first].kind == AOV_CRYPTOMATTE;
        end = is_cryptomatte ? first + 1 : end_of_run(blur, aovs, first);
        if (is_cryptomatte)
            cryptomatte_blur(blur, aovs->items[first].name);
        else
            blur_run(blur, aovs, first, end, is_signed);
    }
    aovs_lift_negatives(aovs, is_signed, blur->canvas.output);
    memory_free(is_signed);
}
