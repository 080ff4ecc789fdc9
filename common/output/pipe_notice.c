// A notice is advisory locks on the pipe itself, so that only a process that holds the pipe can post one, and
// it vanishes with that process. Each word of the notice has a stretch of offsets, and locks the one that is
// its value.
#include "output/pipe_notice.h"

#include <fcntl.h>
#include <string.h>

// Twice the range of a word, since locks that touch would merge.
#define STRETCH ((off_t)1 << 33)

static bool post_word(int pipe, size_t place, uint32_t word) {
    struct flock lock = {.l_type = F_RDLCK, .l_start = (off_t)place * STRETCH + word, .l_len = 1};
    return fcntl(pipe, F_SETLK, &lock) == 0;
}

static bool find_word(int pipe, size_t place, uint32_t *word) {
    struct flock lock = {.l_type = F_WRLCK, .l_start = (off_t)place * STRETCH, .l_len = STRETCH};
    bool found = fcntl(pipe, F_GETLK, &lock) == 0 && lock.l_type == F_RDLCK && lock.l_len == 1;
    *word = (uint32_t)lock.l_start;
    return found;
}

// The size has the first place, and is posted last.
void pipe_notice_post(int reading_end, Buffer notice) {
    uint32_t word;
    for (size_t at = 0; at < notice.size; at += sizeof word) {
        word = 0;
        memcpy(&word, notice.bytes + at, notice.size - at < sizeof word ? notice.size - at : sizeof word);
        if (!post_word(reading_end, 1 + at / sizeof word, word))
            return;
    }
    post_word(reading_end, 0, (uint32_t)notice.size);
}

Buffer pipe_notice_find(int writing_end) {
    Buffer notice = {0};
    uint32_t size, word;
    if (!find_word(writing_end, 0, &size) || size > LONGEST_NOTICE)
        return notice;
    while (notice.size < size && find_word(writing_end, 1 + notice.size / sizeof word, &word))
        buffer_append(&notice, &word, sizeof word);
    if (notice.size >= size)
        return (Buffer){notice.bytes, size};
    memory_free(notice.bytes);
    return (Buffer){0};
}
