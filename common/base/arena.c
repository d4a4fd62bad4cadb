#include "common/base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CHUNK = 8 << 10, LARGEST_CHUNK = 4 << 20 };

struct ArenaChunk {
    ArenaChunk *previous;
    uint64_t pieces[];
};

static char *add_chunk(Arena *arena, size_t size) {
    ArenaChunk *chunk = calloc(1, sizeof(ArenaChunk) + size);
    if (!chunk)
        out_of_memory();
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    arena->total += size;
    sanitizer_forbid(chunk->pieces, size);
    return (char *)chunk->pieces;
}

void *arena_alloc_slow(Arena *arena, size_t room) {
    // Chunks have few sizes, so malloc finds a freed one quickly.
    size_t chunk_size = SMALLEST_CHUNK;
    while (chunk_size < LARGEST_CHUNK && chunk_size < arena->total / 4)
        chunk_size *= 2;
    // A large piece gets a chunk of its own, so the rest of the current one is not wasted.
    if (room > chunk_size / 4)
        return add_chunk(arena, room);
    char *piece = add_chunk(arena, chunk_size);
    arena->next = piece + room;
    arena->end = piece + chunk_size;
    return piece;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_alloc(arena, size);
    if (size > 0)
        memcpy(copy, data, size);
    return copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1);
    if (length > 0)
        memcpy(copy, text, length);
    return copy;
}

char *arena_vprintf(Arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = arena_alloc(arena, size);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_adopt(Arena *arena, Arena *from) {
    while (from->chunks) {
        ArenaChunk *chunk = from->chunks;
        from->chunks = chunk->previous;
        chunk->previous = arena->chunks;
        arena->chunks = chunk;
    }
    arena->total += from->total;
    from->total = 0;
}

void arena_free(Arena *arena) {
    while (arena->chunks) {
        ArenaChunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        free(chunk);
    }
    *arena = (Arena){0};
}
