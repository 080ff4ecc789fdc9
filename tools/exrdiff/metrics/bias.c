// If two renders differ only in their seed, each pixel's difference is as likely to have either sign. Then a
// region's sum, over the root of its sum of squares, has tails no heavier than a normal variable's, however
// wild the noise is. So no variance has to be known or estimated.
#include "bias.h"

#include <math.h>

#include "base/memory.h"
#include "bias_cells.h"
#include "kernels/convert.h"

#define FALSE_ALARMS 1e-4 // a frame
// Changes this small always pass. Without that, a large frame would fail for its rounding.
#define NEGLIGIBLE_LIGHT 0.01
#define DISPLAY_POWER 2.2
#define WIDE_SHARING 1.8
#define MOST_SHARING 16                  // that of a Gaussian filter with a deviation of over a pixel
#define MOST_IMBALANCE 0.1               // between renders that count as equally noisy
enum { NEAR_CELLS = 4, FAR_CELLS = 10 }; // around a region, to look for fireflies in

typedef struct {
    double sharing;   // the number of pixels that a filter makes as good as one
    double imbalance; // from 1 if the test is the rougher in every cell, to -1 if the reference is
    bool is_even;     // the two are about equally noisy
} Noise;

// The three sums of a region, for each of three ways to weigh its pixels.
enum { SUM, SQUARES, SLACK, SUMS };
enum { BY_CONTRAST, IF_DARKER, IF_BRIGHTER, WEIGHINGS };
enum { DIFFERING = WEIGHINGS * SUMS, COMPONENTS };

typedef struct {
    CellGrid grid;
    Noise noise;
    double negligible;
    bool is_color; // and so skewed toward bright; other data may be skewed either way
    SummedTable table;
} Search;

typedef struct {
    float test, reference, variation;
} Surroundings;

// Means over the 3x3 cells around one.
static Surroundings surroundings_of(const CellGrid *grid, int x, int y) {
    Box box = box_intersection((Box){x - 1, y - 1, 3, 3}, (Box){0, 0, grid->width, grid->height});
    Surroundings sum = {0};
    for (int row = box.y; row < box.y + box.height; row++) {
        for (const Cell *cell = cell_at(grid, box.x, row), *end = cell + box.width; cell < end; cell++) {
            sum.test += cell->test;
            sum.reference += cell->reference;
            sum.variation += cell->variation[0] + cell->variation[CELL_LAGS - 1];
        }
    }
    float share = 1 / (float)(box.width * box.height), per_pixel = share / (CELL_SIDE * CELL_SIDE);
    return (Surroundings){sum.test * per_pixel, sum.reference * per_pixel, sum.variation * share};
}

// A cell whose differences all have one sign may hold a real change, which must not pass for a wide filter.
// Each neighbourhood has an equal say in the filter, so that neither a firefly nor a fault can set it.
static Noise survey_noise(const CellGrid *grid) {
    double variation[CELL_LAGS] = {0}, votes = 0, rougher = 0;
    for (int y = 0; y < grid->height; y++) {
        for (int x = 0; x < grid->width; x++) {
            const Cell *cell = cell_at(grid, x, y);
            if (cell->brighter == 0 || cell->brighter == cell->differing)
                continue;
            float weight = 1 / (surroundings_of(grid, x, y).variation + 1e-6f);
            for (int lag = 0; lag < CELL_LAGS; lag++)
                variation[lag] += cell->variation[lag] * weight;
            float dark = grid->dark * CELL_SIDE * CELL_SIDE;
            float lead = cell->test_roughness * (cell->reference + dark) -
                         cell->reference_roughness * (cell->test + dark);
            rougher += (lead > 0) - (lead < 0);
            votes++;
        }
    }
    if (!(variation[CELL_LAGS - 1] > 0))
        return (Noise){1, 0, true};
    double width = 1;
    for (int lag = 0; lag < CELL_LAGS - 1; lag++)
        width += 2 * fmax(1 - variation[lag] / variation[CELL_LAGS - 1], 0);
    double sharing = fmin(width * width, MOST_SHARING);
    // A filter makes neighbouring cells vote alike.
    double by_chance = 3.5 * sqrt(votes * (1 + sharing / (CELL_SIDE * CELL_SIDE)));
    return (Noise){sharing, rougher / votes, fabs(rougher) < fmax(MOST_IMBALANCE * votes, by_chance)};
}

