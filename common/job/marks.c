#include "job/marks.h"

#include <inttypes.h>
#include <stdio.h>

#define NUMBER "postlens/frame"
#define MORE "postlens/more" // how many frames must follow; -1 for an unknown number, but some
#define PREROLL "postlens/preroll"
#define DRY_RUN "postlens/dryRun"
#define SOURCE "postlens/source"
#define SOURCE_FORMAT(conversion) "%" conversion ":%" conversion ":%" conversion

static void remove_marks(Attributes *header) {
    attributes_remove(header, NUMBER);
    attributes_remove(header, MORE);
    attributes_remove(header, PREROLL);
    attributes_remove(header, DRY_RUN);
    attributes_remove(header, SOURCE);
}

void marks_take(Frame *frame) {
    Attributes *header = &frame->parts[0]->attributes;
    int more = 0;
    frame->numbered = attributes_get(header, NUMBER, "int", &frame->number, sizeof frame->number);
    frame->number = clamp_int(frame->number, -LIMIT_FRAME_NUMBER, LIMIT_FRAME_NUMBER);
    frame->piped = attributes_get(header, MORE, "int", &more, sizeof more);
    frame->more_follow = more != 0;
    frame->frames_left = clamp_int(more, 0, LIMIT_FRAMES);
    frame->preroll = attributes_find(header, PREROLL);
    frame->dry = attributes_get(header, DRY_RUN, "v2i", &frame->dry_run, sizeof frame->dry_run);
    frame->dry_run.state = clamp_int(frame->dry_run.state, OUTPUT_UNCHECKED, OUTPUT_BAD_INPUT);
    frame->dry_run.preroll = clamp_int(frame->dry_run.preroll, 0, LIMIT_PREROLL);
    const char *source = attributes_string(header, SOURCE);
    FileIdentity file;
    if (source && sscanf(source, SOURCE_FORMAT(SCNx64), &file.device, &file.inode, &file.modified) == 3)
        frame->source_file = file;
    remove_marks(header);
}

void marks_put(Frame *frame, bool for_pipe) {
    Attributes *header = &frame->parts[0]->attributes;
    remove_marks(header);
    if (frame->numbered)
        attributes_set_int(header, NUMBER, frame->number);
    if (!for_pipe)
        return;
    attributes_set_int(header, MORE, frame->frames_left ? frame->frames_left : -(int)frame->more_follow);
    if (frame->preroll)
        attributes_set_int(header, PREROLL, 1);
    if (frame->dry)
        attributes_set(header, DRY_RUN, "v2i", &frame->dry_run, sizeof frame->dry_run);
    FileIdentity file = frame->source_file;
    if (file.inode) {
        char text[64];
        snprintf(text, sizeof text, SOURCE_FORMAT(PRIx64), file.device, file.inode, file.modified);
        attributes_set_string(header, SOURCE, text);
    }
}
