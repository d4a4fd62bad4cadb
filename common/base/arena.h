// Arenas: memory that is taken a piece at a time and freed all at once. A zeroed Arena is empty
// and ready. Pieces are zeroed and 8-aligned, and allocation never returns NULL.
#pragma once
#include "common/base/sanitizer.h"
#include "common/base/slabs.h"

#include <stdarg.h>
#include <string.h>

typedef struct ArenaChunk ArenaChunk;

typedef struct {
    char *next, *end;
    ArenaChunk *chunks;
    size_t total; // bytes in all chunks
    Lifespan lifespan;
} Arena;

#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (count)))

void *arena_alloc_slow(Arena *arena, size_t room) __attribute__((returns_nonnull));

__attribute__((returns_nonnull)) static inline void *arena_alloc(Arena *arena, size_t size) {
    size_t room = (size + SANITIZER_GAP + 7) & ~(size_t)7;
    if (UNLIKELY(room >= (size_t)(arena->end - arena->next)))
        return sanitizer_allow(arena_alloc_slow(arena, room), size);
    void *piece = arena->next;
    arena->next += room;
    return sanitizer_allow(piece, size);
}

static inline void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_alloc(arena, size);
    if (size > 0)
        memcpy(copy, data, size);
    return copy;
}

// A copy of `length` bytes, followed by a NUL.
char *arena_string(Arena *arena, const char *text, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(Arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

// Hands the pieces of `from` to `arena`, which will free them, and leaves `from` empty.
void arena_adopt(Arena *arena, Arena *from);

// Starts to bring a small arena into this processor's cache, as after another thread has filled it.
void arena_prefetch(const Arena *arena);

// Frees every piece, but keeps some memory for the next ones.
void arena_clear(Arena *arena);

// Frees every piece, and leaves the arena empty and ready.
void arena_free(Arena *arena);
