// A set of addresses that may claim too many, and that needs no lock to read. A zeroed one is
// empty.
//
// Its hash keeps neighbours together, so lookups follow the heap's own locality. Nearly all of them
// stop at the summary, which is small enough to stay in the cache.
#pragma once
#include "common/base/macros.h"

enum { FILTER_GROUPS = 1 << 18, FILTER_GROUP = 4, FILTER_COUNT_BITS = 4, FILTER_TOP = 15 };

typedef struct {
    uint32_t summary[FILTER_GROUPS / 32]; // a bit for each group of counts that are not all 0
    uint16_t groups[FILTER_GROUPS];       // a count that reaches the top stays there
} AddressFilter;

// A count serves 16 bytes of addresses.
static inline size_t filter_group(const void *address) {
    return (uintptr_t)address / 16 / FILTER_GROUP;
}

static inline unsigned filter_shift(const void *address) {
    return (uintptr_t)address / 16 % FILTER_GROUP * FILTER_COUNT_BITS;
}

static inline bool filter_may_have_neighbour(const AddressFilter *filter, const void *address) {
    size_t group = filter_group(address);
    const uint32_t *word = &filter->summary[group / 32 % COUNT_OF(filter->summary)];
    return __atomic_load_n(word, __ATOMIC_RELAXED) >> group % 32 & 1;
}

static inline unsigned filter_count(const AddressFilter *filter, const void *address) {
    const uint16_t *counts = &filter->groups[filter_group(address) % FILTER_GROUPS];
    return __atomic_load_n(counts, __ATOMIC_RELAXED) >> filter_shift(address) & FILTER_TOP;
}

// Adds an address, with 1, or removes it, with -1. One thread at a time.
static inline void filter_change(AddressFilter *filter, const void *address, int change) {
    if (filter_count(filter, address) == FILTER_TOP)
        return;
    size_t group = filter_group(address) % FILTER_GROUPS;
    uint16_t counts = (uint16_t)(filter->groups[group] + change * (1 << filter_shift(address)));
    uint32_t others = filter->summary[group / 32] & ~(1U << group % 32);
    __atomic_store_n(&filter->groups[group], counts, __ATOMIC_RELAXED);
    __atomic_store_n(&filter->summary[group / 32], others | (uint32_t)(counts != 0) << group % 32,
                     __ATOMIC_RELAXED);
}
