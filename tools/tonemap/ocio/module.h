// All that tonemap asks of OpenColorIO. It is a shared object of its own, loaded only for an --ocio option,
// because loading the library takes longer than a small frame does.
#pragma once

#include <stdbool.h>

typedef struct OcioConfig OcioConfig;
typedef struct OcioProcessor OcioProcessor; // belongs to its config

typedef enum { OCIO_SPACE, OCIO_DISPLAY, OCIO_VIEW, OCIO_LOOK } OcioKind;

// What returns a config or a processor gives NULL on failure, and `error` then says why.
typedef struct {
    const char *(*error)(void);
    OcioConfig *(*open)(const char *path);
    void (*close)(OcioConfig *config);

    // The active names, with the default first; NULL after the last. Views are those of `display`.
    const char *(*name)(const OcioConfig *config, OcioKind kind, const char *display, int index);
    // Inactive names count too, and for a space its aliases and roles.
    bool (*has)(const OcioConfig *config, OcioKind kind, const char *display, const char *name);
    // The name of the space that an alias or a role stands for; NULL if there is none.
    const char *(*space)(const OcioConfig *config, const char *name);

    const OcioProcessor *(*conversion)(OcioConfig *config, const char *from, const char *to);
    // `looks` take the place of the view's own, unless they are NULL.
    const OcioProcessor *(*view)(OcioConfig *config, const char *from, const char *display, const char *view,
                                 const char *looks);
    // The files that it read; NULL after the last.
    const char *(*file)(const OcioProcessor *processor, int index);
    const char *(*hash)(const OcioProcessor *processor);
    bool (*mixes_channels)(const OcioProcessor *processor);
    // In place, on interleaved RGBA. Any thread may call it.
    void (*apply)(const OcioProcessor *processor, float *pixels, int count);
} OcioModule;

#define OCIO_MODULE_SYMBOL "postlens_ocio_module"
