// Growable arrays on the C heap, for the runtime's own bookkeeping. A zeroed one is empty.
#pragma once
#include "common/base/hash.h"

#define TABLE(type)                                                                                \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

// Makes room for `total` items. The collector cannot go on without its tables, so failure is fatal.
#define TABLE_RESERVE(table, total)                                                                \
    do {                                                                                           \
        if (UNLIKELY((total) > (table).capacity))                                                  \
            (table).items = table_grow((table).items, &(table).capacity, total,                    \
                                       sizeof(__typeof__(*(table).items)));                        \
    } while (0)

#define TABLE_PUSH(table, ...)                                                                     \
    do {                                                                                           \
        TABLE_RESERVE(table, (table).count + 1);                                                   \
        (table).items[(table).count++] = (__VA_ARGS__);                                            \
    } while (0)

#define TABLE_FREE(table)                                                                          \
    (free((table).items), (table).items = NULL, (table).count = (table).capacity = 0)

void *table_grow(void *items, size_t *capacity, size_t total, size_t item_bytes);

// Zeroed memory; failure is fatal.
void *table_zeroed(size_t count, size_t item_bytes);

// A hash table from keys other than 0 to words. A zeroed one is empty.
typedef struct {
    uint64_t key;
    uintptr_t content;
} WordEntry;

typedef struct {
    WordEntry *entries; // `capacity` of them; those not in use have key 0
    size_t count, capacity;
} WordMap;

static inline size_t word_map_home(const WordMap *map, uint64_t key) {
    return hash_home(key, map->capacity);
}

// The key's entry, or NULL. It stays put until the map next changes.
static inline WordEntry *word_map_find(const WordMap *map, uint64_t key) {
    if (map->count == 0)
        return NULL;
    size_t index = word_map_home(map, key);
    for (; map->entries[index].key != key; index = (index + 1) & (map->capacity - 1))
        if (map->entries[index].key == 0)
            return NULL;
    return &map->entries[index];
}

void word_map_grow(WordMap *map);

// The key's entry, which is added with `content` if there is none.
static inline WordEntry *word_map_claim(WordMap *map, uint64_t key, uintptr_t content) {
    if (2 * map->count >= map->capacity)
        word_map_grow(map);
    size_t index = word_map_home(map, key);
    for (; map->entries[index].key != 0; index = (index + 1) & (map->capacity - 1))
        if (map->entries[index].key == key)
            return &map->entries[index];
    map->entries[index] = (WordEntry){key, content};
    map->count++;
    return &map->entries[index];
}

void word_map_set(WordMap *map, uint64_t key, uintptr_t content);
void word_map_remove(WordMap *map, uint64_t key);
void word_map_free(WordMap *map);
