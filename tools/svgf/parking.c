#include "parking.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/memory.h"

enum { ROWS_AT_ONCE = 512 };

static bool transfer_channel(const Channel *channel, int file, bool saving) {
    size_t row_size = pixel_size(channel->type) * (size_t)channel->window.width;
    for (int first = 0; !channel->absent && first < channel->window.height; first += ROWS_AT_ONCE) {
        struct iovec rows[ROWS_AT_ONCE];
        int count = min_int(ROWS_AT_ONCE, channel->window.height - first);
        for (int row = 0; row < count; row++)
            rows[row] = (struct iovec){channel_row(channel, channel->window.y + first + row), row_size};
        errno = ENOSPC; // what a short count means
        if ((saving ? writev : readv)(file, rows, count) != (ssize_t)row_size * count)
            return false;
    }
    return true;
}

static bool transfer(const Frame *frame, int file, bool saving) {
    if (lseek(file, 0, SEEK_SET) != 0)
        return false;
    for (int number = 0; number < frame->part_count; number++)
        for (int index = 0; index < frame->parts[number]->channel_count; index++)
            if (!transfer_channel(frame->parts[number]->channels[index], file, saving))
                return false;
    const Part *packed = frame_packed_part(frame);
    errno = ENOSPC;
    for (size_t done = 0; packed && done < packed->file_size;) {
        struct iovec rest = {packed->file + done, packed->file_size - done};
        ssize_t count = (saving ? writev : readv)(file, &rest, 1);
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

// Parts that are still compressed share the bytes of the frame's file. Takes these, which may be NULL.
static void replace_file(const Frame *frame, char *bytes) {
    for (int number = 0; number < frame->part_count; number++) {
        Part *part = frame->parts[number];
        memory_free(part->file);
        part->file = part->packed ? memory_share(bytes) : NULL;
    }
    memory_free(bytes);
}

double frame_parked_size(const Frame *frame) {
    const Part *packed = frame_packed_part(frame);
    return frame_size(frame) + (packed ? (double)packed->file_size : 0);
}

static void open_nameless(Parking *parking) {
    const char *folder = getenv("TMPDIR");
    char *path = string_format("%s/svgf-XXXXXX", folder && *folder ? folder : "/var/tmp");
    parking->descriptor = mkstemp(path);
    parking->open = parking->descriptor >= 0;
    if (parking->open)
        unlink(path);
    memory_free(path);
}

static void give_up(Parking *parking, const char *origin) {
    WARNING_ONCE("%s: waiting frames stay in memory, for want of a temporary file (%s); set TMPDIR", origin,
                 strerror(errno));
    parking_close(parking);
}

void frame_park(Frame *frame, Parking *parking) {
    if (!parking->open)
        open_nameless(parking);
    parking->occupied = parking->open && transfer(frame, parking->descriptor, true);
    if (!parking->occupied) {
        give_up(parking, frame->origin);
        return;
    }
    for (int number = 0; number < frame->part_count; number++)
        for (int index = 0; index < frame->parts[number]->channel_count; index++) {
            Channel *channel = frame->parts[number]->channels[index];
            memory_free(channel->storage);
            channel->storage = channel->pixels = NULL;
        }
    replace_file(frame, NULL);
}

void frame_unpark(Frame *frame, Parking *parking) {
    if (!parking->occupied)
        return;
    for (int number = 0; number < frame->part_count; number++)
        for (int index = 0; index < frame->parts[number]->channel_count; index++)
            if (!frame->parts[number]->channels[index]->absent)
                channel_allocate(frame->parts[number]->channels[index]);
    const Part *packed = frame_packed_part(frame);
    replace_file(frame, packed ? memory_allocate(packed->file_size) : NULL);
    if (!transfer(frame, parking->descriptor, false))
        fail("%s: cannot read the frame back from its temporary file: %s", frame->origin, strerror(errno));
    parking->occupied = false;
}

static bool write_whole(int file, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(file, bytes + done, size - done, (off_t)done);
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

void snapshot_park(Snapshot *snapshot, Parking *parking, const char *origin) {
    if (!parking->open)
        open_nameless(parking);
    void *mapping = parking->open && write_whole(parking->descriptor, snapshot->storage, snapshot->size)
                        ? mmap(NULL, snapshot->size, PROT_READ, MAP_SHARED, parking->descriptor, 0)
                        : MAP_FAILED;
    if (mapping == MAP_FAILED) {
        give_up(parking, origin);
        return;
    }
    snapshot->pixels = (uint16_t *)mapping + (snapshot->pixels - (uint16_t *)snapshot->storage);
    memory_free(snapshot->storage);
    snapshot->storage = mapping;
    snapshot->mapped = true;
}

void parking_close(Parking *parking) {
    if (parking->open)
        close(parking->descriptor);
    *parking = (Parking){0};
}
