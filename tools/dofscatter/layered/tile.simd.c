// Adds blurred slices to a tile.
//
// Through one sector of the lens, a pixel still sees the part `open`. A slice's samples can lie only where
// the pinhole view has nothing nearer, which is the part `unoccluded` of that sector. Taking the open part to
// lie within it, open / unoccluded of the slice is seen. That is "over" for surfaces that have nothing to do
// with one another, and plain addition along one sloping surface, which therefore shows no seams.
//
// What is open beyond that are rays that pass behind something, which only a deep frame has samples for.
// Those lie within the rest of the sector, less what nearer ones have taken, and are seen in the same
// proportion.
#include "tile.h"

#include "simd/load_once.h"

// Less than this of a sector counts as nothing, so that rounding lets no light through a sharp surface.
#define CLOSED 1e-5f
// A surface that turns toward a sector is stretched there, and may cover this much more than its samples do.
#define MOST_STRETCH 1.5f
// Half over the distance of a sector's centre from the lens's axes, which is 4 / (3 pi).
#define SECTOR_BLEND 1.18f

// A curved surface in front of focus leaves gaps of up to this between its slices, which are sought farther.
#define WIDEST_SEAM 0.05f
enum { SEAM_REACH = 12 };

#define VECTOR_COLUMNS ((1U << LANES) - 1)

void SIMD(tile_start)(Tile *tile, bool is_deep) {
    memset(tile->sums, 0, sizeof tile->sums);
    if (is_deep)
        memset(tile->occluded, 0, sizeof tile->occluded);
    for (int y = 0; y < tile->box.height; y++)
        for (int sector = 0; sector < SECTORS; sector++)
            for (int x = 0; x < TILE_WIDTH; x += LANES)
                vstore(&tile->open[y][sector][x], vkeep(vlanes_int() + x < tile->box.width, vsplat(1)));
}

VECTOR_INLINE bool is_open(const Tile *tile, int x, int y) {
    vfloat open = vload(&tile->open[y][0][x]);
    UNROLLED_FOR (int sector = 1; sector < SECTORS; sector++)
        open += vload(&tile->open[y][sector][x]);
    return vany(open > 0);
}

bool SIMD(tile_is_open)(const Tile *tile) {
    for (int y = 0; y < tile->box.height; y++)
        for (int x = 0; x < tile->box.width; x += LANES)
            if (is_open(tile, x, y))
                return true;
    return false;
}

bool SIMD(tile_seal)(Tile *tile, const Surfaces *surfaces) {
    const DefocusScene *scene = surfaces->scene;
    float most = ENCLOSED_RADIUS / surfaces->extent;
    bool any = false;
    for (int y = 0; y < tile->box.height; y++) {
        for (int x = 0; x < tile->box.width; x += LANES) {
            ptrdiff_t stride = scene->radius.stride, at = (tile->box.y + y) * stride + tile->box.x + x;
            vfloat open = {0};
            UNROLLED_FOR (int sector = 0; sector < SECTORS; sector++)
                open += vload(&tile->open[y][sector][x]);
            vint gap = (open > SLIGHT_GAP * SECTORS) & (open < SECTORS),
                 seam = gap & (open < WIDEST_SEAM * SECTORS);
            gap = enclosed_among(gap & ~seam, scene->radius.pixels + at, stride, most, ENCLOSED_REACH) |
                  enclosed_among(seam, scene->radius.pixels + at, stride, most, SEAM_REACH);
            if (scene->coverage)
                gap = enclosed_among(gap, scene->coverage->other_radius.pixels + at, stride,
                                     most / scene->radius_scale, SEAM_REACH);
            if (!vany(gap))
                continue;
            if (!any)
                memset(tile->sealed, 0, sizeof tile->sealed);
            any = true;
            UNROLLED_FOR (int sector = 0; sector < SECTORS; sector++) {
                open = vload(&tile->open[y][sector][x]);
                vstore(&tile->sealed[y][sector][x], vkeep(gap, open));
                vstore(&tile->open[y][sector][x], vkeep(~gap, open));
            }
        }
    }
    return any;
}

void SIMD(tile_unseal)(Tile *tile) {
    for (int y = 0; y < tile->box.height; y++)
        for (int sector = 0; sector < SECTORS; sector++)
            for (int x = 0; x < tile->box.width; x += LANES)
                vstore(&tile->open[y][sector][x],
                       vload(&tile->open[y][sector][x]) + vload(&tile->sealed[y][sector][x]));
}

