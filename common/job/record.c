#include "job/record.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

void record_format(const Record *record, char text[RECORD_TEXT_SIZE]) {
    snprintf(text, RECORD_TEXT_SIZE, "%016" PRIx64 "-%016" PRIx64 "%016" PRIx64, record->settings,
             record->everything.high, record->everything.low);
}

Record record_parse(const char *text) {
    Record record;
    bool good = text && sscanf(text, "%16" SCNx64 "-%16" SCNx64 "%16" SCNx64, &record.settings,
                               &record.everything.high, &record.everything.low) == 3;
    return good ? record : (Record){0};
}

Digest digest_of_path(const char *path) {
    struct stat status; // merely opening a FIFO would disturb its writer
    int descriptor =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return (Digest){0};
    Digest digest = digest_of_file(descriptor, 0);
    close(descriptor);
    return digest;
}
