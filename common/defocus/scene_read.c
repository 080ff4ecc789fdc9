#include "defocus/scene_read.h"

#include "defocus/highlights.h"
#include "defocus/scene_rows.h"
#include "kernels/finite.h"

_Static_assert((int)CANVAS_BORDER == (int)DEFOCUS_BORDER, "payloads are planes like the scene's");
#include "renderers/stamp.h"

#define WIDEST_PIXEL 16.0f // far beyond any camera; keeps a sprite's size within reason

// The coc counts pixel widths and a sprite's radius counts pixel heights, so radii are multiplied by the
// pixel's aspect too.
static Aperture aperture_on_part(const Aperture *aperture, const Part *part) {
    float aspect = part_pixel_aspect(part);
    if (aspect > WIDEST_PIXEL || aspect < 1 / WIDEST_PIXEL)
        fail("a pixelAspectRatio of %g is outside 1/%g to %g; correct the header", aspect, WIDEST_PIXEL,
             WIDEST_PIXEL);
    Aperture adjusted = *aperture;
    adjusted.squeeze *= aspect;
    return adjusted;
}

static Aperture aperture_as_stamped(Aperture aperture, const Frame *frame) {
    if (aperture.blades_unsaid && !aperture.blades)
        aperture.blades = (int)stamp_number(frame, "blades", 3, APERTURE_MOST_BLADES, 0);
    if (aperture.rotation_unsaid)
        aperture.rotation = (float)stamp_number(frame, "rotation", -360, 360, 0) * (PI / 180);
    if (aperture.squeeze_unsaid)
        aperture.squeeze = clamp_float((float)stamp_number(frame, "squeeze", 1e-3, 1e3, 1), 0.25f, 4);
    return aperture;
}

DefocusInput defocus_find(const Frame *frame, const RoleChoices *roles, const Aperture *aperture) {
    DefocusInput input = {frame->origin, role_required(frame, roles, ROLE_COLOR),
                          role_required(frame, roles, ROLE_COC)};
    Aperture stamped = aperture_as_stamped(*aperture, frame);
    input.aperture = aperture_on_part(&stamped, input.color.part);
    return input;
}

// Returns whether any pixel is empty.
static bool read_scene_row(const DefocusInput *input, Box window, int y, float *const rows[5],
                           float extremes[3], long *replaced) {
    canvas_read_color_row(&(Canvas){window}, &input->color, y, rows, replaced);
    channel_read_finite_row(input->coc.channels[0], window.x, window.y + y, window.width, rows[4], replaced);
    return SIMD(measure_radius_row)(rows[4], rows, window.width, part_pixel_aspect(input->color.part),
                                    extremes);
}

static void check_radius(const char *origin, float radius) {
    if (radius > LIMIT_RADIUS)
        fail("%s: the blur radius reaches %.6g pixels, over the limit of %d; check the focus and the units, "
             "or give coc --max-radius",
             origin, radius, LIMIT_RADIUS);
}

static float largest_radius(const DefocusInput *input) {
    Box data = channel_data(input->color.channels[0]);
    float largest = 0;
#pragma omp parallel if (worth_threads(data)) reduction(max : largest)
    {
        Plane scratch = plane_new(data.width, 5, 0);
        float *rows[5], extremes[3] = {0};
        long replaced = 0;
        for (int index = 0; index < 5; index++)
            rows[index] = plane_row(&scratch, index);
#pragma omp for
        for (int y = 0; y < data.height; y++)
            read_scene_row(input, data, y, rows, extremes, &replaced);
        largest = max_float(-extremes[0], extremes[1]);
        plane_free(&scratch);
    }
    return largest;
}

Canvas defocus_canvas_for_radius(const DefocusInput *input, float radius) {
    check_radius(input->origin, radius);

    // Methods that filter at reduced size spread a little further, and the outermost pixels must stay empty.
    float reach = radius * aperture_extent(&input->aperture) * (1 + fabsf(input->aperture.fringe));
    return canvas_with_margin(canvas_around(&input->color, radius == 0 ? 0 : (int)(reach * 1.25f) + 4).output,
                              &input->color, input->coc.channels[0]);
}

Canvas defocus_canvas(const DefocusInput *input) {
    return defocus_canvas_for_radius(input, layer_is_cropped(&input->color) ? largest_radius(input) : 0);
}

DefocusScene defocus_scene_start(const DefocusInput *input, const Canvas *canvas) {
    DefocusScene scene = {.radius = plane_new(canvas->window.width, canvas->window.height, DEFOCUS_BORDER),
                          .display = input->color.part->display_window,
                          .aperture = &input->aperture,
                          .margin = margin_new(canvas, &input->color, input->coc.channels[0])};
    scene.display.x -= canvas->window.x;
    scene.display.y -= canvas->window.y;
    return scene;
}

void defocus_scene_set_range(DefocusScene *scene, const char *origin, float least, float greatest,
                             bool any_empty) {
    if (least <= greatest) {
        scene->least_radius = least;
        scene->greatest_radius = greatest;
    }
    check_radius(origin, max_float(-scene->least_radius, scene->greatest_radius));
#pragma omp parallel for if (any_empty && worth_threads(scene->margin.known))
    for (int y = 0; y < (any_empty ? scene->radius.height : 0); y++)
        SIMD(limit_row)(plane_row(&scene->radius, y), scene->radius.width, scene->greatest_radius);
}

DefocusScene defocus_scene_read(const DefocusInput *input, const Canvas *canvas) {
    DefocusScene scene = defocus_scene_start(input, canvas);
    planes_new(scene.color, 4, canvas->window.width, canvas->window.height, DEFOCUS_BORDER);
    Box known = scene.margin.known,
        window = {canvas->window.x + known.x, canvas->window.y + known.y, known.width, known.height};
    float least = INFINITY, greatest = -INFINITY, clearest = 0;
    long replaced = 0;
    bool any_empty = false;
// In long runs, or two threads would wait for the same fresh page.
#pragma omp parallel for schedule(static) if (worth_threads(window)) reduction(min : least) reduction(max : greatest, clearest) reduction(+ : replaced) reduction(|| : any_empty)
    for (int y = 0; y < window.height; y++) {
        float *rows[5], extremes[3] = {least, greatest, clearest};
        for (int index = 0; index < 5; index++)
            rows[index] = plane_row(index < 4 ? &scene.color[index] : &scene.radius, known.y + y) + known.x;
        any_empty |= read_scene_row(input, window, y, rows, extremes, &replaced);
        least = extremes[0];
        greatest = extremes[1];
        clearest = extremes[2];
    }
    scene.is_opaque = clearest == 0;
    defocus_scene_set_range(&scene, input->origin, least, greatest, any_empty);
#pragma omp parallel for if (worth_threads(window))
    for (int index = 0; index < 5; index++)
        margin_fill(&scene.margin, index < 4 ? &scene.color[index] : &scene.radius, index < 4);
    highlights_claim(&scene);
    if (replaced)
        warning("%s: %ld NaN or infinite value%s kept out of the blur", input->origin, replaced,
                replaced == 1 ? "" : "s");
    return scene;
}
