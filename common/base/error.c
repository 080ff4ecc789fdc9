#include "base/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static const char *tool = "postlens";
static int status_on_failure = 1;
static bool is_verbose;
static void (*failure_finish)(void), (*_Atomic failure_clean_up)(void);

bool error_set(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool error_prefix(Error *error, const char *subject) {
    Error cause = *error;
    return error_set(error, "%s: %s", subject, cause.message);
}

void messages_configure(const char *tool_name, int failure_status, bool verbose) {
    tool = tool_name;
    status_on_failure = failure_status;
    is_verbose = verbose;
}

void failure_set_finish(void (*finish)(void)) {
    failure_finish = finish;
}

void failure_set_clean_up(void (*clean_up)(void)) {
    failure_clean_up = clean_up;
}

__attribute__((format(printf, 2, 0))) static void print_line(const char *label, const char *format,
                                                             va_list arguments) {
    char line[16384]; // enough to list the colour spaces of a studio config
    vsnprintf(line, sizeof line, format, arguments);
    // Names come from files, and must neither break the line nor drive the terminal.
    for (char *letter = line; *letter; letter++)
        if ((unsigned char)*letter < ' ' || *letter == 0x7f)
            *letter = '?';
    // On a terminal, overwrite the progress bar.
    fprintf(stderr, "%s%s: %s%s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", tool, label, line);
    fflush(stderr); // a tool may have given it a buffer
}

__attribute__((format(printf, 2, 0))) static _Noreturn void stop(int status, const char *format,
                                                                 va_list arguments) {
    if (gettid() == getpid() && failure_finish)
        failure_finish();
    // Never unlocked: when several threads fail together, only the first one speaks.
    static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first);
    fflush(stdout);
    print_line("", format, arguments);
    if (failure_clean_up)
        failure_clean_up();
    _exit(status); // other threads are still running, so exit handlers are not safe
}

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    stop(status_on_failure, format, arguments);
}

void fail_usage(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    stop(2, format, arguments);
}

void warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("warning: ", format, arguments);
    va_end(arguments);
}

void verbose(const char *format, ...) {
    if (!is_verbose)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line("", format, arguments);
    va_end(arguments);
}
