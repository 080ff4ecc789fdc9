#include "passes.h"

#include <stdatomic.h>
#include <string.h>

#include "base/memory.h"
#include "kernels/convert.h"

static const struct Pass {
    Role role;
    PixelType type;
    size_t offset; // in a Pixel
    const char *channels[5];
} passes[] = {
    {ROLE_COLOR, PIXEL_HALF, offsetof(Pixel, color), {"R", "G", "B", "A"}},
    {ROLE_DEPTH, PIXEL_FLOAT, offsetof(Pixel, depth), {"Z"}},
    {ROLE_NORMAL, PIXEL_HALF, offsetof(Pixel, normal), {"N.X", "N.Y", "N.Z"}},
    {ROLE_ALBEDO, PIXEL_HALF, offsetof(Pixel, albedo), {"albedo.R", "albedo.G", "albedo.B"}},
    {ROLE_POSITION, PIXEL_FLOAT, offsetof(Pixel, position), {"P.X", "P.Y", "P.Z"}},
    {ROLE_MOTION, PIXEL_FLOAT, offsetof(Pixel, motion), {"motion.X", "motion.Y"}},
    {ROLE_FORWARD_MOTION, PIXEL_FLOAT, offsetof(Pixel, forward), {"forward.X", "forward.Y"}},
    {ROLE_ID, PIXEL_UINT, offsetof(Pixel, id), {"id"}},
    {ROLE_ROUGHNESS, PIXEL_HALF, offsetof(Pixel, roughness), {"roughness"}},
    {ROLE_METALNESS, PIXEL_HALF, offsetof(Pixel, metalness), {"metalness"}},
    {ROLE_DIRECT, PIXEL_HALF, offsetof(Pixel, direct), {"direct.R", "direct.G", "direct.B"}},
    {ROLE_INDIRECT, PIXEL_HALF, offsetof(Pixel, indirect), {"indirect.R", "indirect.G", "indirect.B"}}};

static bool names(const char *word, size_t length, const char *name) {
    return strlen(name) == length && strncmp(word, name, length) == 0;
}

static bool refuse_pass(const char *word, size_t length, Error *error) {
    char *known = NULL;
    for (int i = 0; i < COUNT_OF(passes); i++)
        string_append(&known, "%s, ", role_names[passes[i].role]);
    error_set(error, "'%.*s' is no pass; choose among %sall", (int)length, word, known);
    memory_free(known);
    return false;
}

bool passes_parse(const char *list, unsigned *roles, Error *error) {
    *roles = 0;
    for (const char *word = list;; word++) {
        word += strspn(word, " ");
        size_t length = strcspn(word, ",");
        unsigned named = 0;
        for (int i = 0; i < COUNT_OF(passes); i++)
            if (names(word, length, role_names[passes[i].role]) || names(word, length, "all"))
                named |= ROLE_BIT(passes[i].role);
        if (!named)
            return refuse_pass(word, length, error);
        *roles |= named;
        word += length;
        if (!*word)
            return true;
    }
}

int passes_list_outputs(unsigned roles, bool all_float, Output outputs[MOST_OUTPUTS]) {
    int count = 0;
    for (const struct Pass *pass = passes; pass < passes + COUNT_OF(passes); pass++)
        for (int i = 0; roles & ROLE_BIT(pass->role) && pass->channels[i]; i++)
            outputs[count++] =
                (Output){pass->channels[i], all_float && pass->type == PIXEL_HALF ? PIXEL_FLOAT : pass->type,
                         pass->offset + (size_t)i * sizeof(float)};
    return count;
}

int passes_pixel_bytes(unsigned roles, bool all_float) {
    Output outputs[MOST_OUTPUTS];
    int bytes = 0;
    for (int count = passes_list_outputs(roles, all_float, outputs), i = 0; i < count; i++)
        bytes += (int)pixel_size(outputs[i].type);
    return bytes;
}

// A few waves' worth: enough to fill them, and little enough to keep many threads busy on a small frame.
static int span_length(const Exposure *exposure) {
    return clamp_int(4 * WAVE_PATHS / exposure->samples, SIMD_MOST_LANES, LONGEST_SPAN);
}

void film_expose(const Exposure *exposure, Box window, Sums *film) {
    int length = span_length(exposure), across = divide_up(window.width, length);
#pragma omp parallel for schedule(dynamic)
    for (int span = 0; span < across * window.height; span++) {
        int left = span % across * length, y = span / across;
        light_add(exposure, left, y, min_int(length, window.width - left),
                  film + (size_t)y * window.width + left);
    }
}

static void render_span(const Exposure *exposure, const Sums *film_row, int left, int y, int width,
                        const Output *outputs, int count) {
    Pixel pixels[LONGEST_SPAN];
    Sums sums[LONGEST_SPAN];
    if (!film_row) {
        memset(sums, 0, (size_t)width * sizeof(Sums));
        light_add(exposure, left, y, width, sums);
    }
    pixels_finish(exposure, left, y, width, film_row ? film_row + left : sums, pixels);
    for (int i = 0; i < count; i++) {
        float values[LONGEST_SPAN];
        for (int x = 0; x < width; x++)
            memcpy(&values[x], (const char *)&pixels[x] + outputs[i].offset, sizeof(float));
        channel_write_row(outputs[i].channel, left, y, width, values);
    }
}

void passes_render(const Exposure *exposure, const Sums *film, Part *part, unsigned roles, bool all_float,
                   Progress *progress, void *context) {
    enum { PROGRESS_STEPS = 1000 };
    Output outputs[MOST_OUTPUTS];
    int count = passes_list_outputs(roles, all_float, outputs);
    for (int i = 0; i < count; i++)
        outputs[i].channel = part_add_channel(part, outputs[i].name, outputs[i].type);
    Box window = part->data_window;
    int length = span_length(exposure), across = divide_up(window.width, length),
        spans = across * window.height;
    atomic_int done = 0;
#pragma omp parallel for schedule(dynamic)
    for (int span = 0; span < spans; span++) {
        int left = span % across * length, y = span / across;
        render_span(exposure, film ? film + (size_t)y * window.width : NULL, left, y,
                    min_int(length, window.width - left), outputs, count);
        int finished = ++done;
        if (finished % divide_up(spans, PROGRESS_STEPS) == 0)
            progress(context, (double)finished / spans);
    }
}
