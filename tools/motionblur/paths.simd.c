#include "paths.h"

#include "kernels/convert.h"
#include "simd/vector.h"

// Renderers give such vectors to what is behind the camera in the other frame.
#define UNKNOWN_SHIFT 30000.0f

Plane SIMD(nearness_read)(const Channel *depth, const DepthEncoding *encoding, Box window) {
    Plane plane = plane_new(window.width, window.height, BORDER);
#pragma omp parallel for if (worth_threads(window))
    for (int y = 0; y < window.height; y++) {
        float *row = plane_row(&plane, y);
        channel_read_row(depth, window.x, window.y + y, round_up(window.width, SIMD_MOST_LANES), 0, row);
        SIMD(depth_to_inverse)(encoding, window.x, window.y + y, window.width, row);
        for (int x = 0; x < window.width; x += LANES)
            vstore(row + x, vmin(vabs(vload(row + x)), vsplat(1e9f)));
    }
    return plane;
}

bool SIMD(paths_from_vectors)(const Scene *scene, float scales[DIRECTION_COUNT][2]) {
    bool moves = false;
#pragma omp parallel for reduction(|| : moves) if (worth_threads(scene->window))
    for (int y = 0; y < scene->window.height; y++) {
        vint any = {0};
        for (int x = 0; x < scene->window.width; x += LANES) {
            ptrdiff_t at = scene_offset(scene, x, y);
            vfloat shifts[DIRECTION_COUNT][2];
            vint known[DIRECTION_COUNT];
            UNROLLED_FOR (int direction = 0; direction < DIRECTION_COUNT; direction++) {
                UNROLLED_FOR (int axis = 0; axis < 2; axis++)
                    shifts[direction][axis] =
                        vload(scene->paths[2 * direction + axis].pixels + at) * scales[direction][axis];
                known[direction] = (vabs(shifts[direction][0]) + vabs(shifts[direction][1]) <
                                    (scales[direction][0] != 0 ? UNKNOWN_SHIFT : 0)) &
                                   (vlanes_int() + x < scene->window.width);
            }
            UNROLLED_FOR (int axis = 0; axis < 2; axis++) {
                vfloat before = vkeep(known[BACKWARD], shifts[BACKWARD][axis]),
                       after = vkeep(known[FORWARD], shifts[FORWARD][axis]);
                vint both = known[BACKWARD] & known[FORWARD];
                vstore(scene->paths[VELOCITY_X + axis].pixels + at,
                       (after - before) * vselect(both, vsplat(0.5f), vsplat(1)));
                vstore(scene->paths[BEND_X + axis].pixels + at, vkeep(both, (after + before) / 2));
                any |= (before != 0) | (after != 0);
            }
        }
        moves |= vany(any);
    }
    return moves;
}

float SIMD(paths_finish)(const Scene *scene) {
    const float tie_break = 1e-3f;
    float reach = shutter_reach(scene->shutter), farthest = 0;
    float limit =
        (float)min_int(max_int(max_int(scene->window.width, scene->window.height), 256), LIMIT_RADIUS);
#pragma omp parallel for reduction(max : farthest) if (worth_threads(scene->window))
    for (int y = 0; y < scene->window.height; y++) {
        vfloat most = {0};
        for (int x = 0; x < scene->window.width; x += LANES) {
            ptrdiff_t at = scene_offset(scene, x, y);
            vfloat terms[PATH_TERMS];
            UNROLLED_FOR (int term = 0; term < PATH_TERMS; term++)
                terms[term] =
                    vkeep(vlanes_int() + x < scene->window.width, vload(scene->paths[term].pixels + at));
            vfloat travel = vmax(vabs(terms[VELOCITY_X]) + vabs(terms[BEND_X]) * reach,
                                 vabs(terms[VELOCITY_Y]) + vabs(terms[BEND_Y]) * reach) *
                            reach;
            if (vany(travel > limit))
                UNROLLED_FOR (int term = 0; term < PATH_TERMS; term++)
                    vstore(scene->paths[term].pixels + at, terms[term] * vmin(limit / travel, vsplat(1)));
            most = vmax(most, travel);
            vstore(scene->nearness.pixels + at,
                   vmax(vload(scene->nearness.pixels + at), vsplat(SKY_NEARNESS / 100)) *
                       (1 + tie_break * travel / (travel + 4)));
        }
        farthest = max_float(farthest, vgreatest(most));
    }
#pragma omp parallel for if (worth_threads(scene->window))
    for (int term = 0; term <= PATH_TERMS; term++)
        plane_extend_edges(term < PATH_TERMS ? &scene->paths[term] : &scene->nearness);
    return min_float(farthest, limit);
}
