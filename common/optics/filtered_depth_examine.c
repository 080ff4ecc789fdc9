#include <math.h>

#include "base/memory.h"
#include "kernels/convert.h"
#include "optics/depth.h"
#include "optics/filtered_depth.h"

enum {
    SAMPLED_ROWS = 64,
    SAMPLED_COLUMNS = 16, // fewer, since they are slow to read
    RAMP = 3,           // pixels over which the widest common filter, a Gaussian of radius 2, fades a surface
    WIDEST_MIXTURE = 6, // pixels between two surfaces, and across a wire
    MARGIN = WIDEST_MIXTURE + 4
};

typedef struct {
    int sharp, mixed;
} Tally;

typedef struct {
    Tally sky_edges, steps, wires; // from sky to surface, between two surfaces, and from sky to sky
    // Of the sky's edges at which alpha changes:
    int follow_alpha, follow_alpha_exactly, defy_alpha;
    int positive, negative, opaque_sky; // pixels
} Votes;

static bool is_surface(float depth) {
    return depth > 0 && depth < DEPTH_SKY;
}

// `depth` and `alpha` point at the first pixel of a surface, and `step` leads further into it.
static void vote_on_sky_edge(const float *depth, const float *alpha, int step, Votes *votes) {
    float edge = depth[0], next = depth[step];
    if (alpha && alpha[0] > 0 && is_surface(next) && fabsf(alpha[0] - alpha[step]) > 0.1f * alpha[step]) {
        float divided = fabsf(logf(edge * alpha[step] / (next * alpha[0]))), plain = fabsf(logf(edge / next));
        *(divided < plain / 3 ? &votes->follow_alpha : &votes->defy_alpha) += 1;
        votes->follow_alpha_exactly += divided < 0.04f;
    }
    // The surface is wherever depth levels off.
    for (int inside = RAMP; inside <= WIDEST_MIXTURE + 1 && is_surface(next); inside++) {
        float inner = depth[inside * step], slope = fabsf(depth[(inside + 1) * step] - inner);
        if (!is_surface(inner))
            return;
        if (slope < 0.1f * inner) {
            *(edge < 0.9f * fminf(next, inner - (float)inside * slope) ? &votes->sky_edges.mixed
                                                                       : &votes->sky_edges.sharp) += 1;
            return;
        }
    }
}

// A filter makes a wire's depth rise to one peak and fall again, or ring below 0 on both sides.
static void vote_on_wire(const float *depth, Votes *votes) {
    int width = 1, peaks = 0;
    while (width <= WIDEST_MIXTURE + 2 && is_surface(depth[width]))
        width++;
    bool has_lobes = depth[-1] < 0 && depth[width] < 0;
    if (!has_lobes && (width < 2 || depth[-1] != 0 || depth[width] != 0))
        return;
    float least = depth[0], greatest = depth[0];
    for (int index = 0; index < width; index++) {
        peaks += depth[index] > depth[index - 1] && depth[index] >= depth[index + 1];
        least = fminf(least, depth[index]);
        greatest = fmaxf(greatest, depth[index]);
    }
    *(has_lobes || (peaks == 1 && least < 0.9f * greatest) ? &votes->wires.mixed : &votes->wires.sharp) += 1;
}

static bool is_level(const float *middle) {
    return is_surface(*middle) && fabsf(middle[-1] + middle[1] - 2 * *middle) < SURFACE_MOST_BEND * *middle &&
           fabsf(middle[1] - middle[-1]) < SURFACE_MOST_RISE * *middle;
}

// `depth` points at the last pixel of a level stretch.
static void vote_on_step(const float *depth, Votes *votes) {
    int next = 1;
    while (next <= WIDEST_MIXTURE + 1 && is_surface(fabsf(depth[next])) && !is_level(depth + next + 1))
        next++;
    float near = fminf(depth[0], depth[next]), far = fmaxf(depth[0], depth[next]),
          margin = 0.04f * (far - near);
    if (!is_level(depth + next + 1) || far < 1.2f * near)
        return;
    // A third surface, seen edge on, would fall in between too, but seldom at every step of a picture.
    bool between = false;
    for (int index = 1; index < next; index++)
        between |= depth[index] > near + margin && depth[index] < far - margin;
    *(between ? &votes->steps.mixed : &votes->steps.sharp) += 1;
}

