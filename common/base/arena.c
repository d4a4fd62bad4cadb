#include "common/base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_CHUNK = 128 << 10, // what is zeroed should still be in the cache when it is used
    LARGEST_KEPT_CHUNK = 32 << 10,
};

// It lies outside its slab, because large pieces tend to fill a power of two exactly.
struct ArenaChunk {
    ArenaChunk *previous;
    Slab slab;
};

void *arena_alloc_slow(Arena *arena, size_t room) {
    ArenaChunk *chunk = malloc(sizeof *chunk);
    if (!chunk)
        out_of_memory();
    // What the last chunk leaves unused is wasted for as long as the arena lasts.
    size_t wanted = arena->total / (arena->lifespan == LIFESPAN_SHORT ? 4 : 32);
    Slab slab = slab_take(room, MIN(wanted, (size_t)LARGEST_CHUNK), arena->lifespan);
    *chunk = (ArenaChunk){arena->chunks, slab};
    arena->chunks = chunk;
    arena->total += slab.size;
    sanitizer_forbid(slab.start, slab.size);
    if (slab.size - room > (size_t)(arena->end - arena->next)) {
        arena->next = slab.start + room;
        arena->end = slab.start + slab.size;
    }
    return slab.start;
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
    *from = (Arena){0};
}

void arena_prefetch(const Arena *arena) {
    enum { CACHE_LINE = 64, CACHE_BYTES = 512 << 10 };
    if (arena->total > CACHE_BYTES)
        return;
    for (const ArenaChunk *chunk = arena->chunks; chunk; chunk = chunk->previous) {
        const char *end = chunk->slab.start + chunk->slab.size;
        for (const char *at = chunk->slab.start; at < end; at += CACHE_LINE)
            __builtin_prefetch(at, 1);
    }
}

void arena_clear(Arena *arena) {
    ArenaChunk *kept = arena->chunks;
    if (SANITIZER_IS_ON || !kept || kept->slab.size > LARGEST_KEPT_CHUNK) {
        arena_free(arena);
        return;
    }
    char *end = kept->slab.start + kept->slab.size;
    memset(kept->slab.start, 0,
           (size_t)((arena->end == end ? arena->next : end) - kept->slab.start));
    Arena cleared = {kept->slab.start, end, kept, kept->slab.size, arena->lifespan};
    arena->chunks = kept->previous;
    kept->previous = NULL;
    arena_free(arena);
    *arena = cleared;
}

void arena_free(Arena *arena) {
    while (arena->chunks) {
        ArenaChunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        slab_give_back(chunk->slab);
        free(chunk);
    }
    *arena = (Arena){0};
}
