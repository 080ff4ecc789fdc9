#include "cube.h"

#include "tetrahedron.h"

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

static void apply_lattice(const CubeTable *table, Span *span) {
    int side = table->size;
    Tetrahedron cells[SPAN_PIXELS / LANES];
    for (int x = 0; x < span->count; x += LANES) {
        vcolor color = span_load(span, x), along;
        vint first = locate(table, 0, color.r, &along.r) + locate(table, 1, color.g, &along.g) * side +
                     locate(table, 2, color.b, &along.b) * (side * side);
        cells[x / LANES] = tetrahedron_find(first, along, side);
    }
    for (int x = 0; x < span->count; x += LANES) {
        vfloat rows[4];
        tetrahedron_mix(&cells[x / LANES], (const vquad *)table->entries, rows);
        span_store(span, x, (vcolor){rows[0], rows[1], rows[2]});
    }
}

void SIMD(cube_apply)(const Cube *cube, Span *span) {
    if (cube->shaper.size)
        apply_shaper(&cube->shaper, span);
    if (cube->lattice.size)
        apply_lattice(&cube->lattice, span);
}
