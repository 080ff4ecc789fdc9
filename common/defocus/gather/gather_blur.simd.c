// Blurs the bands, and adds them up from front to back.
#include <math.h>

#include "defocus/gather/gather_plan.h"
#include "defocus/gather/layering.h"

#define FARTHER_FILL 2.5f // each band counts this much more than the last in filling what is uncovered

#define COVERED 1e-4f // of room left, through which nothing behind can show

typedef struct {
    vfloat rows[GATHER_ROWS][LAYER_SUMS];
} Block;

// Where a band's samples are: planes of one stride, at the block's first node. At full size every pixel
// weighs 1, and the plane for that is not read.
typedef struct {
    const float *planes[GRID_PLANES];
    ptrdiff_t stride;
} Samples;

// Every sample in one source row adds its colour by its own kernel, a mix of `count` knots from `first`.
VECTOR_INLINE void gather_row(const Band *band, const Samples *samples, int row, int first, int count,
                              bool is_reduced, Block *sums) {
    const Kernel *kernels = band->kernels + first;
    ptrdiff_t kernel_stride = kernels->weights.stride,
              start = (row - band->reach_y) * samples->stride - band->reach_x;
    float first_knot = (float)(band_first_knot(band) + first);
    bool is_uniform = is_reduced && count == 1;
    Span span = kernels->spans[row];
    const float *weights[BAND_KNOTS];
    UNROLLED_FOR (int knot = 0; knot < count; knot++) {
        span = (Span){min_int(span.first, kernels[knot].spans[row].first),
                      max_int(span.end, kernels[knot].spans[row].end)};
        weights[knot] = plane_row(&kernels[knot].weights, row + GATHER_ROWS - 1);
    }
    if (row >= 2 * band->reach_y) // the rows that no block has read yet
        UNROLLED_FOR (int plane = 0; plane < GRID_PLANES; plane++)
            __builtin_prefetch(samples->planes[plane] + start + GRID_PREFETCH);
    for (ptrdiff_t x = span.first; x < span.end; x++) {
        vfloat values[LAYER_SUMS], shares[BAND_KNOTS], place = vload(samples->planes[GRID_KEY] + start + x);
        UNROLLED_FOR (int plane = 0; plane < LAYER_SUMS; plane++)
            values[plane] =
                is_reduced || plane < GRID_WEIGHT ? vload(samples->planes[plane] + start + x) : vsplat(1);
        UNROLLED_FOR (int knot = 0; knot < count; knot++)
            shares[knot] =
                is_uniform ? vsplat(1) : vmax(1 - vabs(place - (first_knot + (float)knot)), vsplat(0));
        UNROLLED_FOR (int output = 0; output < GATHER_ROWS; output++) {
            vfloat weight = shares[0] * weights[0][x - output * kernel_stride];
            UNROLLED_FOR (int knot = 1; knot < count; knot++)
                weight += shares[knot] * weights[knot][x - output * kernel_stride];
            UNROLLED_FOR (int plane = 0; plane < LAYER_SUMS; plane++)
                sums->rows[output][plane] += weight * values[plane];
        }
    }
}

// Rows with nothing of the band are skipped, and the fewer knots a row has, the less it costs.
VECTOR_INLINE void gather_block(const Band *band, const Samples *samples, int x, int y, bool is_reduced,
                                Block *block) {
    const uint8_t *tiles = band->knots_held + x / TILE_WIDTH;
    int last = band->held.end - band->held.first - 1, top = y - band->reach_y - band->held.first;
    Block sums = {0};
    for (int row = 0; row < 2 * band->reach_y + GATHER_ROWS; row++) {
        unsigned knots = tiles[(size_t)clamp_int(top + row, 0, last) * band->columns];
        if (!knots)
            continue;
        int first = __builtin_ctz(knots), count = 32 - __builtin_clz(knots) - first;
        if (count == 1)
            gather_row(band, samples, row, first, 1, is_reduced, &sums);
        else if (count == 2)
            gather_row(band, samples, row, first, 2, is_reduced, &sums);
        else
            gather_row(band, samples, row, 0, BAND_KNOTS, is_reduced, &sums);
    }
    *block = sums;
}

