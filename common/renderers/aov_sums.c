#include "renderers/aov_sums.h"

#include "base/memory.h"
#include "kernels/convert.h"

void lobe_divide_row(float *light, float *color, int count) {
    const float least_color = 1e-4f;
#pragma omp simd
    for (int x = 0; x < count; x++) {
        float divisor = max_float(color[x], least_color);
        color[x] = light[x] != 0 ? divisor : color[x];
        light[x] /= divisor;
    }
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

static void lift_set(const AovList *aovs, int leader, const bool *is_signed, Box window) {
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

void aovs_lift_negatives(const AovList *aovs, const bool *is_signed, Box window) {
    for (int index = 0; index < aovs->count; index++)
        if (leads_set(aovs, index))
            lift_set(aovs, index, is_signed, window);
}
