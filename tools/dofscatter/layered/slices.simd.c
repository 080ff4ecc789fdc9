#include "slices.h"

#include "samples.h"
#include "simd/load_once.h"

enum { ALL_ROWS = (1 << PATCH) - 1 };

// The rows of a box from `top`, which is a multiple of PATCH and may lie outside the frame.
typedef struct {
    int top, last; // the frame's last row
    unsigned rows; // that lie in the box
    const Patch *patches;
} Band;

VECTOR_INLINE Band band_at(const Surfaces *surfaces, int top, Box box) {
    int first = clamp_int(box.y - top, 0, PATCH), end = clamp_int(box.y + box.height - top, 0, PATCH);
    return (Band){top, surfaces->height - 1, (1U << end) - (1U << first),
                  patch_at(surfaces, 0, clamp_int(top, 0, surfaces->height - 1) / PATCH)};
}

// Those that have such samples in one column of patches.
VECTOR_INLINE unsigned band_rows(const Band *band, int column, int slice, Samples samples) {
    const Patch *patch = &band->patches[column];
    if (samples == SAMPLES_BEYOND)
        return patch->slices[SAMPLES_VISIBLE] >> (slice + LAST_SLICE) ? band->rows : 0;
    if (!(patch->slices[samples] & slice_bit(slice)))
        return 0;
    unsigned rows = patch->rows[samples][slice - patch->nearest[samples]];
    if (band->top < 0)
        rows = rows & 1 ? ALL_ROWS : 0;
    else if (band->top + PATCH > band->last && rows >> band->last % PATCH)
        rows = band->top > band->last ? ALL_ROWS : rows | (unsigned)ALL_ROWS << band->last % PATCH;
    else if (band->top > band->last)
        rows = 0;
    return rows & band->rows;
}

VECTOR_INLINE PixelStrip band_strip(const Surfaces *surfaces, const Band *band, int column, int top,
                                    int height) {
    PixelStrip strip = {height, &band->patches[column]};
    FOR_STRIP_ROWS (&strip) {
        int y = clamp_int(band->top + top + row, 0, band->last);
        strip.rows[row] = y & (PATCH - 1);
        strip.at[row] = y * surfaces->stride + column * PATCH;
    }
    return strip;
}

// Where a row's samples touch an edge of the frame, they go on to that end of the row. The frame starts at
// `first` in the row, and ends before `end`.
typedef struct {
    int first, end, size;
} Edges;

VECTOR_INLINE void repeat_edges(float *row, Edges edges, const Extent *extent) {
    if (extent->left <= edges.first)
        for (int x = 0; x < edges.first; x++)
            row[x] = row[edges.first];
    if (extent->right >= edges.end)
        for (int x = edges.end; x < edges.size; x++)
            row[x] = row[edges.end - 1];
}

VECTOR_INLINE void reach_edges(Edges edges, Extent *extent) {
    extent->left = extent->left <= edges.first ? min_int(extent->left, 0) : extent->left;
    extent->right = extent->right >= edges.end ? max_int(extent->right, edges.size) : extent->right;
}

VECTOR_INLINE void repeat_all_edges(const Cells *cells, int planes, Edges edges, Extent *extent) {
    if (!extent->rows || (edges.first <= 0 && edges.end >= edges.size))
        return;
    for (RowSet rows = extent->rows; rows;)
        for (int plane = 0, y = row_take(&rows); plane < planes; plane++)
            repeat_edges(cells->planes[plane] + y * cells->row_stride, edges, extent);
    reach_edges(edges, extent);
}

#define NO_EXTENT ((Extent){0, INT32_MAX, INT32_MIN})

VECTOR_INLINE void extent_add_columns(Extent *extent, int left, int right) {
    extent->left = min_int(extent->left, left);
    extent->right = max_int(extent->right, right);
}

