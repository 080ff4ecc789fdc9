#include "sky.h"

#include "base/memory.h"

// Cells of equal solid angle, whatever the map's layout: even steps in height and in longitude. Each is
// about as wide as the sun, and is probed finely enough to find one bright pixel of a 4K map.
enum { COLUMNS = 512, ROWS = 256, MOST_PROBES = 4 };

// A cell also takes this share of its neighbours, in case its probes missed the edge of a bright spot.
#define SPILL 0.05f

Vector3 sky_radiance(const Sky *sky, Vector3 direction) {
    if (!sky->map.texels) {
        Vector3 pole = direction.y > 0 ? sky->zenith : sky->nadir;
        return vector3_scale(vector3_mix(sky->horizon, pole, min_float(fabsf(direction.y), 1)),
                             sky->intensity);
    }
    Vector3 turned = {sky->cosine * direction.x - sky->sine * direction.z, direction.y,
                      sky->sine * direction.x + sky->cosine * direction.z};
    Vector3 color = environment_lookup(&sky->map, turned);
    return vector3_scale(vector3(max_float(color.x, 0), max_float(color.y, 0), max_float(color.z, 0)),
                         sky->intensity);
}

static Vector3 grid_direction(float column, float row) {
    float height = row * (2.0f / ROWS) - 1, ring = sqrtf(max_float(1 - height * height, 0));
    float longitude = column * (2 * PI / COLUMNS) - PI;
    return vector3(ring * sinf(longitude), height, ring * cosf(longitude));
}

static float cell_brightness(const Sky *sky, int column, int row, int probes) {
    float sum = 0, step = 1 / (float)probes;
    for (int y = 0; y < probes; y++)
        for (int x = 0; x < probes; x++)
            sum += vector3_mean(sky_radiance(sky, grid_direction((float)column + ((float)x + 0.5f) * step,
                                                                 (float)row + ((float)y + 0.5f) * step)));
    return sum;
}

// Turns weights, from sums[1] on, into running sums that end at exactly 1. Returns their total.
static float accumulate(float *sums, int count) {
    for (int i = 1; i <= count; i++)
        sums[i] += sums[i - 1];
    float total = sums[count];
    for (int i = 1; i <= count; i++)
        sums[i] = total > 0 && isfinite(total) ? sums[i] / total : (float)i / (float)count;
    return total;
}

static float *row_of_sums(const Sky *sky, int row) {
    return sky->cell_sums + row * (COLUMNS + 1);
}

void sky_prepare_sampling(Sky *sky) {
    int probes = (int)clamp_float(ceilf(2 * PI / COLUMNS / shape_pitch(sky->map.shape)), 1, MOST_PROBES);
    float(*brightness)[COLUMNS] = memory_allocate(sizeof(float[ROWS][COLUMNS]));
#pragma omp parallel for
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            brightness[row][column] = cell_brightness(sky, column, row, probes);
    sky->row_sums = NEW_ARRAY(float, ROWS + 1);
    sky->cell_sums = NEW_ARRAY(float, ROWS *(COLUMNS + 1));
#pragma omp parallel for
    for (int row = 0; row < ROWS; row++) {
        float *sums = row_of_sums(sky, row);
        for (int column = 0; column < COLUMNS; column++) {
            sums[column + 1] = brightness[row][column];
            for (int y = max_int(row - 1, 0); y <= min_int(row + 1, ROWS - 1); y++)
                for (int x = column - 1; x <= column + 1; x++)
                    sums[column + 1] += SPILL * brightness[y][(x + COLUMNS) % COLUMNS];
        }
        sky->row_sums[row + 1] = accumulate(sums, COLUMNS);
    }
    accumulate(sky->row_sums, ROWS);
    memory_free(brightness);
}

// The interval that holds *u, which becomes its place within that interval.
static int pick(const float *sums, int count, float *u) {
    int low = 0;
    for (int step = count / 2; step; step /= 2) // the count is a power of two
        low += sums[low + step] <= *u ? step : 0;
    *u = (*u - sums[low]) / (sums[low + 1] - sums[low]);
    return low;
}

Vector3 sky_sample(const Sky *sky, float u, float v) {
    int row = pick(sky->row_sums, ROWS, &v), column = pick(row_of_sums(sky, row), COLUMNS, &u);
    return grid_direction((float)column + u, (float)row + v);
}

float sky_density(const Sky *sky, Vector3 direction) {
    int row = (int)clamp_float((direction.y + 1) * (ROWS / 2.0f), 0, ROWS - 1);
    int column =
        (int)clamp_float((atan2f(direction.x, direction.z) + PI) * (COLUMNS / (2 * PI)), 0, COLUMNS - 1);
    const float *sums = row_of_sums(sky, row);
    float chance = (sky->row_sums[row + 1] - sky->row_sums[row]) * (sums[column + 1] - sums[column]);
    return chance * (ROWS * COLUMNS / (4 * PI));
}

void sky_free(Sky *sky) {
    environment_free(&sky->map);
    memory_free(sky->row_sums);
    memory_free(sky->cell_sums);
}
