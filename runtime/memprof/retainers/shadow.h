// A walk's note on each block: one cell for every two words of address space that blocks lie in.
// It knows nothing of the collector's layout, and writes nothing to the heap, so a snapshot copies
// no page for it. It lasts as long as the walk.
#pragma once
#include "common/base/macros.h"
#include <caml/mlvalues.h>

// 0 until the walk sets it. Its lowest bit must be cell_parity of the block.
typedef uint32_t Cell;

enum {
    CELL_SPAN = 2 * sizeof(value), // the least that a block takes
    REGION_BYTES = 4 << 20,
    REGION_SLOTS = sizeof(value) == 8 ? 1 << 16 : 1 << 11,
};

typedef struct {
    uintptr_t number; // its address over REGION_BYTES
    Cell *cells;      // NULL in an empty slot
} Region;

// A hash table. Neighbouring regions have neighbouring slots.
extern Region *shadow_regions;

void shadow_begin(void);

// The region's cells. If it has none, makes them or gives NULL.
Cell *shadow_search(uintptr_t number, bool makes);

static inline Cell cell_parity(value block) {
    return (uintptr_t)block / sizeof(value) % 2;
}

static inline size_t cell_index(value block) {
    return (uintptr_t)block % REGION_BYTES / CELL_SPAN;
}

static inline const Region *shadow_home(value block) {
    return &shadow_regions[(uintptr_t)block / REGION_BYTES % REGION_SLOTS];
}

static inline Cell *shadow_cell(value block) {
    const Region *home = shadow_home(block);
    uintptr_t number = (uintptr_t)block / REGION_BYTES;
    bool is_home = home->number == number && home->cells;
    return (LIKELY(is_home) ? home->cells : shadow_search(number, true)) + cell_index(block);
}

// Unless it is inlined early, GCC takes a function that only prefetches for one with no effect.
static inline __attribute__((always_inline)) void shadow_prefetch(value block) {
    uintptr_t cells = (uintptr_t)shadow_home(block)->cells;
    __builtin_prefetch((const void *)(cells + cell_index(block) * sizeof(Cell)), 1);
}

static inline Cell shadow_peek(value block) {
    const Cell *cells = shadow_search((uintptr_t)block / REGION_BYTES, false);
    return cells ? cells[cell_index(block)] : 0;
}

// Visits the blocks whose cells have any of these bits, in order of address within a region. The
// visitor may change cells.
void shadow_each(Cell bits, void (*visit)(value block, Cell *cell));
