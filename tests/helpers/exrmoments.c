// exrmoments CHANNEL [X,Y,W,H]: describes that channel of each frame on standard input, or a box of it, as a
// line of: sum, least, greatest, the light's centre x and y, its RMS radius, and its skew along x.
#include <math.h>
#include <stdio.h>

#include "job/source.h"
#include "kernels/convert.h"

// The sum of value * (x - centre[0])^power_x * (y - centre[1])^power_y.
static double moment(const Plane *plane, const double centre[2], int power_x, int power_y) {
    double sum = 0;
    for (int y = 0; y < plane->height; y++)
        for (int x = 0; x < plane->width; x++)
            if (plane_row(plane, y)[x] != 0)
                sum += plane_row(plane, y)[x] * pow(x - centre[0], power_x) * pow(y - centre[1], power_y);
    return sum;
}

static void describe(const Channel *channel, Box box) {
    Plane plane = channel_to_plane(channel, box, 0);
    float least = INFINITY, greatest = -INFINITY;
    for (int y = 0; y < plane.height; y++)
        for (int x = 0; x < plane.width; x++) {
            least = min_float(plane_row(&plane, y)[x], least);
            greatest = max_float(plane_row(&plane, y)[x], greatest);
        }
    double origin[2] = {0, 0}, sum = moment(&plane, origin, 0, 0);
    double centre[2] = {moment(&plane, origin, 1, 0) / sum, moment(&plane, origin, 0, 1) / sum};
    double across = moment(&plane, centre, 2, 0) / sum, down = moment(&plane, centre, 0, 2) / sum;
    printf("%.9g %.9g %.9g %.6f %.6f %.6f %.6f\n", sum, least, greatest, box.x + centre[0], box.y + centre[1],
           sqrt(across + down), moment(&plane, centre, 3, 0) / sum / pow(across, 1.5));
    plane_free(&plane);
}

int main(int argc, char **argv) {
    Box box = {0};
    if (argc < 2 ||
        (argc > 2 && sscanf(argv[2], "%d,%d,%d,%d", &box.x, &box.y, &box.width, &box.height) != 4))
        fail_usage("give a channel, and perhaps X,Y,W,H");
    simd_start();
    Source *source = source_open("-", &(SourceOptions){.accept_png = true});
    for (Frame *frame; (frame = source_next(source, NULL)); frame_free(frame)) {
        const Channel *channel = part_find_channel(frame->parts[0], argv[1]);
        if (!channel)
            fail("no channel %s", argv[1]);
        describe(channel, argc > 2 ? box : channel->window);
    }
    source_close(source);
    return 0;
}
