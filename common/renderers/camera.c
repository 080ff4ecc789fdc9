#include "renderers/camera.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "renderers/camera_spaces.h"
#include "renderers/renderers.h"
#include "renderers/stamp.h"

#define UNIT_ATTRIBUTE "postlens/metersPerUnit"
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

static void read_stamped_lens(const Frame *frame, Camera *camera) {
    camera->focal = stamp_number(frame, "focal", 1e-6, 1e6, NAN);
    camera->sensor = stamp_number(frame, "sensor", 1e-6, 1e6, NAN);
    camera->fstop = stamp_number(frame, "fstop", 1e-6, 1e6, NAN);
    camera->focus = stamp_number(frame, "focus", 1e-6, INFINITY, NAN);
}

static bool read_stamped_matrix(const Frame *frame, const char *key, Matrix4 *matrix) {
    double numbers[16];
    bool known = stamp_numbers(frame, key, numbers, COUNT_OF(numbers));
    for (int index = 0; known && index < COUNT_OF(numbers); index++)
        known = isfinite(matrix->m[index / 4][index % 4] = (float)numbers[index]);
    return known;
}

static void read_stamped_matrices(const Frame *frame, Camera *camera) {
    Matrix4 to_camera, to_ndc;
    if (camera->has_world_to_camera || !read_stamped_matrix(frame, "world_to_camera", &to_camera) ||
        !read_stamped_matrix(frame, "camera_to_ndc", &to_ndc))
        return;
    camera->has_world_to_camera = camera->has_world_to_ndc = true;
    camera->world_to_camera = to_camera;
    camera->world_to_ndc = matrix4_multiply(&to_camera, &to_ndc);
}

// From the stamp, or from the standard attributes for the exposure's time and the frame rate.
static void read_shutter(const Frame *frame, const Part *part, Camera *camera) {
    const Attributes *holder = holder_of(frame, part, "expTime");
    double seconds, frames = NAN;
    int32_t rate[2];
    if (holder && attributes_number(holder, "expTime", &seconds) &&
        attributes_get(holder, "framesPerSecond", "rational", rate, sizeof rate) && rate[1] > 0)
        frames = seconds * rate[0] / rate[1];
    camera->shutter = stamp_number(frame, "shutter", 0, LIMIT_SHUTTER,
                                   frames > 0 && frames <= LIMIT_SHUTTER ? frames : NAN);
    char *phase = stamp_text(frame, "shutter_phase");
    if (phase)
        camera->shutter_phase = strcmp(phase, "open") == 0    ? SHUTTER_OPENS
                                : strcmp(phase, "close") == 0 ? SHUTTER_CLOSES
                                                              : SHUTTER_CENTRED;
    memory_free(phase);
}

// NAN unless the attribute is one number, or else for a size a pair, of which this takes the width.
static double header_number(const Frame *frame, const Part *part, const char *name, bool is_size) {
    const Attributes *holder = name ? holder_of(frame, part, name) : NULL;
    double number;
    float pair[2];
    if (holder && is_size && attributes_get(holder, name, "v2f", pair, sizeof pair))
        return pair[0];
    return holder && attributes_number(holder, name, &number) ? number : NAN;
}

// Fills a value that is still unknown. One outside what lenses and cameras have is in another unit, or is
// something else of the same name.
static void accept(double *value, LensValue kind, double number) {
    static const double ranges[LENS_VALUE_COUNT][2] = {[LENS_FOCAL] = {1, 1e5},
                                                       [LENS_FSTOP] = {0.01, 1e3},
                                                       [LENS_FOCUS] = {1e-6, INFINITY},
                                                       [LENS_SENSOR] = {2, 1000},
                                                       [LENS_FIELD_OF_VIEW] = {0.01, 179.9}};
    if (isnan(*value) && number >= ranges[kind][0] && number <= ranges[kind][1])
        *value = number;
}

// Only the part of the sensor that the picture was taken from counts. Without its rectangle, that is the most
// of the whole sensor that has the picture's shape.
static double standard_sensor(const Frame *frame, const Part *part) {
    int32_t corners[4];
    float whole[2];
    const Attributes *holder = holder_of(frame, part, "sensorAcquisitionRectangle");
    double pitch = header_number(frame, part, "sensorPhotositePitch", false) / 1000; // from microns
    if (holder && pitch > 0 &&
        attributes_get(holder, "sensorAcquisitionRectangle", "box2i", corners, sizeof corners))
        return ((double)corners[2] - corners[0] + 1) * pitch;
    holder = holder_of(frame, part, "sensorOverallDimensions");
    if (!holder || !attributes_get(holder, "sensorOverallDimensions", "v2f", whole, sizeof whole))
        return header_number(frame, part, "sensorOverallDimensions", false);
    double shape = (double)part->display_window.width / part->display_window.height;
    double fitted = whole[1] * shape * fmax(part_pixel_aspect(part), 1);
    return fitted > 0 && fitted < 0.98 * whole[0] ? fitted : whole[0];
}

