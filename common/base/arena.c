#include "common/base/arena.h"

#include "common/base/slabs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_CHUNK = 128 << 10 }; // what is zeroed should still be in the cache when it is used

// It lies outside its slab, because large pieces tend to fill a power of two exactly.
struct ArenaChunk {
    ArenaChunk *previous;
    char *start;
    size_t size;
};

void *arena_alloc_slow(Arena *arena, size_t room) {
    ArenaChunk *chunk = malloc(sizeof *chunk);
    if (!chunk)
        out_of_memory();
    size_t size = slab_size_for(MAX(room, MIN(arena->total / 4, (size_t)LARGEST_CHUNK)));
    *chunk = (ArenaChunk){arena->chunks, slab_take(size, arena->is_lasting), size};
    arena->chunks = chunk;
    arena->total += size;
    sanitizer_forbid(chunk->start, size);
    if (size - room > (size_t)(arena->end - arena->next)) {
        arena->next = chunk->start + room;
        arena->end = chunk->start + size;
    }
    return chunk->start;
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

void arena_prefetch(const Arena *arena) {
    enum { CACHE_LINE = 64, CACHE_BYTES = 512 << 10 };
    if (arena->total > CACHE_BYTES)
        return;
    for (const ArenaChunk *chunk = arena->chunks; chunk; chunk = chunk->previous) {
        const char *end = chunk->start + chunk->size;
        for (const char *at = chunk->start; at < end; at += CACHE_LINE)
            __builtin_prefetch(at, 1);
    }
}

void arena_rewind(Arena *arena, Arena start) {
    ASSERT(!start.chunks);
    size_t used = (size_t)((arena->end == start.end ? arena->next : start.end) - start.next);
    if (used > 0) {
        memset(sanitizer_allow(start.next, used), 0, used);
        sanitizer_forbid(start.next, used);
    }
    arena_free(arena);
    *arena = start;
}

void arena_free(Arena *arena) {
    while (arena->chunks) {
        ArenaChunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        slab_give_back(chunk->start, chunk->size);
        free(chunk);
    }
    *arena = (Arena){0};
}
