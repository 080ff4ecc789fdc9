#include "output/temporaries.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/numbers.h"

enum { MOST_TEMPORARIES = 16 };

static char *paths[MOST_TEMPORARIES];
static void (*_Atomic also_on_signal)(void);
// A spin lock, since signal handlers take it. It is only ever held with signals blocked.
static atomic_flag busy = ATOMIC_FLAG_INIT;

static sigset_t lock(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    while (atomic_flag_test_and_set(&busy)) {
    }
    return before;
}

static void unlock(sigset_t before) {
    atomic_flag_clear(&busy);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

// Keeps the lock, so that no other thread makes a file in the moments before the process ends.
static void remove_all(void) {
    lock();
    for (int index = 0; index < MOST_TEMPORARIES; index++)
        if (paths[index])
            unlink(paths[index]);
}

static void on_signal(int number) {
    remove_all();
    if (also_on_signal)
        also_on_signal();
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

static void install_handlers(void) {
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGALRM,
                                SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
    for (int index = 0; index < COUNT_OF(fatal); index++) {
        struct sigaction action;
        if (sigaction(fatal[index], NULL, &action) == 0 && action.sa_handler != SIG_IGN) // as under nohup
            sigaction(fatal[index], &(struct sigaction){.sa_handler = on_signal}, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); // the write fails instead, with a message
    failure_set_clean_up(remove_all);
    atexit(remove_all); // OpenMP exits by itself when it cannot start a thread
}

static void watch_signals(void) {
    static pthread_once_t watching = PTHREAD_ONCE_INIT;
    pthread_once(&watching, install_handlers);
}

void temporaries_share_signals(void (*also)(void)) {
    also_on_signal = also;
    watch_signals();
}

static char **find(const char *path) {
    for (int index = 0; index < MOST_TEMPORARIES; index++)
        if (paths[index] == path)
            return &paths[index];
    return NULL;
}

int temporary_create(const char *beside, char **path) {
    watch_signals();
    // Random, since jobs on different machines share the folder. mkstemp would ignore the umask.
    uint64_t random;
    if (getentropy(&random, sizeof random) != 0)
        return -1;
    const char *slash = strrchr(beside, '/');
    *path = string_format("%.*s.postlens-%016" PRIx64 ".tmp", slash ? (int)(slash + 1 - beside) : 0, beside,
                          random);

    sigset_t before = lock();
    char **place = find(NULL);
    errno = EMFILE;
    int descriptor = place ? open(*path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1, cause = errno;
    if (descriptor >= 0)
        *place = *path;
    unlock(before);
    errno = cause;
    return descriptor;
}

void temporary_forget(char *path) {
    sigset_t before = lock();
    char **place = find(path);
    if (place)
        *place = NULL;
    unlock(before);
    memory_free(path);
}
