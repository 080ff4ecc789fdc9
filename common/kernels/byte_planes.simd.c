#include "kernels/byte_planes.h"

#include "simd/vector.h"

enum { BLOCK = 16 };
typedef uint8_t ByteBlock __attribute__((vector_size(BLOCK)));

void SIMD(bytes_split)(const uint8_t *pairs, uint8_t *even, uint8_t *odd, size_t count) {
#pragma omp simd
    for (size_t index = 0; index < count; index++) {
        even[index] = pairs[2 * index];
        odd[index] = pairs[2 * index + 1];
    }
}

void SIMD(bytes_join)(const uint8_t *even, const uint8_t *odd, uint8_t *pairs, size_t count) {
#pragma omp simd
    for (size_t index = 0; index < count; index++) {
        pairs[2 * index] = even[index];
        pairs[2 * index + 1] = odd[index];
    }
}

VECTOR_INLINE ByteBlock load_block(const uint8_t *from) {
    ByteBlock block;
    memcpy(&block, from, BLOCK);
    return block;
}

void SIMD(bytes_to_differences)(uint8_t *bytes, size_t count) {
    // Backward, so that each byte is read before it is replaced.
    for (; count > BLOCK; count -= BLOCK) {
        uint8_t *at = bytes + count - BLOCK;
        ByteBlock differences = load_block(at) - load_block(at - 1) + BYTE_BIAS;
        memcpy(at, &differences, BLOCK);
    }
    for (; count > 1; count--)
        bytes[count - 1] = (uint8_t)(bytes[count - 1] - bytes[count - 2] + BYTE_BIAS);
}

#define FROM(first)                                                                                          \
    LANES_4(LANE_ITSELF, first), LANES_4(LANE_ITSELF, (first) + 4), LANES_4(LANE_ITSELF, (first) + 8),       \
        LANES_4(LANE_ITSELF, (first) + 12)
#define SHIFTED(block, count) SHUFFLE(ByteBlock, (ByteBlock){0}, block, FROM(BLOCK - (count)))

uint8_t SIMD(bytes_from_differences)(uint8_t *bytes, size_t count, uint8_t before) {
    size_t index = 0;
    for (; index + BLOCK <= count; index += BLOCK) {
        ByteBlock sums = load_block(bytes + index) + BYTE_BIAS;
        sums += SHIFTED(sums, 1);
        sums += SHIFTED(sums, 2);
        sums += SHIFTED(sums, 4);
        sums += SHIFTED(sums, 8);
        ByteBlock values = sums + before;
        memcpy(bytes + index, &values, BLOCK);
        before += sums[BLOCK - 1];
    }
    for (; index < count; index++)
        bytes[index] = before = (uint8_t)(before + bytes[index] + BYTE_BIAS);
    return before;
}

uint8_t SIMD(bytes_skip_differences)(const uint8_t *bytes, size_t count, uint8_t before) {
    typedef uint8_t Bytes __attribute__((vector_size(LANES * 4)));
    Bytes sums = {0};
    size_t index = 0;
    for (; index + sizeof sums <= count; index += sizeof sums)
        sums += (Bytes)vload(bytes + index);
    for (; index < count; index++)
        before += bytes[index];
    for (size_t lane = 0; lane < sizeof sums; lane++)
        before += sums[lane];
    return (uint8_t)(before + count * BYTE_BIAS);
}
