#include "channels/demand.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/threads.h"
#include "exr/packed.h"
#include "output/pipe_notice.h"
#include "renderers/roles/candidates.h"

// A notice is strings: the version, and then these for each stage, up to the first that writes a frame out.
enum {
    ENTRY_READS,
    ENTRY_LAYERS,
    ENTRY_RARE_LAYER,
    ENTRY_BESIDE_IT,
    ENTRY_WRITES,
    ENTRY_KEEP,
    ENTRY_DROP,
    ENTRY_FIELDS
};
#define NOTICE_VERSION "postlens " POSTLENS_VERSION

// A reader that has posted nothing after this long is another program.
#define PATIENCE_SECONDS 2.0
// The first stage gives the others a moment to start: a small share of what the frame would cost whole.
#define BYTES_WORTH_A_SECOND 3e9

struct Demand {
    DemandOptions options;
    Buffer own; // this stage's entry
    bool input_is_pipe, has_waited;
    _Atomic bool posted;
    pthread_mutex_t lock;
    Buffer later; // the later stages' entries; once there, they never change
};

static void put_text(Buffer *buffer, const char *text) {
    buffer_append(buffer, text ? text : "", text ? strlen(text) + 1 : 1);
}

// Names and roles are found anew in what a selection or a lossy codec leaves, so such a stage answers for all
// that it sends on.
static bool needs_all_it_writes(const DemandOptions *options) {
    return options->writes ||
           (options->pipe >= 0 && (selection_is_given(options->selection) || options->compression >= 0));
}

static void put_entry(Buffer *buffer, const DemandOptions *options) {
    const ChannelReads *reads = &options->reads;
    char *roles = reads->only ? string_format("%u", reads->roles) : NULL;
    const char *fields[ENTRY_FIELDS] = {roles,
                                        reads->layers,
                                        reads->rare_layer,
                                        reads->beside_it,
                                        needs_all_it_writes(options) ? "writes" : NULL,
                                        options->selection.keep,
                                        options->selection.drop};
    for (int field = 0; field < ENTRY_FIELDS; field++)
        put_text(buffer, fields[field]);
    memory_free(roles);
}

// Empty fields are NULL. False if there is no whole entry.
static bool take_entry(Buffer *entries, const char *fields[ENTRY_FIELDS]) {
    for (int field = 0; field < ENTRY_FIELDS; field++) {
        uint8_t *end = entries->size ? memchr(entries->bytes, 0, entries->size) : NULL;
        if (!end)
            return false;
        fields[field] = *entries->bytes ? (char *)entries->bytes : NULL;
        *entries = (Buffer){end + 1, entries->size - (size_t)(end + 1 - entries->bytes)};
    }
    return true;
}

static void post(Demand *demand) {
    if (!demand->input_is_pipe || demand->posted)
        return;
    Buffer notice = {0};
    put_text(&notice, NOTICE_VERSION);
    buffer_append(&notice, demand->own.bytes, demand->own.size);
    if (demand->later.size && !needs_all_it_writes(&demand->options))
        buffer_append(&notice, demand->later.bytes, demand->later.size);
    if (notice.size > LONGEST_NOTICE) {
        notice.size = sizeof NOTICE_VERSION;
        put_entry(&notice, &(DemandOptions){.writes = true});
    }
    demand->posted = true;
    pipe_notice_post(STDIN_FILENO, notice);
    memory_free(notice.bytes);
}

// Empty if the later stages have said nothing yet.
static Buffer later_entries(Demand *demand) {
    pthread_mutex_lock(&demand->lock);
    if (!demand->later.size && demand->options.pipe >= 0) {
        Buffer notice = pipe_notice_find(demand->options.pipe);
        if (notice.size > sizeof NOTICE_VERSION &&
            memcmp(notice.bytes, NOTICE_VERSION, sizeof NOTICE_VERSION) == 0) {
            buffer_append(&demand->later, notice.bytes + sizeof NOTICE_VERSION,
                          notice.size - sizeof NOTICE_VERSION);
            post(demand);
        }
        memory_free(notice.bytes);
    }
    Buffer later = demand->later;
    pthread_mutex_unlock(&demand->lock);
    return later;
}

static bool awaits_word(Demand *demand) {
    return demand->options.pipe >= 0 && !needs_all_it_writes(&demand->options) && !later_entries(demand).size;
}

// Input on `watched`, which may be -1, ends the wait too.
static void wait_for_word(Demand *demand, double seconds, int watched) {
    double start = seconds_now();
    for (double waited = 0; waited < seconds && awaits_word(demand); waited = seconds_now() - start)
        if (poll(&(struct pollfd){.fd = watched, .events = POLLIN}, 1, waited < 0.1 ? 1 : 10) > 0)
            return;
}

Demand *demand_open(const DemandOptions *options) {
    Demand *demand = NEW(Demand);
    struct stat status;
    demand->options = *options;
    demand->input_is_pipe =
        options->reads_standard_input && fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
    pthread_mutex_init(&demand->lock, NULL);
    put_entry(&demand->own, options);
    if (!awaits_word(demand))
        post(demand);
    return demand;
}

void demand_close(Demand *demand) {
    if (!demand)
        return;
    pthread_mutex_destroy(&demand->lock);
    memory_free(demand->own.bytes);
    memory_free(demand->later.bytes);
    memory_free(demand);
}

