// The minor heap. Blocks are allocated downwards from its top, and a collection moves all that are
// live to the major heap. One that has moved has 0 for its header, and its new address in field 0.
#pragma once
#include "runtime/core/mutator.h"

typedef struct {
    value *floor, *top;     // the part in use, of the range that counts as young
    uint64_t earlier_words; // allocated before the last collection
    uint64_t promoted_words, collections;
    bool requested; // something other than a full heap calls for a collection
} MinorHeap;

extern MinorHeap minor_heap;

// Sets the size, of a heap that is empty. With 0, it follows how much survives.
void minor_set_size(uintnat words);

// The size as Gc.get gives it, which for a heap that sizes itself is its usual one.
uintnat minor_nominal_size(void);

void minor_collect(void);

// Asks for a collection at the next safe point.
void minor_request(void);

// Makes sure that the major heap can take what the next two collections promote.
bool minor_reserve_room(void);

// During a collection: moves the block that a root points to, and all that it reaches.
void minor_promote(value *root);

// During a collection, once all is promoted: what has become of a value, or 0 if it is dead.
static inline value minor_survivor(value v) {
    if (!is_young_block(v))
        return v;
    return block_forwarding(v);
}

static inline bool minor_is_empty(void) {
    return this_mutator->young_pointer == minor_heap.top;
}

static inline uintnat minor_size(void) {
    return (uintnat)(minor_heap.top - minor_heap.floor);
}

static inline uint64_t minor_allocated_words(void) {
    return minor_heap.earlier_words + (uint64_t)(minor_heap.top - this_mutator->young_pointer);
}