static void find_reached(Tile *tile, int reach) {
    ColumnSet covered[WINDOW_HEIGHT] = {0};
    int rows = tile->cells.height + 2 * KERNEL_REACH, columns = tile->cells.width + 2 * KERNEL_REACH;
    for (int y = 0; y < rows; y++) {
        ColumnSet set = 0;
        for (int x = (columns - 1) / LANES * LANES; x >= 0; x -= LANES)
            set = set << LANES | vbits(vload(&tile->window[COVERAGE][y][WINDOW_LEFT - KERNEL_REACH + x]) > 0);
        for (int spread = 0; set && spread < reach; spread++)
            set |= set << 1 | set >> 1;
        covered[y] = set >> KERNEL_REACH;
    }
    tile->reached[tile->cells.height] = 0; // for the odd row of the last pair
    for (int y = 0; y < tile->cells.height; y++) {
        tile->reached[y] = 0;
        for (int from = max_int(y + KERNEL_REACH - reach, 0);
             from <= min_int(y + KERNEL_REACH + reach, rows - 1); from++)
            tile->reached[y] |= covered[from];
    }
}

// For TAP_ROWS rows from y.
VECTOR_INLINE void blur_sector(const Tile *tile, const Sector *sector, int x, int y,
                               vfloat blurred[TAP_ROWS][SLICE_PLANES]) {
    const float *centre = &tile->window[0][y + KERNEL_REACH][WINDOW_LEFT + x];
    for (const Tap *tap = sector->taps; tap < sector->taps + sector->count; tap++) {
        UNROLLED_FOR (int plane = 0; plane < SLICE_PLANES; plane++) {
            vfloat value = vload_once(centre + tap->offset + plane * WINDOW_HEIGHT * WINDOW_WIDTH);
            UNROLLED_FOR (int row = 0; row < TAP_ROWS; row++)
                blurred[row][plane] += tap->weights[row] * value;
        }
    }
}

typedef struct {
    const SliceKernel *kernel;
    Samples samples;
    bool keep_visible;
} Pass;

VECTOR_INLINE void add_sector(Tile *tile, Pass pass, int sector, int x, int y,
                              const vfloat blurred[SLICE_PLANES], vfloat sums[5]) {
    float to_fraction = pass.kernel->sectors[sector].to_fraction;
    vfloat open = vload(&tile->open[y][sector][x]), coverage = blurred[COVERAGE] * to_fraction;
    // Hidden samples are a guess, and only fill what the visible ones have left open.
    vfloat unoccluded =
        pass.samples == SAMPLES_HIDDEN ? coverage : vmax(blurred[UNOCCLUDED] * to_fraction, coverage);
    vfloat visible = vmin(open / (unoccluded + 1e-20f), vsplat(MOST_STRETCH));
    if (pass.samples == SAMPLES_OCCLUDED) {
        vfloat nearer = vload(&tile->occluded[y][sector][x]);
        unoccluded = blurred[UNOCCLUDED] * to_fraction;
        visible = vclamp((open - unoccluded) / (vmax(1 - unoccluded - nearer, coverage) + 1e-20f), 0, 1);
        vstore(&tile->occluded[y][sector][x], nearer + coverage);
    }
    UNROLLED_FOR (int plane = 0; plane < 5; plane++)
        sums[plane] += visible * blurred[plane];
    open -= visible * coverage;
    vstore(&tile->open[y][sector][x], vkeep(open > CLOSED, open));
    if (pass.keep_visible) // a point of light does not stretch
        vstore(&tile->visible[y][sector][x], vmin(visible, vsplat(1)));
}

VECTOR_INLINE void add_sums(Tile *tile, int x, int y, const vfloat sums[5]) {
    UNROLLED_FOR (int plane = 0; plane < 5; plane++)
        vstore(&tile->sums[y][plane][x], vload(&tile->sums[y][plane][x]) + sums[plane]);
}

