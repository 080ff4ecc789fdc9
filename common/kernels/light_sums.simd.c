#include "kernels/light_sums.h"

#include "simd/vector.h"

void SIMD(divide_by_color)(float *light, float *color, int count) {
    const float least_color = 1e-4f;
#pragma omp simd
    for (int x = 0; x < count; x++) {
        float divisor = max_float(color[x], least_color);
        color[x] = light[x] != 0 ? divisor : color[x];
        light[x] /= divisor;
    }
}

Box SIMD(find_negatives)(const float *values, int count) {
    int first = count, end = 0;
    for (int x = 0; x < count; x += LANES) {
        bool found = vany((vload(values + x) < 0) & (vlanes_int() < count - x));
        first = min_int(first, found ? x : count);
        end = found ? x + LANES : end;
    }
    return end ? (Box){first, 0, min_int(end, count) - first, 1} : (Box){0};
}

void SIMD(lift_terms)(const Plane *terms, int count, Box columns) {
    for (int x = columns.x; x < columns.x + columns.width; x += LANES) {
        vfloat sum = {0}, positive = {0};
        for (int term = 0; term < count; term++) {
            vfloat light = vload(plane_row(terms, term) + x) * vload(plane_row(terms, count + term) + x);
            sum += light;
            positive += vmax(light, vsplat(0));
        }
        vint any = {0};
        for (int term = 0; term < count; term++)
            any |= vload(plane_row(terms, term) + x) < 0;
        vfloat scale = vselect(any & (sum < positive), vmax(sum / positive, vsplat(0)), vsplat(1));
        for (int term = 0; term < count; term++) {
            vfloat light = vload(plane_row(terms, term) + x);
            vstore(plane_row(terms, term) + x, vselect(any, vmax(light, vsplat(0)) * scale, light));
        }
    }
}
