#include "profiler/analysis/pairs.h"

#include "common/base/hash.h"

#include <stdlib.h>
#include <string.h>

enum { LOOK_AHEAD = 16 };

void *array_resize(void *items, size_t count, size_t item_size) {
    void *resized = reallocarray(items, MAX(count, 1U), item_size);
    if (!resized)
        out_of_memory();
    return resized;
}

static uint32_t *home_of(const Pairs *pairs, Pair pair) {
    uint64_t hash = hash_add(0, (uint64_t)pair.first << 32 | pair.second);
    return &pairs->slots[hash_home(hash, pairs->slot_count)];
}

static uint32_t *next_slot(const Pairs *pairs, uint32_t *slot) {
    return slot + 1 < pairs->slots + pairs->slot_count ? slot + 1 : pairs->slots;
}

void pairs_reindex(Pairs *pairs) {
    memset(pairs->slots, 0, pairs->slot_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < pairs->count; i++) {
        if (i + LOOK_AHEAD < pairs->count)
            __builtin_prefetch(home_of(pairs, pairs->items[i + LOOK_AHEAD]), 1);
        uint32_t *slot = home_of(pairs, pairs->items[i]);
        while (*slot)
            slot = next_slot(pairs, slot);
        *slot = i + 1;
    }
}

static void grow(Pairs *pairs) {
    if (pairs->slot_count > UINT32_MAX / 2)
        out_of_memory();
    pairs->slot_count = MAX(pairs->slot_count * 2, 64U);
    pairs->items = array_resize(pairs->items, pairs->slot_count / 2, sizeof(Pair));
    pairs->slots = array_resize(pairs->slots, pairs->slot_count, sizeof(uint32_t));
    pairs_reindex(pairs);
}

uint32_t pairs_number(Pairs *pairs, uint32_t first, uint32_t second) {
    if (UNLIKELY(pairs->count == pairs->slot_count / 2))
        grow(pairs);
    Pair pair = {first, second};
    uint32_t *slot = home_of(pairs, pair);
    while (*slot && memcmp(&pairs->items[*slot - 1], &pair, sizeof pair) != 0)
        slot = next_slot(pairs, slot);
    if (!*slot) {
        pairs->items[pairs->count++] = pair;
        *slot = pairs->count;
    }
    return *slot - 1;
}

void pairs_free(Pairs *pairs) {
    free(pairs->items);
    free(pairs->slots);
    *pairs = (Pairs){0};
}
