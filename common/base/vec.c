#include "common/base/vec.h"

#include <string.h>

void *vec_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity,
               size_t item_size) {
    if (count > UINT32_MAX / 2)
        out_of_memory();
    *capacity = MAX(2 * count, 4U);
    void *larger = arena_alloc(arena, *capacity * item_size);
    if (count > 0)
        memcpy(larger, items, count * item_size);
    return larger;
}
