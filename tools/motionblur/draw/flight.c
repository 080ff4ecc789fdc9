#include "flight.h"

#include "map.h"

enum { MOST_EXTENSION = 256 };

// What enters the frame while the shutter is open is unknown, so the pixels at its edge stand in.
static Box extended(const Scene *scene, Box cell, Box box, const float travel[2]) {
    int across = min_int((int)travel[0] + 2, MOST_EXTENSION),
        down = min_int((int)travel[1] + 2, MOST_EXTENSION);
    int left = cell.x + box.x == 0 ? across : 0,
        right = cell.x + box.x + box.width == scene->window.width ? across : 0;
    int top = cell.y + box.y == 0 ? down : 0,
        bottom = cell.y + box.y + box.height == scene->window.height ? down : 0;
    return (Box){box.x - left, box.y - top, box.width + left + right, box.height + top + bottom};
}

Flight flight_of(const Scene *scene, const Patch *patch) {
    Shutter shutter = scene->shutter;
    Box box = patch->box, cell = cell_box(scene, patch->cell);
    float span = shutter.close - shutter.open, reach = shutter_reach(shutter), travel[2] = {0}, smear[2];
    Flight flight = {patch};
    for (int corner = 0; corner <= 4; corner++) { // and then the middle
        float x = (float)box.x + (float)(box.width - 1) * (corner < 4 ? (float)(corner & 1) : 0.5f);
        float y = (float)box.y + (float)(box.height - 1) * (corner < 4 ? (float)(corner >> 1) : 0.5f),
              speeds[2];
        for (int axis = 0; axis < 2; axis++) {
            float velocity = affine_at(patch->paths[VELOCITY_X + axis], x, y),
                  bend = affine_at(patch->paths[BEND_X + axis], x, y);
            smear[axis] = clamp_float((velocity + bend * (shutter.open + shutter.close)) * span,
                                      -2 * LIMIT_RADIUS, 2 * LIMIT_RADIUS) /
                          MOST_MOMENTS;
            speeds[axis] = fabsf(velocity) + 2 * fabsf(bend) * reach;
            travel[axis] = max_float(travel[axis], min_float(speeds[axis] * (reach + span / 8), LIMIT_SIDE));
        }
        flight.length = max_float(flight.length, max_float(speeds[0], speeds[1]) * span);
    }
    flight.smear = smear_plan(smear[0], smear[1]);
    flight.extent = extended(scene, cell, box, travel);
    Box smeared = box_grow(smear_grow(&flight.smear, 0, flight.smear.count, flight.extent), 1);
    for (int step = 0; step <= 4; step++)
        flight.swept = box_union(flight.swept,
                                 mapped_box(map_at(patch, shutter.open + span * (float)step / 4), smeared));
    flight.swept =
        box_grow(moved(flight.swept, cell.x, cell.y), (int)(min_float(flight.length, LIMIT_SIDE) / 32));
    return flight;
}