// Lines have a margin of NaN, which is no surface and no sky. Negative lobes count as the sky.
static void vote_along(const float *depth, const float *alpha, int count, Votes *votes) {
    bool was_level = false;
    for (int index = 0; index < count; index++) {
        const float *pixel = depth + index;
        votes->positive += is_surface(*pixel);
        votes->negative += is_surface(-*pixel);
        votes->opaque_sky += *pixel == 0 && (!alpha || alpha[index] >= 1);
        bool level = is_level(pixel);
        if (was_level && !level)
            vote_on_step(pixel, votes);
        was_level = level;
        if (!(*pixel <= 0))
            continue;
        for (int step = -1; step <= 1; step += 2)
            if (is_surface(pixel[step]))
                vote_on_sky_edge(pixel + step, alpha ? alpha + index + step : NULL, step, votes);
        if (is_surface(pixel[1]))
            vote_on_wire(pixel + 1, votes);
    }
}

static void read_line(const Channel *channel, Box line, float scale, float *values) {
    int count = line.width * line.height;
    if (line.height == 1)
        channel_read_row(channel, line.x, line.y, line.width, 0, values);
    else
        for (int y = 0; y < line.height; y++)
            channel_read_row(channel, line.x, line.y + y, 1, 0, values + y);
    for (int index = 0; index < count && scale != 1; index++)
        values[index] *= scale;
    for (int index = 0; index < MARGIN; index++)
        values[-1 - index] = values[count + index] = NAN;
}

static Votes gather_votes(const StoredDepth *stored) {
    Box window = stored->window;
    int longest = max_int(window.width, window.height) + 2 * MARGIN;
    float *room = NEW_ARRAY(float, 2 * longest), *depths = room + MARGIN, *alphas = depths + longest;
    Votes votes = {0};
    for (int columns = 0; columns <= 1; columns++) {
        int extent = columns ? window.width : window.height;
        int step = divide_up(extent, columns ? SAMPLED_COLUMNS : SAMPLED_ROWS);
        for (int at = step / 2; at < extent; at += step) {
            Box line = columns ? (Box){window.x + at, window.y, 1, window.height}
                               : (Box){window.x, window.y + at, window.width, 1};
            read_line(stored->depth, line, stored->sign, depths);
            if (stored->alpha)
                read_line(stored->alpha, line, 1, alphas);
            vote_along(depths, stored->alpha ? alphas : NULL, line.width * line.height, &votes);
        }
    }
    memory_free(room);
    return votes;
}

StoredDepth depth_examine(const Channel *depth, const Channel *alpha, Box window, bool is_filtered) {
    StoredDepth stored = {depth, alpha, window, DEPTH_POINT_SAMPLED, 1};
    Votes votes = gather_votes(&stored);
    // Negative lobes give about as many pixels as a wire has, and a weapon's negative depth a part of the
    // frame.
    if (votes.negative > 3 * votes.positive) {
        stored.sign = -1;
        votes = gather_votes(&stored);
    }
    verbose(
        "sharp and mixed depth: %d and %d at the sky, %d and %d between surfaces, %d and %d across wires; %d "
        "follow alpha, %d do not",
        votes.sky_edges.sharp, votes.sky_edges.mixed, votes.steps.sharp, votes.steps.mixed, votes.wires.sharp,
        votes.wires.mixed, votes.follow_alpha, votes.defy_alpha);
    stored.has_opaque_sky = votes.opaque_sky > 0;
    bool follows_alpha = votes.follow_alpha > votes.defy_alpha;
    // Filtered depth makes nine edges in ten a ramp. Point-sampled foliage makes under one in a hundred.
    int sharp = votes.sky_edges.sharp + votes.steps.sharp + votes.wires.sharp;
    is_filtered |= follows_alpha || 8 * votes.sky_edges.mixed > votes.sky_edges.sharp ||
                   votes.steps.mixed + votes.wires.mixed > sharp;
    if (is_filtered)
        stored.filter = follows_alpha && 4 * votes.follow_alpha_exactly > 3 * votes.follow_alpha
                            ? DEPTH_FILTERED_LIKE_ALPHA
                            : DEPTH_FILTERED;
    return stored;
}

const Channel *depth_mend(const Channel *depth, const Channel *alpha, Box window, bool is_filtered,
                          Channel *mended) {
    StoredDepth stored = depth_examine(depth, alpha, box_union(window, depth->window), is_filtered);
    *mended = (Channel){0};
    if (stored.filter == DEPTH_POINT_SAMPLED)
        return depth;
    verbose("%s is filtered, and is mended", depth->name);
    Error error;
    if (!memory_admits(4.0 * sizeof(float) * stored.window.width * stored.window.height, "mending the depth",
                       &error))
        fail("%s", error.message);
    *mended = depth_unfiltered(&stored);
    return mended;
}
