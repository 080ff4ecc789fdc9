#include "renderers/camera.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "renderers/renderers.h"

#define UNIT_ATTRIBUTE "postlens/metersPerUnit"
// Blender lets a script put nothing in a header but a note: "postlens: focal=50 sensor=36 ...".
#define STAMP_ATTRIBUTE "Note"
#define STAMP_MARK "postlens:"
#define RADIANS_PER_DEGREE (M_PI / 180)

// The attributes of whichever part has this one, the given part first.
static const Attributes *holder_of(const Frame *frame, const Part *part, const char *name) {
    if (part && attributes_find(&part->attributes, name))
        return &part->attributes;
    for (int number = 0; number < frame->part_count; number++)
        if (attributes_find(&frame->parts[number]->attributes, name))
            return &frame->parts[number]->attributes;
    return NULL;
}

// Only the focus distance may be infinite.
static bool is_plausible(const Camera *camera, const double *field, double number) {
    bool is_focus = field == &camera->focus || field == &camera->focus_meters;
    return number >= 1e-6 && (is_focus || number <= 1e6);
}

// Fills a value that is still unknown. Of a pair, such as a sensor's dimensions, it takes the width.
static void read_value(const Frame *frame, const Part *part, LensAttribute wanted, Camera *camera,
                       double *value) {
    const Attributes *holder = wanted.name && isnan(*value) ? holder_of(frame, part, wanted.name) : NULL;
    if (!holder)
        return;
    double number = NAN;
    float pair[2];
    if (attributes_get(holder, wanted.name, "v2f", pair, sizeof pair))
        number = pair[0];
    else if (!attributes_number(holder, wanted.name, &number))
        return;
    if (is_plausible(camera, value, number))
        *value = number * wanted.scale;
}

static void read_stamp(const Frame *frame, const Part *part, Camera *camera) {
    const Attributes *holder = holder_of(frame, part, STAMP_ATTRIBUTE);
    const char *note = holder ? attributes_string(holder, STAMP_ATTRIBUTE) : NULL;
    note = note ? strstr(note, STAMP_MARK) : NULL;
    if (!note)
        return;
    const struct {
        const char *key;
        double *value;
    } fields[] = {{"focal=", &camera->focal},
                  {"sensor=", &camera->sensor},
                  {"fstop=", &camera->fstop},
                  {"focus=", &camera->focus}};
    char *words = string_copy(note), *rest = words;
    for (char *word; (word = strsep(&rest, " \n"));)
        for (int index = 0; index < COUNT_OF(fields); index++) {
            size_t length = strlen(fields[index].key);
            double number;
            if (strncmp(word, fields[index].key, length) == 0 && parse_number(word + length, &number) &&
                is_plausible(camera, fields[index].value, number))
                *fields[index].value = number;
        }
    memory_free(words);
}

static void read_lens(const Frame *frame, const Part *part, const Renderer *renderer, Camera *camera) {
    const struct {
        const char *name;
        double *value;
    } standard[] = {{"pinholeFocalLength", &camera->focal},
                    {"effectiveFocalLength", &camera->focal},
                    {"nominalFocalLength", &camera->focal},
                    {"sensorOverallDimensions", &camera->sensor},
                    {"aperture", &camera->fstop},
                    {"focus", &camera->focus_meters},
                    {UNIT_ATTRIBUTE, &camera->meters_per_unit}};
    for (int index = 0; index < COUNT_OF(standard); index++)
        read_value(frame, part, (LensAttribute){standard[index].name, 1}, camera, standard[index].value);
    double *values[LENS_VALUE_COUNT] = {[LENS_FOCAL] = &camera->focal,
                                        [LENS_FSTOP] = &camera->fstop,
                                        [LENS_FOCUS] = &camera->focus,
                                        [LENS_SENSOR] = &camera->sensor,
                                        [LENS_FIELD_OF_VIEW] = &camera->field_of_view};
    for (int value = 0; renderer && value < LENS_VALUE_COUNT; value++)
        for (int choice = 0; choice < COUNT_OF(renderer->lens[value]); choice++)
            read_value(frame, part, renderer->lens[value][choice], camera, values[value]);
}

