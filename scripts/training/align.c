// align NOISY.####.exr FRAME REFERENCE.exr >WINDOW: a clip's frames as svgf aligns them onto one of them, for
// clips.py. That is a Header, and then planes of halves: each frame's from BETWEEN on, and the reference's
// RGBA.
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "job/source.h"
#include "kernels/convert.h"
#include "svgf/shot.h"
#include "svgf/temporal/tile.h"

enum { REACH = 5, PLANES = ALIGNED + AT_PASSES - BETWEEN };

typedef struct {
    float width, height, past, future, aliasing, one_seed, exposure;
} Header;

static void write_window(const Window *window, const Layer *reference) {
    const Snapshot *current = window->current;
    int width = current->window.width, height = current->window.height;
    if (width % TILE || height % TILE)
        fail("a clip's sides must be multiples of %d", TILE);
    Tile tile = tile_new(window);
    Header header = {(float)width,
                     (float)height,
                     (float)window->counts[BACKWARD],
                     (float)window->counts[FORWARD],
                     tile.aliasing,
                     tile.one_seed,
                     current->exposure};
    int planes = tile.count * PLANES;
    uint16_t(*halves)[height][width] = memory_allocate((size_t)(planes + 4) * sizeof *halves);
    for (tile.y = 0; tile.y < height; tile.y += TILE)
        for (tile.x = 0; tile.x < width; tile.x += TILE) {
            SIMD(tile_align)(window, &tile);
            for (int plane = 0; plane < planes; plane++)
                for (ptrdiff_t y = 0; y < TILE; y++)
                    SIMD(floats_to_stored)
            (tile_plane(&tile, plane / PLANES, BETWEEN + plane % PLANES) + y * TILE, PIXEL_HALF,
             &halves[plane][tile.y + y][tile.x], TILE);
        }
    for (int component = 0; component < 4; component++)
        for (int y = 0; y < height; y++) {
            channel_read_row(reference->channels[component], 0, y, width, 0, tile.planes);
            for (int x = 0; x < width && component < 3; x++)
                tile.planes[x] *= current->exposure;
            SIMD(floats_to_stored)(tile.planes, PIXEL_HALF, halves[planes + component][y], width);
        }
    if (fwrite(&header, sizeof header, 1, stdout) != 1 ||
        fwrite(halves, sizeof *halves * (size_t)(planes + 4), 1, stdout) != 1)
        fail("cannot write the window");
    memory_free(halves);
    memory_free(tile.planes);
}

int main(int argc, char **argv) {
    messages_configure("align", 1, false);
    if (argc != 4)
        fail_usage("give a pattern, a frame's number and its reference");
    simd_start();
    threads_configure(1);
    Settings settings = {
        PRESET_BEST, {REACH, REACH}, .antialias = true, .depth_type = -1, .vectors = {{1, 1}, 1}};
    RoleChoices roles = {0};
    Shot *shot = shot_new(&settings);
    Source *source = source_open(argv[1], &(SourceOptions){0});
    int earlier = 0;
    for (Frame *frame; (frame = source_next(source, NULL)); frame_free(frame)) {
        Inputs inputs = inputs_find(frame, &roles, &settings);
        shot_add(shot, &inputs, 1);
        earlier += frame->number < strtol(argv[2], NULL, 10);
    }
    while (earlier--)
        shot_advance(shot, NULL, false);
    Error error;
    Frame *reference = frame_load(argv[3], &error);
    if (!reference)
        fail("%s", error.message);
    Window window = shot_window(shot);
    Layer color = role_required(reference, &roles, ROLE_COLOR);
    write_window(&window, &color);
    frame_free(reference);
    source_close(source);
    shot_free(shot);
    return 0;
}
