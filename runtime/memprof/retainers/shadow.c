#include "runtime/memprof/retainers/shadow.h"
#include "runtime/memprof/host/scratch.h"

enum { GROUP_CELLS = 16 };

Region *shadow_regions;

static TABLE(Region) in_use;

// The slot that has the region, or would have it.
static Region *slot_of(uintptr_t address) {
    uintptr_t key = address / CHUNK_BYTES + 1;
    size_t slot = key % REGION_SLOTS;
    while (shadow_regions[slot].key != 0 && shadow_regions[slot].key != key)
        slot = (slot + 1) % REGION_SLOTS;
    return &shadow_regions[slot];
}

static Patch *patches_around(uintptr_t address) {
    Region *region = slot_of(address);
    if (region->key == 0) {
        if (in_use.count == REGION_SLOTS - 1)
            scratch_give_up();
        *region = (Region){address / CHUNK_BYTES + 1, scratch_take(CHUNK_PAGES, sizeof(Patch))};
        SCRATCH_PUSH(in_use, *region);
    }
    return region->patches;
}

void shadow_begin(void) {
    shadow_regions = scratch_take(REGION_SLOTS, sizeof(Region));
    in_use = (__typeof__(in_use)){0};
    for (size_t i = 0; i < major_heap.chunks.count; i++) {
        const Chunk *chunk = major_heap.chunks.items[i];
        Patch *patches = patches_around((uintptr_t)chunk);
        for (size_t page = CHUNK_FIRST_PAGE; page < CHUNK_PAGES; page++)
            if (!bitmap_has(chunk->free, page))
                patches[page].span =
                    (uint32_t)major_heap.classes[chunk->pages[page].size_class].slot_bytes;
    }
}

// Whole groups.
static size_t cell_count(const Patch *patch) {
    size_t count = (PAGE_BYTES + patch->span - 1) / patch->span;
    return count + -count % GROUP_CELLS;
}

const Patch *shadow_make_patch(value block) {
    Patch *patch = &patches_around((uintptr_t)block)[page_number(block)];
    if (!patch->cells) {
        patch->span = MAX(patch->span, (uint32_t)CELL_SPAN);
        patch->reciprocal = UINT32_MAX / patch->span + 1;
        patch->cells = scratch_take(cell_count(patch), sizeof(Cell));
    }
    return patch;
}

Cell shadow_peek(value block) {
    const Patch *patches = slot_of((uintptr_t)block)->patches;
    const Patch *patch = patches ? &patches[page_number(block)] : NULL;
    return patch && patch->cells ? *patch_cell(patch, block) : 0;
}

static bool has_any(const Cell *group, Cell bits) {
    Cell all = 0;
    for (size_t i = 0; i < GROUP_CELLS; i++)
        all |= group[i];
    return all & bits;
}

// A slot's block starts after its header. Elsewhere a block starts at either word of its span.
static void visit_patch(const Patch *patch, uintptr_t start, Cell bits, CellVisitor *visit) {
    for (size_t group = 0, count = cell_count(patch); group < count; group += GROUP_CELLS) {
        if (!has_any(patch->cells + group, bits))
            continue;
        for (size_t index = group; index < group + GROUP_CELLS; index++) {
            Cell *cell = &patch->cells[index];
            size_t words_in = patch->span == CELL_SPAN ? *cell % 2 : 1;
            if (*cell & bits)
                visit((value)(start + index * patch->span + Bsize_wsize(words_in)), cell);
        }
    }
}

void shadow_each(Cell bits, CellVisitor *visit) {
    for (size_t i = 0; i < in_use.count; i++) {
        Region region = in_use.items[i];
        for (size_t page = 0; page < CHUNK_PAGES; page++)
            if (region.patches[page].cells)
                visit_patch(&region.patches[page],
                            (region.key - 1) * CHUNK_BYTES + page * PAGE_BYTES, bits, visit);
    }
}
