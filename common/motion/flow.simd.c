#include "motion/flow.h"

#include "motion/field_vector.h"

enum { FEATURES = 4, MOST_LEVELS = 7, SMALLEST_SIDE = 6, ROUNDS = 3, BLURS = 3 };

#define SMALL_ERROR 6.0f // errors well under this, in a feature's steps, count as squares

// The motion of one level is held at half its size, as are the sums that it is solved from.
typedef struct {
    Plane axes[2];
} Shift;

enum { XX, XY, YY, X, Y, SUMS };

VECTOR_INLINE vfloat feature_of(vfloat word, int feature) {
    return vfrom_int((vint)((vuint)word >> 8 * feature & 255));
}

// Rounds up and down in turn, so that repeated means do not drift.
VECTOR_INLINE vfloat bytes_blur(vfloat before, vfloat here, vfloat after) {
    vuint a = (vuint)before, b = (vuint)after, outer = (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f);
    return (vfloat)((outer | (vuint)here) - ((outer ^ (vuint)here) >> 1 & 0x7f7f7f7f));
}

VECTOR_INLINE vfloat words_blur(const Plane *plane, int x, int y) {
    vfloat rows[3];
    UNROLLED_FOR (int row = 0; row < 3; row++) {
        const float *words = plane_row(plane, y + row - 1) + x;
        rows[row] = bytes_blur(vload(words - 1), vload(words), vload(words + 1));
    }
    return bytes_blur(rows[0], rows[1], rows[2]);
}

// The next level keeps the even pixels, so its pixel n lies on this one's 2n.
static Plane words_reduce(const Plane *plane, int factor) {
    Plane result = plane_new(divide_up(plane->width, factor), divide_up(plane->height, factor), 1);
#pragma omp parallel for if (plane_is_large(&result))
    for (int y = 0; y < result.height; y++)
        for (int x = 0; x < result.width; x += LANES) {
            vfloat words = words_blur(plane, factor * x, factor * y);
            if (factor == 2)
                words = veven(words,
                              2 * x + LANES < plane->width ? words_blur(plane, 2 * x + LANES, 2 * y) : words);
            vstore(plane_row(&result, y) + x, words);
        }
    plane_extend_edges(&result);
    return result;
}

void SIMD(flow_prepare)(FlowPicture *picture) {
    plane_extend_edges(&picture->words);
    Plane smooth = words_reduce(&picture->words, 1);
    plane_free(&picture->words);
    picture->words = smooth;
}

// Bilinear. Returns which places lie in the picture; the others get its edge.
VECTOR_INLINE vint features_at(const Plane *plane, vfloat x, vfloat y, vfloat features[FEATURES]) {
    vfloat within_x = vclamp(x, 0, (float)plane->width - 1),
           within_y = vclamp(y, 0, (float)plane->height - 1);
    vint column = vto_int(within_x), row = vto_int(within_y), at = row * (int)plane->stride + column;
    vfloat right = within_x - vfrom_int(column), down = within_y - vfrom_int(row), corners[4];
    // Neighbours nearly always move alike, and then two loads and a shuffle do the work of a gather.
    vint starts = at - vlanes_int(), in_first = starts == starts[0];
    bool coherent = vall(in_first | (starts == starts[LANES - 1]));
    UNROLLED_FOR (int corner = 0; corner < 4; corner++) {
        const float *words = plane->pixels + corner / 2 * plane->stride + corner % 2;
        corners[corner] = coherent
                              ? vselect(in_first, vload(words + starts[0]), vload(words + starts[LANES - 1]))
                              : vgather(words, at);
    }
    UNROLLED_FOR (int feature = 0; feature < FEATURES; feature++)
        features[feature] =
            vmix(vmix(feature_of(corners[0], feature), feature_of(corners[1], feature), right),
                 vmix(feature_of(corners[2], feature), feature_of(corners[3], feature), right), down);
    return (vabs(x - within_x) < 0.5f) & (vabs(y - within_y) < 0.5f);
}

// Bilinear, at twice the plane's size.
VECTOR_INLINE vfloat enlarged(const Plane *plane, int x, int y) {
    const float *near = plane_row(plane, y / 2) + x / 2,
                *far = near + (y % 2 ? plane->stride : -plane->stride);
    vfloat columns[3];
    UNROLLED_FOR (int column = 0; column < 3; column++)
        columns[column] = vmix(vload(near + column - 1), vload(far + column - 1), vsplat(0.25f));
    return vzip_low(vmix(columns[1], columns[0], vsplat(0.25f)), vmix(columns[1], columns[2], vsplat(0.25f)));
}

