#include "tally.h"

#include "curves.h"

// Keeps relative MSE finite in the dark, as Rousselle, Knaus and Zwicker (2011) do.
#define RELATIVE_FLOOR 0.01f

VECTOR_INLINE vint vis_nan(vfloat value) {
    return ((vint)value & INT32_MAX) > 0x7f800000;
}

// On the bits, since arithmetic here takes denormals for 0. The two zeros are equal, and so are all NaNs.
VECTOR_INLINE vint vdiffer(vfloat a, vfloat b, vint both_nan) {
    return ((vint)a != (vint)b) & ((((vint)a | (vint)b) & INT32_MAX) != 0) & ~both_nan;
}

VECTOR_INLINE size_t vtotal(vint counts) {
    return (size_t)vsum(vfrom_int(counts));
}

void SIMD(tally_row)(const TallyRow *row, ChannelKind kind, float tolerance, Tally *tally) {
    vfloat largest = {0}, absolute = {0}, squared = {0}, relative = {0}, curved = {0};
    vint differing = {0}, outliers = {0}, non_finite = {0}, shared_nan = {0};
    for (int x = 0; x < row->count; x += LANES) {
        vfloat test = vload(row->test + x), reference = vload(row->reference + x);
        vint both_nan = vis_nan(test) & vis_nan(reference), differs = vdiffer(test, reference, both_nan);
        shared_nan -= both_nan;
        if (!vany(differs)) {
            vstore(row->errors + x, vsplat(0));
            continue;
        }
        vint broken = differs & ~vdrop_non_finite(&test, &reference);
        if (row->heat && vany(broken))
            vstore(row->heat + x, vselect(broken, vsplat(HEAT_NON_FINITE), vload(row->heat + x)));

        vfloat error = vabs(test - reference), shown = vcurve_error(test, reference, kind);
        vint beyond = tolerance > 0 ? error > tolerance : differs & ~broken;
        vstore(row->errors + x, shown);
        vstore(row->is_outlier + x, vselect(beyond, vsplat(1), vload(row->is_outlier + x)));
        differing -= differs;
        outliers -= beyond;
        non_finite -= broken;
        largest = vmax(largest, error);
        absolute += error;
        squared += error * error;
        // Scaled down where the reference's square would overflow.
        vfloat scale = vselect(vabs(reference) > 0x1p50f, vsplat(0x1p-70f), vsplat(1));
        error *= scale;
        reference *= scale;
        relative += error * error / (reference * reference + RELATIVE_FLOOR * scale * scale);
        curved += shown * shown;
    }
    tally->largest = max_float(vgreatest(largest), (float)tally->largest);
    tally->absolute += vsum(absolute);
    tally->squared += vsum(squared);
    tally->relative += vsum(relative);
    tally->curved += vsum(curved);
    tally->differing += vtotal(differing);
    tally->outliers += vtotal(outliers);
    tally->non_finite += vtotal(non_finite);
    tally->shared_nan += vtotal(shared_nan);
}

double SIMD(flicker_row)(const TallyRow *row, ChannelKind kind) {
    vfloat sum = {0};
    for (int x = 0; x < row->count; x += LANES) {
        vfloat test = vload(row->test + x), reference = vload(row->reference + x);
        vdrop_non_finite(&test, &reference);
        vfloat change = vload(row->errors + x);
        if (vany(test != reference))
            change -= vcurve_error(test, reference, kind);
        sum += change * change;
    }
    return vsum(sum);
}
