// A set of addresses that may claim too many, and that needs no lock to read. A zeroed one is
// empty.
//
// Its hash keeps neighbours together, so lookups follow the heap's own locality. Nearly all of them
// stop at the summary, which is small enough to stay in the cache.
#pragma once
#include "common/base/macros.h"

#include <string.h>

enum { FILTER_SIZE = 1 << 20, FILTER_GROUP = 4 };

typedef struct {
    uint32_t summary[FILTER_SIZE / FILTER_GROUP / 32]; // a bit for each group of counts not all 0
    uint8_t counts[FILTER_SIZE];                       // one that reaches the top stays there
} AddressFilter;

static inline size_t filter_hash(const void *address) {
    return ((uintptr_t)address >> 4) % FILTER_SIZE;
}

static inline bool filter_may_have_neighbour(const AddressFilter *filter, const void *address) {
    size_t group = ((uintptr_t)address >> 4) / FILTER_GROUP;
    const uint32_t *word = &filter->summary[group / 32 % COUNT_OF(filter->summary)];
    return __atomic_load_n(word, __ATOMIC_RELAXED) >> group % 32 & 1;
}

static inline bool filter_may_have(const AddressFilter *filter, const void *address) {
    return __atomic_load_n(&filter->counts[filter_hash(address)], __ATOMIC_RELAXED);
}

// Adds an address, with 1, or removes it, with -1. One thread at a time.
static inline void filter_change(AddressFilter *filter, const void *address, int change) {
    size_t hash = filter_hash(address), group = hash / FILTER_GROUP;
    if (filter->counts[hash] != UINT8_MAX)
        __atomic_store_n(&filter->counts[hash], (uint8_t)(filter->counts[hash] + change),
                         __ATOMIC_RELAXED);
    uint32_t counts, others = filter->summary[group / 32] & ~(1U << group % 32);
    memcpy(&counts, &filter->counts[group * FILTER_GROUP], sizeof counts);
    __atomic_store_n(&filter->summary[group / 32], others | (uint32_t)(counts != 0) << group % 32,
                     __ATOMIC_RELAXED);
}
