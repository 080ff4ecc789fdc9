#include "job/marks.h"

#include "job/checksum.h"

#define NUMBER "postlens/frame"
#define MORE "postlens/more" // how many frames must follow; -1 for an unknown number, but some
#define PREROLL "postlens/preroll"
#define MARGIN "postlens/margin"
#define SPACING "postlens/spacing" // the step between frame numbers, and the frames missing before this one
#define DRY_RUN "postlens/dryRun"
#define DIRECT "postlens/direct"
#define FILES "postlens/files"
#define FILES_TYPE "postlensFiles"

static void remove_marks(Attributes *header) {
    static const char *const names[] = {NUMBER,  MORE,   PREROLL, MARGIN,           SPACING,
                                        DRY_RUN, DIRECT, FILES,   RECORD_ATTRIBUTE, CHECKSUM_ATTRIBUTE};
    for (int index = 0; index < COUNT_OF(names); index++)
        attributes_remove(header, names[index]);
}

static bool take_int(const Attributes *header, const char *name, int least, int greatest, int *value) {
    bool found = attributes_get(header, name, "int", value, sizeof *value);
    *value = clamp_int(*value, least, greatest);
    return found;
}

bool marks_are_piped(const Frame *frame) {
    return take_int(&frame->parts[0]->attributes, MORE, 0, 0, &(int){0});
}

bool marks_are_direct(const Frame *frame) {
    return attributes_find(&frame->parts[0]->attributes, DIRECT);
}

void marks_put_direct(Frame *frame) {
    attributes_set_int(&frame->parts[0]->attributes, DIRECT, 1);
}

Ticket marks_take(Frame *frame, Buffer *files) {
    Attributes *header = &frame->parts[0]->attributes;
    Ticket ticket = {.record = record_parse(attributes_string(header, RECORD_ATTRIBUTE))};
    int more = 0, spacing[2] = {0};
    frame->numbered = take_int(header, NUMBER, -LIMIT_FRAME_NUMBER, LIMIT_FRAME_NUMBER, &frame->number);
    ticket.piped = take_int(header, MORE, -1, LIMIT_FRAMES, &more);
    ticket.more_follow = more != 0;
    ticket.frames_left = max_int(more, 0);
    take_int(header, PREROLL, 0, LIMIT_PREROLL, &ticket.preroll);
    ticket.is_chunk = take_int(header, MARGIN, 0, LIMIT_PREROLL, &ticket.margin);
    attributes_get(header, SPACING, "v2i", spacing, sizeof spacing);
    ticket.step = clamp_int(spacing[0], 0, LIMIT_FRAME_NUMBER);
    ticket.missing_before =
        clamp_int(spacing[1], 0, min_int(LIMIT_FRAMES, LIMIT_FRAME_NUMBER / max_int(ticket.step, 1)));
    ticket.dry = attributes_get(header, DRY_RUN, "v2i", &ticket.dry_run, sizeof ticket.dry_run);
    ticket.dry_run.state = clamp_int(ticket.dry_run.state, OUTPUT_UNCHECKED, OUTPUT_BAD_INPUT);
    ticket.dry_run.preroll = clamp_int(ticket.dry_run.preroll, 0, LIMIT_PREROLL);
    const Attribute *listed = attributes_find(header, FILES);
    *files = (Buffer){0};
    if (listed && listed->size)
        buffer_append(files, listed->value, listed->size);
    remove_marks(header);
    return ticket;
}

static void put_pipe_marks(Attributes *header, const Ticket *ticket, const Buffer *files) {
    attributes_set_int(header, MORE, ticket->frames_left ? ticket->frames_left : -(int)ticket->more_follow);
    if (ticket->preroll)
        attributes_set_int(header, PREROLL, ticket->preroll);
    if (ticket->is_chunk)
        attributes_set_int(header, MARGIN, ticket->margin);
    if (ticket->step)
        attributes_set(header, SPACING, "v2i", (int[]){ticket->step, ticket->missing_before},
                       2 * sizeof(int));
    if (ticket->dry)
        attributes_set(header, DRY_RUN, "v2i", &ticket->dry_run, sizeof ticket->dry_run);
    if (files->size)
        attributes_set(header, FILES, FILES_TYPE, files->bytes, files->size);
}

void marks_put(Frame *frame, const Ticket *ticket, const Buffer *files) {
    Attributes *header = &frame->parts[0]->attributes;
    char record[RECORD_TEXT_SIZE];
    remove_marks(header);
    if (frame->numbered)
        attributes_set_int(header, NUMBER, frame->number);
    record_format(&ticket->record, record);
    if (digest_is_known(ticket->record.everything))
        attributes_set_string(header, RECORD_ATTRIBUTE, record);
    if (files)
        put_pipe_marks(header, ticket, files);
}
