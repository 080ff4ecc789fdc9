// What the filter knows of a frame.
#pragma once

#include <math.h>

#include "defocus/canvas.h"
#include "motion/vectors.h"
#include "optics/shutter.h"
#include "stored.h"

enum {
    BORDER = CANVAS_BORDER, // of the scene's planes, which therefore share one stride
    // The frame is surveyed in cells of this size, and only those that hold a silhouette take more memory.
    CELL_WIDTH = 48,
    CELL_HEIGHT = 32,
    CELL_PIXELS = CELL_WIDTH * CELL_HEIGHT
};

// Pixels that part by more than this while the shutter is open lie on different surfaces.
#define LEAST_PARTING 0.4f
// They must also part by this share of their travel, or the blur hides the difference.
#define LEAST_PARTING_SHARE 0.02f
// The sky's nearness lies under this, and is not quite 0.
#define SKY_NEARNESS 1e-10f

// After t frames, a point has moved by velocity * t + bend * t * t pixels.
enum { VELOCITY_X, VELOCITY_Y, BEND_X, BEND_Y, PATH_TERMS };

typedef struct {
    float terms[PATH_TERMS];
} Path;

typedef struct {
    Box window;
    Shutter shutter;
    Plane color[4];
    Plane nearness; // one over depth
    Plane paths[PATH_TERMS];
    Plane radius; // of the lens blur that the colour has already; may be absent
    int step;     // how many frames away the neighbours lie
} Scene;

// The frame before or after. Few of its pixels are read, so they stay as they were stored.
typedef struct {
    Box window; // empty if there is no such frame
    DepthValues depth;
    const Channel *vectors[2]; // times `scale`, they lead to the scene's frame; may be NULL
    float scale[2];
} Neighbour;

static inline float neighbour_time(const Scene *scene, Direction direction) {
    return (float)(direction == FORWARD ? scene->step : -scene->step);
}

static inline float shutter_reach(Shutter shutter) {
    return max_float(-shutter.open, shutter.close);
}

static inline ptrdiff_t scene_offset(const Scene *scene, int x, int y) {
    return y * scene->nearness.stride + x;
}

static inline bool scene_holds(const Scene *scene, int x, int y) {
    return (unsigned)x < (unsigned)scene->window.width && (unsigned)y < (unsigned)scene->window.height;
}

static inline Path scene_path(const Scene *scene, ptrdiff_t at) {
    Path path;
    for (int term = 0; term < PATH_TERMS; term++)
        path.terms[term] = scene->paths[term].pixels[at];
    return path;
}

static inline float path_shift(Path path, int axis, float time) {
    return (path.terms[VELOCITY_X + axis] + path.terms[BEND_X + axis] * time) * time;
}

static inline Path path_difference(Path a, Path b) {
    for (int term = 0; term < PATH_TERMS; term++)
        a.terms[term] -= b.terms[term];
    return a;
}

// A product of paths under which a path's length is about how far it leads in the time `reach`.
static inline float path_dot(Path a, Path b, float reach) {
    const float *p = a.terms, *q = b.terms, squared = reach * reach;
    return (p[0] * q[0] + p[1] * q[1] + (p[2] * q[2] + p[3] * q[3]) * squared) * squared;
}

static inline float path_squared_distance(Path a, Path b, float reach) {
    Path difference = path_difference(a, b);
    return path_dot(difference, difference, reach);
}

typedef struct {
    int columns, rows, count;
} Grid;

static inline Grid grid_of(const Scene *scene) {
    int columns = divide_up(scene->window.width, CELL_WIDTH),
        rows = divide_up(scene->window.height, CELL_HEIGHT);
    return (Grid){columns, rows, columns * rows};
}

// In the planes' coordinates.
static inline Box cell_box(const Scene *scene, int cell) {
    int columns = grid_of(scene).columns;
    return box_intersection(
        (Box){cell % columns * CELL_WIDTH, cell / columns * CELL_HEIGHT, CELL_WIDTH, CELL_HEIGHT},
        (Box){0, 0, scene->window.width, scene->window.height});
}

static inline int cell_at(const Scene *scene, int x, int y) {
    return y / CELL_HEIGHT * divide_up(scene->window.width, CELL_WIDTH) + x / CELL_WIDTH;
}

static inline int place_in_cell(int x, int y) {
    return y % CELL_HEIGHT * CELL_WIDTH + x % CELL_WIDTH;
}

// The columns and rows of the cells that a box touches.
static inline Box cells_under(const Scene *scene, Box box) {
    box = box_intersection(box, (Box){0, 0, scene->window.width, scene->window.height});
    if (box_is_empty(box))
        return (Box){0};
    int column = box.x / CELL_WIDTH, row = box.y / CELL_HEIGHT;
    return (Box){column, row, divide_up(box.x + box.width, CELL_WIDTH) - column,
                 divide_up(box.y + box.height, CELL_HEIGHT) - row};
}