VECTOR_INLINE Extent extract(const Surfaces *surfaces, const SlicePlanes *planes, Samples samples, Box box,
                             const Cells *to) {
    Extent extent = NO_EXTENT;
    Box under = patches_under(surfaces, box);
    Group group = planes->group;
    ptrdiff_t plane_stride = group.count > 1 ? to->planes[1] - to->planes[0] : 0;
    for (int top = box.y & -PATCH; top < box.y + box.height; top += PATCH) {
        Band band = band_at(surfaces, top, box);
        unsigned all = 0;
        for (int column = under.x; column < under.x + under.width; column++) {
            unsigned rows = band_rows(&band, column, planes->slice, samples);
            int x = column * PATCH - box.x;
            if (rows)
                extent_add_columns(&extent, x, x + PATCH);
            for (all |= rows; rows; rows &= rows - 1) {
                int row = __builtin_ctz(rows);
                PixelStrip strip = band_strip(surfaces, &band, column, row, 1);
                strip.upper = strip.lower = to->planes[0] + (top + row - box.y) * to->row_stride + x;
                strip.plane_stride = plane_stride;
                sample_strip(surfaces, strip, (float)planes->slice, samples, &group);
            }
        }
        extent.rows |= top < box.y ? all >> (box.y - top) : (RowSet)all << (top - box.y);
    }
    repeat_all_edges(to, group.count, (Edges){-box.x, surfaces->width - box.x, round_up(box.width, PATCH)},
                     &extent);
    return extent;
}

Extent SIMD(slice_extract)(const Surfaces *surfaces, const SlicePlanes *planes, Box box, const Cells *to) {
    // A copy for each common kind, with its tests folded away.
    if (planes->samples == SAMPLES_VISIBLE)
        return extract(surfaces, planes, SAMPLES_VISIBLE, box, to);
    return extract(surfaces, planes, planes->samples, box, to);
}

// Pixels are first summed down into rows of cells, and those are then halved across.
typedef struct {
    int level, plane_count;
    Box box, pixels;
    int left, lead; // the pixel that the rows start at, and the way from there to the first cell's centre
    int size;       // of a plane in them
    Edges edges;    // in them too
    float *rows[PATCH / 2 + 1], *spare;
    Extent summed; // of those
    const Cells *to;
    Extent written;
} Reduction;

#define LANE_BEFORE(lane) ((lane) + LANES - 1)

// Filters by 1 2 1 around the even values, for results from `first` to `end`. Only whole vectors are loaded,
// as they were stored: a load that straddles two recent stores must wait for them.
VECTOR_INLINE void halve_row(const float *from, int first, int end, float *to) {
    vfloat earlier = vload(from + 2 * first - LANES);
    for (int x = first; x < end; x += LANES) {
        vfloat low = vload(from + 2 * x), high = vload(from + 2 * x + LANES), odd = vodd(low, high);
        vstore(to + x,
               (SHUFFLE(vint, earlier, odd, EACH_LANE(LANE_BEFORE)) + odd) * 0.25f + veven(low, high) * 0.5f);
        earlier = odd;
    }
}

// A tent 2^level wide is 1 2 1 applied at each halving. `from` and `spare` point at the first cell's centre.
VECTOR_INLINE void reduce_row(const float *from, int level, int first, int end, float *spare, float *to) {
    for (int step = level - 1; step > 0; step--, from = spare)
        halve_row(from, -max_int(1 << step, LANES), end << step, spare);
    halve_row(from, first, end, to);
}

// Writes the row if it lies in the box, and leaves its sums at 0.
VECTOR_INLINE void finish_row(Reduction *work, float *sums, int y) {
    Extent summed = work->summed;
    bool is_wanted = y >= 0 && y < work->box.height;
    if (work->edges.first > 0 || work->edges.end < work->edges.size) {
        for (int plane = 0; is_wanted && plane < work->plane_count; plane++)
            repeat_edges(sums + plane * work->size, work->edges, &summed);
        reach_edges(work->edges, &summed);
    }
    int first = 0, end = round_up(work->box.width, SIMD_MOST_LANES);
    if (work->level < FIRST_STORED_LEVEL) {
        first = max_int((summed.left - work->lead) / 2, 0) & -LANES;
        end = min_int(((summed.right - work->lead) / 2 + LANES) & -LANES, end);
    }
    if (is_wanted) {
        work->written.rows |= (RowSet)1 << y;
        extent_add_columns(&work->written, first, end);
        for (int plane = 0; plane < work->plane_count; plane++)
            reduce_row(sums + plane * work->size + work->lead, work->level, first, end,
                       work->spare + work->lead, work->to->planes[plane] + y * work->to->row_stride);
    }
    vfloat zero = vload_once(&(vfloat){0}); // which keeps this short loop from becoming a call
    for (int plane = 0; plane < work->plane_count; plane++)
        for (int x = summed.left; x < summed.right; x += LANES)
            vstore(sums + plane * work->size + x, zero);
}

