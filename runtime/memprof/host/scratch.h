// Memory for one walk of the heap. It comes straight from the system, since a snapshot may have
// been taken while another thread was inside malloc. It is all freed together, and when there is no
// more the walk is given up, so no caller checks for failure.
#pragma once
#include "runtime/core/table.h"

enum { HUGE_PAGE_BYTES = 2 << 20 };

// Runs the job, and frees what it took. False if it was given up. Jobs do not nest.
bool scratch_run(void (*job)(void));
_Noreturn void scratch_give_up(void);

// Zeroed, and resident only once it is touched.
void *scratch_take(size_t count, size_t item_bytes);

// TABLE_PUSH, for a table in scratch memory.
#define SCRATCH_PUSH(table, ...)                                                                   \
    do {                                                                                           \
        if (UNLIKELY((table).count == (table).capacity))                                           \
            (table).items = scratch_grow((table).items, &(table).capacity,                         \
                                         sizeof(__typeof__(*(table).items)));                      \
        (table).items[(table).count++] = (__VA_ARGS__);                                            \
    } while (0)

void *scratch_grow(const void *items, size_t *capacity, size_t item_bytes);

// word_map_claim, for a map in scratch memory.
WordEntry *scratch_map_claim(WordMap *map, uint64_t key, uintptr_t content);

// For making its keys.
static inline uint64_t pair_key(uint32_t first, uint32_t second) {
    return ((uint64_t)first + 1) << 32 | second;
}
