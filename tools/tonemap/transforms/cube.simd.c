#include "cube.h"

// The cell that each value falls in, and how far along it.
VECTOR_INLINE vint locate(const CubeTable *table, int axis, vfloat value, vfloat *along) {
    float last = (float)(table->size - 1);
    vfloat position =
        vclamp((value - table->low[axis]) * (last / (table->high[axis] - table->low[axis])), 0, last);
    vint cell = vto_int(vmin(position, vsplat(last - 1)));
    *along = position - vfrom_int(cell);
    return cell;
}

static void apply_shaper(const CubeTable *table, Span *span) {
    for (int axis = 0; axis < 3; axis++) {
        const float *column = (const float *)table->entries + axis;
        for (int x = 0; x < span->count; x += LANES) {
            vfloat along;
            vint index = locate(table, axis, vload(span->rgba[axis] + x), &along) * 4;
            vstore(span->rgba[axis] + x, vmix(vgather(column, index), vgather(column + 4, index), along));
        }
    }
}

// The tetrahedron runs from the cell's first corner to its last, along the axes in falling order of `along`.
static void apply_lattice(const CubeTable *table, Span *span) {
    const vint red = vsplat_int(1), green = red * table->size, blue = green * table->size;
    vint corners[SPAN_PIXELS / LANES][4];
    vfloat weights[SPAN_PIXELS / LANES][4];
    for (int x = 0; x < span->count; x += LANES) {
        vcolor color = span_load(span, x), along;
        vint first = locate(table, 0, color.r, &along.r) + locate(table, 1, color.g, &along.g) * green +
                     locate(table, 2, color.b, &along.b) * blue;
        vfloat most = vcolor_greatest(along), least = vcolor_least(along);
        vfloat middle = along.r + along.g + along.b - most - least;
        vint *corner = corners[x / LANES];
        corner[0] = first;
        corner[1] = first + vselect_int(along.r == most, red, vselect_int(along.g == most, green, blue));
        corner[3] = first + red + green + blue;
        corner[2] =
            corner[3] - vselect_int(along.b == least, blue, vselect_int(along.g == least, green, red));
        vfloat *weight = weights[x / LANES];
        weight[0] = 1 - most;
        weight[1] = most - middle;
        weight[2] = middle - least;
        weight[3] = least;
    }
    const vquad *entries = (const vquad *)table->entries;
    for (int x = 0; x < span->count; x += LANES) {
        const vint *corner = corners[x / LANES];
        const vfloat *weight = weights[x / LANES];
        vquad mixed[LANES];
        for (int lane = 0; lane < LANES; lane++)
            mixed[lane] =
                entries[corner[0][lane]] * weight[0][lane] + entries[corner[1][lane]] * weight[1][lane] +
                entries[corner[2][lane]] * weight[2][lane] + entries[corner[3][lane]] * weight[3][lane];
        vfloat rows[4];
        vquads_to_rows(mixed, rows);
        span_store(span, x, (vcolor){rows[0], rows[1], rows[2]});
    }
}

void SIMD(cube_apply)(const Cube *cube, Span *span) {
    if (cube->shaper.size)
        apply_shaper(&cube->shaper, span);
    if (cube->lattice.size)
        apply_lattice(&cube->lattice, span);
}
