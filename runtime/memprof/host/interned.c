#include "runtime/memprof/host/interned.h"

enum { FIRST_CAPACITY = 256 };

void intern_grow(InternIndex *index, InternItems table) {
    index->capacity = MAX(4 * index->capacity, (size_t)FIRST_CAPACITY);
    index->slots = scratch_take(index->capacity, sizeof *index->slots);
    for (uint32_t i = 0; i < table.count; i++)
        *intern_slot(index, table, table.items + i * table.item_bytes) = i + 1;
}