// Sets the plane's edges on the way.
static void blur(Plane *plane, int times) {
    Plane spare = plane_new(plane->width, plane->height, 1);
    for (int time = 0; time < times; time++) {
        plane_extend_edges(plane);
        for (int y = 0; y < plane->height; y++)
            for (int x = 0; x < plane->width; x += LANES) {
                vfloat sum = {0};
                UNROLLED_FOR (int row = -1; row <= 1; row++) {
                    const float *values = plane_row(plane, y + row) + x;
                    sum += (vload(values - 1) + 2 * vload(values) + vload(values + 1)) *
                           (row ? 0.0625f : 0.125f);
                }
                vstore(plane_row(&spare, y) + x, sum);
            }
        Plane blurred = spare;
        spare = *plane;
        *plane = blurred;
    }
    plane_extend_edges(plane);
    plane_free(&spare);
}

// Adds one vector of pixels to the normal equations for the whole shift. Each feature is weighed by one over
// its error, which minimises absolute errors, and so lets the clean features outvote the noisy ones.
VECTOR_INLINE void add_equations(const Plane *from, const Plane *to, const Shift *shift, int x, int y,
                                 vfloat sums[SUMS]) {
    vfloat shift_x = enlarged(&shift->axes[0], x, y), shift_y = enlarged(&shift->axes[1], x, y),
           there[FEATURES];
    vint inside = features_at(to, vlanes() + (float)x + shift_x, (float)y + shift_y, there);
    const float *words = plane_row(from, y) + x;
    UNROLLED_FOR (int feature = 0; feature < FEATURES; feature++) {
        vfloat error = feature_of(vload(words), feature) - there[feature];
        vfloat right = (feature_of(vload(words + 1), feature) - feature_of(vload(words - 1), feature)) / 2;
        vfloat down = (feature_of(vload(words + from->stride), feature) -
                       feature_of(vload(words - from->stride), feature)) /
                      2;
        vfloat weight = vkeep(inside, 1 / (vabs(error) + SMALL_ERROR));
        error += right * shift_x + down * shift_y;
        sums[XX] += weight * right * right;
        sums[XY] += weight * right * down;
        sums[YY] += weight * down * down;
        sums[X] += weight * right * error;
        sums[Y] += weight * down * error;
    }
}

static void improve(const Plane *from, const Plane *to, Shift *shift, int blurs) {
    int width = shift->axes[0].width, height = shift->axes[0].height;
    Plane sums[SUMS];
    planes_new(sums, SUMS, width, height, 1);
#pragma omp parallel if (plane_is_large(from))
    {
#pragma omp for schedule(dynamic, 8)
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x += LANES) {
                vfloat halves[2][SUMS] = {0};
                for (int half = 0; half < 2 && 2 * x + half * LANES < from->width; half++)
                    for (int row = 2 * y; row < min_int(2 * y + 2, from->height); row++)
                        add_equations(from, to, shift, 2 * x + half * LANES, row, halves[half]);
                for (int sum = 0; sum < SUMS; sum++)
                    vstore(plane_row(&sums[sum], y) + x,
                           veven(halves[0][sum], halves[1][sum]) + vodd(halves[0][sum], halves[1][sum]));
            }
#pragma omp for schedule(dynamic)
        for (int sum = 0; sum < SUMS; sum++)
            blur(&sums[sum], blurs);
#pragma omp for
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x += LANES) {
                vfloat at[SUMS];
                for (int sum = 0; sum < SUMS; sum++)
                    at[sum] = vload(plane_row(&sums[sum], y) + x);
                float *right = plane_row(&shift->axes[0], y) + x, *down = plane_row(&shift->axes[1], y) + x;
                // Without detail to go by, the shift stays as the coarser level found it.
                vfloat damping = 1 + 0.01f * (at[XX] + at[YY]), xx = at[XX] + damping, yy = at[YY] + damping;
                vfloat pull_x = at[X] + damping * vload(right), pull_y = at[Y] + damping * vload(down);
                vfloat scale = 1 / (xx * yy - at[XY] * at[XY]);
                vstore(right,
                       vload(right) + vclamp((yy * pull_x - at[XY] * pull_y) * scale - vload(right), -1, 1));
                vstore(down,
                       vload(down) + vclamp((xx * pull_y - at[XY] * pull_x) * scale - vload(down), -1, 1));
            }
    }
    planes_free(sums, SUMS);
    for (int axis = 0; axis < 2; axis++)
        plane_extend_edges(&shift->axes[axis]);
}

