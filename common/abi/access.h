// Access tracking. Before a load or a store, code built with --track-access tests the block's byte
// of cria_access_filter. If that is not 0, native code fills in the words of MUTATOR_TOUCHED, and
// calls cria_touch, which preserves all but the scratch registers and the flags, needs no stack
// alignment, and is no safe point.
//
// A part whose length is not constant is reported by a call to C that allocates nothing:
//
//     cria_note_access(block, offset, length, manner)
//
// The last three are tagged integers, and only the manner's `is_write` and `unit` count.
#pragma once
#include "common/base/macros.h"

#define ACCESS_FILTER_BYTES (1 << 20)
#define ACCESS_FILTER_SHIFT 4 // a block's byte is at its address shifted by this, modulo the size

enum { TOUCHED_BLOCK, TOUCHED_INDEX, TOUCHED_MANNER, TOUCHED_WORDS };
enum { ACCESS_MOST_COUNT = (1 << 6) - 1, ACCESS_MOST_UNITS = (1 << 8) - 1 };

// What is known of an access when it is compiled.
typedef struct {
    bool is_write;
    bool has_index;         // a tagged integer, which is added to the start
    unsigned unit;          // in bytes, under 32; 0 for the whole block
    unsigned count;         // of the loads or stores that this stands for
    unsigned start, length; // in units
} AccessManner;

// It fits a tagged integer of any target.
static inline uint32_t access_pack(AccessManner manner) {
    return manner.is_write | (uint32_t)manner.has_index << 1 | manner.unit << 2 |
           manner.count << 7 | manner.start << 13 | manner.length << 21;
}

static inline AccessManner access_unpack(uint32_t bits) {
    return (AccessManner){bits & 1,
                          bits >> 1 & 1,
                          bits >> 2 & 31,
                          bits >> 7 & ACCESS_MOST_COUNT,
                          bits >> 13 & ACCESS_MOST_UNITS,
                          bits >> 21};
}
