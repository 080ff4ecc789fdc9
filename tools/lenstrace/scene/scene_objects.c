// The lines of a scene file that make materials and objects.
#include <search.h>
#include <string.h>

#include "base/memory.h"
#include "scene_parser.h"

#define MOST_OBJ_BYTES ((size_t)4 << 30)

// A material, or a mesh file that has been read.
typedef struct {
    char *name;
    Material material;
    int mesh;
} Named;

static int compare_names(const void *a, const void *b) {
    return strcmp(((const Named *)a)->name, ((const Named *)b)->name);
}

static const Named *find_named(void *const *tree, const char *name) {
    const Named *const *found = (const Named *const *)tfind(&(Named){(char *)name}, tree, compare_names);
    return found ? *found : NULL;
}

static void add_named(void **tree, const char *name, Named value) {
    value.name = string_copy(name);
    if (!tsearch(memory_copy(&value, sizeof value), tree, compare_names))
        fail("out of memory while reading the scene");
}

static void free_named(void *named) {
    memory_free(((Named *)named)->name);
    memory_free(named);
}

void parser_forget_names(Parser *parser) {
    tdestroy(parser->materials, free_named);
    tdestroy(parser->mesh_files, free_named);
}

static const Material default_materials[MATERIAL_TYPE_COUNT] = {
    {MATERIAL_DIFFUSE, {0.8f, 0.8f, 0.8f}, .roughness = 1},
    {MATERIAL_PLASTIC, {0.8f, 0.8f, 0.8f}, .roughness = 0.3f},
    {MATERIAL_METAL, {0.8f, 0.8f, 0.8f}, .metalness = 1},
    {MATERIAL_GLASS, {1, 1, 1}, .index = 1.5f},
    {MATERIAL_EMISSIVE, {1, 1, 1}, .roughness = 1, .intensity = 1}};

static bool parse_material_fields(Parser *parser, Material *material) {
    MaterialType type = material->type;
    float checker_size = 1;
    TextField fields[6] = {
        {"color", &material->color, COLOR_FIELD(type == MATERIAL_EMISSIVE ? FIELD_LARGEST : 1)}};
    int count = 1;
    if (type == MATERIAL_EMISSIVE) {
        fields[count++] = (TextField){"intensity", &material->intensity, .maximum = FIELD_LARGEST};
    } else {
        fields[count++] = (TextField){"checker", &material->checker_color, COLOR_FIELD(1)};
        fields[count++] = (TextField){"cell", &checker_size, LENGTH_RANGE};
    }
    if (type == MATERIAL_PLASTIC || type == MATERIAL_METAL)
        fields[count++] = (TextField){"roughness", &material->roughness, .maximum = 1};
    if (type == MATERIAL_PLASTIC)
        fields[count] = (TextField){"metalness", &material->metalness, .maximum = 1};
    if (type == MATERIAL_GLASS)
        fields[count] = (TextField){"ior", &material->index, .minimum = 0.1, .maximum = 10};
    if (!text_fields(&parser->text, 3, fields, parser->error))
        return false;
    material->checker_size = text_field_given(fields, "checker") ? checker_size : 0;
    return true;
}

bool parse_material(Parser *parser) {
    static const char *const type_names[MATERIAL_TYPE_COUNT] = {"diffuse", "plastic", "metal", "glass",
                                                                "emissive"};
    const Text *text = &parser->text;
    int type = 0;
    while (type < MATERIAL_TYPE_COUNT && !text_word_is(text, 2, type_names[type]))
        type++;
    if (type == MATERIAL_TYPE_COUNT)
        return REFUSE(
            parser,
            "write 'material NAME TYPE', where the type is diffuse, plastic, metal, glass or emissive");
    if (find_named(&parser->materials, text->words[1]))
        return REFUSE(parser, "there is already a material named '%s'; choose another name", text->words[1]);
    Material material = default_materials[type];
    if (!parse_material_fields(parser, &material))
        return false;
    add_named(&parser->materials, text->words[1], (Named){.material = material});
    return true;
}

static bool read_obj(const char *path, Mesh *mesh, Error *error) {
    char *bytes = NULL;
    size_t size = 0;
    bool ok =
        file_read(path, MOST_OBJ_BYTES, &bytes, &size, error) && mesh_parse_obj(bytes, size, mesh, error);
    memory_free(bytes);
    return ok || error_prefix(error, path);
}

// Every line that names the same file, and agrees on `smooth`, shares one mesh.
static bool find_mesh(Parser *parser, const char *name, bool smooth, int *index) {
    Scene *scene = parser->scene;
    char *key = string_format("%d%s", smooth, name);
    const Named *known = find_named(&parser->mesh_files, key);
    *index = known ? known->mesh : scene->mesh_count;
    if (!known)
        add_named(&parser->mesh_files, key, (Named){.mesh = *index});
    memory_free(key);
    if (known)
        return true;
    APPEND(scene->meshes, scene->mesh_count, (Mesh){0});
    if (!read_obj(parser_path(parser, name), &scene->meshes[*index], parser->error))
        return parser_blame_line(parser);
    if (smooth)
        mesh_smooth(&scene->meshes[*index]);
    return true;
}