// The film's size is often the camera's whole gate, of which the frame is a crop. The angle is what was
// rendered.
static void reconcile_field_of_view(Camera *camera) {
    if (!(camera->field_of_view < 180)) {
        camera->field_of_view = 2 * atan(camera->sensor / (2 * camera->focal)) / RADIANS_PER_DEGREE;
        return;
    }
    double spread = 2 * tan(camera->field_of_view / 2 * RADIANS_PER_DEGREE);
    if (isnan(camera->focal))
        camera->focal = camera->sensor / spread;
    else
        camera->sensor = camera->focal * spread;
}

static bool read_matrix(const Frame *frame, const Part *part, const char *name, Matrix4 *matrix) {
    const Attributes *holder = holder_of(frame, part, name);
    double wide[4][4];
    bool is_wide = holder && attributes_get(holder, name, "m44d", wide, sizeof wide);
    if (!is_wide && !(holder && attributes_get(holder, name, "m44f", matrix, sizeof *matrix)))
        return false;
    bool finite = true;
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++) {
            if (is_wide)
                matrix->m[row][column] = (float)wide[row][column];
            finite = finite && isfinite(matrix->m[row][column]);
        }
    return finite;
}

static bool camera_to_ndc(const Camera *camera, Matrix4 *projection) {
    Matrix4 to_world;
    if (!camera->has_world_to_camera || !camera->has_world_to_ndc ||
        !matrix4_invert(&camera->world_to_camera, &to_world))
        return false;
    *projection = matrix4_multiply(&to_world, &camera->world_to_ndc);
    return true;
}

// Many renderers write OpenGL's spaces under OpenEXR's names. The projection between the two gives them away.
static void normalize_matrices(Camera *camera) {
    static const Matrix4 mirror_z = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}, {0, 0, 0, 1}}};
    static const Matrix4 from_clip = {{{0.5f, 0, 0, 0}, {0, -0.5f, 0, 0}, {0, 0, 1, 0}, {0.5f, 0.5f, 0, 1}}};
    Matrix4 projection;
    if (!camera_to_ndc(camera, &projection))
        return;
    camera->mirrored_z = projection.m[2][3] < 0;
    if (camera->mirrored_z)
        camera->world_to_camera = matrix4_multiply(&camera->world_to_camera, &mirror_z);
    if (projection.m[1][1] > 0)
        camera->world_to_ndc = matrix4_multiply(&camera->world_to_ndc, &from_clip);
}

static bool projection_from_matrices(const Camera *camera, Box display, Projection *projection) {
    Matrix4 to_ndc;
    // In an orthographic projection the divisor does not depend on z, but for rounding.
    if (!camera_to_ndc(camera, &to_ndc) || !(to_ndc.m[2][3] > 1e-4f * fabsf(to_ndc.m[3][3])))
        return false;
    float width = (float)display.width / to_ndc.m[2][3], height = (float)display.height / to_ndc.m[2][3];
    *projection =
        (Projection){{to_ndc.m[0][0] * width, -to_ndc.m[1][1] * height},
                     {display.x + to_ndc.m[2][0] * width - 0.5f, display.y + to_ndc.m[2][1] * height - 0.5f}};
    return projection->focal[0] > 0 && projection->focal[1] > 0;
}

