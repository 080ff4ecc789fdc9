#include "kernels.h"

#include "base/memory.h"
#include "dofscatter/pupil.h"

// Where three surfaces meet, neighbours guess at different ones, and would show as specks if left sharp.
enum { LAST_SHARP_SLICE = 2, BOX_SLICE = 3 };
static const Aperture box_aperture = {.squeeze = 1, .rim = 1}; // at that size, about a box of three pixels

#define NODE_SHIFT 0.15f // radii that the barrel may move between nodes, which is about a cell

Kernels *kernels_new(const Surfaces *surfaces, const Tint *tint, Box tile, int row_stride) {
    Kernels *kernels = NEW(Kernels);
    *kernels = (Kernels){surfaces, tint, row_stride, surfaces->width, surfaces->height, 1, 1};
    if (!(tint->aperture.cats_eye > 0))
        return kernels;
    Box display = surfaces->scene->display;
    float spacing = NODE_SHIFT * hypotf((float)display.width, (float)display.height) / 2 /
                    max_float(tint->aperture.cats_eye, 2 * NODE_SHIFT);
    kernels->node_width = max_int((int)spacing / tile.width, 1) * tile.width;
    kernels->node_height = max_int((int)spacing / tile.height, 1) * tile.height;
    kernels->nodes_across = divide_up(surfaces->width, kernels->node_width) + 1;
    kernels->nodes_down = divide_up(surfaces->height, kernels->node_height) + 1;
    return kernels;
}

static int table_count(const Kernels *kernels, const Kernel *kernel) {
    return kernel->varies ? kernels->nodes_across * kernels->nodes_down : 1;
}

static void kernel_free(const Kernels *kernels, Kernel *kernel) {
    if (!kernel)
        return;
    for (int node = 0; node < table_count(kernels, kernel); node++)
        memory_free(kernel->tables[node]);
    memory_free((void *)kernel->tables);
    memory_free(kernel);
}

void kernels_free(Kernels *kernels) {
    for (int index = 0; index < 2 * SLICE_COUNT; index++)
        kernel_free(kernels, kernels->kernels[index / SLICE_COUNT][index % SLICE_COUNT]);
    memory_free(kernels);
}

static int reach_up_to(const Kernels *kernels, int last_full) {
    return (int)ceilf(slice_reach(last_full) * kernels->tint->scale);
}

int kernels_reach(const Kernels *kernels, Samples samples) {
    return reach_up_to(kernels, last_full_slice(kernels->surfaces, samples));
}

// In cells.
static float radius_of(const Kernels *kernels, const Kernel *kernel) {
    if (kernel->is_box)
        return slice_reach(BOX_SLICE);
    return copysignf(ldexpf(slice_reach(kernel->slice), -kernel->level), (float)kernel->slice) *
           kernels->tint->scale / kernels->surfaces->extent;
}

static void draw_at_node(const Kernels *kernels, const Kernel *kernel, int node, Drawing *drawing) {
    int x = node % kernels->nodes_across * kernels->node_width,
        y = node / kernels->nodes_across * kernels->node_height;
    Pupil pupil = pupil_at(kernel->is_box ? &box_aperture : &kernels->tint->aperture,
                           kernels->surfaces->scene->display, (float)x, (float)y, kernel->reach);
    pupil_draw_kernel(&pupil, radius_of(kernels, kernel), kernel->level, drawing);
}

// Has weight wherever the shape may have, at any node.
static void draw_outline(const Kernels *kernels, const Kernel *kernel, Drawing *drawing) {
    const Aperture *aperture = &kernels->tint->aperture;
    float height =
        fabsf(radius_of(kernels, kernel)) * kernels->surfaces->extent * min_float(aperture->squeeze, 1);
    float fringe = aperture->picture.pixels ? 3 : aperture->blades ? 0.75f : 0.5f;
    float across = height / aperture->squeeze + fringe, down = height + fringe;
    int reach = drawing->reach = kernel->reach;
    for (int y = -reach; y <= reach; y++)
        for (int x = -reach; x <= reach; x++)
            drawing->weights[y + reach][x + reach] =
                max_int(abs(x), abs(y)) <= 1 || hypotf((float)x / across, (float)y / down) < 1;
}

// The part of a cell at this offset that lies on the given side of an axis.
static float part_on_side(int offset, bool positive) {
    return offset == 0 ? 0.5f : (float)((offset > 0) == positive);
}

// Of the light that goes to the cell at this offset.
static float sector_weight(const Kernel *kernel, const Drawing *drawing, int sector, int x, int y) {
    int side = is_turned(kernel) ? -1 : 1;
    if (max_int(abs(x), abs(y)) > drawing->reach)
        return 0;
    return drawing->weights[y + drawing->reach][x + drawing->reach] * part_on_side(side * x, sector & 1) *
           part_on_side(side * y, sector & 2);
}

static int drawn_reach(const Drawing *drawing) {
    int reach = 0;
    for (int y = -drawing->reach; y <= drawing->reach; y++)
        for (int x = -drawing->reach; x <= drawing->reach; x++)
            if (drawing->weights[y + drawing->reach][x + drawing->reach] > 0)
                reach = max_int(reach, max_int(abs(x), abs(y)));
    return reach;
}

