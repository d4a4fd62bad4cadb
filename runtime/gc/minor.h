// The minor heap: one range of addresses, of which each domain has a slice. Blocks are allocated
// downwards from the top of a slice. All domains collect together, and move every block that is
// live to the major heap. One that has moved has 0 for its header, and its new address in field 0.
#pragma once
#include "runtime/core/world.h"

typedef struct {
    size_t slice_bytes, slice_count;
    // Of all domains, up to the last collection.
    uint64_t earlier_words, promoted_words, collections;
} MinorHeap;

extern MinorHeap minor_heap;

// These need the world stopped, and may collect.

bool minor_open_slice(Domain *domain); // false if there is no memory
void minor_close_slice(Domain *domain);
void minor_collect(void);

// Sets the size of the caller's slice. With 0, it follows how much survives.
void minor_set_size(uintnat words);

// Makes sure that the major heap can take what the next two collections promote.
bool minor_reserve_room(void);

// These need it stopped too, and are of all slices.

bool minor_is_empty(void);
uintnat minor_total_size(void);
uint64_t minor_total_words(void); // allocated so far

// The rest is of the caller's slice.

// The size as Gc.get gives it, which for a slice that sizes itself is its usual one.
uintnat minor_nominal_size(void);

// Asks for a collection at the next safe point.
void minor_request(void);

static inline uintnat minor_size(void) {
    return (uintnat)(domain_self()->minor.top - domain_self()->minor.floor);
}

static inline uintnat minor_used_words(const Domain *domain) {
    return (uintnat)(domain->minor.top - domain->mutator.young_pointer);
}

static inline uint64_t minor_allocated_words(void) {
    return domain_self()->minor.earlier_words + minor_used_words(domain_self());
}

// The domain whose slice has a young block.
Domain *minor_owner(value block);

// During a collection, once all is promoted: what has become of a value, or 0 if it is dead.
static inline value minor_survivor(value v) {
    if (!is_young_block(v))
        return v;
    return block_forwarding(v);
}
