#include "base/memory.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, PAGE = 4096, HUGE_PAGE = 2 << 20 };

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1 // NOLINT: clang's spelling of gcc's macro
#endif
#endif

#ifdef __SANITIZE_ADDRESS__
#define SMALLEST_POOLED SIZE_MAX // the sanitizer must see every block
#else
#define SMALLEST_POOLED ((size_t)256 << 10)
#endif

// Stands just before the bytes that the caller gets.
typedef struct Block {
    _Alignas(ALIGNMENT) size_t capacity;
    atomic_int owners;
    char *mapping; // NULL for a block from the C heap
    size_t mapped;
    struct Block *next_idle;
} Block;

static struct {
    pthread_mutex_t lock;
    Block *idle; // most recently freed first
    size_t idle_bytes, used_bytes, peak_bytes;
    unsigned mappings;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Noreturn void out_of_memory(size_t size) {
    fail("out of memory: the system refused another %.0f MB; use a smaller frame or a larger machine",
         (double)size / 1e6);
}

static Block *take_idle(size_t size) {
    Block **best = NULL;
    for (Block **link = &pool.idle; *link; link = &(*link)->next_idle) {
        size_t capacity = (*link)->capacity;
        if (capacity >= size && capacity <= size + size / 4 && (!best || capacity < (*best)->capacity))
            best = link;
    }
    if (!best)
        return NULL;
    Block *block = *best;
    *best = block->next_idle;
    pool.idle_bytes -= block->mapped;
    return block;
}

// Unmaps the blocks that have been idle longest.
static void trim_idle(size_t keep_bytes) {
    Block **link = &pool.idle;
    pool.idle_bytes = 0;
    while (*link) {
        Block *block = *link;
        if (pool.idle_bytes + block->mapped <= keep_bytes) {
            pool.idle_bytes += block->mapped;
            link = &block->next_idle;
        } else {
            *link = block->next_idle;
            munmap(block->mapping, block->mapped);
        }
    }
}

static Block *map_block(size_t size) {
    // Planes that all began on a huge page would fight over the same cache sets.
    size_t stagger = (size_t)(pool.mappings++ % 31) * 11 * ALIGNMENT;
    // The header lies before the first huge page, so that the threads which fill the block clear that too.
    size_t small_pages = 6 * (size_t)PAGE;
    size_t mapped = (stagger + sizeof(Block) + size + ALIGNMENT + PAGE - 1) / PAGE * PAGE;
    size_t rest = (mapped - small_pages) % HUGE_PAGE;
    if (rest > HUGE_PAGE * 3 / 4)
        mapped += HUGE_PAGE - rest; // one fault instead of hundreds
    size_t needed = pool.used_bytes + mapped, limit = memory_limit();
    if (needed > limit) {
        pthread_mutex_unlock(&pool.lock);
        fail("out of memory: the job needs more than the %.0f MB allowed; raise --max-memory",
             (double)limit / 1e6);
    }
    if (needed > pool.peak_bytes)
        pool.peak_bytes = needed;
    // Idle blocks may add only a little to the most that the job has needed.
    size_t ceiling = pool.peak_bytes + pool.peak_bytes / 8;
    trim_idle((ceiling < limit ? ceiling : limit) - needed);

    char *region;
    while ((region = mmap(NULL, mapped + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                          0)) == MAP_FAILED) {
        if (!pool.idle) {
            pthread_mutex_unlock(&pool.lock);
            out_of_memory(size);
        }
        trim_idle(0);
    }
    size_t lead = -((uintptr_t)region + small_pages) % HUGE_PAGE;
    if (lead)
        munmap(region, lead);
    munmap(region + lead + mapped, HUGE_PAGE - lead);
    madvise(region + lead, mapped, MADV_HUGEPAGE);
    Block *block = (Block *)(region + lead + stagger);
    *block = (Block){
        .capacity = mapped - stagger - sizeof(Block) - ALIGNMENT, .mapping = region + lead, .mapped = mapped};
    return block;
}

void *memory_allocate(size_t size) {
    Block *block;
    if (size > SIZE_MAX / 4)
        out_of_memory(size);
    if (size < SMALLEST_POOLED) {
        void *bytes;
        if (posix_memalign(&bytes, ALIGNMENT, sizeof(Block) + size + ALIGNMENT))
            out_of_memory(size);
        block = bytes;
        *block = (Block){.capacity = size};
    } else {
        pthread_mutex_lock(&pool.lock);
        block = take_idle(size);
        if (!block)
            block = map_block(size);
        pool.used_bytes += block->mapped;
        pthread_mutex_unlock(&pool.lock);
    }
    atomic_init(&block->owners, 1);
    return block + 1;
}

static Block *block_of(void *bytes) {
    return (Block *)((uintptr_t)bytes - sizeof(Block)); // NOLINT(performance-no-int-to-ptr)
}

void memory_free(void *bytes) {
    if (!bytes)
        return;
    Block *block = block_of(bytes);
    if (atomic_fetch_sub(&block->owners, 1) > 1)
        return;
    if (!block->mapping) {
        free(block);
        return;
    }
    pthread_mutex_lock(&pool.lock);
    pool.used_bytes -= block->mapped;
    pool.idle_bytes += block->mapped;
    block->next_idle = pool.idle;
    pool.idle = block;
    pthread_mutex_unlock(&pool.lock);
}

void *memory_share(void *bytes) {
    if (bytes)
        atomic_fetch_add(&block_of(bytes)->owners, 1);
    return bytes;
}

void *memory_zeroed(size_t size) {
    return memset(memory_allocate(size), 0, size);
}

void *memory_copy(const void *bytes, size_t size) {
    void *copy = memory_allocate(size);
    return size ? memcpy(copy, bytes, size) : copy;
}

void *memory_resize(void *bytes, size_t size) {
    if (!bytes)
        return memory_allocate(size);
    size_t capacity = block_of(bytes)->capacity;
    if (size <= capacity)
        return bytes;
    void *larger = memcpy(memory_allocate(size > 2 * capacity ? size : 2 * capacity), bytes, capacity);
    memory_free(bytes);
    return larger;
}

void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
    buffer->bytes = memory_resize(buffer->bytes, buffer->size + size);
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

char *string_copy(const char *text) {
    return memory_copy(text, strlen(text) + 1);
}

__attribute__((format(printf, 2, 0))) static char *append_formatted(char *text, const char *format,
                                                                    va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t start = text ? strlen(text) : 0, size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    text = memory_resize(text, start + size);
    vsnprintf(text + start, size, format, arguments);
    return text;
}

char *string_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = append_formatted(NULL, format, arguments);
    va_end(arguments);
    return text;
}

void string_append(char **text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *text = append_formatted(*text, format, arguments);
    va_end(arguments);
}
