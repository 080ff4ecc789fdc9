#include "kernels/summed_table.h"

#include "simd/vector.h"

typedef double vdouble __attribute__((vector_size(sizeof(vfloat)), aligned(sizeof(double))));

void SIMD(add_earlier)(double *values, ptrdiff_t lag, ptrdiff_t count) {
    ptrdiff_t index = 0;
    for (; lag >= LANES / 2 && index + LANES / 2 <= count; index += LANES / 2)
        *(vdouble *)(values + index) += *(const vdouble *)(values + index - lag);
    for (; index < count; index++)
        values[index] += values[index - lag];
}
