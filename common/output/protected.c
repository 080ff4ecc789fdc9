#include "output/protected.h"

#include <pthread.h>
#include <search.h>
#include <string.h>
#include <unistd.h>

#include "output/file_identity.h"
#include "sequence/pattern.h"

// These letters also start the entries of a list.
typedef enum { USE_READ = 'r', USE_SAVED_EARLIER = 's', USE_SAVED_HERE = 'h' } Use;

typedef struct {
    Use use;
    char *name;  // resolved
    bool listed; // its files are among `identities`
} Claim;

enum { MOST_CLAIMS = 1024 }; // a command line has room for few, but a header could list millions

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Claim *claims;
static int claim_count;
static void *identities;

static int compare_identities(const void *a, const void *b) {
    return memcmp(a, b, sizeof(FileIdentity));
}

static void add_identity(FileIdentity file) {
    FileIdentity *copy = memory_copy(&file, sizeof file);
    FileIdentity **stored = tsearch(copy, &identities, compare_identities);
    if (!stored || *stored != copy)
        memory_free(copy);
}

// Takes the name. Two outputs of this stage stay two, since that is a conflict.
static void add_claim(Use use, char *name) {
    pthread_mutex_lock(&lock);
    bool known = false;
    for (int index = 0; index < claim_count && !known && use != USE_SAVED_HERE; index++)
        known = claims[index].use == use && strcmp(claims[index].name, name) == 0;
    if (known)
        memory_free(name);
    else
        APPEND(claims, claim_count, (Claim){use, name});
    pthread_mutex_unlock(&lock);
}

void protect_input(const char *name) {
    if (strcmp(name, "-") != 0)
        add_claim(USE_READ, path_resolved(name));
    else if (descriptor_identity(STDIN_FILENO).inode)
        add_claim(USE_READ, path_resolved("/dev/stdin"));
}

void protect_output(const char *name) {
    add_claim(USE_SAVED_HERE, path_resolved(name));
}

Buffer protected_list(void) {
    Buffer list = {0};
    pthread_mutex_lock(&lock);
    for (const Claim *claim = claims; claim && claim < claims + claim_count; claim++) {
        buffer_append(&list, &(char){claim->use == USE_READ ? USE_READ : USE_SAVED_EARLIER}, 1);
        buffer_append(&list, claim->name, strlen(claim->name) + 1);
    }
    pthread_mutex_unlock(&lock);
    return list;
}

void protect_listed(const Buffer *list) {
    for (size_t at = 0, count = 0; at < list->size && count < MOST_CLAIMS; count++) {
        const char *entry = (const char *)list->bytes + at;
        size_t length = strnlen(entry, list->size - at);
        if (length > 1 && (*entry == USE_READ || *entry == USE_SAVED_EARLIER))
            add_claim((Use)*entry, string_format("%.*s", (int)length - 1, entry + 1));
        at += length + 1;
    }
}

// Folders are listed only now, since most jobs replace no file. Identity finds a file under its links too.
static bool is_claimed_file(FileIdentity file) {
    for (Claim *claim = claims; claim && claim < claims + claim_count; claim++) {
        if (!claim->listed && claim->use != USE_SAVED_HERE)
            each_file_named(claim->name, add_identity);
        claim->listed = true;
    }
    return tfind(&file, &identities, compare_identities);
}

// Files that are yet to be saved can be known only by name.
static int count_savers(const char *resolved, Use use) {
    int count = 0;
    for (int index = 0; index < claim_count; index++)
        count += claims[index].use == use && pattern_writes(claims[index].name, resolved);
    return count;
}

void refuse_if_protected(const char *path) {
    bool standard = strcmp(path, "-") == 0;
    FileIdentity file = standard ? descriptor_identity(STDOUT_FILENO) : file_identity(path);
    char *resolved = path_resolved(standard ? "/dev/stdout" : path);
    pthread_mutex_lock(&lock);
    const char *conflict = count_savers(resolved, USE_SAVED_EARLIER) ? "an earlier stage saves this file"
                           : count_savers(resolved, USE_SAVED_HERE) > !standard ? "is named for two outputs"
                           : file.inode && is_claimed_file(file)                ? "is also an input"
                                                                                : NULL;
    pthread_mutex_unlock(&lock);
    memory_free(resolved);
    if (conflict)
        fail("%s: %s; write to another name", standard ? "standard output" : path, conflict);
}