// The shift at `offset` from each place, or at the plane's edge.
VECTOR_INLINE vfloat shift_beside(const Plane *axis, int x, int y, const int offset[2]) {
    return vgather(plane_row(axis, clamp_int(y + offset[1], 0, axis->height - 1)),
                   vclamp_int(vlanes_int() + x + offset[0], 0, axis->width - 1));
}

// How badly each place fits with the shift of the place at `offset` from it.
static Plane misfit(const Plane *from, const Plane *to, const Shift *shift, const int offset[2]) {
    Plane errors = plane_new(shift->axes[0].width, shift->axes[0].height, 1);
#pragma omp parallel for if (plane_is_large(from))
    for (int y = 0; y < errors.height; y++)
        for (int x = 0; x < errors.width; x += LANES) {
            vfloat right = shift_beside(&shift->axes[0], x, y, offset),
                   down = shift_beside(&shift->axes[1], x, y, offset);
            vfloat halves[2] = {0};
            for (int half = 0; half < 2 && 2 * x + half * LANES < from->width; half++) {
                int column = 2 * x + half * LANES, row = 2 * y;
                vfloat own = vload(plane_row(from, row) + column), there[FEATURES];
                features_at(
                    to, vlanes() + (float)column + (half ? vzip_high(right, right) : vzip_low(right, right)),
                    (float)row + (half ? vzip_high(down, down) : vzip_low(down, down)), there);
                UNROLLED_FOR (int feature = 0; feature < FEATURES; feature++)
                    halves[half] += vabs(feature_of(own, feature) - there[feature]);
            }
            vstore(plane_row(&errors, y) + x, veven(halves[0], halves[1]) + vodd(halves[0], halves[1]));
        }
    blur(&errors, BLURS - 1);
    return errors;
}

// The sums blend the motions on the two sides of an outline. Here each place takes a neighbour's shift if
// that fits clearly better.
static void borrow(const Plane *from, const Plane *to, Shift *shift) {
    static const int offsets[][2] = {{0, 0}, {3, 0}, {-3, 0}, {0, 3}, {0, -3}};
    const float margin = 1.03f;
    Plane errors[COUNT_OF(offsets)];
    for (int index = 0; index < COUNT_OF(offsets); index++)
        errors[index] = misfit(from, to, shift, offsets[index]);
    Shift chosen;
    planes_new(chosen.axes, 2, errors->width, errors->height, 1);
#pragma omp parallel for if (plane_is_large(from))
    for (int y = 0; y < errors->height; y++)
        for (int x = 0; x < errors->width; x += LANES) {
            vfloat least = vsplat(__builtin_inff()), best[2] = {0};
            for (int index = 0; index < COUNT_OF(offsets); index++) {
                vfloat error = vload(plane_row(&errors[index], y) + x) * (index ? margin : 1);
                for (int axis = 0; axis < 2; axis++)
                    best[axis] = vselect(error < least,
                                         shift_beside(&shift->axes[axis], x, y, offsets[index]), best[axis]);
                least = vmin(error, least);
            }
            for (int axis = 0; axis < 2; axis++)
                vstore(plane_row(&chosen.axes[axis], y) + x, best[axis]);
        }
    planes_free(errors, COUNT_OF(offsets));
    planes_free(shift->axes, 2);
    *shift = chosen;
    for (int axis = 0; axis < 2; axis++)
        plane_extend_edges(&shift->axes[axis]);
}

// The shift from one picture to the other of the same size. `levels` counts this one and the coarser.
static Shift estimate(const Plane *from, const Plane *to, int levels, int rounds, bool borrowing) {
    int width = divide_up(from->width, 2), height = divide_up(from->height, 2);
    Shift shift = {{plane_filled(width, height, 1, 0), plane_filled(width, height, 1, 0)}};
    if (levels > 1 && min_int(width, height) >= SMALLEST_SIDE) {
        Plane small_from = words_reduce(from, 2), small_to = words_reduce(to, 2);
        Shift coarse = estimate(&small_from, &small_to, levels - 1, ROUNDS, borrowing);
        for (int axis = 0; axis < 2; axis++) {
#pragma omp parallel for if (plane_is_large(&small_from))
            for (int y = 0; y < height; y++)
                for (int x = 0; x < width; x += LANES)
                    vstore(plane_row(&shift.axes[axis], y) + x, 2 * enlarged(&coarse.axes[axis], x, y));
            plane_extend_edges(&shift.axes[axis]);
        }
        planes_free(coarse.axes, 2);
        plane_free(&small_from);
        plane_free(&small_to);
    }
    for (int round = 0; round < rounds; round++)
        improve(from, to, &shift, BLURS + (levels == MOST_LEVELS));
    if (borrowing)
        borrow(from, to, &shift);
    return shift;
}