// Adds a band of pixels, in strips of `height` rows, to the rows of cells from `first_row` on.
VECTOR_INLINE void sum_band(const Surfaces *surfaces, const SlicePlanes *planes, Samples samples, int height,
                            int top, int first_row, Box under, Reduction *work) {
    Band band = band_at(surfaces, top, work->pixels);
    int level = work->level, size = 1 << level;
    float unit = 1 / (float)size;
    unsigned touched = 0;
    Group group = planes->group;
    for (int column = under.x; band.rows && column < under.x + under.width; column++) {
        unsigned rows = band_rows(&band, column, planes->slice, samples);
        int x = column * PATCH - work->left;
        if (rows)
            extent_add_columns(&work->summed, x, x + PATCH);
        rows |= rows >> 1;
        for (rows = height == 2 ? rows & 0x5555 : (rows | rows >> 2) & 0x1111; rows; rows &= rows - 1) {
            int first = __builtin_ctz(rows), cell = ((top + first) >> level) - first_row;
            PixelStrip strip = band_strip(surfaces, &band, column, first, height);
            strip.upper = work->rows[cell] + x;
            strip.lower = work->rows[cell + 1] + x;
            strip.plane_stride = work->size;
            strip.whole = height == 2 ? 0.5f : unit;
            FOR_STRIP_ROWS (&strip)
                strip.downward[row] = height == 2 ? 0.25f * (float)row
                                                  : (float)(((top + first) & (size - 1)) + row) * unit * unit;
            touched |= 3U << cell;
            sample_strip(surfaces, strip, (float)planes->slice, samples, &group);
        }
    }
    work->summed.rows |= touched;
}

typedef void BandSummer(const Surfaces *surfaces, const SlicePlanes *planes, int top, int first_row,
                        Box under, Reduction *work);

// A copy for each common kind of samples, with its tests folded away.
#define BAND_SUMMER(name, samples)                                                                           \
    static void name(const Surfaces *surfaces, const SlicePlanes *planes, int top, int first_row, Box under, \
                     Reduction *work) {                                                                      \
        if (work->level == 1)                                                                                \
            sum_band(surfaces, planes, samples, 2, top, first_row, under, work);                             \
        else                                                                                                 \
            sum_band(surfaces, planes, samples, MOST_STRIP_ROWS, top, first_row, under, work);               \
    }
BAND_SUMMER(sum_hidden, SAMPLES_HIDDEN)
BAND_SUMMER(sum_beyond, SAMPLES_BEYOND)
BAND_SUMMER(sum_seen, planes->samples == SAMPLES_VISIBLE ? SAMPLES_VISIBLE : SAMPLES_OCCLUDED)

Extent SIMD(slice_reduce)(const Surfaces *surfaces, const SlicePlanes *planes, Box box, const Cells *to,
                          ReduceScratch scratch) {
    BandSummer *sum = planes->samples == SAMPLES_HIDDEN   ? sum_hidden
                      : planes->samples == SAMPLES_BEYOND ? sum_beyond
                                                          : sum_seen;
    int level = planes->level, size = 1 << level, run = max_int(size, PATCH),
        count = run >> level; // of pixel and cell rows
    Box pixels = pixels_of_cells(box, level), under = patches_under(surfaces, pixels);
    int left = (box.x * size - max_int(size, 2 * PATCH) - PATCH) & -PATCH;
    Reduction work = {level,
                      planes->group.count,
                      box,
                      pixels,
                      left,
                      box.x * size - left,
                      reduce_row_size(box.width, level),
                      {-left, surfaces->width - left, round_up(pixels.x + pixels.width - left, PATCH)},
                      .spare = scratch.row,
                      NO_EXTENT,
                      to,
                      NO_EXTENT};
    for (int row = 0; row <= count; row++)
        work.rows[row] = scratch.zeros + row * work.plane_count * work.size;
    for (int top = pixels.y & -run; top < pixels.y + pixels.height || work.summed.rows; top += run) {
        for (int band = top; band < top + run; band += PATCH)
            sum(surfaces, planes, band, top >> level, under, &work);
        for (unsigned rows = (unsigned)work.summed.rows & ((1U << count) - 1); rows; rows &= rows - 1)
            finish_row(&work, work.rows[__builtin_ctz(rows)], (top >> level) + __builtin_ctz(rows) - box.y);
        float *finished = work.rows[0];
        work.rows[0] = work.rows[count];
        work.rows[count] = finished;
        work.summed.rows >>= count;
        if (!work.summed.rows)
            work.summed = NO_EXTENT;
    }
    return work.written;
}