// Contrast is sharp, but makes the noisier side seem darker. Plain differences are true on average under any
// noise; they are divided by the level of the side whose noise then works against an alarm.
static void read_cells(const void *context, int y, double *sums) {
    const Search *search = context;
    for (int x = 0; x < search->grid.width; x++, sums += COMPONENTS) {
        const Cell *cell = cell_at(&search->grid, x, y);
        Surroundings around = surroundings_of(&search->grid, x, y);
        sums[DIFFERING] = cell->differing;
        sums[SUM] = cell->contrast;
        sums[SQUARES] = cell->contrast_squared;
        sums[SLACK] = search->negligible / 2 * (cell->differing - cell->contrast_squared);
        for (int way = IF_DARKER; way <= IF_BRIGHTER; way++) {
            double weight = 1 / ((way == IF_DARKER ? around.reference : around.test) + search->grid.dark);
            sums[way * SUMS + SUM] = cell->difference * weight * (way == IF_DARKER ? -1 : 1);
            sums[way * SUMS + SQUARES] = cell->difference_squared * weight * weight;
            sums[way * SUMS + SLACK] = search->negligible * cell->differing_level * weight;
        }
    }
}

// In standard deviations of a normal variable. Among few pixels, random signs agree less often than the
// normal curve has it, and Chernoff's bound for them says by how much. A wide filter leaves no bare signs,
// but values that are nearly normal, so there it is Student's test.
static double deviations(double excess, double squares, double pixels, double sharing) {
    if (!(excess > 0 && squares > 1e-9))
        return 0;
    double agreement = fmin(excess / sqrt(squares * pixels), 0.99);
    if (agreement < 0.1)
        return excess / sqrt(squares * sharing);
    if (sharing > WIDE_SHARING)
        return sqrt(-pixels / sharing * log1p(-agreement * agreement));
    return sqrt(pixels / sharing *
                ((1 + agreement) * log1p(agreement) + (1 - agreement) * log1p(-agreement)));
}

static double area(Box box) {
    return (double)box.width * box.height;
}

// The sum of squares that the region would have if it were like its surroundings.
static double squares_around(const SummedTable *table, Box cells, int reach, int way) {
    Box around = box_intersection(box_grow(cells, max_int(cells.width, reach)),
                                  (Box){0, 0, table->width, table->height});
    return summed_table_sum(table, around, way * SUMS + SQUARES) * area(cells) / area(around);
}

static double evidence_in(const Search *search, Box cells) {
    const SummedTable *table = &search->table;
    double sums[COMPONENTS], imbalance = search->noise.imbalance, sharing = search->noise.sharing, most = 0;
    for (int component = 0; component < COMPONENTS; component++)
        sums[component] = summed_table_sum(table, cells, component);
    if (sums[DIFFERING] < 1)
        return 0;
    bool is_even = search->noise.is_even, noisier_is_darker = sums[SUM] * imbalance < 0;
    if (is_even || (search->is_color && !noisier_is_darker)) {
        double slack = sums[SLACK] + (noisier_is_darker ? fabs(imbalance) * sums[SQUARES] : 0);
        most = deviations(fabs(sums[SUM]) - slack, sums[SQUARES], sums[DIFFERING], sharing);
    }
    for (int way = IF_DARKER; way <= IF_BRIGHTER; way++) {
        const double *of_way = sums + way * SUMS;
        double squares = of_way[SQUARES];
        // A region of the noisier side may have missed its share of fireflies, and with them its true
        // variance.
        if (!is_even && (!search->is_color || (way == IF_DARKER) == (imbalance > 0)))
            squares = fmax(squares, fmax(squares_around(table, cells, NEAR_CELLS, way),
                                         squares_around(table, cells, FAR_CELLS, way)));
        most = fmax(most, deviations(of_way[SUM] - of_way[SLACK], squares, sums[DIFFERING], sharing));
    }
    return most;
}

// The number of standard deviations that a normal variable exceeds, either way, with this chance.
static double deviations_for(double chance) {
    double low = 0, high = 40;
    while (high - low > 1e-3)
        *(erfc((low + high) / 2 / M_SQRT2) > chance ? &low : &high) = (low + high) / 2;
    return high;
}

