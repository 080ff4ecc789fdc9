// Prints one fact about a frame for the command-line tests; tests/cli/common.bash gives the usage.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "job/source.h"
#include "kernels/convert.h"

static const Channel *find_channel(const Frame *frame, const char *name) {
    for (int number = 0; number < frame->part_count; number++) {
        const Channel *channel = part_find_channel(frame->parts[number], name);
        if (channel)
            return channel;
    }
    fail("no channel %s", name);
}

static double statistic(const Channel *channel, const char *what) {
    int at_x, at_y;
    float value;
    if (sscanf(what, "%d,%d", &at_x, &at_y) == 2) {
        channel_read_row(channel, at_x, at_y, 1, 0, &value);
        return value;
    }
    Plane plane = channel_to_plane(channel, channel->window, 0);
    double sum = 0, least = INFINITY, greatest = -INFINITY, count = (double)plane.width * plane.height;
    for (int y = 0; y < plane.height; y++) {
        for (int x = 0; x < plane.width; x++) {
            value = plane_row(&plane, y)[x];
            sum += value;
            least = value < least || isnan(value) ? value : least;
            greatest = value > greatest || isnan(value) ? value : greatest;
        }
    }
    plane_free(&plane);
    return strcmp(what, "sum") == 0   ? sum
           : strcmp(what, "min") == 0 ? least
           : strcmp(what, "max") == 0 ? greatest
                                      : sum / count;
}

static void print_header_fact(const Frame *frame, const char *what) {
    const Part *part = frame->parts[0];
    double number;
    if (strcmp(what, "window") == 0) {
        printf("%d,%d,%d,%d\n", part->data_window.x, part->data_window.y, part->data_window.width,
               part->data_window.height);
    } else if (strcmp(what, "channels") == 0) {
        for (int index = 0; index < frame->part_count; index++)
            for (int channel = 0; channel < frame->parts[index]->channel_count; channel++)
                printf("%s%s", index || channel ? " " : "", frame->parts[index]->channels[channel]->name);
        printf("\n");
    } else if (attributes_string(&part->attributes, what + 1)) {
        puts(attributes_string(&part->attributes, what + 1));
    } else if (attributes_number(&part->attributes, what + 1, &number)) {
        printf("%.9g\n", number);
    } else {
        fail("no text or number in attribute %s", what + 1);
    }
}

int main(int argc, char **argv) {
    if (argc < 3)
        fail_usage("give a file and what to print");
    simd_start();
    Source *source = source_open(argv[1], &(SourceOptions){.accept_png = true});
    bool counting = strcmp(argv[2], "frames") == 0;
    int count = 0;
    for (Frame *frame; (frame = source_next(source, NULL)); count++) {
        if (argc > 3)
            printf("%.9g\n", statistic(find_channel(frame, argv[2]), argv[3]));
        else if (!counting)
            print_header_fact(frame, argv[2]);
        frame_free(frame);
    }
    if (counting)
        printf("%d\n", count);
    source_close(source);
    return 0;
}
