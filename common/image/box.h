// A rectangle of pixels, in EXR's coordinates: Y grows downward.
#pragma once

#include <stdbool.h>

#include "base/numbers.h"

typedef struct {
    int x, y, width, height;
} Box;

static inline bool box_is_empty(Box box) {
    return box.width <= 0 || box.height <= 0;
}

static inline bool box_equal(Box a, Box b) {
    return a.x == b.x && a.y == b.y && a.width == b.width && a.height == b.height;
}

static inline Box box_intersection(Box a, Box b) {
    int x = max_int(a.x, b.x), y = max_int(a.y, b.y);
    return (Box){x, y, max_int(min_int(a.x + a.width, b.x + b.width) - x, 0),
                 max_int(min_int(a.y + a.height, b.y + b.height) - y, 0)};
}

// The smallest box around both.
static inline Box box_union(Box a, Box b) {
    if (box_is_empty(a) || box_is_empty(b))
        return box_is_empty(a) ? b : a;
    int x = min_int(a.x, b.x), y = min_int(a.y, b.y);
    return (Box){x, y, max_int(a.x + a.width, b.x + b.width) - x,
                 max_int(a.y + a.height, b.y + b.height) - y};
}

static inline bool box_contains(Box outer, Box inner) {
    return box_equal(box_intersection(outer, inner), inner);
}

static inline Box box_grow(Box box, int margin) {
    return (Box){box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin};
}

// Whether a loop over the box repays waking the other threads.
static inline bool worth_threads(Box window) {
    return (double)window.width * window.height > 1 << 14;
}
