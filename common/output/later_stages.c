// A pipe carries nothing upstream, so the stages post notices as advisory locks on single bytes of /dev/null.
// Locks need no folder to write in, and vanish with their process. Each pipe has its own stretch of bytes,
// where the stage that reads it locks one byte for each of its files, and then one that names the next pipe.
#include "output/later_stages.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/threads.h"
#include "output/file_identity.h"

#define HALF_STRETCH ((off_t)1 << 32)
enum { PIPE_BITS = 29, MOST_STAGES = 64 };
// A reader that has posted nothing after this long is another program.
#define PATIENCE_SECONDS 0.5

static int board = -1;
static uint32_t followed, pipes[MOST_STAGES]; // from this stage on
static int pipe_count;

// 0 for anything else.
static uint32_t pipe_number(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode) ? (uint32_t)status.st_ino : 0;
}

static off_t stretch_of(uint32_t pipe) {
    return (off_t)(pipe % (1U << PIPE_BITS)) * 2 * HALF_STRETCH;
}

// Neighbouring inodes get neighbouring bytes, whose locks the kernel merges.
static off_t place_of(uint32_t pipe, FileIdentity file) {
    uint64_t volume = (file.device + (file.inode >> 32)) * 0x9e3779b97f4a7c15 >> 32;
    return stretch_of(pipe) + HALF_STRETCH + (uint32_t)(file.inode + volume);
}

static bool use_board(int command, struct flock *lock) {
    if (board < 0)
        board = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return fcntl(board, command, lock) == 0;
}

static void post(off_t place) {
    use_board(F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK, .l_start = place, .l_len = 1});
}

// The place of a notice among these bytes, or -1.
static off_t find_notice(off_t start, off_t length) {
    struct flock lock = {.l_type = F_WRLCK, .l_start = start, .l_len = length};
    return use_board(F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK && lock.l_len ? lock.l_start : -1;
}

static void post_file(FileIdentity file) {
    post(place_of(pipe_number(STDIN_FILENO), file));
}

void later_stages_announce_input(const char *name) {
    if (pipe_number(STDIN_FILENO))
        each_file_named(name, post_file);
}

void later_stages_announce_done(void) {
    if (pipe_number(STDIN_FILENO))
        post(stretch_of(pipe_number(STDIN_FILENO)) + pipe_number(STDOUT_FILENO));
}

void later_stages_follow(int pipe_descriptor) {
    followed = pipe_number(pipe_descriptor);
}

static void find_later_stages(void) {

    double started = seconds_now();
    for (uint32_t pipe = followed; pipe && pipe_count < MOST_STAGES;) {
        off_t place = find_notice(stretch_of(pipe), HALF_STRETCH);
        if (place < 0 && seconds_now() - started > PATIENCE_SECONDS)
            return;
        if (place < 0) {
            poll(NULL, 0, 1);
            continue;
        }
        pipes[pipe_count++] = pipe;
        pipe = (uint32_t)(place - stretch_of(pipe));
    }
}

void refuse_if_read_later(const char *path) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    FileIdentity file = followed ? file_identity(path) : (FileIdentity){0};
    if (!file.inode)
        return;
    pthread_once(&once, find_later_stages);
    for (int index = 0; index < pipe_count; index++)
        if (find_notice(place_of(pipes[index], file), 1) >= 0)
            fail("%s: is an input of a later stage; write to another name", path);
}
