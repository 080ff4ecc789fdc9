#include "png/rows.h"

#include "simd/vector.h"

enum { FILTER_SUB = 1, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH };

void SIMD(png_pack_row)(float *const rows[4], int channel_count, int bits, int width, uint8_t *samples) {
    float largest = (float)((1 << bits) - 1);
    int pixel_bytes = channel_count * bits / 8;
    for (int x = 0; x < width; x += LANES) {
        vuint codes[4] = {0};
        UNROLLED_FOR (int index = 0; index < 4; index++)
            if (index < channel_count)
                codes[index] = (vuint)vto_int(vclamp(vload(rows[index] + x), 0, 1) * largest + 0.5f);
        // Whole words are stored, and each pixel overwrites the excess of the one before.
        uint32_t words[2 * LANES];
        uint8_t *to = samples + x * pixel_bytes;
        if (bits == 8) {
            vstore(words, (vfloat)(codes[0] | codes[1] << 8 | codes[2] << 16 | codes[3] << 24));
            UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
                memcpy(to + lane * pixel_bytes, words + lane, 4);
        } else {
            vuint first = codes[0] | codes[1] << 16, second = codes[2] | codes[3] << 16;
            first = (first & 0xff00ff) << 8 | (first >> 8 & 0xff00ff);
            second = (second & 0xff00ff) << 8 | (second >> 8 & 0xff00ff);
            vstore(words, vzip_low((vfloat)first, (vfloat)second));
            vstore(words + LANES, vzip_high((vfloat)first, (vfloat)second));
            UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
                memcpy(to + lane * pixel_bytes, words + 2 * lane, 8);
        }
    }
}

typedef uint8_t vbyte __attribute__((vector_size(LANES * 4)));

VECTOR_INLINE vbyte choose(vbyte mask, vbyte if_set, vbyte if_clear) {
    return (mask & if_set) | (~mask & if_clear);
}

// Paeth's predictor without wider arithmetic: when the corner lies outside the range of the other two it
// picks the one farther from it, and the corner itself wins only in the middle third of that range.
VECTOR_INLINE vbyte paeth(vbyte left, vbyte above, vbyte corner) {
    vbyte left_lower = (vbyte)(left < corner), above_lower = (vbyte)(above < corner);
    vbyte from_left = ((above - corner) ^ above_lower) - above_lower;
    vbyte from_above = ((left - corner) ^ left_lower) - left_lower;
    vbyte left_wins = (vbyte)(from_left <= from_above);
    vbyte nearer = choose(left_wins, from_left, from_above),
          farther = choose(left_wins, from_above, from_left);
    vbyte corner_wins = (left_lower ^ above_lower) & (vbyte)(farther - nearer < nearer);
    return choose(corner_wins, corner, choose(left_wins, left, above));
}

VECTOR_INLINE vbyte residual(int filter, const uint8_t *row, const uint8_t *above, int pixel_bytes) {
    vbyte value = (vbyte)vload(row), left = (vbyte)vload(row - pixel_bytes);
    if (filter == FILTER_SUB)
        return value - left;
    vbyte up = (vbyte)vload(above);
    if (filter == FILTER_UP)
        return value - up;
    if (filter == FILTER_AVERAGE)
        return value - ((left & up) + ((left ^ up) >> 1));
    return value - paeth(left, up, (vbyte)vload(above - pixel_bytes));
}

// The PNG specification's heuristic: the least sum of the residuals' magnitudes.
static int best_filter(const uint8_t *row, const uint8_t *above, int size, int pixel_bytes) {
    enum { GROUP = SIMD_MOST_LANES * 4 }; // every instruction set judges by the same bytes
    vuint sums[FILTER_PAETH + 1] = {0};
    for (int at = 0; at < size / GROUP * GROUP; at += (int)sizeof(vbyte)) {
        UNROLLED_FOR (int filter = FILTER_SUB; filter <= FILTER_PAETH; filter++) {
            vbyte difference = residual(filter, row + at, above + at, pixel_bytes);
            vuint magnitudes = (vuint)choose((vbyte)(difference > 127), -difference, difference);
            vuint pairs = (magnitudes & 0xff00ff) + (magnitudes >> 8 & 0xff00ff);
            sums[filter] += (pairs & 0xffff) + (pairs >> 16);
        }
    }
    int best = FILTER_PAETH;
    uint32_t least = UINT32_MAX;
    for (int filter = FILTER_PAETH; filter >= FILTER_SUB; filter--) {
        uint32_t sum = 0;
        for (int lane = 0; lane < LANES; lane++)
            sum += sums[filter][lane];
        if (sum < least) {
            least = sum;
            best = filter;
        }
    }
    return best;
}

void SIMD(png_filter_row)(const uint8_t *row, const uint8_t *above, int size, int pixel_bytes,
                          uint8_t *filtered) {
    int filter = above ? best_filter(row, above, size, pixel_bytes) : FILTER_SUB;
    above = above ? above : row;
    *filtered++ = (uint8_t)filter;
    for (int at = 0; at < size; at += (int)sizeof(vbyte))
        vstore(filtered + at, (vfloat)residual(filter, row + at, above + at, pixel_bytes));
}
