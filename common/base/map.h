// Hash maps in an arena, from a word (a number, or a pointer by identity) to a pointer. A zeroed
// Map is empty and ready. A NULL value means absent, so storing NULL removes a key.
//
// The order of MAP_EACH depends on addresses: sort before anything reaches the output.
#pragma once
#include "common/base/arena.h"
#include "common/base/hash.h"

typedef struct {
    uint64_t key;
    void *value;
} MapEntry;

typedef struct {
    MapEntry *entries;
    uint32_t count, capacity; // the capacity is 0 or a power of two
} Map;

#define MAP_EACH(entry, map)                                                                       \
    for (MapEntry *entry = map_next(map, NULL); entry; entry = map_next(map, entry))

// The entry that has the key, or the free one where it belongs. The map must have a capacity.
static inline MapEntry *map_probe(const Map *map, uint64_t key) {
    size_t index = hash_home(key, map->capacity);
    while (map->entries[index].value && map->entries[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->entries[index];
}

static inline void *map_get_int(const Map *map, uint64_t key) {
    return map->count > 0 ? map_probe(map, key)->value : NULL;
}

void map_put_int(Arena *arena, Map *map, uint64_t key, const void *value);

// The entry after `entry`, or the first if that is NULL; NULL at the end.
MapEntry *map_next(const Map *map, MapEntry *entry);

static inline void *map_get(const Map *map, const void *key) {
    return map_get_int(map, (uintptr_t)key);
}

static inline void map_put(Arena *arena, Map *map, const void *key, const void *value) {
    map_put_int(arena, map, (uintptr_t)key, value);
}
