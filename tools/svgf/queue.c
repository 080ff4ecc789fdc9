#include "queue.h"

#include "base/memory.h"
#include "kernels/convert.h"
#include "parking.h"
#include "shot.h"

// Larger frames are written before the next is filtered, so that one fewer is in memory.
#define LARGEST_WRITTEN_BEHIND 100e6

typedef struct {
    Frame *frame;
    Parking parking;
    Inputs inputs[MOST_VIEWS];
} Waiting;

typedef struct {
    Job *job;
    const Settings *settings;
    int view_count;
    char *view_names[MOST_VIEWS];
    Shot *shots[MOST_VIEWS];
    Box displays[MOST_VIEWS]; // of the first frame
    int last_number;
    Waiting waiting[MOST_REACH + 1]; // a ring
    long taken, written;
} Queue;

static Waiting *place_of(Queue *queue, long index) {
    return &queue->waiting[index % (queue->settings->reach[FORWARD] + 1)];
}

static void find_views(Queue *queue, const Frame *frame) {
    const char *chosen = queue->job->roles.view;
    queue->view_count = chosen ? 1 : frame_views(frame, queue->view_names);
    if (chosen)
        queue->view_names[0] = string_copy(chosen);
    for (int view = 0; view < queue->view_count; view++)
        queue->shots[view] = shot_new(queue->settings);
}

static void check_size(Queue *queue, int view, const Inputs *inputs) {
    Box display = inputs->color.part->display_window, *first = &queue->displays[view];
    if (!queue->taken)
        *first = display;
    if (display.width != first->width || display.height != first->height)
        fail("%s: the size changes in mid-shot, from %dx%d to %dx%d; denoise each size on its own with "
             "--frames",
             inputs->origin, first->width, first->height, display.width, display.height);
}

static void notice_noisy_passes(const Queue *queue, const Frame *frame, const RoleChoices *roles,
                                const Inputs *inputs) {
    const Channel *noisy = aov_left_out(frame, roles, &inputs->aovs);
    if (noisy)
        WARNING_ONCE(
            "%s: light passes such as %s stay noisy, and no longer add up to the picture; give --aov all%s",
            frame->origin, noisy->name,
            queue->settings->preset == PRESET_PAPER ? " with another preset" : "");
}

// The snapshots hold them now.
static void let_guides_go(const Queue *queue, const Waiting *waiting) {
    ChannelSet results = {0};
    for (const Inputs *inputs = waiting->inputs; inputs < waiting->inputs + queue->view_count; inputs++) {
        channel_set_add_layer(&results, inputs->color.channels);
        for (int index = 0; index < inputs->aovs.count; index++)
            channel_set_add_layer(&results, inputs->aovs.items[index].layer.channels);
    }
    job_read_only(queue->job, waiting->frame, &results);
    channel_set_free(&results);
}

static void take(Queue *queue, Frame *frame) {
    if (!queue->taken)
        find_views(queue, frame);
    int step = job_step_from(queue->job, frame, queue->last_number);
    const Ticket *ticket = job_ticket(queue->job, frame);
    Waiting *waiting = place_of(queue, queue->taken);
    waiting->frame = frame;
    for (int view = 0; view < queue->view_count; view++) {
        RoleChoices roles = roles_in_view(&queue->job->roles, queue->view_names[view]);
        waiting->inputs[view] = inputs_find(frame, &roles, queue->settings);
        check_size(queue, view, &waiting->inputs[view]);
        if (!queue->taken)
            notice_noisy_passes(queue, frame, &roles, &waiting->inputs[view]);
        shot_add(queue->shots[view], &waiting->inputs[view], step);
    }
    if (queue->settings->preset != PRESET_PAPER)
        let_guides_go(queue, waiting);
    double waiting_bytes = frame_parked_size(frame) * queue->settings->reach[FORWARD];
    bool heavy = waiting_bytes > (ticket->crowded ? 0 : queue->settings->most_waiting_bytes);
    if (heavy && queue->taken) // the first may be a still
        frame_park(frame, &waiting->parking);
    if (frame_size(frame) > LARGEST_WRITTEN_BEHIND)
        job_write_now(queue->job, frame);
    queue->last_number = frame->number;
    queue->taken++;
}

static void add_debug_channel(Frame *frame, const Inputs *inputs, const char *view, const char *name,
                              Plane *plane) {
    char *full_name = view ? string_format("svgf.%s.%s", view, name) : string_format("svgf.%s", name);
    channel_from_plane(
        part_add_channel(part_for_new_layer(frame, inputs->color.part, "svgf"), full_name, PIXEL_FLOAT),
        plane, inputs->window);
    memory_free(full_name);
    plane_free(plane);
}

static void write_earliest(Queue *queue) {
    Waiting *waiting = place_of(queue, queue->written++);
    frame_unpark(waiting->frame, &waiting->parking);
    bool wanted = job_wants(queue->job, waiting->frame);
    for (int view = 0; view < queue->view_count; view++) {
        Inputs *inputs = &waiting->inputs[view];
        Debug result = shot_advance(queue->shots[view], inputs, wanted);
        if (result.variance.pixels) {
            add_debug_channel(waiting->frame, inputs, queue->view_names[view], "variance", &result.variance);
            add_debug_channel(waiting->frame, inputs, queue->view_names[view], "history", &result.history);
        }
        inputs_free(inputs);
    }
    job_write(queue->job, waiting->frame);
}

void queue_run(Job *job, const Settings *settings) {
    Queue *queue = NEW(Queue);
    queue->job = job;
    queue->settings = settings;
    for (Frame *frame; (frame = job_read(job));) {
        take(queue, frame);
        if (queue->taken - queue->written > settings->reach[FORWARD])
            write_earliest(queue);
    }
    while (queue->written < queue->taken)
        write_earliest(queue);
    for (int view = 0; view < queue->view_count; view++) {
        shot_free(queue->shots[view]);
        memory_free(queue->view_names[view]);
    }
    for (int index = 0; index < COUNT_OF(queue->waiting); index++)
        parking_close(&queue->waiting[index].parking);
    memory_free(queue);
}