void demand_relay(Demand *demand) {
    if (demand->input_is_pipe)
        wait_for_word(demand, PATIENCE_SECONDS, STDIN_FILENO);
}

bool demand_was_posted(const Demand *demand) {
    return demand->posted;
}

static void add_reads(const char *const fields[ENTRY_FIELDS], const Frame *frame, ChannelSet *read) {
    if (!fields[ENTRY_READS]) {
        channel_set_add_frame(read, frame);
        return;
    }
    candidates_add(frame, (unsigned)strtoul(fields[ENTRY_READS], NULL, 10), fields[ENTRY_LAYERS], read);
    if (!fields[ENTRY_RARE_LAYER])
        return;
    ChannelSet rare = {0};
    candidates_add(frame, 0, fields[ENTRY_RARE_LAYER], &rare);
    if (rare.count) {
        candidates_add(frame, 0, fields[ENTRY_RARE_LAYER], read);
        candidates_add(frame, 0, fields[ENTRY_BESIDE_IT], read);
    }
    channel_set_free(&rare);
}

static void add_needs(Buffer entries, const Frame *frame, Needs *needs) {
    for (const char *fields[ENTRY_FIELDS]; take_entry(&entries, fields);) {
        add_reads(fields, frame, &needs->read);
        if (fields[ENTRY_WRITES])
            selection_add_candidates((Selection){fields[ENTRY_KEEP], fields[ENTRY_DROP]}, frame,
                                     &needs->written);
    }
}

void needs_free(Needs *needs) {
    channel_set_free(&needs->read);
    channel_set_free(&needs->written);
}

bool demand_of_later_stages(Demand *demand, const Frame *frame, Needs *needs) {
    Buffer later = later_entries(demand);
    *needs = (Needs){0};
    add_needs(later, frame, needs);
    // Flattening a deep part takes all of it, and a lossy codec goes by all that a part holds.
    if (later.size && (frame_has_deep_part(frame) || demand->options.compression >= 0))
        channel_set_add_frame(&needs->written, frame);
    return later.size;
}

// A frame of one part is changed by every tool that does more than copy it, so its file need not be held. A
// plain copy of such a frame is a way to convert it.
static bool may_pass_packed(const DemandOptions *options, const Frame *frame, const Part *part,
                            const Needs *needs) {
    if (!part->packed || !exr_packed_can_pass(part) ||
        channel_set_count_in(&needs->written, part) < part->channel_count)
        return false;
    return frame->part_count > 1 ||
           (options->only_copies && options->compression == (int)exr_packed_compression(part));
}

// Adds what this stage writes, and what the later ones need.
static void add_onward_needs(Demand *demand, const Frame *frame, bool is_unknown, Needs *needs) {
    const DemandOptions *options = &demand->options;
    if (is_unknown || frame_has_deep_part(frame))
        channel_set_add_frame(&needs->written, frame);
    else if (needs_all_it_writes(options))
        selection_add_candidates(options->selection, frame, &needs->written);
    else
        add_needs(later_entries(demand), frame, needs);
}

static bool unpack_as_known(Demand *demand, Frame *frame, bool is_unknown, bool checked, Error *error) {
    const DemandOptions *options = &demand->options;
    Needs own = {0}, needs = {0};
    add_needs(demand->own, frame, &own);
    add_onward_needs(demand, frame, is_unknown, &needs);
    ChannelSet *wanted = &needs.read;
    channel_set_add_set(wanted, &own.read);
    channel_set_add_set(wanted, &needs.written);
    bool good = true;
    for (int number = 0; good && number < frame->part_count; number++) {
        Part *part = frame->parts[number];
        bool passes = may_pass_packed(options, frame, part, &needs);
        if (passes && !channel_set_count_in(&own.read, part) &&
            (options->compression < 0 || options->compression == (int)exr_packed_compression(part)))
            good = checked || exr_check_part(part, error);
        else
            good = exr_unpack_part(part, wanted, passes, error);
    }
    if (good)
        frame_leave_out_others(frame, wanted);
    needs_free(&own);
    needs_free(&needs);
    return good;
}

void demand_narrow(Demand *demand, Frame *frame, const ChannelSet *still_read) {
    if (selection_is_given(demand->options.selection)) // which may go by the tool's choice of roles
        return;
    Needs needs = {0};
    add_onward_needs(demand, frame, awaits_word(demand), &needs);
    channel_set_add_set(&needs.read, &needs.written);
    channel_set_add_set(&needs.read, still_read);
    frame_leave_out_others(frame, &needs.read);
    needs_free(&needs);
}

bool demand_unpack(Demand *demand, Frame *frame, double size, bool checked, Error *error) {
    if (!demand->has_waited && !demand->input_is_pipe)
        wait_for_word(demand, size / BYTES_WORTH_A_SECOND, -1);
    demand->has_waited = true;
    bool is_unknown = awaits_word(demand);
    if (unpack_as_known(demand, frame, is_unknown, checked, error))
        return true;
    // Whether damage matters must not depend on which stage started first.
    if (is_unknown && frame->part_count > 1)
        wait_for_word(demand, PATIENCE_SECONDS, -1);
    return is_unknown && !awaits_word(demand) && unpack_as_known(demand, frame, false, checked, error);
}
