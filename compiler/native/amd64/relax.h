// The code of one function, while the lengths of its jumps are still open. Bytes whose length is
// known lie end to end, and a gap stands for each jump to a label and each alignment between them.
#pragma once
#include "compiler/native/target.h"

// A place in that code: so many of the bytes, and so many of the gaps, come before it.
typedef struct {
    uint32_t bytes, gaps;
} Spot;

enum { GAP_JUMP = 16, GAP_ALIGNMENT }; // the numbers before these are conditions of jumps

typedef struct {
    uint32_t bytes;  // before it
    uint32_t total;  // length of the gaps up to this one, and with it
    uint32_t target; // an index in `labels`, or the most padding that is worth adding
    uint8_t kind, length;
} Gap;

typedef struct {
    Buffer bytes;
    VEC(Gap) gaps;
    VEC(Spot) labels;
    uint32_t start; // in its section, once it is placed
} OpenCode;

// A function starts a cache line, so that its speed does not depend on what lies before it.
enum { CODE_ALIGNMENT = 16, FUNCTION_ALIGNMENT = 64 };

static inline Spot relax_here(const OpenCode *code) {
    return (Spot){(uint32_t)code->bytes.length, code->gaps.count};
}

// Makes each jump as short as it can be, and adds the code to `section`, at an aligned offset.
void relax_place(OpenCode *code, Buffer *section);

// The offset in the section, once the code is placed.
static inline uint32_t relax_offset(const OpenCode *code, Spot spot) {
    return code->start + spot.bytes + (spot.gaps > 0 ? code->gaps.items[spot.gaps - 1].total : 0);
}
