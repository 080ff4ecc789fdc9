#include "svgf/learned/activation.h"
#include "tile.h"

// Means over 2x2 pixels. The first six are smoothed a little too, and the first four widely.
enum { CHANGE, COLOR = 3, ALBEDO, NORMAL, SURFACE, OFFSET, DISTANCE, MEASURES, NEAR = 6, WIDE = 4 };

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

VECTOR_INLINE vfloat squared_change(Blocks changes[3], int block) {
    vfloat red = vload(changes[0] + block), green = vload(changes[1] + block),
           blue = vload(changes[2] + block);
    return red * red + green * green + blue * blue;
}

void SIMD(tile_compare)(const Tile *tile, float *comparisons, float *seen) {
    _Alignas(64) float own[3][TILE * TILE];
    _Alignas(64) Blocks means[MEASURES], near[NEAR], wide[WIDE];
    float *brightness = tile_plane(tile, 0, COLOR_CHANGE);
    for (int at = 0; at < TILE * TILE; at += LANES) {
        vfloat sum = {0};
        for (int component = 0; component < 3; component++) {
            vstore(own[component] + at,
                   compress(vload(tile_plane(tile, 0, ALIGNED + AT_COLOR + component) + at)));
            sum += vload(own[component] + at);
        }
        vstore(brightness + at, sum);
    }
    for (int frame = 1; frame < tile->count;
         frame++, comparisons += (ptrdiff_t)COMPARISONS * BLOCK_COUNT, seen += BLOCK_COUNT) {
        measure_blocks(tile, frame, own, means, seen);
        for (int index = 0; index < NEAR; index++)
            blur(tile->near, means[index], near[index]);
        for (int index = 0; index < WIDE; index++)
            blur(tile->wide, means[index], wide[index]);
        for (int block = 0; block < BLOCK_COUNT; block += LANES) {
            const float *pixel = brightness + first_pixel(block);
            vfloat left = vload(pixel) + vload(pixel + TILE),
                   right = vload(pixel + LANES) + vload(pixel + LANES + TILE);
            vfloat change = vload(near[0] + block) + vload(near[1] + block) + vload(near[2] + block);
            // A smoothed change that is small beside the squares is noise; one that is as large is real.
            vfloat inputs[COMPARISONS] = {level(vload(means[COLOR] + block)),
                                          level(vload(means[ALBEDO] + block)),
                                          level(vload(means[SURFACE] + block)),
                                          level(vload(near[COLOR] + block)),
                                          level(vload(near[ALBEDO] + block)),
                                          level(vload(near[NORMAL] + block)),
                                          level(squared_change(near, block)),
                                          level(squared_change(wide, block)),
                                          level(vload(wide[COLOR] + block)),
                                          change / vsqrt(vload(near[COLOR] + block) + 1e-5f),
                                          4 * vload(means[OFFSET] + block) - 1,
                                          tile->one_seed * vload(means[DISTANCE] + block),
                                          vsplat(tile->one_seed),
                                          vsplat(tile->aliasing),
                                          vsplat((float)min_int(tile->distances[frame], 5) / 2 - 1.5f),
                                          (veven(left, right) + vodd(left, right)) / 36 - 1};
            UNROLLED_FOR (int index = 0; index < COMPARISONS; index++)
                vstore(comparisons + index * BLOCK_COUNT + block, vclamp(inputs[index], -4, 4));
        }
    }
}
