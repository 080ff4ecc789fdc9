#include "motion/field_vector.h"
#include "svgf/snapshot_vector.h"
#include "tile.h"

#define FAR_OUTSIDE (-1e6f) // where unknown motion leads

// Where each of the tile's points lies in the frame that it has reached.
typedef struct {
    _Alignas(64) float x[TILE * TILE];
    float y[TILE * TILE];
} Places;

VECTOR_INLINE vfloat mirrored(vfloat place, int size) {
    return vmax(vmin(place, (float)(2 * size - 2) - place), vsplat(0));
}

static Places starting_places(const Snapshot *snapshot, const Tile *tile) {
    Places places;
    for (int at = 0; at < TILE * TILE; at += LANES) {
        int y = tile->y + at / TILE;
        vstore(places.x + at, mirrored(vlanes() + (float)(tile->x + at % TILE), snapshot->window.width));
        vstore(places.y + at, mirrored(vsplat((float)y), snapshot->window.height));
    }
    return places;
}

// Keys's cubic. It is sharper than Catmull and Rom's, whose slope is -0.5: the mean of many frames, each
// resampled at another phase, then keeps nearly all its detail. At a softness of 1 it is close to a Gaussian
// of sigma 0.42, which gives frames of one sample the pixel filter that they lack.
VECTOR_INLINE void cubic(vfloat past, float softness, float weights[4][LANES]) {
    const float slope = -0.7f, beside = 0.0507f, least_share = beside / (1 - beside);
    vfloat left = 1 - past, squares[2] = {left * left, past * past};
    vfloat first = left * vmix(slope * past * left, beside * squares[0] * squares[0], vsplat(softness));
    vfloat last = past * vmix(slope * past * left, beside * squares[1] * squares[1], vsplat(softness));
    vfloat inner = 1 - first - last,
           share = least_share + (1 - 2 * least_share) * squares[0] * (3 - 2 * left);
    vfloat second =
        vmix(1 + squares[1] * ((slope + 2) * past - (slope + 3)), inner * share, vsplat(softness));
    vstore(weights[0], first);
    vstore(weights[1], second);
    vstore(weights[2], inner - second);
    vstore(weights[3], last);
}

// Where one of a neighbour's channels goes in the tile, or NULL, and what exposes it.
typedef struct {
    float *plane, gain;
} Route;

// LANES channels from `first` on, of each of LANES places. A place that lies one pixel to the right of the
// last, as most do, shares three quarters of its taps.
__attribute__((noinline)) static void interpolate(const Snapshot *snapshot, vint columns, vint rows,
                                                  int first, float across[4][LANES], float along[4][LANES],
                                                  vfloat *restrict pixels) {
    ptrdiff_t next = snapshot->channel_count, below = snapshot->row_step;
    const uint16_t *expected = NULL;
    vfloat taps[4][4] = {0};
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++) {
        const uint16_t *corner = snapshot_pixel(snapshot, columns[lane] - 1, rows[lane] - 1) + first;
        if (__builtin_expect(lane == 0 || corner != expected, 0))
            UNROLLED_FOR (int tap = 0; tap < 12; tap++)
                taps[tap / 3][tap % 3 + 1] = vload_half(corner + tap / 3 * below + tap % 3 * next);
        expected = corner + next;
        vfloat sum = {0};
        UNROLLED_FOR (int row = 0; row < 4; row++) {
            UNROLLED_FOR (int column = 0; column < 3; column++)
                taps[row][column] = taps[row][column + 1];
            taps[row][3] = vload_half(corner + row * below + 3 * next);
            sum += along[row][lane] * (across[0][lane] * taps[row][0] + across[1][lane] * taps[row][1] +
                                       across[2][lane] * taps[row][2] + across[3][lane] * taps[row][3]);
        }
        pixels[lane] = sum;
    }
}

