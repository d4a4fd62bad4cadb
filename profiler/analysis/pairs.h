// Numbers pairs of integers 0, 1, 2... in order of first appearance. With (parent, label) pairs it
// is a compact tree in which parents come before their children. A zeroed Pairs is empty and ready.
#pragma once
#include "common/base/macros.h"

typedef struct {
    uint32_t first, second;
} Pair;

typedef struct {
    Pair *items;
    uint32_t count;
    uint32_t *slots; // a pair's number plus one, or 0
    uint32_t slot_count;
} Pairs;

// A new pair gets the number that `count` had before the call.
uint32_t pairs_number(Pairs *pairs, uint32_t first, uint32_t second);
void pairs_free(Pairs *pairs);

// After the caller has changed or dropped items.
void pairs_reindex(Pairs *pairs);

// Gives an empty tree its root, number 0.
static inline void pairs_add_root(Pairs *pairs) {
    pairs_number(pairs, UINT32_MAX, UINT32_MAX);
}

// realloc for arrays, which exits rather than fail.
void *array_resize(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));
