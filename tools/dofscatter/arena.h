// Memory for many small pieces that threads make at once, and that are all freed together.
#pragma once

#include <stddef.h>

typedef struct {
    size_t block_size;
    void **blocks;
    int count;
    char *spare; // what is left of a block that it was given
    size_t spare_size;
} Arena;

// What is left of one thread's block. Starts with only the arena set.
typedef struct {
    Arena *arena;
    char *next;
    size_t left;
} Room;

// For pieces of a frame of this size.
Arena arena_new(int width, int height);
// Takes over memory that has served its purpose. Using that again is quicker than touching more, too.
void arena_adopt(Arena *arena, void *block, size_t size);
void arena_free(Arena *arena);

// The piece that room_take would give, for one that may turn out not to be needed.
void *room_peek(Room *room, size_t size);
// Aligned to 64 bytes, with undefined contents.
void *room_take(Room *room, size_t size);
