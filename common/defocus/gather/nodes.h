// A grid with each node's values side by side, for filters whose neighbours read different places.
#pragma once

#include "defocus/gather/fields.h"

// Indexed like a grid's planes.
typedef float Node __attribute__((vector_size(32)));
// Sums of floats lose a dim pixel beside a highlight; sums of doubles do not.
typedef double NodeSum __attribute__((vector_size(64)));

typedef struct {
    Node *values;
    int width, height;
} Nodes;

Nodes nodes_new(int width, int height);
Nodes nodes_from_grid(const Grid *grid);
void nodes_to_grid(const Nodes *nodes, const Grid *grid, float gain);

static inline Node *nodes_row(const Nodes *nodes, int y) {
    return nodes->values + (size_t)y * nodes->width;
}
