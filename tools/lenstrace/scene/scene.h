// A scene as its file describes it, for every frame. docs/lenstrace.md gives the format.
#pragma once

#include "material.h"
#include "mesh.h"
#include "sequence/frame_list.h"
#include "shading/lights.h"
#include "sky.h"
#include "track.h"

enum { LIMIT_OBJECTS = 1 << 20, LIMIT_SAMPLES = 1 << 24, LIMIT_DEPTH = 1000 };

typedef enum { SHAPE_SPHERE, SHAPE_QUAD, SHAPE_BOX, SHAPE_MESH, SHAPE_COUNT } Shape;

// What one line describes. Spheres have a radius of 1 before their pose scales them.
typedef struct {
    Shape shape;
    int mesh;    // index, for all but spheres
    Basis edges; // that a quad's X and Y stand for, and its normal; the identity for other shapes
    Material material;
    Track track;
} Model;

// A model, or one of its repeats.
typedef struct {
    int model;
    Vector3 offset;
} Object;

typedef struct {
    int width, height, samples;
    int depth;        // the most bounces on a path
    float clamp;      // the most that one sample of indirect light may add; 0 for no limit
    bool transparent; // the sky lights the scene, but has no colour or alpha where the camera sees it
    FrameList frames; // empty for a still

    Track camera;
    Sky sky;
    Lights lights;
    Mesh *meshes;
    Model *models;
    Object *objects;
    int mesh_count, model_count, object_count;

    char **files; // the others that it read
    int file_count;
} Scene;

// Files that the scene names are relative to `folder`, which is empty or ends in a slash.
// Call scene_free even after an error.
bool scene_parse(const char *bytes, size_t size, const char *folder, Scene *scene, Error *error);
// `path` may be "-". The error names the file.
bool scene_read(const char *path, Scene *scene, Error *error);
void scene_free(Scene *scene);
