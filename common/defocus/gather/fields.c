#include "defocus/gather/fields.h"

#include <math.h>

#include "defocus/gather/hidden.h"

#define MIDDLE_SHARE 0.5f // of the greatest radius, where a middle field ends

// Adds a field for the radii from `low` to `high`, unless no pixel can have one.
static void add_field(const Fields *fields, const FieldMethod *method, float low, float high,
                      Reduction *reductions, int *count) {
    float fade = fields->blurred_radius - FIELD_LEAST_RADIUS;
    GridSource source = {fields->scene->color, &fields->radii, low, high, fade};
    if (depth_keys_rows(&fields->radii, (Span){0, fields->radii.plane.height}, low - fade, high + fade).end)
        reductions[(*count)++] =
            reduction_new(source, method->level, max_int(method->border, SIMD_MOST_LANES));
}

static int list_fields(const Fields *fields, const FieldMethod *method, Reduction *reductions) {
    float least = fields->blurred_radius, fade = least - FIELD_LEAST_RADIUS;
    float greatest = max_float(fields->scene->greatest_radius, least), middle = greatest * MIDDLE_SHARE;
    int count = 0;
    add_field(fields, method, min_float(fields->scene->least_radius, -least), -least, reductions, &count);
    if (method->has_middle_field && middle > least) {
        add_field(fields, method, least, middle, reductions, &count);
        least = middle + fade;
    }
    add_field(fields, method, least, greatest, reductions, &count);
    return count;
}

static void blur_field(Fields *fields, const Reduction *reduced, const FieldMethod *method) {
    float low = reduced->source.low, greatest = max_float(-low, reduced->source.high);
    Field field = {reduced->grid, greatest / (float)(1 << method->level), low < 0, fields->scene->aperture};
    bool is_used = false;
#pragma omp parallel for reduction(|| : is_used)
    for (int y = 0; y < field.grid.bottom; y++)
        is_used |= SIMD(field_radius_row)(&field.grid, y, low);
    if (!is_used) {
        plane_free(&field.grid.rows);
        return;
    }
    method->blur(&field);
    *(field.is_near                               ? &fields->near
      : greatest < fields->scene->greatest_radius ? &fields->middle
                                                  : &fields->far) = field.grid;
}

void fields_defocus(const DefocusScene *scene, const FieldMethod *method, Plane result[4]) {
    Fields fields = {scene, depth_keys_new(scene, NULL, NULL), grid_own_radius(method->level) * 1.25f};
    Reduction reductions[HIDDEN_MOST_LEVELS + 3];
    int levels = hidden_levels(scene, &fields.radii, NULL, reductions), count = levels;
    count += list_fields(&fields, method, reductions + levels);
    reductions_run(reductions, count);
    fields.hidden = hidden_guess(reductions, levels);
    for (int index = levels; index < count; index++)
        blur_field(&fields, &reductions[index], method);
    planes_new(result, 4, scene->radius.width, scene->radius.height, 0);
#pragma omp parallel for schedule(dynamic, 32)
    for (int y = 0; y < scene->radius.height; y++)
        SIMD(fields_add_row)(&fields, y, result);
    plane_free(&fields.near.rows);
    plane_free(&fields.middle.rows);
    plane_free(&fields.far.rows);
    plane_free(&fields.hidden.rows);
    depth_keys_free(&fields.radii);
}
