// Wavefront OBJ: positions, normals and polygons. The scene file gives the material.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text_fields.h"
#include "mesh.h"

typedef struct {
    int position, normal;
} Corner;

typedef struct {
    Corner corners[TEXT_MOST_WORDS];
    int count;
} Polygon;

// Words after the third, a weight or a vertex colour, are checked but not used.
static bool parse_vector(const Text *text, Vector3 *vector, Error *error) {
    double values[TEXT_MOST_WORDS] = {0};
    for (int i = 1; i < max_int(text->word_count, 4); i++) {
        if (!text_number(text, i, &values[i], error))
            return false;
        if (fabs(values[i]) > FIELD_LARGEST)
            return error_set(error, "line %d: %s is over the limit of %g", text->line_number, text->words[i],
                             FIELD_LARGEST);
    }
    *vector = vector3((float)values[1], (float)values[2], (float)values[3]);
    return true;
}

// Indices count from 1, or back from the last one so far when negative.
static bool resolve_index(const Text *text, long written, int count, const char *what, int *index,
                          Error *error) {
    if (written == 0 || written > count || written < -count)
        return error_set(error, "line %d: the face names %s %ld, but %d come before it, counted from 1",
                         text->line_number, what, written, count);
    *index = (int)(written > 0 ? written - 1 : count + written);
    return true;
}

// V, V/T, V//N or V/T/N.
static bool parse_corner(const Text *text, const char *word, const Mesh *mesh, Corner *corner, Error *error) {
    long indices[3] = {0};
    bool present[3] = {false};
    char *end = NULL;
    const char *at = word;
    for (int i = 0; i < 3; i++, at = end + 1) {
        indices[i] = strtol(at, &end, 10);
        present[i] = end != at;
        if (*end != '/')
            break;
    }
    if (*end || !present[0])
        return error_set(error, "line %d: '%s' is no corner of a face; write 7, 7/2, 7//3 or 7/2/3",
                         text->line_number, word);
    corner->normal = -1;
    return resolve_index(text, indices[0], mesh->position_count, "vertex", &corner->position, error) &&
           (!present[2] ||
            resolve_index(text, indices[2], mesh->normal_count, "normal", &corner->normal, error));
}

static Vector3 corner_position(const Mesh *mesh, const Polygon *polygon, int index) {
    return mesh->positions[polygon->corners[index % polygon->count].position];
}

// Positive when a, b, c go anticlockwise around `normal`.
static float turn(Vector3 a, Vector3 b, Vector3 c, Vector3 normal) {
    return vector3_dot(vector3_cross(vector3_subtract(b, a), vector3_subtract(c, a)), normal);
}

// Whether the three corners from `first` make a triangle that lies inside the polygon.
static bool is_ear(const Mesh *mesh, const Polygon *polygon, int first, Vector3 normal) {
    Vector3 a = corner_position(mesh, polygon, first), b = corner_position(mesh, polygon, first + 1),
            c = corner_position(mesh, polygon, first + 2);
    if (turn(a, b, c, normal) <= 0)
        return false;
    for (int i = 3; i < polygon->count; i++) {
        Vector3 other = corner_position(mesh, polygon, first + i);
        if (turn(a, b, other, normal) > 0 && turn(b, c, other, normal) > 0 && turn(c, a, other, normal) >= 0)
            return false;
    }
    return true;
}

static void clip_ear(Mesh *mesh, Polygon *polygon, int first) {
    Triangle positions, normals;
    bool flat = false;
    for (int k = 0; k < 3; k++) {
        Corner corner = polygon->corners[(first + k) % polygon->count];
        positions.corners[k] = corner.position;
        normals.corners[k] = corner.normal;
        flat |= corner.normal < 0;
    }
    int count = mesh->triangle_count;
    APPEND(mesh->normal_triangles, count, flat ? (Triangle){{-1, -1, -1}} : normals);
    APPEND(mesh->triangles, mesh->triangle_count, positions);
    int tip = (first + 1) % polygon->count--;
    memmove(&polygon->corners[tip], &polygon->corners[tip + 1],
            sizeof(Corner) * (size_t)(polygon->count - tip));
}

// By ear clipping, since modellers write concave polygons, which a fan of triangles would overflow.
static void add_polygon(Mesh *mesh, Polygon *polygon) {
    Vector3 origin = corner_position(mesh, polygon, 0), normal = {0};
    for (int i = 1; i + 1 < polygon->count; i++)
        normal = vector3_add(normal,
                             vector3_cross(vector3_subtract(corner_position(mesh, polygon, i), origin),
                                           vector3_subtract(corner_position(mesh, polygon, i + 1), origin)));
    normal = vector3_normalize(normal);
    while (polygon->count >= 3) {
        // A degenerate polygon has no ear, and loses its last corner.
        int first = 0;
        while (polygon->count > 3 && first < polygon->count - 1 && !is_ear(mesh, polygon, first, normal))
            first++;
        clip_ear(mesh, polygon, first);
    }
}

static bool parse_face(const Text *text, Mesh *mesh, Error *error) {
    if (text->word_count < 4 || text->overfull)
        return error_set(error, "line %d: a face needs 3 to %d corners; export the mesh as triangles",
                         text->line_number, TEXT_MOST_WORDS - 1);
    Polygon polygon = {.count = text->word_count - 1};
    for (int i = 0; i < polygon.count; i++)
        if (!parse_corner(text, text->words[i + 1], mesh, &polygon.corners[i], error))
            return false;
    add_polygon(mesh, &polygon);
    return true;
}

static bool parse_line(const Text *text, Mesh *mesh, Error *error) {
    static const char *const unused[] = {"vt", "vp", "o",      "g",      "s",      "l",
                                         "p",  "mg", "usemtl", "mtllib", "usemap", "maplib"};
    if (text_word_is(text, 0, "f"))
        return parse_face(text, mesh, error);
    bool is_position = text_word_is(text, 0, "v");
    if (is_position || text_word_is(text, 0, "vn")) {
        Vector3 vector = {0};
        if (!parse_vector(text, &vector, error))
            return false;
        if (is_position)
            APPEND(mesh->positions, mesh->position_count, vector);
        else
            APPEND(mesh->normals, mesh->normal_count, vector3_normalize(vector));
        return true;
    }
    for (int i = 0; i < COUNT_OF(unused); i++)
        if (text_word_is(text, 0, unused[i]))
            return true;
    return error_set(error, "line %d: '%s' is no part of an OBJ polygon mesh; export the model as one",
                     text->line_number, text->words[0]);
}

bool mesh_parse_obj(const char *bytes, size_t size, Mesh *mesh, Error *error) {
    Text text;
    bool ok = text_open(&text, bytes, size, error);
    text.joins_lines = true;
    while (ok && text_next_line(&text))
        ok = parse_line(&text, mesh, error);
    text_close(&text);
    return ok && (mesh->triangle_count || error_set(error, "has no faces; export the model as polygons"));
}
