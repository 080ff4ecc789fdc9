#include "light_tree.h"

#include "base/memory.h"

static float component(Vector3 a, int axis) {
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

static Vector3 bounds_center(const LightBounds *bounds) {
    return vector3_mix(bounds->low, bounds->high, 0.5f);
}

// Splits across the middle of the centres' longest side, which sets a lone far light apart early.
// Returns how many come first.
static int partition(const LightBounds *lights, int *order, int count) {
    Vector3 low = vector3_all(INFINITY), high = vector3_all(-INFINITY);
    for (int i = 0; i < count; i++) {
        low = vector3_min(low, bounds_center(&lights[order[i]]));
        high = vector3_max(high, bounds_center(&lights[order[i]]));
    }
    Vector3 size = vector3_subtract(high, low);
    int axis = size.x == vector3_largest(size) ? 0 : size.y >= size.z ? 1 : 2, before = 0;
    float middle = component(vector3_mix(low, high, 0.5f), axis);
    for (int i = 0; i < count; i++)
        if (component(bounds_center(&lights[order[i]]), axis) < middle) {
            int moved = order[i];
            order[i] = order[before];
            order[before++] = moved;
        }
    return before > 0 && before < count ? before : count / 2;
}

static LightBounds build(LightNode *node, const LightBounds *lights, int *order, int count) {
    LightBounds bounds = lights[order[0]];
    int left_leaves = count > 1 ? partition(lights, order, count) : 0;
    if (left_leaves) {
        LightBounds left = build(node + 1, lights, order, left_leaves);
        LightBounds right = build(node + 2 * left_leaves, lights, order + left_leaves, count - left_leaves);
        bounds = (LightBounds){vector3_min(left.low, right.low), vector3_max(left.high, right.high),
                               left.power + right.power, max_float(left.range, right.range)};
    }
    Vector3 half_size = vector3_scale(vector3_subtract(bounds.high, bounds.low), 0.5f);
    *node = (LightNode){bounds_center(&bounds), half_size, bounds.power, 1 / (bounds.range * bounds.range),
                        (float)left_leaves};
    return bounds;
}

LightTree light_tree_new(const LightBounds *lights, int count) {
    LightTree tree = {NEW_ARRAY(LightNode, 2 * (size_t)count), NEW_ARRAY(int, count), NEW_ARRAY(int, count),
                      count};
    for (int i = 0; i < count; i++)
        tree.order[i] = i;
    if (count)
        build(tree.nodes, lights, tree.order, count);
    for (int i = 0; i < count; i++)
        tree.leaves[tree.order[i]] = i;
    return tree;
}

void light_tree_free(LightTree *tree) {
    memory_free(tree->nodes);
    memory_free(tree->order);
    memory_free(tree->leaves);
}