static void add_full_slice(Tile *tile, Pass pass) {
    for (int y = 0; y < tile->box.height; y += TAP_ROWS) {
        for (int x = 0; x < tile->box.width; x += LANES) {
            bool lit[TAP_ROWS], any = false;
            UNROLLED_FOR (int row = 0; row < TAP_ROWS; row++)
                any |= lit[row] = tile->reached[y + row] >> x & VECTOR_COLUMNS && is_open(tile, x, y + row);
            if (!any)
                continue;
            vfloat sums[TAP_ROWS][5] = {0};
            for (int sector = 0; sector < SECTORS; sector++) {
                vfloat blurred[TAP_ROWS][SLICE_PLANES] = {0};
                blur_sector(tile, &pass.kernel->sectors[sector], x, y, blurred);
                UNROLLED_FOR (int row = 0; row < TAP_ROWS; row++)
                    if (lit[row])
                        add_sector(tile, pass, sector, x, y + row, blurred[row], sums[row]);
            }
            UNROLLED_FOR (int row = 0; row < TAP_ROWS; row++)
                if (lit[row])
                    add_sums(tile, x, y + row, sums[row]);
        }
    }
}

static void blur_coarse_slice(Tile *tile, const SliceKernel *kernel) {
    for (int y = 0; y < tile->cells.height; y += TAP_ROWS) {
        for (int x = 0; x < tile->cells.width; x += LANES) {
            for (int sector = 0; sector < SECTORS; sector++) {
                vfloat blurred[TAP_ROWS][SLICE_PLANES] = {0};
                if ((tile->reached[y] | tile->reached[y + 1]) >> x & VECTOR_COLUMNS)
                    blur_sector(tile, &kernel->sectors[sector], x, y, blurred);
                UNROLLED_FOR (int row = 0; row < TAP_ROWS; row++)
                    UNROLLED_FOR (int plane = 0; plane < SLICE_PLANES; plane++)
                        vstore(&tile->coarse[y + row][sector][plane][x], blurred[row][plane]);
            }
        }
    }
}

// Where a vector of pixels lies among the cells of a row.
typedef struct {
    int first;
    vint cell;       // after the first
    vfloat fraction; // of the way to the next
} Columns;

VECTOR_INLINE vfloat enlarge(const float *cells, const Columns *columns) {
    cells += columns->first;
#if LANES == 4
    // Variable shuffles are slow here, and four pixels span at most three cells.
    vint second = columns->cell > 0;
    return vmix(vselect(second, vsplat(cells[1]), vsplat(cells[0])),
                vselect(second, vsplat(cells[2]), vsplat(cells[1])), columns->fraction);
#else
    return vmix(vpermute(vload(cells), columns->cell), vpermute(vload(cells + 1), columns->cell),
                columns->fraction);
#endif
}

VECTOR_INLINE void enlarge_row(const Tile *tile, int row, const Columns *columns,
                               vfloat values[SECTORS][SLICE_PLANES]) {
    for (int sector = 0; sector < SECTORS; sector++) {
        UNROLLED_FOR (int plane = 0; plane < SLICE_PLANES; plane++)
            values[sector][plane] = enlarge(tile->coarse[row][sector][plane], columns);
    }
}

// One vector's width of the tile, from top to bottom.
static void add_coarse_strip(Tile *tile, Pass pass, int level, int x) {
    int size = 1 << level, left = tile->box.x + x;
    vint pixels = vlanes_int() + (left & (size - 1));
    Columns columns = {(left >> level) - tile->cells.x, pixels >> level,
                       vfrom_int(pixels & (size - 1)) / (float)size};
    ColumnSet touched = (((ColumnSet)4 << ((LANES - 1) >> level)) - 1) << columns.first;
    vfloat rows[2][SECTORS][SLICE_PLANES]; // the enlarged rows of cells above and below, by parity
    int enlarged = -2;
    for (int y = 0; y < tile->box.height; y++) {
        int row = ((tile->box.y + y) >> level) - tile->cells.y;
        if (!((tile->reached[row] | tile->reached[row + 1]) & touched) || !is_open(tile, x, y))
            continue;
        for (int next = max_int(enlarged + 1, row); next <= row + 1; next++)
            enlarge_row(tile, enlarged = next, &columns, rows[next & 1]);
        vfloat fraction = vsplat((float)((tile->box.y + y) & (size - 1)) / (float)size), sums[5] = {0},
               blurred[SLICE_PLANES];
        UNROLLED_FOR (int sector = 0; sector < SECTORS; sector++) {
            UNROLLED_FOR (int plane = 0; plane < SLICE_PLANES; plane++)
                blurred[plane] = vmix(rows[row & 1][sector][plane], rows[~row & 1][sector][plane], fraction);
            add_sector(tile, pass, sector, x, y, blurred, sums);
        }
        add_sums(tile, x, y, sums);
    }
}

