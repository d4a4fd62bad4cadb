#include "common/base/map.h"

#include "common/base/hash.h"

static uint32_t home_of(const Map *map, uint64_t key) {
    return (uint32_t)hash_home(key, map->capacity);
}

// The entry that has the key, or the free one where it belongs.
static MapEntry *probe(const Map *map, uint64_t key) {
    uint32_t index = home_of(map, key);
    while (map->entries[index].value && map->entries[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->entries[index];
}

void *map_get_int(const Map *map, uint64_t key) {
    return map->count > 0 ? probe(map, key)->value : NULL;
}

static void grow(Arena *arena, Map *map) {
    Map larger = {.count = map->count, .capacity = MAX(2 * map->capacity, 8U)};
    larger.entries = ARENA_ARRAY(arena, MapEntry, larger.capacity);
    MAP_EACH (entry, map)
        *probe(&larger, entry->key) = *entry;
    *map = larger;
}

// Moves back the entries that probed past the hole, so that no tombstone is needed.
static void remove_entry(Map *map, MapEntry *entry) {
    uint32_t mask = map->capacity - 1, hole = (uint32_t)(entry - map->entries);
    for (uint32_t i = (hole + 1) & mask; map->entries[i].value; i = (i + 1) & mask) {
        if (((i - home_of(map, map->entries[i].key)) & mask) >= ((i - hole) & mask)) {
            map->entries[hole] = map->entries[i];
            hole = i;
        }
    }
    map->entries[hole].value = NULL;
    map->count--;
}

void map_put_int(Arena *arena, Map *map, uint64_t key, const void *value) {
    if (!value) {
        if (map_get_int(map, key))
            remove_entry(map, probe(map, key));
        return;
    }
    if (map->count >= map->capacity / 2)
        grow(arena, map);
    MapEntry *entry = probe(map, key);
    map->count += !entry->value;
    *entry = (MapEntry){key, (void *)value};
}

MapEntry *map_next(const Map *map, MapEntry *entry) {
    for (size_t i = entry ? (size_t)(entry - map->entries) + 1 : 0; i < map->capacity; i++)
        if (map->entries[i].value)
            return &map->entries[i];
    return NULL;
}