// 2, 3, 4, 6, 8, 12, ...
static int next_side(int side) {
    return side & (side - 1) ? side / 3 * 4 : side / 2 * 3;
}

typedef struct {
    double evidence, score;
    Box cells;
} Finding;

static Finding search_squares(const Search *search, int side, double chance) {
    const CellGrid *grid = &search->grid;
    int width = min_int(side, grid->width), height = min_int(side, grid->height), step = max_int(side / 4, 1);
    int across = divide_up(grid->width - width, step) + 1, down = divide_up(grid->height - height, step) + 1;
    Finding *rows = NEW_ARRAY(Finding, down), best = {0};
#pragma omp parallel for schedule(dynamic, 4) if (across * down > 4096)
    for (int y = 0; y < down; y++) {
        for (int x = 0; x < across; x++) {
            Box cells = {min_int(x * step, grid->width - width), min_int(y * step, grid->height - height),
                         width, height};
            double evidence = evidence_in(search, cells);
            if (evidence > rows[y].evidence)
                rows[y] = (Finding){evidence, .cells = cells};
        }
    }
    for (int y = 0; y < down; y++)
        if (rows[y].evidence > best.evidence)
            best = rows[y];
    memory_free(rows);
    best.score = best.evidence / deviations_for(chance / across / down);
    return best;
}

// Where nothing else differs, any square around a fault holds the same evidence, so empty edges are cut off.
static Box trimmed(const SummedTable *table, Box cells) {
    double all = summed_table_sum(table, cells, DIFFERING);
    for (int edge = 0; edge < 4; edge++) {
        for (;;) {
            Box less = {cells.x + (edge == 0), cells.y + (edge == 1), cells.width - (edge % 2 == 0),
                        cells.height - edge % 2};
            if (box_is_empty(less) || summed_table_sum(table, less, DIFFERING) < all)
                break;
            cells = less;
        }
    }
    return cells;
}

static double mean_in(const Channel *channel, Box region) {
    float *row = NEW_ARRAY(float, region.width);
    double sum = 0;
    for (int y = region.y; y < region.y + region.height; y++) {
        channel_read_row(channel, region.x, y, region.width, 0, row);
        for (int x = 0; x < region.width; x++)
            sum += isfinite(row[x]) ? row[x] : 0;
    }
    memory_free(row);
    return sum / area(region);
}

Bias bias_find(const ChannelPair *pair, int channel_count) {
    Search search = {cells_measure(pair), .is_color = kind_is_color(pair->kind)};
    search.noise = survey_noise(&search.grid);
    search.negligible = pair->kind == KIND_ENCODED ? NEGLIGIBLE_LIGHT / DISPLAY_POWER : NEGLIGIBLE_LIGHT;
    search.table = summed_table_new(search.grid.width, search.grid.height, COMPONENTS, read_cells, &search);
    verbose("%s: noise is shared by %.1f pixels, and its imbalance is %+.2f", pair_name(pair),
            search.noise.sharing, search.noise.imbalance);

    int size_count = 1;
    for (int side = 2; side < max_int(search.grid.width, search.grid.height); side = next_side(side))
        size_count++;
    double score = 0;
    Finding best = {0};
    for (int size = 0, side = 2; size < size_count; size++, side = next_side(side)) {
        Finding found = search_squares(&search, side, FALSE_ALARMS / channel_count / size_count);
        score = fmax(score, found.score);
        // Large squares have a lower bar, but the strongest evidence tells best where the fault is.
        if (found.evidence > best.evidence)
            best = found;
    }
    Bias bias = {score};
    if (score > 0) {
        Box window = pair->reference->window, cells = trimmed(&search.table, best.cells);
        bias.region =
            box_intersection(window, (Box){window.x + cells.x * CELL_SIDE, window.y + cells.y * CELL_SIDE,
                                           cells.width * CELL_SIDE, cells.height * CELL_SIDE});
        bias.test_mean = pair->kind == KIND_LABEL ? NAN : mean_in(pair->test, bias.region);
        bias.reference_mean = mean_in(pair->reference, bias.region);
    }
    summed_table_free(&search.table);
    memory_free(search.grid.cells);
    return bias;
}
