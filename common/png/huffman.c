#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "png/deflate.h"

enum { SYMBOL_BITS = 9, MOST_BITS = 15 };

static int compare_keys(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

// Huffman's merging, over leaves sorted by count. No leaf weighs less than `lightest`. Returns the depth.
static int assign_lengths(const uint32_t *keys, int count, uint32_t lightest, uint8_t *lengths) {
    uint32_t weights[2 * HUFFMAN_MOST_SYMBOLS] = {0};
    int parents[2 * HUFFMAN_MOST_SYMBOLS] = {0}, depths[2 * HUFFMAN_MOST_SYMBOLS] = {0};
    for (int leaf = 0; leaf < count; leaf++)
        weights[leaf] = keys[leaf] >> SYMBOL_BITS > lightest ? keys[leaf] >> SYMBOL_BITS : lightest;
    int leaf = 0, branch = count, root = 2 * count - 2, deepest = 0;
    for (int node = count; node <= root; node++) {
        for (int side = 0; side < 2; side++) {
            int child =
                leaf < count && (branch == node || weights[leaf] <= weights[branch]) ? leaf++ : branch++;
            parents[child] = node;
            weights[node] += weights[child];
        }
    }
    for (int node = root - 1; node >= 0; node--) {
        depths[node] = depths[parents[node]] + 1;
        deepest = max_int(deepest, depths[node]);
        if (node < count)
            lengths[keys[node] % (1 << SYMBOL_BITS)] = (uint8_t)depths[node];
    }
    return deepest;
}

static void assign_codes(int symbol_count, HuffmanCode *code) {
    unsigned next[MOST_BITS + 2] = {0};
    for (int symbol = 0; symbol < symbol_count; symbol++)
        next[code->lengths[symbol] + 1]++;
    next[1] = 0;
    for (int length = 2; length <= MOST_BITS; length++)
        next[length] = (next[length - 1] + next[length]) << 1;
    for (int symbol = 0; symbol < symbol_count; symbol++) {
        unsigned value = next[code->lengths[symbol]]++;
        for (int bit = 0; bit < code->lengths[symbol]; bit++)
            code->codes[symbol] = (uint16_t)(code->codes[symbol] << 1 | (value >> bit & 1));
    }
}

void huffman_build(const uint32_t *counts, int symbol_count, int longest, HuffmanCode *code) {
    const uint32_t largest_count = UINT32_MAX >> SYMBOL_BITS;
    memset(code, 0, sizeof *code);
    uint32_t keys[HUFFMAN_MOST_SYMBOLS];
    int count = 0;
    // A complete code needs two symbols, so the first two always get one.
    for (int symbol = 0; symbol < symbol_count; symbol++)
        if (counts[symbol] || symbol < 2)
            keys[count++] =
                (counts[symbol] < largest_count ? counts[symbol] : largest_count) << SYMBOL_BITS | symbol;
    qsort(keys, count, sizeof *keys, compare_keys);
    // Overstating the rarest symbols flattens the tree, at almost no cost.
    for (uint32_t lightest = 1; assign_lengths(keys, count, lightest, code->lengths) > longest;)
        lightest *= 2;
    assign_codes(symbol_count, code);
}
