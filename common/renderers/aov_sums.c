#include "renderers/aov_sums.h"

#include "base/memory.h"
#include "kernels/convert.h"
#include "kernels/light_sums.h"

void lobe_divide_row(float *light, float *color, int count) {
    SIMD(divide_by_color)(light, color, count);
}

enum { PIECE = 512 }; // pixels of each term that stay in the cache together

typedef struct {
    const Channel *light, *factor; // the factor is a lobe's colour, or NULL
} Term;

// The scratch has a row for each term's light, and then one for each factor.
static void lift_row(const Term *terms, int count, Box row, const Plane *scratch) {
    Box lifted = {0};
    for (int term = 0; term < count; term++) {
        channel_read_row(terms[term].light, row.x, row.y, row.width, 0, plane_row(scratch, term));
        lifted = box_union(lifted, SIMD(find_negatives)(plane_row(scratch, term), row.width));
    }
    if (box_is_empty(lifted))
        return;
    for (int term = 0; term < count; term++) {
        float *factors = plane_row(scratch, count + term) + lifted.x;
        if (terms[term].factor)
            channel_read_row(terms[term].factor, row.x + lifted.x, row.y, lifted.width, 0, factors);
        for (int x = 0; !terms[term].factor && x < lifted.width; x++)
            factors[x] = 1;
    }
    SIMD(lift_terms)(scratch, count, lifted);
    for (int term = 0; term < count; term++)
        channel_write_row(terms[term].light, row.x + lifted.x, row.y, lifted.width,
                          plane_row(scratch, term) + lifted.x);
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
            Plane scratch = plane_filled(PIECE, 2 * count + 1, 0, 0);
#pragma omp for
            for (int y = window.y; y < window.y + window.height; y++)
                for (int x = 0; x < window.width; x += PIECE)
                    lift_row(terms, count, (Box){window.x + x, y, min_int(PIECE, window.width - x), 1},
                             &scratch);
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
