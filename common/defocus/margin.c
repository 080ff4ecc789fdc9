#include "defocus/margin.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "kernels/convert.h"

// A light is small if it ends within its own blur radius, or these many pixels.
enum { LEAST_REACH = 4, MOST_REACH = 32 };
enum { STEEPEST = 2 };      // pixels along the edge for each one inward, of a line that is followed
#define LEAST_CONTRAST 3.0f // from which a light starts to end at the edge; at twice this it does so wholly

typedef enum { SIDE_TOP, SIDE_BOTTOM, SIDE_LEFT, SIDE_RIGHT, SIDE_COUNT } Side;

static int side_length(Box box, Side side) {
    return side < SIDE_LEFT ? box.width : box.height;
}

static MarginPixel *side_pixels(const Margin *margin, Side side) {
    MarginPixel *pixels = margin->pixels;
    for (Side earlier = SIDE_TOP; earlier < side; earlier++)
        pixels += side_length(margin->known, earlier);
    return pixels;
}

static Box pixel_at(Box box, Side side, int along, int inward) {
    if (side < SIDE_LEFT)
        return (Box){box.x + along, side == SIDE_TOP ? box.y + inward : box.y + box.height - 1 - inward, 1,
                     1};
    return (Box){side == SIDE_LEFT ? box.x + inward : box.x + box.width - 1 - inward, box.y + along, 1, 1};
}

static float size_at(const Channel *channel, Box pixel) {
    float value;
    channel_read_row(channel, pixel.x, pixel.y, 1, 0, &value);
    return isfinite(value) ? fabsf(value) : 0;
}

static float brightness_at(const Layer *color, Box pixel) {
    return size_at(color->channels[0], pixel) + size_at(color->channels[1], pixel) +
           size_at(color->channels[2], pixel);
}

// How bright the light stays on its way into the frame, as a line that crosses the edge does.
static float level_inward(const Layer *color, Box box, Side side, int along, int reach, float floor) {
    float level = INFINITY;
    for (int inward = 1; inward <= reach && level > floor; inward++) {
        float brightest = 0;
        for (int next = along - STEEPEST, last = along + STEEPEST; next <= last; next++) {
            float brightness = brightness_at(color, pixel_at(box, side, next, inward));
            along = brightness > brightest ? next : along;
            brightest = max_float(brightest, brightness);
        }
        level = min_float(level, brightest);
    }
    return level;
}

static int count_below(const float *values, int first, int end, float bound) {
    int count = 0;
#pragma omp simd reduction(+ : count)
    for (int index = first; index < end; index++)
        count += values[index] < bound;
    return count;
}

static int median_place(const float *values, int first, int end) {
    int best = first, best_rank = -1;
    for (int index = first; index < end; index++) {
        int rank = count_below(values, first, end, values[index]);
        if (rank <= (end - first) / 2 && rank > best_rank) {
            best = index;
            best_rank = rank;
        }
    }
    return best;
}

static void plan_side(const Layer *color, const Channel *radius, Box box, Side side, MarginPixel *pixels) {
    int length = side_length(box, side);
    float *edge = NEW_ARRAY(float, length);
    for (int along = 0; along < length; along++)
        edge[along] = brightness_at(color, pixel_at(box, side, along, 0));
    for (int along = 0; along < length; along++) {
        pixels[along] = (MarginPixel){along, 0};
        int reach = (int)clamp_float(size_at(radius, pixel_at(box, side, along, 0)), LEAST_REACH, MOST_REACH);
        int first = max_int(along - reach, 0), end = min_int(along + reach + 1, length);
        if (count_below(edge, first, end, edge[along] / LEAST_CONTRAST) <= (end - first) / 2)
            continue;
        int other = median_place(edge, first, end);
        float around = max_float(edge[other], level_inward(color, box, side, along, reach, edge[other]));
        pixels[along] = (MarginPixel){other, clamp_float(edge[along] / (LEAST_CONTRAST * around) - 1, 0, 1)};
    }
    memory_free(edge);
}

Margin margin_new(const Canvas *canvas, const Layer *color, const Channel *radius) {
    Box known = box_intersection(canvas->output,
                                 box_union(channel_data(color->channels[0]), color->part->display_window));
    Margin margin = {{known.x - canvas->window.x, known.y - canvas->window.y, known.width, known.height},
                     NEW_ARRAY(MarginPixel, 2 * (known.width + known.height))};
#pragma omp parallel for if (worth_threads(known))
    for (int side = 0; side < SIDE_COUNT; side++)
        plan_side(color, radius, known, (Side)side, side_pixels(&margin, (Side)side));
    return margin;
}

void margin_free(Margin *margin) {
    memory_free(margin->pixels);
    *margin = (Margin){0};
}

Canvas canvas_with_margin(Box output, const Layer *color, const Channel *radius) {
    enum {
        LEAD = 8
    }; // one would do, but this keeps reduced pictures in step whether there is a margin or not
    Canvas canvas = {output, output};
    Margin margin = margin_new(&canvas, color, radius);
    for (const MarginPixel *pixel = margin.pixels; pixel < side_pixels(&margin, SIDE_COUNT); pixel++)
        if (pixel->share > 0)
            canvas.window =
                (Box){output.x - LEAD, output.y - LEAD, output.width + LEAD + 1, output.height + LEAD + 1};
    margin_free(&margin);
    return canvas;
}

static float value_outside(const Margin *margin, const Plane *plane, Side side, int along, bool mixes) {
    MarginPixel pixel = side_pixels(margin, side)[along];
    Box own = pixel_at(margin->known, side, along, 0), other = pixel_at(margin->known, side, pixel.other, 0);
    float share = mixes ? pixel.share : (float)(pixel.share > 0.5f);
    return (1 - share) * plane_row(plane, own.y)[own.x] + share * plane_row(plane, other.y)[other.x];
}

static void fill_ends(float *row, Box known, int width, float left, float right) {
    for (int x = 0; x < known.x; x++)
        row[x] = left;
    for (int x = known.x + known.width; x < width; x++)
        row[x] = right;
}

void margin_fill(const Margin *margin, const Plane *plane, bool mixes) {
    Box known = margin->known;
    for (int y = 0; y < plane->height; y++) {
        float *row = plane_row(plane, y);
        if (y >= known.y && y < known.y + known.height) {
            fill_ends(row, known, plane->width, value_outside(margin, plane, SIDE_LEFT, y - known.y, mixes),
                      value_outside(margin, plane, SIDE_RIGHT, y - known.y, mixes));
            continue;
        }
        for (int along = 0; along < known.width; along++)
            row[known.x + along] =
                value_outside(margin, plane, y < known.y ? SIDE_TOP : SIDE_BOTTOM, along, mixes);
        fill_ends(row, known, plane->width, row[known.x], row[known.x + known.width - 1]);
    }
    plane_extend_edges(plane);
}

void margin_source(const Margin *margin, int *x, int *y) {
    Box known = margin->known;
    int across = clamp_int(*x - known.x, 0, known.width - 1),
        down = clamp_int(*y - known.y, 0, known.height - 1);
    if (across + known.x == *x && down + known.y == *y)
        return;
    Side side = *y < known.y          ? SIDE_TOP
                : *y > known.y + down ? SIDE_BOTTOM
                : *x < known.x        ? SIDE_LEFT
                                      : SIDE_RIGHT;
    int along = side < SIDE_LEFT ? across : down;
    MarginPixel pixel = side_pixels(margin, side)[along];
    Box source = pixel_at(known, side, pixel.share > 0.5f ? pixel.other : along, 0);
    *x = source.x;
    *y = source.y;
}
