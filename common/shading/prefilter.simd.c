#include "shading/prefilter.h"

#include "shading/ggx.h"

enum { VECTORS = PREFILTER_TILE * PREFILTER_TILE / LANES };

// A patch counts as one light when its radius is below this share of the distance over which the lobe changes
// there, and below the limit, which keeps the horizon sharp.
#define OPENING 0.2f
#define WIDEST_PATCH 0.1f
#define HORIZON 1.41421356f // as a chord

typedef struct {
    Real3 directions[VECTORS];
    vfloat power[VECTORS][4], solid_angle[VECTORS];
    const PatchTree *tree;
    Vector3 centre;
    float radius, alpha;
} Tile;

VECTOR_INLINE void add_patch(Tile *restrict tile, const Patch *restrict patch) {
    Real3 direction = real3(patch->direction);
    UNROLLED_FOR (int index = 0; index < VECTORS; index++) {
        // Half the chord is the sine of the half vector.
        Real3 chord = real3_subtract(tile->directions[index], direction);
        vfloat sin2_half = 0.25f * real3_dot(chord, chord);
        vfloat weight = ggx_distribution(sin2_half, vsplat(tile->alpha)) * vmax(1 - 2 * sin2_half, vsplat(0));
        UNROLLED_FOR (int channel = 0; channel < 4; channel++)
            tile->power[index][channel] += weight * patch->power[channel];
        tile->solid_angle[index] += weight * patch->solid_angle;
    }
}

// Adds the patches of one level in a 2x2 block, or their children.
static void add_block(Tile *tile, int depth, int face, int left, int top) {
    const PatchLevel *level = &tile->tree->levels[depth];
    for (int y = top; y < min_int(top + 2, level->height); y++)
        for (int x = left; x < min_int(left + 2, level->width); x++) {
            const Patch *patch = patch_row(level, face, y) + x;
            float gap = vector3_length(vector3_subtract(patch->direction, tile->centre)) - tile->radius;
            if (gap - patch->radius > HORIZON || patch->solid_angle == 0)
                continue;
            if (depth == 0 ||
                patch->radius < min_float(OPENING * max_float(gap, 2 * tile->alpha), WIDEST_PATCH))
                add_patch(tile, patch);
            else
                add_block(tile, depth - 1, face, 2 * x, 2 * y);
        }
}

static void aim_tile(Tile *tile, EnvironmentShape shape, int face, int left, int top) {
    float last_x = (float)(shape.width - 1), last_y = (float)(shape_face_height(shape) - 1);
    Vector3 sum = {0};
    for (int index = 0; index < VECTORS; index++) {
        vint pixel = vlanes_int() + index * LANES;
        MapPosition at = {vmin(vfrom_int(left + pixel % PREFILTER_TILE), vsplat(last_x)),
                          vmin(vfrom_int(top + pixel / PREFILTER_TILE), vsplat(last_y))};
        Real3 direction = tile->directions[index] = environment_direction(shape, face, at);
        sum = vector3_add(sum, vector3(vsum(direction.x), vsum(direction.y), vsum(direction.z)));
    }
    tile->centre = vector3_normalize(sum);
    for (int index = 0; index < VECTORS; index++) {
        Real3 chord = real3_subtract(tile->directions[index], real3(tile->centre));
        tile->radius = max_float(tile->radius, sqrtf(vgreatest(real3_dot(chord, chord))));
    }
}

void SIMD(prefilter_tile)(const PatchTree *tree, float alpha, const Environment *target, int face, int left,
                          int top) {
    Tile tile = {.tree = tree, .alpha = alpha};
    aim_tile(&tile, target->shape, face, left, top);
    for (int source_face = 0; source_face < tree->faces; source_face++)
        add_block(&tile, tree->level_count - 1, source_face, 0, 0);

    // Dividing by the lobe's sum over the same patches cancels most of their error, and all of it for a
    // constant.
    int height = shape_face_height(target->shape);
    for (int y = 0; y < min_int(PREFILTER_TILE, height - top); y++)
        for (int x = 0; x < min_int(PREFILTER_TILE, target->shape.width - left); x++) {
            int index = (y * PREFILTER_TILE + x) / LANES, lane = (y * PREFILTER_TILE + x) % LANES;
            const vfloat *power = tile.power[index];
            environment_row(target, face * height + top + y)[left + x] =
                (Texel){power[0][lane], power[1][lane], power[2][lane], power[3][lane]} /
                tile.solid_angle[index][lane];
        }
}