// What a key may change. Returns how many fields it added.
static int pose_fields(Shape shape, ObjectPose *pose, TextField *fields) {
    fields[0] = (TextField){"at", &pose->at, .count = 3};
    fields[1] = (TextField){"rotate", &pose->rotate, .count = 3};
    fields[2] = (TextField){shape == SHAPE_SPHERE ? "radius" : "scale", &pose->scale, LENGTH_RANGE};
    if (shape != SHAPE_BOX)
        return 3;
    fields[3] = (TextField){"size", &pose->size, .count = 3, LENGTH_RANGE};
    return 4;
}

static bool has_room(Parser *parser, double objects) {
    return objects <= LIMIT_OBJECTS || REFUSE(parser, "goes over the limit of %d objects", LIMIT_OBJECTS);
}

static bool find_material(Parser *parser, const char *name, Material *material) {
    const Named *named = find_named(&parser->materials, name);
    if (!named)
        return REFUSE(parser, "no material is named '%s'; put its 'material' line above this one", name);
    *material = named->material;
    return true;
}

bool parse_model(Parser *parser, Shape shape) {
    Scene *scene = parser->scene;
    Model model = {shape, (int)shape, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, default_materials[MATERIAL_DIFFUSE]};
    Key key = {.frame = 1, .pose.object = {.size = {1, 1, 1}, .scale = 1}};
    const char *material = NULL, *file = NULL;
    TextField fields[8] = {{"material", .word = &material}};
    int count = 1 + pose_fields(shape, &key.pose.object, fields + 1);
    if (shape == SHAPE_QUAD) {
        fields[count] = (TextField){"u", &model.edges.x, .count = 3, .required = true};
        fields[count + 1] = (TextField){"v", &model.edges.y, .count = 3, .required = true};
    } else if (shape == SHAPE_MESH) {
        fields[count] = (TextField){"file", .word = &file, .required = true};
        fields[count + 1] = (TextField){"smooth"};
    }
    if (!text_fields(&parser->text, 1, fields, parser->error) || !has_room(parser, scene->object_count + 1) ||
        (material && !find_material(parser, material, &model.material)) ||
        (file && !find_mesh(parser, file, text_field_given(fields, "smooth"), &model.mesh)))
        return false;
    model.edges.z =
        vector3_normalize(vector3_cross(vector3_normalize(model.edges.x), vector3_normalize(model.edges.y)));
    if (vector3_length(model.edges.z) == 0)
        return REFUSE(parser, "the quad has no area; give 'u' and 'v' different directions");
    APPEND(model.track.keys, model.track.count, key);
    parser->subject = SUBJECT_MODEL;
    parser->has_keys = false;
    parser->first_repeated = scene->object_count;
    APPEND(scene->objects, scene->object_count, (Object){scene->model_count});
    APPEND(scene->models, scene->model_count, model);
    return true;
}

bool parse_model_key(Parser *parser) {
    Model *model = &parser->scene->models[parser->scene->model_count - 1];
    Key key = model->track.keys[model->track.count - 1];
    TextField fields[KEY_FIELD_COUNT + 5] = {KEY_FIELDS(key)};
    pose_fields(model->shape, &key.pose.object, fields + KEY_FIELD_COUNT);
    return text_fields(&parser->text, 1, fields, parser->error) &&
           parser_add_key(parser, &model->track, key, fields);
}

// Repeats everything that the last object's lines have made so far, so two of these make a grid.
bool parse_repeat(Parser *parser) {
    if (parser->subject != SUBJECT_MODEL)
        return REFUSE(parser, "'repeat' must come straight after the object that it copies");
    Scene *scene = parser->scene;
    int count = 0, first = parser->first_repeated, end = scene->object_count;
    Vector3 step = {0}, bend = {0};
    TextField fields[] = {
        {"count", .integer = &count, .minimum = 1, .maximum = LIMIT_OBJECTS, .required = true},
        {"step", &step, .count = 3, .required = true},
        {"bend", &bend, .count = 3},
        {0}};
    if (!text_fields(&parser->text, 1, fields, parser->error) ||
        !has_room(parser, first + (double)(end - first) * count))
        return false;
    for (int copy = 1; copy < count; copy++) {
        float along = (float)copy / (float)(count - 1);
        Vector3 offset = vector3_add_scaled(vector3_scale(step, (float)copy), bend, 4 * along * (1 - along));
        for (int i = first; i < end; i++) {
            Object object = {scene->objects[i].model, vector3_add(scene->objects[i].offset, offset)};
            APPEND(scene->objects, scene->object_count, object);
        }
    }
    return true;
}
