// A tree of the bounds of many lights. light_walk.h picks among them.
#pragma once

#include "shading/vector3.h"

typedef struct {
    Vector3 low, high;
    float power; // radiant intensity, averaged over colours and directions
    float range; // nothing further from the box is lit; may be infinite
} LightBounds;

// Nodes lie in depth-first order, so a subtree over n leaves takes 2n - 1 of them.
typedef struct {
    Vector3 center, half_size;
    float power, inverse_range_squared;
    float left_leaves; // 0 in a leaf. A float, to be gathered with the rest
} LightNode;

typedef struct {
    LightNode *nodes;
    int *order;  // the lights, from the first leaf to the last
    int *leaves; // each light's place in that order
    int count;
} LightTree;

LightTree light_tree_new(const LightBounds *lights, int count);
void light_tree_free(LightTree *tree);
