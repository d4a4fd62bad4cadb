#include "runtime/memprof/retainers/shadow.h"
#include "runtime/memprof/host/scratch.h"

enum { REGION_CELLS = REGION_BYTES / CELL_SPAN, GROUP_CELLS = 16 };

Region *shadow_regions;

static TABLE(Region) in_use;

void shadow_begin(void) {
    shadow_regions = scratch_take(REGION_SLOTS, sizeof(Region));
    in_use = (__typeof__(in_use)){0};
}

Cell *shadow_search(uintptr_t number, bool makes) {
    size_t slot = number % REGION_SLOTS;
    for (; shadow_regions[slot].cells; slot = (slot + 1) % REGION_SLOTS)
        if (shadow_regions[slot].number == number)
            return shadow_regions[slot].cells;
    if (!makes)
        return NULL;
    if (in_use.count == REGION_SLOTS - 1)
        scratch_give_up();
    shadow_regions[slot] = (Region){number, scratch_take(REGION_CELLS, sizeof(Cell))};
    SCRATCH_PUSH(in_use, shadow_regions[slot]);
    return shadow_regions[slot].cells;
}

static bool has_any(const Cell *group, Cell bits) {
    Cell all = 0;
    for (size_t i = 0; i < GROUP_CELLS; i++)
        all |= group[i];
    return all & bits;
}

void shadow_each(Cell bits, void (*visit)(value block, Cell *cell)) {
    for (size_t i = 0; i < in_use.count; i++) {
        Region region = in_use.items[i];
        for (size_t group = 0; group < REGION_CELLS; group += GROUP_CELLS) {
            if (!has_any(region.cells + group, bits))
                continue;
            for (size_t index = group; index < group + GROUP_CELLS; index++) {
                Cell *cell = &region.cells[index];
                if (*cell & bits)
                    visit((value)(region.number * REGION_BYTES + index * CELL_SPAN +
                                  *cell % 2 * sizeof(value)),
                          cell);
            }
        }
    }
}
