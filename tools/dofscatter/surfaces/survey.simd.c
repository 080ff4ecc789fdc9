// The first pass: where the silhouettes are, and how bright each patch is.
#include "surfaces.h"

typedef struct {
    vfloat least_5, least_3, greatest_3; // of the radii in a row, over that many pixels
} RowSpan;

VECTOR_INLINE RowSpan row_span(const float *radius) {
    vfloat left = vload(radius - 1), middle = vload(radius), right = vload(radius + 1);
    vfloat least = vmin(vmin(left, right), middle);
    return (RowSpan){vmin(least, vmin(vload(radius - 2), vload(radius + 2))), least,
                     vmax(vmax(left, right), middle)};
}

void SIMD(survey_patch)(const Surfaces *surfaces, int column, int row) {
    const DefocusScene *scene = surfaces->scene;
    ptrdiff_t stride = scene->radius.stride;
    int top = row * PATCH, bottom = min_int(top + PATCH, surfaces->height);
    vfloat least = vsplat(INFINITY), greatest = vsplat(-INFINITY), behind_edges = vsplat(-INFINITY),
           light = {0}, peak = {0}, log_light = {0}, lit = {0};
    for (int x = column * PATCH; x < (column + 1) * PATCH; x += LANES) {
        RowSpan rows[5];
        UNROLLED_FOR (int index = 1; index < 5; index++)
            rows[index] = row_span(plane_row(&scene->radius, top + index - 3) + x);
        for (int y = top; y < bottom; y++) {
            ptrdiff_t at = y * stride + x;
            UNROLLED_FOR (int index = 0; index < 4; index++)
                rows[index] = rows[index + 1];
            rows[4] = row_span(scene->radius.pixels + at + 2 * stride);
            vfloat eroded =
                vmin(vmin(vmin(rows[0].least_3, rows[4].least_3), vmin(rows[1].least_5, rows[3].least_5)),
                     rows[2].least_5);
            vfloat dilated = vmax(vmax(rows[1].greatest_3, rows[3].greatest_3), rows[2].greatest_3);
            vstore(surfaces->eroded.pixels + at, eroded);
            least = vmin(least, eroded);
            if (scene->coverage) {
                vfloat own = vload(scene->radius.pixels + at),
                       other = vload(scene->coverage->other_radius.pixels + at);
                vint measured = vload(scene->coverage->share.pixels + at) >= 0;
                least = vselect(measured, vmin(least, other), least);
                behind_edges = vselect(measured, vmax(behind_edges, vmax(own, other)), behind_edges);
            }
            greatest = vmax(greatest, eroded);
            behind_edges = vselect(dilated - eroded > silhouette_jump(eroded), vmax(behind_edges, dilated),
                                   behind_edges);

            // A patch has more rows than the processor can follow by itself.
            __builtin_prefetch(scene->radius.pixels + at + 2 * stride + 4 * PATCH);
            __builtin_prefetch(surfaces->eroded.pixels + at + 4 * PATCH, 1);
            UNROLLED_FOR (int channel = 0; channel < 3; channel++)
                __builtin_prefetch(scene->color[channel].pixels + at + 4 * PATCH);
            vfloat color[4];
            load_color(scene, at, color);
            vfloat brightness = brightness_of(color);
            light += brightness;
            peak = vmax(peak, brightness);
            // A float's bits are its logarithm, nearly enough.
            log_light += vkeep(brightness > 0, vfrom_int((vint)brightness) * 0x1p-23f - 127);
            lit += vkeep(brightness > 0, vsplat(1));
        }
    }
    plane_row(&surfaces->peaks, row)[column] = vgreatest(greatest);
    *patch_at(surfaces, column, row) =
        (Patch){vleast(least),   vgreatest(behind_edges), -INFINITY, vsum(light),
                vgreatest(peak), vsum(log_light),         vsum(lit)};
}
