#include "arena.h"

#include "base/memory.h"

enum { ALIGNMENT = 64, LARGEST_BLOCK = 2000000 }; // just under a huge page

static size_t aligned(size_t size) {
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

Arena arena_new(int width, int height) {
    size_t size = (size_t)width * (size_t)height * sizeof(float);
    return (Arena){aligned(size < LARGEST_BLOCK ? size : LARGEST_BLOCK)};
}

void arena_free(Arena *arena) {
    for (int index = 0; index < arena->count; index++)
        memory_free(arena->blocks[index]);
    memory_free((void *)arena->blocks);
}

void arena_adopt(Arena *arena, void *block, size_t size) {
    APPEND(arena->blocks, arena->count, block);
    arena->spare = block;
    arena->spare_size = size;
}

static void *next_block(Arena *arena, size_t size) {
    if (arena->spare_size < size) {
        APPEND(arena->blocks, arena->count, memory_allocate(size));
        return arena->blocks[arena->count - 1];
    }
    arena->spare_size -= size;
    arena->spare += size;
    return arena->spare - size;
}

void *room_peek(Room *room, size_t size) {
    if (room->left < size) {
        room->left = size > room->arena->block_size ? aligned(size) : room->arena->block_size;
#pragma omp critical(arena)
        room->next = next_block(room->arena, room->left);
    }
    return room->next;
}

void *room_take(Room *room, size_t size) {
    void *piece = room_peek(room, size);
    room->next += aligned(size);
    room->left -= aligned(size);
    return piece;
}
