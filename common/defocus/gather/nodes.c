#include "defocus/gather/nodes.h"

#include "base/memory.h"

Nodes nodes_new(int width, int height) {
    return (Nodes){memory_allocate(sizeof(Node) * (size_t)width * (size_t)height), width, height};
}

Nodes nodes_from_grid(const Grid *grid) {
    Nodes nodes = nodes_new(grid->width, grid->bottom);
#pragma omp parallel for
    for (int y = 0; y < nodes.height; y++) {
        const float *from = grid_row(grid, y, 0);
        ptrdiff_t step = grid->rows.stride;
        for (Node *to = nodes_row(&nodes, y), *end = to + nodes.width; to < end; to++, from++)
            *to = (Node){from[0], from[step], from[2 * step], from[3 * step], from[4 * step]};
    }
    return nodes;
}

void nodes_to_grid(const Nodes *nodes, const Grid *grid, float gain) {
#pragma omp parallel for
    for (int y = 0; y < nodes->height; y++)
        for (int plane = 0; plane < GRID_KEY; plane++) {
            const Node *from = nodes_row(nodes, y);
            float *to = grid_row(grid, y, plane);
            for (int x = 0; x < nodes->width; x++)
                to[x] = from[x][plane] * gain;
        }
}
