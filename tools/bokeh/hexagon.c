// White and Barre-Brisebois, "More Performance! Five Rendering Ideas from Battlefield 3 and Need for Speed:
// The Run" (2011). A hexagon is three rhombi, and a rhombus is two skewed box blurs. Running sums make each
// box take the same time at any radius.
#include "hexagon.h"

#include "base/memory.h"

enum { LINES_AT_ONCE = 32 };

// `corner` is one of the three that the rhombi's shared edges lead to.
static void skewed_box(const BlurLayer *layer, const Plane *radii, int corner, const Texels *from,
                       const Texels *to, bool adds) {
    float angle = PI / 2 + (float)corner * (2 * PI / 3) - layer->aperture->rotation;
    float x = cosf(angle) / layer->aperture->squeeze, y = sinf(angle);
    SkewedPass pass = fabsf(y) >= fabsf(x)
                          ? (SkewedPass){from, to, radii, adds, true, from->height, from->width, x / y, y}
                          : (SkewedPass){from, to, radii, adds, false, from->width, from->height, y / x, x};
    int drift = (int)(pass.slope * (float)pass.length);
    Span lines = {min_int(-drift, 0) - 2, pass.breadth + max_int(-drift, 0) + 2};
#pragma omp parallel
    {
        TexelSum *scratch = memory_allocate(sizeof(TexelSum) * (size_t)(2 * pass.length + 1));
#pragma omp for schedule(dynamic)
        for (int first = lines.first; first < lines.end; first += LINES_AT_ONCE)
            SIMD(skewed_box_lines)(&pass, (Span){first, first + LINES_AT_ONCE}, scratch);
        memory_free(scratch);
    }
}

static void blur_layer(const BlurLayer *layer) {
    Plane radii = layer_radii(layer);
    Texels edges = texels_from_grid(&layer->grid);
    Texels source = texels_new(edges.width, edges.height), rhombi = texels_new(edges.width, edges.height);
#pragma omp parallel for
    for (int y = 0; y < source.height; y++)
        SIMD(soften_row)(&edges, &source, &radii, y);
    // Two of the rhombi share their second pass.
    skewed_box(layer, &radii, 0, &source, &edges, false);
    skewed_box(layer, &radii, 1, &edges, &rhombi, false);
    skewed_box(layer, &radii, 1, &source, &edges, true);
    skewed_box(layer, &radii, 2, &edges, &rhombi, true);
    texels_to_grid(&rhombi, &layer->grid, 1.0f / 3);
    memory_free(source.values);
    memory_free(edges.values);
    memory_free(rhombi.values);
    plane_free(&radii);
}

void hexagon_defocus(const DefocusScene *scene, const void *settings, RowSink sink) {
    (void)settings;
    near_far_defocus(scene, &(NearFarMethod){blur_layer, .level = 1, .has_middle_layer = true}, sink);
}
