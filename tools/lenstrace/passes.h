// The channels that lenstrace writes, and the loop that fills them.
#pragma once

#include "pixel.h"
#include "renderers/roles.h"

// Reads a list of roles such as "color,depth", or "all", as ROLE_BITs.
bool passes_parse(const char *list, unsigned *roles, Error *error);
// The bytes that they take for one pixel.
int passes_pixel_bytes(unsigned roles, bool all_float);

// One channel, and where a Pixel holds it.
typedef struct {
    const char *name;
    PixelType type;
    size_t offset;
    Channel *channel;
} Output;

enum { MOST_OUTPUTS = sizeof(Pixel) / sizeof(float) };

// Returns how many there are.
int passes_list_outputs(unsigned roles, bool all_float, Output outputs[MOST_OUTPUTS]);

typedef void Progress(void *context, double fraction);

// Adds the exposure's light to `film`, which has Sums for each pixel of the window, row by row.
void film_expose(const Exposure *exposure, Box window, Sums *film);

// Adds the channels to the part and renders into them. If there is a `film`, the light is that alone.
// `progress` is called from any thread.
void passes_render(const Exposure *exposure, const Sums *film, Part *part, unsigned roles, bool all_float,
                   Progress *progress, void *context);
