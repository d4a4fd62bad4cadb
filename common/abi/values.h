// How values lie in memory, on every target. All sizes are in target words.
//
// An integer n is the word 2n + 1. Anything else points to the first field of a block, which
// follows its header:
//
//     64-bit   | size: 38 | shape: 16 | colour: 2 | tag: 8 |
//     32-bit   | size: 22             | colour: 2 | tag: 8 |
//
// The shape names the block's fields for the profiler (program.h); 0 means none. Obj, compare,
// hash and Marshal ignore it. It lies under the size so that the size is one shift away, and
// so that the header of a small block fits a 32-bit immediate.
//
// A closure is [code, arity, captured values...], where the arity is a tagged integer and the
// code takes exactly that many arguments. The collector skips field 0. No pointer leads to the
// inside of a block: each function of a recursive group has its own closure. Only a C stub makes
// closures in OCaml's layout, with others inside them; they have a colour of their own.
#pragma once

#define HEADER_COLOUR_SHIFT 8
#define HEADER_SHAPE_SHIFT 10
#define HEADER_SHAPE_BITS(word_bytes) ((word_bytes) == 8 ? 16 : 0)
#define HEADER_SIZE_SHIFT(word_bytes) (HEADER_SHAPE_SHIFT + HEADER_SHAPE_BITS(word_bytes))
#define REFERENCE_SIZE_SHIFT 10 // in OCaml's own headers, which are what the hash mixes

// Emitted code writes the first colour on young blocks, and the second on blocks that lie in the
// executable. Those are never marked, moved or scanned, so they point only to each other.
#define COLOUR_YOUNG 0
#define COLOUR_STATIC 3

// The largest block of the minor heap, in fields.
#define MAX_YOUNG_FIELDS 256

#define CLOSURE_CODE_FIELD 0
#define CLOSURE_ARITY_FIELD 1
#define CLOSURE_FIRST_CAPTURE 2

// A custom block starts with its operations. A boxed integer follows them at once, and so does a
// Bigarray's description: data, number of dimensions, flags, proxy, dimensions.
#define CUSTOM_DATA_FIELD 1
#define BIGARRAY_DATA_FIELD 1
#define BIGARRAY_FIRST_DIMENSION_FIELD 5

#ifndef __ASSEMBLER__
#include <stdint.h>

enum {
    TAG_LAST_CONSTRUCTOR = 243,
    TAG_FORCING = 244,
    TAG_CONTINUATION = 245,
    TAG_LAZY = 246,
    TAG_CLOSURE = 247,
    TAG_OBJECT = 248,
    TAG_INFIX = 249, // only inside a closure that a C stub has made
    TAG_FORWARD = 250,
    TAG_ABSTRACT = 251, // from here on, fields are not values
    TAG_STRING = 252,
    TAG_FLOAT = 253,
    TAG_FLOAT_ARRAY = 254,
    TAG_CUSTOM = 255,
};

static inline uint64_t abi_header(unsigned word_bytes, uint64_t fields, unsigned shape,
                                  unsigned colour, unsigned tag) {
    uint64_t shape_bits = word_bytes == 8 ? (uint64_t)shape << HEADER_SHAPE_SHIFT : 0;
    return fields << HEADER_SIZE_SHIFT(word_bytes) | shape_bits | colour << HEADER_COLOUR_SHIFT |
           tag;
}
#endif
