#include "svgf/learned/activation.h"
#include "tile.h"

// Means over 2x2 pixels. The changes have a sign, and the next four are squares.
enum {
    CHANGE,
    ALBEDO_CHANGE = 3,
    CHANGES,
    COLOR = CHANGES,
    ALBEDO,
    NORMAL,
    SURFACE,
    OFFSET,
    DISTANCE,
    MEASURES
};

// How one neighbour differs from the frame itself: in each block, smoothed a little, and smoothed widely.
typedef struct {
    Blocks means[MEASURES], near[SURFACE], wide[COLOR + 1];
    Blocks near_squares[2]; // of the blocks' changes in colour and albedo, which hold less noise than pixels'
    _Alignas(64) float *seen;
} Difference;

static void product(const Blocks left, const Blocks right, Blocks result) {
    for (int x = 0; x < BLOCKS; x += LANES)
        for (int top = 0; top < BLOCKS; top += 8) {
            vfloat sums[8] = {0};
            for (int term = 0; term < BLOCKS; term++)
                UNROLLED_FOR (int y = 0; y < 8; y++)
                    sums[y] += left[(top + y) * BLOCKS + term] * vload(right + term * BLOCKS + x);
            UNROLLED_FOR (int y = 0; y < 8; y++)
                vstore(result + (top + y) * BLOCKS + x, sums[y]);
        }
}

static void blur(const Blocks matrices[2], const Blocks from, Blocks to) {
    _Alignas(64) Blocks rows;
    product(from, matrices[1], rows);
    product(matrices[0], rows, to);
}

VECTOR_INLINE vfloat squared_difference(const Tile *tile, int frame, int first, int count, int at) {
    vfloat sum = {0};
    UNROLLED_FOR (int plane = ALIGNED + first; plane < ALIGNED + first + count; plane++) {
        vfloat difference =
            vload(tile_plane(tile, frame, plane) + at) - vload(tile_plane(tile, 0, plane) + at);
        sum += difference * difference;
    }
    return sum;
}

// Also fills the frame's planes of differences.
VECTOR_INLINE void measure_pixels(const Tile *tile, int frame, int at, float own[3][TILE * TILE],
                                  vfloat values[MEASURES + 1]) {
    vfloat change = {0};
    values[COLOR] = change;
    UNROLLED_FOR (int component = 0; component < 3; component++) {
        values[component] = compress(vload(tile_plane(tile, frame, ALIGNED + AT_COLOR + component) + at)) -
                            vload(own[component] + at);
        values[COLOR] += values[component] * values[component];
        change += values[component];
    }
    values[ALBEDO] = squared_difference(tile, frame, AT_ALBEDO, 3, at);
    values[ALBEDO_CHANGE] = vsplat(0);
    UNROLLED_FOR (int plane = ALIGNED + AT_ALBEDO; plane < ALIGNED + AT_COLOR; plane++)
        values[ALBEDO_CHANGE] +=
            vload(tile_plane(tile, frame, plane) + at) - vload(tile_plane(tile, 0, plane) + at);
    values[NORMAL] = squared_difference(tile, frame, AT_NORMAL, 3, at);
    values[SURFACE] = squared_difference(tile, frame, AT_SURFACE, 1, at);
    // With one seed, a frame has new noise to offer only as far as the point has moved.
    float *inside = tile_plane(tile, frame, INSIDE) + at;
    if (tile->one_seed != 0)
        vstore(inside,
               vload(inside) * vclamp(vload(tile_plane(tile, frame, MOVED) + at) * 2.5f - 0.25f, 0, 1));
    UNROLLED_FOR (int index = 0; index < 3; index++) {
        vstore(tile_plane(tile, frame, COLOR_SQUARE + index) + at, values[COLOR + index]);
        values[OFFSET + index] = vload(tile_plane(tile, frame, BETWEEN + index) + at);
    }
    vstore(tile_plane(tile, frame, SURFACE_SQUARE) + at, vmin(values[SURFACE], vsplat(0.25f)));
    vstore(tile_plane(tile, frame, COLOR_CHANGE) + at, change);
}

VECTOR_INLINE int first_pixel(int block) {
    return block / BLOCKS * 2 * TILE + block % BLOCKS * 2;
}

static void measure_blocks(const Tile *tile, int frame, float own[3][TILE * TILE], Blocks means[MEASURES],
                           float *seen) {
    for (int block = 0; block < BLOCK_COUNT; block += LANES) {
        vfloat sums[2][MEASURES + 1];
        UNROLLED_FOR (int half = 0; half < 2; half++) {
            vfloat below[MEASURES + 1];
            measure_pixels(tile, frame, first_pixel(block) + half * LANES, own, sums[half]);
            measure_pixels(tile, frame, first_pixel(block) + half * LANES + TILE, own, below);
            UNROLLED_FOR (int index = 0; index <= MEASURES; index++)
                sums[half][index] += below[index];
        }
        UNROLLED_FOR (int index = 0; index <= MEASURES; index++)
            vstore((index < MEASURES ? means[index] : seen) + block,
                   (veven(sums[0][index], sums[1][index]) + vodd(sums[0][index], sums[1][index])) / 4);
    }
}

// Of the first three planes. With a partner, of the mean of both frames' planes.
VECTOR_INLINE vfloat squared_change(const Blocks *changes, const Blocks *partner, vfloat seen, int count,
                                    int block) {
    vfloat sum = {0};
    UNROLLED_FOR (int index = 0; index < count; index++) {
        vfloat change = vload(changes[index] + block);
        if (partner)
            change = (change + seen * vload(partner[index] + block)) / 2;
        sum += change * change;
    }
    return sum;
}