static uint8_t *reached_tiles(const Band *band, int y) {
    return band->knots_reached + (size_t)((y - band->reached.first) / GATHER_ROWS) * (band->columns + 1);
}

// Dilates the tiles' knots down and up by the band's reach, for the rows from y.
static const uint8_t *find_reached_knots(const Band *band, int y) {
    uint8_t *reached = reached_tiles(band, y);
    int columns = band->columns, end = min_int(y + GATHER_ROWS + band->reach_y, band->held.end);
    for (int row = max_int(y - band->reach_y, band->held.first); row < end; row++) {
        const uint8_t *tiles = band->knots_held + (size_t)(row - band->held.first) * columns;
#pragma omp simd
        for (int column = 0; column < columns; column++)
            reached[column] |= tiles[column];
    }
    return reached;
}

void SIMD(blur_band_rows)(const Band *band, int y) {
    const uint8_t *reached = find_reached_knots(band, y);
    Samples samples = {.stride = band->source.rows.stride * GRID_PLANES};
    for (int x = 0; x < band->columns * TILE_WIDTH; x += LANES) {
        Block block = {0};
        if (reached[x / TILE_WIDTH]) {
            for (int plane = 0; plane < GRID_PLANES; plane++)
                samples.planes[plane] = grid_row(&band->source, y, plane) + x;
            gather_block(band, &samples, x, y, true, &block);
        }
        UNROLLED_FOR (int row = 0; row < GATHER_ROWS; row++)
            UNROLLED_FOR (int plane = 0; plane < LAYER_SUMS; plane++)
                vstore(grid_row(&band->blurred, y + row, plane) + x, block.rows[row][plane]);
    }
}

// A band that reaches the rows at hand, and the one or two rows of its tiles that they read.
typedef struct {
    const Band *band;
    const uint8_t *upper, *lower;
    float fill_weight;
} Visit;

static int list_visits(const GatherPlan *plan, int y, Visit *visits) {
    int count = 0;
    for (const Band *band = plan->bands; band < plan->bands + plan->band_count; band++) {
        int upper = band->level ? (y >> band->level) + 1 : y;
        int lower = band->level ? ((y + GATHER_ROWS - 1) >> band->level) + 2 : y;
        if (upper < band->reached.first || lower >= band->reached.end)
            continue;
        if (!band->level)
            find_reached_knots(band, y);
        visits[count++] = (Visit){band, reached_tiles(band, upper), reached_tiles(band, lower),
                                  band->number > 0 ? powf(FARTHER_FILL, (float)band->number) : 0};
    }
    return count;
}

// The block lies between two rows of nodes, or at level 1, three.
VECTOR_INLINE void enlarge_block(const Grid *grid, int x, int y, Block *block) {
    int cell = 1 << grid->level, top = (y >> grid->level) + 1;
    GridColumns columns = grid_columns(grid->level, x + cell);
    ptrdiff_t stride = grid->rows.stride, below = stride * LAYER_SUMS;
    const float *nodes = grid_row(grid, top, 0);
    float step = 1 / (float)cell, down = (float)(y & (cell - 1)) * step;
    UNROLLED_FOR (int plane = 0; plane < LAYER_SUMS; plane++, nodes += stride) {
        __builtin_prefetch(nodes + below + columns.first + GRID_PREFETCH);
        __builtin_prefetch(nodes + 2 * below + columns.first + GRID_PREFETCH);
        vfloat upper = grid_across(&columns, nodes), lower = grid_across(&columns, nodes + below);
        UNROLLED_FOR (int row = 0; row < GATHER_ROWS; row++)
            block->rows[row][plane] = vmix(upper, lower, vsplat(down + (float)row * step));
        if (cell < GATHER_ROWS)
            block->rows[GATHER_ROWS - 1][plane] = (lower + grid_across(&columns, nodes + 2 * below)) * 0.5f;
    }
}

