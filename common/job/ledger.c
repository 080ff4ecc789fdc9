#include "job/ledger.h"

#include <assert.h>
#include <string.h>

#include "job/history.h"

typedef struct Entry {
    Frame *frame; // NULL once released
    Ticket ticket;
    Digest identity; // its contents and its number
    bool settled;
} Entry;

static void append(Ledger *ledger, Frame *frame, const Ticket *ticket) {
    Entry *entry = NEW(Entry);
    Digest number = digest_of_bytes(&frame->number, sizeof frame->number);
    *entry = (Entry){frame, *ticket, digest_join(ticket->contents, number)};
    APPEND(ledger->entries, ledger->count, entry);
}

static bool read_one(Ledger *ledger) {
    Ticket ticket;
    Frame *frame = ledger->source && !ledger->ended ? source_next(ledger->source, &ticket) : NULL;
    ledger->ended = !frame;
    if (frame)
        append(ledger, frame, &ticket);
    return frame;
}

Frame *ledger_next(Ledger *ledger) {
    if (ledger->handed_out == ledger->count && !read_one(ledger))
        return NULL;
    return ledger->entries[ledger->handed_out++]->frame;
}

void ledger_add(Ledger *ledger, Frame *frame, const Ticket *ticket) {
    append(ledger, frame, ticket);
    ledger->handed_out++;
}

static int place_of(const Ledger *ledger, const Frame *frame) {
    int place = ledger->handed_out - 1;
    while (place >= 0 && ledger->entries[place]->frame != frame)
        place--;
    assert(place >= 0);
    return place;
}

Ticket *ledger_ticket(const Ledger *ledger, const Frame *frame) {
    return &ledger->entries[place_of(ledger, frame)]->ticket;
}

Ticket *ledger_settle(Ledger *ledger, const Frame *frame) {
    int place = place_of(ledger, frame);
    Entry *entry = ledger->entries[place];
    Digest contents = entry->ticket.contents;
    bool brings_record = memcmp(&contents, &entry->ticket.record.everything, sizeof contents) == 0;
    if (entry->settled || (ledger->only_copies && brings_record))
        return &entry->ticket;
    while (ledger->count <= place + ledger->reach.future && read_one(ledger)) {
    }
    Digest settings = digest_of_text(history_of(frame));
    Digest all = digest_join(digest_join(ledger->circumstances, settings), entry->identity);
    int end = min_int(place + ledger->reach.future + 1, ledger->count);
    for (int other = max_int(place - ledger->reach.past, 0); other < end; other++)
        all = digest_join(all, ledger->entries[other]->identity);
    entry->ticket.record = (Record){settings.low, all};
    entry->settled = true;
    return &entry->ticket;
}

Ticket ledger_release(Ledger *ledger, const Frame *frame) {
    Entry *entry = ledger->entries[place_of(ledger, frame)];
    Ticket ticket = entry->ticket;
    entry->frame = NULL;
    int released = 0;
    while (released < ledger->count && !ledger->entries[released]->frame)
        released++;
    int forgotten = max_int(released - ledger->reach.past, 0);
    for (int index = 0; index < forgotten; index++)
        memory_free(ledger->entries[index]);
    ledger->count -= forgotten;
    ledger->handed_out -= forgotten;
    memmove(ledger->entries, ledger->entries + forgotten, (size_t)ledger->count * sizeof(Entry *));
    return ticket;
}

void ledger_close(Ledger *ledger) {
    for (int index = 0; index < ledger->count; index++) {
        frame_free(ledger->entries[index]->frame);
        memory_free(ledger->entries[index]);
    }
    memory_free(ledger->entries);
    source_close(ledger->source);
    *ledger = (Ledger){0};
}
