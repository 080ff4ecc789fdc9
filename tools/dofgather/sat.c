// Hensley, Scheuermann, Coombe, Singh and Lastra, "Fast Summed-Area Table Generation and its Applications"
// (2005). Each texel is the mean of a box, read from the corners of a table of sums in double precision.
#include "methods.h"

static void blur_layer(const BlurLayer *layer) {
    SummedTable table = summed_table_new(layer->grid.width, layer->grid.bottom, TEXEL_VALUES,
                                         SIMD(read_texel_row), &layer->grid);
    Plane radii = layer_radii(layer);
#pragma omp parallel for
    for (int y = 0; y < table.height; y++)
        SIMD(box_means_row)(layer, &table, &radii, y);
    plane_free(&radii);
    summed_table_free(&table);
}

void sat_defocus(const DefocusScene *scene, const void *settings, RowSink sink) {
    (void)settings;
    near_far_defocus(scene, &(NearFarMethod){blur_layer, .level = 1, .has_middle_layer = true}, sink);
}