// `to` as the field moves it onto `from`.
static Plane moved_by(const FlowPicture *from, const FlowPicture *to, const Plane *field) {
    Plane moved = plane_new(field->width, field->height, 1);
#pragma omp parallel for if (plane_is_large(field))
    for (int y = 0; y < field->height; y++)
        for (int x = 0; x < field->width; x += LANES) {
            vint motion = (vint)vload(plane_row(field, y) + x);
            vfloat there[FEATURES];
            features_at(&to->words, vlanes() + (float)(x + from->window.x - to->window.x) + motion_x(motion),
                        (float)(y + from->window.y - to->window.y) + motion_y(motion), there);
            vuint word = {0};
            UNROLLED_FOR (int feature = 0; feature < FEATURES; feature++)
                word |= (vuint)vto_int(there[feature] + 0.5f) << 8 * feature;
            vstore(plane_row(&moved, y) + x, (vfloat)word);
        }
    plane_extend_edges(&moved);
    return moved;
}

// Positive where the shift fits clearly better than none. Noise alone can be fitted a little better too.
static Plane advantage(const Plane *from, const Plane *to, const Shift *shift, float margin) {
    Plane gain = plane_new(shift->axes[0].width, shift->axes[0].height, 1);
#pragma omp parallel for if (plane_is_large(from))
    for (int y = 0; y < gain.height; y++)
        for (int x = 0; x < gain.width; x += LANES) {
            vfloat halves[2] = {0};
            for (int half = 0; half < 2 && 2 * x + half * LANES < from->width; half++) {
                int column = 2 * x + half * LANES, row = 2 * y;
                vfloat own = vload(plane_row(from, row) + column),
                       unshifted = vload(plane_row(to, row) + column);
                vfloat there[FEATURES];
                features_at(to, vlanes() + (float)column + enlarged(&shift->axes[0], column, row),
                            (float)row + enlarged(&shift->axes[1], column, row), there);
                halves[half] -= 0.5f;
                UNROLLED_FOR (int feature = 0; feature < FEATURES; feature++)
                    halves[half] += margin * vabs(feature_of(own, feature) - feature_of(unshifted, feature)) -
                                    vabs(feature_of(own, feature) - there[feature]);
            }
            vstore(plane_row(&gain, y) + x, veven(halves[0], halves[1]) + vodd(halves[0], halves[1]));
        }
    blur(&gain, BLURS);
    return gain;
}

void SIMD(flow_correct)(const FlowPicture *from, const FlowPicture *to, float tolerance, Plane *field) {
    bool given = field->pixels;
    if (!given)
        *field = plane_filled(from->window.width, from->window.height, 1, 0);
    Plane moved = moved_by(from, to, field);
    // A given field is exact where it is right at all, so the finest level would add only noise.
    Shift shift = estimate(&from->words, &moved, MOST_LEVELS, given ? 0 : ROUNDS, !given);
    Plane gain = advantage(&from->words, &moved, &shift, given ? 0.75f : 1.2f);
#pragma omp parallel for if (plane_is_large(field))
    for (int y = 0; y < field->height; y++)
        for (int x = 0; x < field->width; x += LANES) {
            vint motion = (vint)vload(plane_row(field, y) + x);
            vfloat right = enlarged(&shift.axes[0], x, y), down = enlarged(&shift.axes[1], x, y);
            vint corrected = motion_pack(motion_x(motion) + right, motion_y(motion) + down);
            vint better = (enlarged(&gain, x, y) > 0) & (motion != MOTION_UNKNOWN) &
                          (right * right + down * down >= (given ? tolerance * tolerance : 0));
            vstore(plane_row(field, y) + x, (vfloat)vselect_int(better, corrected, motion));
        }
    plane_extend_edges(field);
    planes_free(shift.axes, 2);
    plane_free(&gain);
    plane_free(&moved);
}