Camera camera_read(const Frame *frame, const Part *part) {
    const Renderer *renderer = renderer_from_header(frame), *likely = renderer_of(frame);
    Camera camera = {renderer ? renderer->name : NULL, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    read_stamp(frame, part, &camera);
    read_lens(frame, part, likely, &camera);
    if (isnan(camera.meters_per_unit) && likely && likely->meters_per_unit > 0)
        camera.meters_per_unit = likely->meters_per_unit;
    else if (isnan(camera.meters_per_unit) && !renderer)
        camera.meters_per_unit = 1;
    if (isnan(camera.focus))
        camera.focus = camera.focus_meters / camera.meters_per_unit;
    camera.has_world_to_camera = read_matrix(frame, part, "worldToCamera", &camera.world_to_camera);
    camera.has_world_to_ndc = read_matrix(frame, part, "worldToNDC", &camera.world_to_ndc);
    normalize_matrices(&camera);
    Projection projection;
    if (isnan(camera.field_of_view) && isnan(camera.focal * camera.sensor) &&
        projection_from_matrices(&camera, (Box){0, 0, 1, 1}, &projection))
        camera.field_of_view = 2 * atan(0.5 / projection.focal[0]) / RADIANS_PER_DEGREE;
    reconcile_field_of_view(&camera);
    return camera;
}

void camera_write(Part *part, const Lens *lens, const Matrix4 *world_to_camera) {
    Attributes *attributes = &part->attributes;
    Box display = part->display_window;
    float shape = (float)display.width * part_pixel_aspect(part) / (float)display.height;
    float sensor[2] = {(float)lens->sensor, (float)lens->sensor / shape};
    float spread = (float)lens_focal_pixels(lens, 1);
    attributes_set_float(attributes, "nominalFocalLength", (float)lens->focal);
    attributes_set_float(attributes, "pinholeFocalLength",
                         (float)(lens_focal_pixels(lens, 1) * lens->sensor));
    attributes_set(attributes, "sensorOverallDimensions", "v2f", sensor, sizeof sensor);
    attributes_set_float(attributes, "focus", (float)(lens->focus * lens->meters_per_unit));
    if (isfinite(lens->fstop))
        attributes_set_float(attributes, "aperture", (float)lens->fstop);
    if (lens->meters_per_unit != 1)
        attributes_set_float(attributes, UNIT_ATTRIBUTE, (float)lens->meters_per_unit);
    if (!world_to_camera)
        return;
    // NDC's z, which the standard leaves free, is inverse depth: that keeps the matrix invertible.
    Matrix4 projection = {{{spread, 0, 0, 0}, {0, -spread * shape, 0, 0}, {0.5f, 0.5f, 0, 1}, {0, 0, 1, 0}}};
    Matrix4 world_to_ndc = matrix4_multiply(world_to_camera, &projection);
    attributes_set(attributes, "worldToCamera", "m44f", world_to_camera, sizeof *world_to_camera);
    attributes_set(attributes, "worldToNDC", "m44f", &world_to_ndc, sizeof world_to_ndc);
}

bool camera_projection(const Camera *camera, const Part *part, Projection *projection) {
    Box display = part->display_window;
    if (projection_from_matrices(camera, display, projection))
        return true;
    double spread = 2 * tan(camera->field_of_view / 2 * RADIANS_PER_DEGREE);
    if (isnan(spread))
        spread = (isnan(camera->sensor) ? DEFAULT_SENSOR : camera->sensor) / camera->focal;
    float focal = (float)(display.width / spread);
    *projection =
        (Projection){{focal, focal * part_pixel_aspect(part)},
                     {display.x + (display.width - 1) * 0.5f, display.y + (display.height - 1) * 0.5f}};
    return focal > 0;
}

bool camera_depth_encoding(const Camera *camera, const Layer *depth, DepthType type,
                           DepthEncoding *encoding) {
    *encoding = (DepthEncoding){.type = type == DEPTH_UNKNOWN ? depth->depth_type : type};
    Projection projection;
    if (!camera_projection(camera, depth->part, &projection))
        return encoding->type != DEPTH_DISTANCE;
    for (int axis = 0; axis < 2; axis++) {
        encoding->center[axis] = projection.center[axis];
        encoding->slope[axis] = 1 / projection.focal[axis];
    }
    return true;
}