// Copies the rows from `first` to `end` of the box that the block has, to column x. Returns which they were.
VECTOR_INLINE RowSet fetch_block(const StoredSlice *stored, const Group *group, const StoredLevel *grid,
                                 Box box, int first, int end, const Cells *to, int x) {
    int row_size = (1 + __builtin_popcountll(stored->values)) * BLOCK_WIDTH, places[GROUP_PLANES];
    for (int plane = 0; plane < group->count; plane++)
        places[plane] = stored_place(stored, group, plane);
    RowSet rows = 0;
    for (int y = first; y < end; y++) {
        int row = clamp_int(box.y + y, 0, grid->height - 1) & (BLOCK_HEIGHT - 1);
        if (!(stored->rows >> row & 1))
            continue;
        rows |= (RowSet)1 << y;
        for (int plane = 0; plane < group->count; plane++)
            UNROLLED_FOR (int cell = 0; cell < BLOCK_WIDTH; cell += LANES)
                vstore(to->planes[plane] + y * to->row_stride + x + cell,
                       places[plane] < 0 ? vsplat(0)
                                         : vload(stored->cells + row * row_size + places[plane] + cell));
    }
    return rows;
}

VECTOR_INLINE void prefetch_block(const StoredSlice *stored, const Group *group) {
    int row_size = (1 + __builtin_popcountll(stored->values)) * BLOCK_WIDTH;
    for (int plane = 0; stored->rows && plane < group->count; plane++) {
        int place = stored_place(stored, group, plane);
        for (unsigned rows = place < 0 ? 0 : stored->rows; rows; rows &= rows - 1)
            __builtin_prefetch(stored->cells + __builtin_ctz(rows) * row_size + place);
    }
}

Extent SIMD(slice_fetch)(const StoredSlices *stored, const SlicePlanes *planes, Box box, const Cells *to) {
    const StoredLevel *grid = &stored->levels[planes->level];
    Box under = blocks_under(grid, box);
    for (int row = under.y; row < under.y + under.height; row++) // the last column is new to this tile
        for (int column = max_int(under.x + under.width - 2, under.x); column < under.x + under.width;
             column++)
            prefetch_block(stored_slice(&grid->sides[planes->slice > 0][row * grid->blocks_across + column],
                                        planes->slice, planes->samples),
                           &planes->group);
    Extent extent = NO_EXTENT;
    for (int row = under.y; row < under.y + under.height; row++) {
        int first = row == under.y ? 0 : row * BLOCK_HEIGHT - box.y,
            end = row == under.y + under.height - 1 ? box.height : (row + 1) * BLOCK_HEIGHT - box.y;
        for (int column = under.x; column < under.x + under.width; column++) {
            const Block *block = &grid->sides[planes->slice > 0][row * grid->blocks_across + column];
            const StoredSlice *slice = stored_slice(block, planes->slice, planes->samples);
            if (!slice->rows)
                continue;
            int x = column * BLOCK_WIDTH - box.x;
            extent_add_columns(&extent, x, x + BLOCK_WIDTH);
            extent.rows |= fetch_block(slice, &planes->group, grid, box, first, end, to, x);
        }
    }
    repeat_all_edges(to, planes->group.count, (Edges){-box.x, grid->width - box.x, box.width}, &extent);
    return extent;
}