static void resample(const Snapshot *snapshot, const Places *places, const Tile *tile, int frame,
                     const Route *routes) {
    for (int at = 0; at < TILE * TILE; at += LANES) {
        vfloat exact_x = vload(places->x + at), exact_y = vload(places->y + at);
        vfloat x = vclamp(exact_x, 0, (float)snapshot->window.width - 1);
        vfloat y = vclamp(exact_y, 0, (float)snapshot->window.height - 1);
        vint columns = vto_int(x), rows = vto_int(y);
        vfloat right = x - vfrom_int(columns), down = y - vfrom_int(rows);
        vstore(tile_plane(tile, frame, BETWEEN) + at, right * (1 - right) + down * (1 - down));
        vstore(tile_plane(tile, frame, INSIDE) + at,
               vkeep((vabs(exact_x - x) < 0.5f) & (vabs(exact_y - y) < 0.5f), vsplat(1)));
        // The next tile's rows are too short and too many for the processor's own prefetcher.
        const char *ahead = (const char *)snapshot_pixel(snapshot, columns[0] + TILE + 2, rows[0] + 2);
        for (int byte = 0; byte < LANES * snapshot->channel_count * 2; byte += 64)
            __builtin_prefetch(ahead + byte, 0, 2);
        bool whole = (frame == 0 || tile->aliasing == 0) && vall(right + down == 0);
        _Alignas(64) float across[4][LANES], along[4][LANES];
        cubic(right, tile->aliasing, across);
        cubic(down, tile->aliasing, along);
        for (int first = 0; first < snapshot->channel_count; first += LANES) {
            vfloat pixels[LANES];
            if (whole)
                UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
                    pixels[lane] = vload_half(snapshot_pixel(snapshot, columns[lane], rows[lane]) + first);
            else
                interpolate(snapshot, columns, rows, first, across, along, pixels);
            transpose(pixels);
            UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
                if (first + lane < snapshot->channel_count && routes[first + lane].plane)
                    vstore(routes[first + lane].plane + at, pixels[lane] * routes[first + lane].gain);
        }
    }
}

// A point that something hides goes on with the thing in front. The network then finds nothing to trust.
static void follow(const Snapshot *from, Direction direction, const Snapshot *to, Places *places) {
    const Plane *field = &from->motion[direction];
    for (int at = 0; at < TILE * TILE; at += LANES) {
        vfloat x = vload(places->x + at), y = vload(places->y + at);
        vint column = vto_int(vclamp(x + 0.5f, 0, (float)field->width - 1));
        vint row = vto_int(vclamp(y + 0.5f, 0, (float)field->height - 1));
        vint motion = (vint)vgather(field->pixels, row * (int)field->stride + column);
        __builtin_prefetch(plane_row(field, row[0]) + column[0] + TILE + 16, 0, 2);
        x += motion_x(motion) + (float)(from->window.x - to->window.x);
        vstore(places->x + at, vselect(motion == MOTION_UNKNOWN, vsplat(FAR_OUTSIDE), x));
        vstore(places->y + at, y + motion_y(motion) + (float)(from->window.y - to->window.y));
    }
}

// -1 if the other frame lacks it.
static int same_channel(const Snapshot *current, int channel, const Snapshot *other) {
    if (channel < AT_PASSES)
        return channel;
    for (int index = 0, count = other->channel_count - AT_PASSES; index < count; index++) {
        int candidate = (channel - AT_PASSES + index) % count;
        if (other->passes[candidate].name == current->passes[channel - AT_PASSES].name)
            return AT_PASSES + candidate;
    }
    return -1;
}

static void add_frame(const Snapshot *current, const Places *start, const Snapshot *other,
                      const Places *places, const Tile *tile, int frame) {
    Route routes[other->channel_count];
    memset(routes, 0, sizeof routes);
    for (int channel = 0; channel < tile->channel_count; channel++) {
        float *plane = tile_plane(tile, frame, ALIGNED + channel);
        int source = same_channel(current, channel, other);
        if (source < 0) // such as a light group that is black in that frame
            memset(plane, 0, TILE_STEP * sizeof(float));
        else
            routes[source] =
                (Route){plane, snapshot_holds_light(other, source) ? current->exposure / other->scale : 1};
    }
    resample(other, places, tile, frame, routes);
    for (int at = 0; at < TILE * TILE; at += LANES) {
        vfloat x =
            vload(places->x + at) - vload(start->x + at) + (float)(other->window.x - current->window.x);
        vfloat y =
            vload(places->y + at) - vload(start->y + at) + (float)(other->window.y - current->window.y);
        vstore(tile_plane(tile, frame, MOVED) + at, vmin(vsqrt(x * x + y * y) / 2, vsplat(1)));
    }
}

void SIMD(tile_align)(const Window *window, const Tile *tile) {
    const Snapshot *current = window->current;
    Places start = starting_places(current, tile);
    int frame = 0;
    add_frame(current, &start, current, &start, tile, frame++);
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        Places places = start;
        for (int index = 0; index < window->counts[direction]; index++) {
            const Snapshot *other = window->others[direction][index];
            follow(index ? window->others[direction][index - 1] : current, direction, other, &places);
            add_frame(current, &start, other, &places, tile, frame++);
        }
    }
}