static void list_taps(Kernel *kernel, const Drawing *drawing, int row_stride) {
    int reach = kernel->reach = drawn_reach(drawing), rows = 2 * reach + TAP_ROWS, count = 0;
    for (int sector = 0; sector < SECTORS; sector++) {
        for (int row = 0; row < rows; row++) {
            kernel->row_starts[sector][row] = (uint16_t)count;
            for (int x = -reach, y = row - reach; x <= reach; x++) {
                float sum = 0;
                for (int lit = 0; lit < TAP_ROWS; lit++)
                    sum += sector_weight(kernel, drawing, sector, -x, lit - y);
                if (!(sum > 0))
                    continue;
                kernel->source_rows[sector] |= 1U << row;
                kernel->places[count][0] = (int8_t)x;
                kernel->places[count][1] = (int8_t)y;
                kernel->offsets[count++] = y * row_stride + x;
            }
        }
        kernel->row_starts[sector][rows] = (uint16_t)count;
    }
    kernel->tap_count = count;
    kernel->entry_count = row_entry(kernel, 0, rows);
}

static float *table_new(const Kernel *kernel, const Drawing *drawing) {
    float *table = NEW_ARRAY(float, round_up(TAP_ROWS * kernel->entry_count, SIMD_MOST_LANES));
    for (int sector = 0; sector < SECTORS; sector++) {
        const uint16_t *starts = kernel->row_starts[sector];
        for (int row = 0; row < 2 * kernel->reach + TAP_ROWS; row++) {
            for (int lit = 0; lit < TAP_ROWS; lit++) {
                float sum = 0;
                for (int tap = starts[row]; tap < starts[row + 1]; tap++)
                    sum += table[TAP_ROWS * tap + lit] = sector_weight(
                        kernel, drawing, sector, -kernel->places[tap][0], lit - kernel->places[tap][1]);
                table[TAP_ROWS * row_entry(kernel, sector, row) + lit] = sum;
                table[TAP_ROWS * sector_entry(kernel, sector) + lit] += sum;
            }
        }
    }
    return table;
}

static void fill_quadrants(Kernel *kernel, const Drawing *drawing) {
    kernel->is_small = true;
    for (int quadrant = 0; quadrant < SECTORS; quadrant++)
        for (int y = 0; y <= kernel->reach; y++)
            for (int x = 0; x <= kernel->reach; x++)
                kernel->quadrants[quadrant][y][x] =
                    sector_weight(kernel, drawing, is_turned(kernel) ? quadrant ^ 3 : quadrant,
                                  quadrant & 1 ? x : -x, quadrant & 2 ? y : -y);
}

static Kernel *kernel_new(const Kernels *kernels, int slice, Samples samples) {
    Kernel *kernel = NEW(Kernel);
    kernel->slice = slice;
    kernel->level = slice_level(slice, last_full_slice(kernels->surfaces, samples));
    kernel->reach = kernels_reach(kernels, samples); // until the taps are listed
    kernel->is_box = are_guesses(kernels->surfaces, samples) && abs(slice) <= LAST_SHARP_SLICE;
    kernel->varies = kernels->nodes_across > 1 && slice && !kernel->is_box;
    kernel->tables = NEW_ARRAY(_Atomic(float *), table_count(kernels, kernel));
    Drawing drawing;
    if (kernel->varies)
        draw_outline(kernels, kernel, &drawing);
    else
        draw_at_node(kernels, kernel, 0, &drawing);
    list_taps(kernel, &drawing, kernels->row_stride);
    if (kernel->varies)
        return kernel;
    float *table = table_new(kernel, &drawing);
    kernel->tables[0] = table;
    kernel->is_balanced = true;
    for (int sector = 0; sector < SECTORS; sector++)
        kernel->is_balanced &= fabsf(table[TAP_ROWS * sector_entry(kernel, sector)] * SECTORS - 1) < 1e-6f;
    if (!kernel->level && kernel->reach <= SMALL_REACH)
        fill_quadrants(kernel, &drawing);
    return kernel;
}

// Two threads may both make what is missing. They make the same, and the later drops its copy.
static const float *find_table(const Kernels *kernels, const Kernel *kernel, int node) {
    float *known = kernel->tables[node];
    if (known)
        return known;
    Drawing drawing;
    draw_at_node(kernels, kernel, node, &drawing);
    float *table = table_new(kernel, &drawing);
    if (!atomic_compare_exchange_strong(&kernel->tables[node], &known, table))
        memory_free(table);
    return kernel->tables[node];
}

Weights kernels_find(Kernels *kernels, int slice, Samples samples, Box tile) {
    _Atomic(Kernel *) *place = &kernels->kernels[are_guesses(kernels->surfaces, samples)][slice + LAST_SLICE];
    if (!*place) {
        Kernel *kernel = kernel_new(kernels, slice, samples), *none = NULL;
        if (!atomic_compare_exchange_strong(place, &none, kernel))
            kernel_free(kernels, kernel);
    }
    const Kernel *kernel = *place;
    if (!kernel->varies)
        return (Weights){kernel, .corners = {{kernel->tables[0]}}};
    int column = tile.x / kernels->node_width, row = tile.y / kernels->node_height;
    Weights weights = {kernel,
                       {column * kernels->node_width, row * kernels->node_height, kernels->node_width,
                        kernels->node_height}};
    for (int corner = 0; corner < 4; corner++)
        weights.corners[corner / 2][corner % 2] =
            find_table(kernels, kernel, (row + corner / 2) * kernels->nodes_across + column + corner % 2);
    return weights;
}