// False when the band leaves the block untouched.
VECTOR_INLINE bool read_band(const GatherPlan *plan, const Visit *visit, int x, int y, Block *block) {
    const Band *band = visit->band;
    if (band->level) {
        int left = ((x >> band->level) + 1) / TILE_WIDTH,
            right = (((x + LANES - 1) >> band->level) + 2) / TILE_WIDTH;
        if (!(visit->upper[left] | visit->upper[right] | visit->lower[left] | visit->lower[right]))
            return false;
        enlarge_block(&band->blurred, x, y, block);
        return true;
    }
    if (!visit->upper[x / TILE_WIDTH])
        return false;
    const float *knots = plane_row(&plan->keys.plane, y) + x;
    Samples samples = {{[GRID_WEIGHT] = knots, [GRID_KEY] = knots}, plan->keys.plane.stride};
    UNROLLED_FOR (int plane = 0; plane < 4; plane++)
        samples.planes[plane] = plane_row(&plan->scene->color[plane], y) + x;
    gather_block(band, &samples, x, y, false, block);
    return true;
}

// The bands that show in one block, nearest first.
typedef struct {
    struct {
        Block block;
        vfloat shares[GATHER_ROWS];
        float fill_weight;
    } layers[MOST_BANDS];
    int count;
    vfloat room[GATHER_ROWS];
    bool is_covered;
} Stack;

VECTOR_INLINE void stack_bands(const GatherPlan *plan, const Visit *visits, int count, int x, int y,
                               Stack *stack) {
    vfloat room[GATHER_ROWS];
    UNROLLED_FOR (int row = 0; row < GATHER_ROWS; row++)
        room[row] = vsplat(1);
    int depth = 0;
    bool is_covered = false;
    for (const Visit *visit = visits; visit < visits + count && !is_covered; visit++) {
        Block *block = &stack->layers[depth].block;
        if (!read_band(plan, visit, x, y, block))
            continue;
        vfloat most = {0};
        UNROLLED_FOR (int row = 0; row < GATHER_ROWS; row++) {
            stack->layers[depth].shares[row] = share_behind(&room[row], block->rows[row][GRID_WEIGHT]);
            most = vmax(room[row], most);
        }
        stack->layers[depth++].fill_weight = visit->fill_weight;
        is_covered = vall((most < COVERED) | (vlanes_int() >= plan->keys.plane.width - x));
    }
    UNROLLED_FOR (int row = 0; row < GATHER_ROWS; row++)
        stack->room[row] = room[row];
    stack->count = depth;
    stack->is_covered = is_covered;
}

VECTOR_INLINE void flatten_row(const GatherPlan *plan, const Stack *stack, int x, int y, int row,
                               vfloat color[4]) {
    vfloat fill = {0}, gain = vsplat(1);
    if (stack->is_covered) {
        gain += stack->room[row];
        UNROLLED_FOR (int plane = 0; plane < 4; plane++)
            color[plane] = vsplat(0);
    } else {
        vfloat coverage = {0}, weight = vsplat(1e-30f), key = vload(plane_row(&plan->keys.plane, y) + x);
        for (int index = 0; index < stack->count; index++) {
            vfloat own = stack->layers[index].block.rows[row][GRID_WEIGHT];
            coverage += own * min_float(stack->layers[index].fill_weight, 1);
            weight += own * stack->layers[index].fill_weight;
        }
        fill = fill_room(stack->room[row], coverage, &plan->hidden, x, y, key, color) / weight;
    }
    for (int index = 0; index < stack->count; index++) {
        vfloat share = stack->layers[index].shares[row] * gain + fill * stack->layers[index].fill_weight;
        UNROLLED_FOR (int plane = 0; plane < 4; plane++)
            color[plane] += share * stack->layers[index].block.rows[row][plane];
    }
}

void SIMD(composite_rows)(const GatherPlan *plan, int y, const Plane result[4]) {
    Visit visits[MOST_BANDS];
    Stack stack;
    int count = list_visits(plan, y, visits), rows = min_int(GATHER_ROWS, result->height - y);
    for (int x = 0; x < result->width; x += LANES) {
        stack_bands(plan, visits, count, x, y, &stack);
        for (int row = 0; row < rows; row++) {
            vfloat color[4];
            flatten_row(plan, &stack, x, y + row, row, color);
            UNROLLED_FOR (int plane = 0; plane < 4; plane++) {
                vstore(plane_row(&result[plane], y + row) + x, color[plane]);
                __builtin_prefetch(plane_row(&result[plane], y + row) + x + GRID_PREFETCH, 1);
            }
        }
    }
}
