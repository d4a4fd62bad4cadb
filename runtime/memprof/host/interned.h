// Tables in scratch memory (scratch.h) that hold each item once, so that a number stands for it.
#pragma once
#include "common/base/hash.h"
#include "runtime/memprof/host/scratch.h"
#include <string.h>

// Beside a TABLE. A zeroed one is empty.
typedef struct {
    uint32_t *slots; // 1 + the number of an item, or 0
    size_t capacity;
} InternIndex;

// An item is known by its first `key_bytes`, a multiple of 4 with no padding.
typedef struct {
    const char *items;
    size_t count, item_bytes, key_bytes;
} InternItems;

static inline uint32_t *intern_slot(const InternIndex *index, InternItems table, const void *key) {
    uint64_t hash = 0;
    for (size_t at = 0; at < table.key_bytes; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)key + at, MIN(sizeof word, table.key_bytes - at));
        hash = hash_add(hash, word);
    }
    for (size_t place = (size_t)(hash >> 32);; place++) {
        uint32_t *slot = &index->slots[place & (index->capacity - 1)];
        if (*slot == 0 ||
            memcmp(table.items + (*slot - 1) * table.item_bytes, key, table.key_bytes) == 0)
            return slot;
    }
}

void intern_grow(InternIndex *index, InternItems table);

// The number of the item that has this key. If that is `table.count`, the caller must add it.
static inline uint32_t intern_number(InternIndex *index, InternItems table, const void *key) {
    if (UNLIKELY(2 * table.count >= index->capacity))
        intern_grow(index, table);
    uint32_t *slot = intern_slot(index, table, key);
    if (*slot == 0)
        *slot = (uint32_t)table.count + 1;
    return *slot - 1;
}

#define INTERN_NUMBER(index, table, key_bytes, key)                                                \
    intern_number(index,                                                                           \
                  (InternItems){(const char *)(table).items, (table).count, sizeof *(table).items, \
                                key_bytes},                                                        \
                  key)