void SIMD(tile_add_slice)(Tile *tile, const SliceKernel *kernel, int level, Samples samples,
                          bool keep_visible) {
    Pass pass = {kernel, samples, keep_visible};
    if (keep_visible)
        memset(tile->visible, 0, sizeof tile->visible);
    // One cell more, so that interpolation finds UNOCCLUDED all around the cells that are covered.
    find_reached(tile, kernel->reach + (level > 0));
    if (!level) {
        add_full_slice(tile, pass);
        return;
    }
    blur_coarse_slice(tile, kernel);
    for (int x = 0; x < tile->box.width; x += LANES)
        add_coarse_strip(tile, pass, level, x);
}

void SIMD(tile_pass_slice)(Tile *tile) {
    for (int y = 0; y < tile->cells.height + 2 * KERNEL_REACH; y++) {
        for (int x = 0; x < WINDOW_LEFT + tile->cells.width + KERNEL_REACH; x += LANES) {
            float *unoccluded = &tile->window[UNOCCLUDED][y][x];
            vstore(unoccluded, vmax(vload(unoccluded) - vload(&tile->window[COVERAGE][y][x]), vsplat(0)));
        }
    }
}

// A highlight is one point of the lens as seen from each pixel, so it takes the visibility of that point,
// blended between the sectors' centres.
void SIMD(tile_add_highlight)(Tile *tile, const Highlight *highlight, Samples samples) {
    float part = samples == SAMPLES_VISIBLE ? highlight->transmittance : 1 - highlight->transmittance;
    if (part == 0)
        return;
    const Sprite *sprite = &highlight->sprite;
    int centre_x = highlight->x - tile->box.x, centre_y = highlight->y - tile->box.y;
    int left = max_int(centre_x - sprite->reach_x, 0) / LANES * LANES,
        right = min_int(centre_x + sprite->reach_x + 1, tile->box.width);
    float weights[TILE_WIDTH + SIMD_MOST_LANES], blend = SECTOR_BLEND / sprite->radius;
    for (int y = max_int(centre_y - sprite->reach_y, 0);
         y < min_int(centre_y + sprite->reach_y + 1, tile->box.height); y++) {
        SIMD(sprite_row)(sprite, (float)(left - centre_x), (float)(y - centre_y), right - left, weights);
        vfloat lower = vsplat(clamp_float(0.5f + (float)(y - centre_y) * blend, 0, 1));
        for (int x = left; x < right; x += LANES) {
            vfloat rightward = vclamp(0.5f + (vlanes() + (float)(x - centre_x)) * blend, 0, 1);
            vfloat visible =
                vmix(vmix(vload(&tile->visible[y][0][x]), vload(&tile->visible[y][1][x]), rightward),
                     vmix(vload(&tile->visible[y][2][x]), vload(&tile->visible[y][3][x]), rightward), lower);
            vfloat weight = vload(weights + x - left) * visible * part;
            UNROLLED_FOR (int channel = 0; channel < 3; channel++)
                vstore(&tile->sums[y][channel][x],
                       vload(&tile->sums[y][channel][x]) + weight * highlight->light[channel]);
        }
    }
}

VECTOR_INLINE vfloat tent_weight(vfloat position, int start, int size) {
    return 1 - vabs((position + (0.5f - (float)start)) * (2.0f / (float)size) - 1);
}

void SIMD(tile_finish)(const Tile *tile, const Box *tent, const Plane result[4]) {
    for (int y = 0; y < tile->box.height; y++) {
        for (int x = 0; x < tile->box.width; x += LANES) {
            vfloat weight = vmax(vload(&tile->sums[y][WEIGHT][x]), vsplat(1e-20f)), blend = {0};
            if (tent)
                blend = tent_weight(vlanes() + (float)(tile->box.x + x), tent->x, tent->width) *
                        tent_weight(vsplat((float)(tile->box.y + y)), tent->y, tent->height);
            UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
                float *to = plane_row(&result[channel], tile->box.y + y) + tile->box.x + x;
                vfloat value = vload(&tile->sums[y][channel][x]) / weight;
                vstore(to, tent ? vload(to) + blend * value : value);
            }
        }
    }
}