static void read_standard_lens(const Frame *frame, const Part *part, Camera *camera) {
    static const char *const focal_names[] = {"pinholeFocalLength", "effectiveFocalLength",
                                              "nominalFocalLength"};
    for (int index = 0; index < COUNT_OF(focal_names); index++)
        accept(&camera->focal, LENS_FOCAL, header_number(frame, part, focal_names[index], false));
    accept(&camera->sensor, LENS_SENSOR, standard_sensor(frame, part));
    // Beside `focal`, as Houdini and Guerilla name a camera's values, `aperture` is the film's width.
    if (!holder_of(frame, part, "focal"))
        accept(&camera->fstop, LENS_FSTOP, header_number(frame, part, "aperture", false));
    accept(&camera->focus_meters, LENS_FOCUS, header_number(frame, part, "focus", false));
    double unit = header_number(frame, part, UNIT_ATTRIBUTE, false);
    camera->meters_per_unit = unit >= 1e-6 && unit <= 1e6 ? unit : NAN;
}

static void read_lens(const Frame *frame, const Part *part, const Renderer *renderer, Camera *camera) {
    part = part ? part : frame->parts[0];
    read_standard_lens(frame, part, camera);
    if (!renderer || header_number(frame, part, renderer->projection_attribute, false) > 0)
        return;
    double *values[LENS_VALUE_COUNT] = {[LENS_FOCAL] = &camera->focal,
                                        [LENS_FSTOP] = &camera->fstop,
                                        [LENS_FOCUS] = &camera->focus,
                                        [LENS_SENSOR] = &camera->sensor,
                                        [LENS_FIELD_OF_VIEW] = &camera->field_of_view};
    for (LensValue kind = 0; kind < LENS_VALUE_COUNT; kind++)
        for (const LensAttribute *named = renderer->lens[kind]; named < renderer->lens[kind] + 2; named++)
            accept(values[kind], kind,
                   named->scale * header_number(frame, part, named->name, kind == LENS_SENSOR));
    double width = renderer->focal_ratio[1] ? header_number(frame, part, renderer->focal_ratio[1], false) : 1;
    double ratio = header_number(frame, part, renderer->focal_ratio[0], false) / width;
    accept(&camera->field_of_view, LENS_FIELD_OF_VIEW, 2 * atan(0.5 / ratio) / RADIANS_PER_DEGREE);
}

// The matrices say what was rendered, where the lens and the sensor do not, or say otherwise.
static void read_matrix_angle(Camera *camera) {
    Projection projection;
    if (!isnan(camera->field_of_view) || !camera_matrix_projection(camera, (Box){0, 0, 1, 1}, &projection))
        return;
    if (!(fabs(projection.focal[0] * camera->sensor / camera->focal - 1) < 0.01))
        camera->field_of_view = 2 * atan(0.5 / projection.focal[0]) / RADIANS_PER_DEGREE;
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

Camera camera_read(const Frame *frame, const Part *part) {
    const Renderer *renderer = renderer_from_header(frame), *likely = renderer_of(frame);
    Camera camera = {renderer ? renderer->name : NULL, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    read_stamped_lens(frame, &camera);
    read_shutter(frame, part, &camera);
    read_lens(frame, part, likely, &camera);
    if (isnan(camera.meters_per_unit) && likely && likely->meters_per_unit > 0)
        camera.meters_per_unit = likely->meters_per_unit;
    else if (isnan(camera.meters_per_unit) && !renderer)
        camera.meters_per_unit = 1;
    if (isnan(camera.focus))
        camera.focus = camera.focus_meters / camera.meters_per_unit;
    camera.has_world_to_camera = read_matrix(frame, part, "worldToCamera", &camera.world_to_camera);
    camera.has_world_to_ndc = read_matrix(frame, part, "worldToNDC", &camera.world_to_ndc);
    if (!camera.has_world_to_ndc)
        camera.has_world_to_ndc = read_matrix(frame, part, "worldToScreen", &camera.world_to_ndc);
    read_stamped_matrices(frame, &camera);
    camera_normalize_matrices(&camera, part ? part : frame->parts[0], likely && likely->transposes_matrices);
    read_matrix_angle(&camera);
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
    if (camera_matrix_projection(camera, display, projection))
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

double stated_samples(const Frame *frame) {
    const Attributes *attributes = &frame->parts[0]->attributes;
    double fewest = 0;
    for (int index = 0; index < attributes->count; index++) {
        const char *name = attributes->items[index].name;
        double count;
        if ((strcmp(name, SAMPLES_ATTRIBUTE) == 0 || fnmatch("cycles.*.samples", name, 0) == 0) &&
            attributes_number(attributes, name, &count) && count >= 1 && (fewest == 0 || count < fewest))
            fewest = count;
    }
    return fewest;
}
