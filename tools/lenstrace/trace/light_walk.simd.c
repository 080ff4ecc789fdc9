#include "light_walk.h"

#include "shading/ggx.h"

#define BELOW_ONE 0x1.fffffep-1f

typedef struct {
    vfloat importance;
    vint left_leaves;
} Appraisal;

// The glossy lobe toward a node, widened by the angle that the node spans.
VECTOR_INLINE vfloat highlight(const Receivers *receivers, Real3 toward, vfloat spread_squared) {
    Real3 half = real3_add_scaled(receivers->view, real3_normalize(toward), vsplat(1));
    vfloat height = real3_dot(half, receivers->normal);
    vfloat sin2_half = vclamp(1 - height * height / real3_dot(half, half), 0, 1);
    return receivers->glossy *
           ggx_distribution(sin2_half, vsqrt(vmin(receivers->alpha_squared + spread_squared, vsplat(1))));
}

// Power over squared distance, times the BRDF. 0 only where nothing in the node lights the point.
VECTOR_INLINE Appraisal appraise(const LightNode *nodes, vint node, const Receivers *receivers,
                                 bool any_glossy) {
    Real3 toward = real3_subtract(GATHER3(nodes, node, center), receivers->position);
    Real3 half_size = GATHER3(nodes, node, half_size), gap = real3_subtract(lanes_abs(toward), half_size);
    gap = (Real3){vmax(gap.x, vsplat(0)), vmax(gap.y, vsplat(0)), vmax(gap.z, vsplat(0))};
    vfloat reach = real3_dot(gap, gap) * GATHER(nodes, node, inverse_range_squared);
    vfloat window = vmax(1 - reach * reach, vsplat(0));
    vfloat spread =
        real3_dot(half_size, half_size) * (1.0f / 3); // the lights' mean squared distance from the centre
    vfloat nearness = 1 / (real3_dot(toward, toward) + spread + 1e-12f);
    vfloat highest =
        real3_dot(toward, receivers->normal) + real3_dot(half_size, lanes_abs(receivers->normal));
    vfloat reflected = receivers->diffuse * vclamp(highest * vsqrt(nearness), 0, 1);
    if (any_glossy)
        reflected += vkeep(highest > 0, highlight(receivers, toward, spread * nearness));
    return (Appraisal){GATHER(nodes, node, power) * window * window * nearness * reflected,
                       vto_int(GATHER(nodes, node, left_leaves))};
}

// With `u`, it chooses the way and sets *leaf; without, it goes to *leaf. Returns the chance of that way.
VECTOR_INLINE vfloat walk(const LightTree *tree, vint active, const Receivers *receivers, vfloat *u,
                          vint *leaf) {
    vfloat chance = vkeep(active, vsplat(1));
    vint node = {0}, first_leaf = {0}, left_leaves = active & (int)tree->nodes[0].left_leaves;
    bool any_glossy = vany(active & (receivers->glossy > 0));
    for (vint inner; vany(inner = left_leaves > 0);) {
        vint right_node = node + 2 * left_leaves;
        Appraisal left = appraise(tree->nodes, inner & (node + 1), receivers, any_glossy);
        Appraisal right = appraise(tree->nodes, right_node, receivers, any_glossy);
        vfloat total = left.importance + right.importance, left_chance = left.importance / total;
        vint goes_left = u ? *u < left_chance : *leaf<first_leaf + left_leaves, lit = total> 0;
        vfloat taken = vselect(goes_left, left_chance, 1 - left_chance);
        if (u)
            *u = vmin(vselect(goes_left, *u, *u - left_chance) / taken, vsplat(BELOW_ONE));
        chance = vselect(inner, vkeep(lit, chance * taken), chance);
        first_leaf += ~goes_left & left_leaves;
        node = inner & vselect_int(goes_left, node + 1, right_node);
        left_leaves = inner & lit & vselect_int(goes_left, left.left_leaves, right.left_leaves);
    }
    *leaf = first_leaf;
    return chance;
}

vint SIMD(light_tree_pick)(const LightTree *tree, vint active, const Receivers *receivers, vfloat u,
                           vfloat *chance) {
    vint leaf = {0}, light = {0};
    *chance = walk(tree, active, receivers, &u, &leaf);
    FOR_LANES (lane, active)
        light[lane] = tree->order[leaf[lane]];
    return light;
}

vfloat SIMD(light_tree_chance)(const LightTree *tree, vint active, const Receivers *receivers, vint light) {
    vint leaf = {0};
    FOR_LANES (lane, active)
        leaf[lane] = tree->leaves[light[lane]];
    return walk(tree, active, receivers, NULL, &leaf);
}
