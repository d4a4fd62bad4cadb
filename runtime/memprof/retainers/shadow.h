// A walk's note on each block: a cell for each slot of the major heap's pages, and elsewhere one
// for every two words of address space that blocks lie in. It writes nothing to the heap, so a
// snapshot copies no page for it. It lasts as long as the walk.
#pragma once
#include "runtime/gc/heap.h"

// 0 until the walk sets it. Its lowest bit must be cell_parity of the block.
typedef uint32_t Cell;

enum {
    CELL_SPAN = 2 * sizeof(value), // the least that a block takes
    REGION_SLOTS = sizeof(value) == 8 ? 1 << 16 : 1 << 11,
};

// The cells of PAGE_BYTES of address space.
typedef struct {
    Cell *cells;         // NULL until a block there is met
    uint32_t reciprocal; // 2^32 over `span`, rounded up
    uint32_t span;       // the bytes that each stands for
} Patch;

// The patches of CHUNK_BYTES of address space.
typedef struct {
    uintptr_t key; // 1 + its address over CHUNK_BYTES; 0 in an empty slot
    Patch *patches;
} Region;

// A hash table. Neighbouring regions have neighbouring slots.
extern Region *shadow_regions;

void shadow_begin(void);

// The block's patch, which it makes if there is none.
const Patch *shadow_make_patch(value block);

static inline Cell cell_parity(value block) {
    return (uintptr_t)block / sizeof(value) % 2;
}

static inline Cell *patch_cell(const Patch *patch, value block) {
    return patch->cells + ((uint64_t)((uintptr_t)block % PAGE_BYTES) * patch->reciprocal >> 32);
}

static inline Cell *shadow_cell(value block) {
    uintptr_t key = (uintptr_t)block / CHUNK_BYTES + 1;
    const Region *home = &shadow_regions[key % REGION_SLOTS];
    bool is_known = home->key == key && home->patches[page_number(block)].cells;
    return patch_cell(
        LIKELY(is_known) ? &home->patches[page_number(block)] : shadow_make_patch(block), block);
}

// 0 for a block that the walk has not met.
Cell shadow_peek(value block);

typedef void CellVisitor(value block, Cell *cell);

// Visits the blocks whose cells have any of these bits, in order of address within a region. The
// visitor may change cells.
void shadow_each(Cell bits, CellVisitor *visit);
