// The jump replaces one instruction, so nothing can branch into the middle of it.
#include "profiler/preload/detours.h"

#include <string.h>

enum { SIXTH_ARGUMENT = 5, SCRATCH = 16, PAGE_BITS = 12 };

#define LANDING_PAD UINT32_C(0xD503245F) // bti c
#define BRANCH_TO_SCRATCH (UINT32_C(0xD61F0000) | SCRATCH << 5)

static intptr_t signed_field(uint32_t instruction, unsigned lowest, unsigned width) {
    return (int32_t)(instruction << (32 - lowest - width)) >> (32 - width);
}

static uint32_t branch(const uint32_t *from, const void *to) {
    return UINT32_C(0x14000000) | ((uint32_t)((const uint32_t *)to - from) & 0x3FFFFFF);
}

// Loads the word that lies so many instructions further on.
static uint32_t load_literal(unsigned target, unsigned distance) {
    return UINT32_C(0x58000000) | distance << 5 | target;
}

// The width of the offset, from bit 5, of b.cond, cbz, tbz and their like; or 0.
static unsigned conditional_width(uint32_t instruction) {
    if ((instruction & 0xFF000000) == 0x54000000 || (instruction & 0x7E000000) == 0x34000000)
        return 19;
    return (instruction & 0x7E000000) == 0x36000000 ? 14 : 0;
}

// The branch back comes second, and what the moved instruction needs third.
static bool move(uint32_t *to, const uint32_t *from) {
    uint32_t instruction = *from;
    unsigned width = conditional_width(instruction);
    to[0] = instruction;
    to[1] = branch(to + 1, from + 1);
    if (width) {
        to[0] = (instruction & ~(((UINT32_C(1) << width) - 1) << 5)) | 2 << 5;
        to[2] = branch(to + 2, from + signed_field(instruction, 5, width));
    } else if ((instruction & 0xFC000000) == 0x14000000) {
        to[0] = branch(to, from + signed_field(instruction, 0, 26));
    } else if ((instruction & 0x1F000000) == 0x10000000) { // adr, or with the top bit adrp
        unsigned shift = instruction >> 31 ? PAGE_BITS : 0;
        intptr_t offset = signed_field(instruction, 5, 19) * 4 + (instruction >> 29 & 3);
        uintptr_t address = (((uintptr_t)from >> shift) + (uintptr_t)offset) << shift;
        to[0] = load_literal(instruction & 31, 2);
        memcpy(to + 2, &address, sizeof address);
    }
    bool is_call = (instruction & 0xFC000000) == 0x94000000;
    return !is_call && (instruction & 0x3B000000) != 0x18000000; // or a load of a literal
}

bool detour_prepare(Detour *detour, uint8_t *function, size_t length, const void *wrapper,
                    const void *argument) {
    uint32_t *place = (uint32_t *)function;
    place += *place == LANDING_PAD && length > sizeof *place;
    *detour = (Detour){.place = (uint8_t *)place, .jump_length = sizeof *place};
    const uint32_t entry[] = {load_literal(SIXTH_ARGUMENT, 4), load_literal(SCRATCH, 5),
                              BRANCH_TO_SCRATCH, 0};
    const void *literals[] = {argument, wrapper};
    memcpy(mempcpy(detour->entry, entry, sizeof entry), literals, sizeof literals);
    uint32_t jump = branch(place, detour->entry);
    memcpy(detour->jump, &jump, sizeof jump);
    return move((uint32_t *)detour->original, place);
}
