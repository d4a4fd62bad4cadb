// Growable arrays in an arena. A zeroed vector is empty and ready.
//
//     typedef VEC(Span) SpanVec;
//     SpanVec spans = {0};
//     VEC_PUSH(arena, &spans, span);
//     VEC_EACH (span, &spans)
//         mark(*span);
//
// Growing moves the items, so a pointer to one lasts only until the next push.
#pragma once
#include "common/base/arena.h"

#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        Type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

// The item is computed first, so the code that computes it may push on the same vector.
#define VEC_PUSH(arena, vec, ...)                                                                  \
    do {                                                                                           \
        __typeof__(*(vec)->items) pushed_ = (__VA_ARGS__);                                         \
        if (UNLIKELY((vec)->count >= (vec)->capacity))                                             \
            (vec)->items =                                                                         \
                vec_grow(arena, (vec)->items, (vec)->count, &(vec)->capacity, sizeof pushed_);     \
        (vec)->items[(vec)->count++] = pushed_;                                                    \
    } while (0)

// Gives the vector `size` new zeroed items, in place of those it had.
#define VEC_ALLOC(arena, vec, size)                                                                \
    ((vec)->count = (vec)->capacity = (uint32_t)(size),                                            \
     (vec)->items = arena_alloc(arena, (vec)->count * sizeof *(vec)->items))

#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])
#define VEC_POP(vec) ((vec)->items[--(vec)->count])

// Points `item` at each item in turn. The body must not push on this vector.
#define VEC_EACH(item, vec)                                                                        \
    for (__typeof__(*(vec)->items) *item = (vec)->items;                                           \
         item && item < (vec)->items + (vec)->count; item++)

void *vec_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity,
               size_t item_size);

typedef VEC(const char *) TextVec;