// For the colour and for the albedo, smoothed a little.
VECTOR_INLINE void square_changes(const Tile *tile, const Difference *difference, const Difference *partner,
                                  Blocks result[2]) {
    UNROLLED_FOR (int kind = 0; kind < 2; kind++) {
        _Alignas(64) Blocks squares;
        int first = kind ? ALBEDO_CHANGE : CHANGE;
        for (int block = 0; block < BLOCK_COUNT; block += LANES)
            vstore(squares + block,
                   squared_change(difference->means + first, partner ? partner->means + first : NULL,
                                  partner ? vload(partner->seen + block) : vsplat(0), kind ? 1 : 3, block));
        blur(tile->near, squares, result[kind]);
    }
}

static void measure(const Tile *tile, int frame, float own[3][TILE * TILE], Difference *difference) {
    measure_blocks(tile, frame, own, difference->means, difference->seen);
    for (int index = 0; index < COUNT_OF(difference->near); index++)
        blur(tile->near, difference->means[index], difference->near[index]);
    for (int index = 0; index < COUNT_OF(difference->wide); index++)
        if (index != ALBEDO_CHANGE)
            blur(tile->wide, difference->means[index], difference->wide[index]);
    square_changes(tile, difference, NULL, difference->near_squares);
}

// A smoothed change that is small beside the squares is noise; one that is as large is real. And one that the
// partner reverses, such as a steady fade or slide, cancels in their mean.
static void write_comparisons(const Tile *tile, int frame, const Difference *own, const Difference *partner,
                              float *comparisons) {
    const Blocks *means = own->means, *near = own->near, *wide = own->wide;
    _Alignas(64) Blocks pair_squares[2];
    square_changes(tile, own, partner, pair_squares);
    for (int block = 0; block < BLOCK_COUNT; block += LANES) {
        const float *pixel = tile_plane(tile, 0, COLOR_CHANGE) + first_pixel(block);
        vfloat left = vload(pixel) + vload(pixel + TILE),
               right = vload(pixel + LANES) + vload(pixel + LANES + TILE);
        vfloat change = vload(near[0] + block) + vload(near[1] + block) + vload(near[2] + block);
        vfloat paired = vload(partner->seen + block);
        vfloat inputs[COMPARISONS] = {level(vload(means[COLOR] + block)),
                                      level(vload(means[ALBEDO] + block)),
                                      level(vload(means[SURFACE] + block)),
                                      level(vload(near[COLOR] + block)),
                                      level(vload(near[ALBEDO] + block)),
                                      level(vload(near[NORMAL] + block)),
                                      level(squared_change(near, NULL, paired, 3, block)),
                                      level(squared_change(wide, NULL, paired, 3, block)),
                                      level(vload(wide[COLOR] + block)),
                                      change / vsqrt(vload(near[COLOR] + block) + 1e-5f),
                                      4 * vload(means[OFFSET] + block) - 1,
                                      tile->one_seed * vload(means[DISTANCE] + block),
                                      vsplat(tile->one_seed),
                                      vsplat(tile->aliasing),
                                      vsplat((float)min_int(tile->distances[frame], 5) / 2 - 1.5f),
                                      (veven(left, right) + vodd(left, right)) / 36 - 1,
                                      level(vload(own->near_squares[0] + block)),
                                      level(vload(own->near_squares[1] + block)),
                                      level(vload(pair_squares[0] + block)),
                                      level(vload(pair_squares[1] + block)),
                                      level(squared_change(near, partner->near, paired, 3, block)),
                                      level(squared_change(wide, partner->wide, paired, 3, block)),
                                      level(squared_change(near + ALBEDO_CHANGE, NULL, paired, 1, block)),
                                      paired};
        UNROLLED_FOR (int index = 0; index < COMPARISONS; index++)
            vstore(comparisons + index * BLOCK_COUNT + block, vclamp(inputs[index], -4, 4));
    }
}

// The frame that lies as far away on the other side, or 0.
static int partner_of(const Tile *tile, int frame) {
    for (int other = 1; other < tile->count; other++)
        if (other != frame && tile->distances[other] == tile->distances[frame])
            return other;
    return 0;
}

void SIMD(tile_compare)(const Tile *tile, float *comparisons, float *seen) {
    _Alignas(64) float own[3][TILE * TILE];
    for (int at = 0; at < TILE * TILE; at += LANES) {
        vfloat sum = {0};
        for (int component = 0; component < 3; component++) {
            vstore(own[component] + at,
                   compress(vload(tile_plane(tile, 0, ALIGNED + AT_COLOR + component) + at)));
            sum += vload(own[component] + at);
        }
        vstore(tile_plane(tile, 0, COLOR_CHANGE) + at, sum);
    }
    for (int frame = 1; frame < tile->count; frame++) {
        int frames[2] = {frame, partner_of(tile, frame)}, count = frames[1] ? 2 : 1;
        if (count == 2 && frames[1] < frame)
            continue;
        static Blocks unseen;
        static const Difference absent = {.seen = unseen};
        _Alignas(64) Difference pair[2];
        for (int side = 0; side < count; side++) {
            pair[side].seen = seen + (frames[side] - 1) * BLOCK_COUNT;
            measure(tile, frames[side], own, &pair[side]);
        }
        for (int side = 0; side < count; side++)
            write_comparisons(tile, frames[side], &pair[side], count == 2 ? &pair[!side] : &absent,
                              comparisons + (frames[side] - 1) * COMPARISONS * BLOCK_COUNT);
    }
}
