#include "common/base/map.h"

static void grow(Arena *arena, Map *map) {
    Map larger = {.count = map->count, .capacity = MAX(2 * map->capacity, 8U)};
    larger.entries = ARENA_ARRAY(arena, MapEntry, larger.capacity);
    for (uint32_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            *map_probe(&larger, map->entries[i].key) = map->entries[i];
    *map = larger;
}

// Moves back the entries that probed past the hole, so that no tombstone is needed.
static void remove_entry(Map *map, MapEntry *entry) {
    uint32_t mask = map->capacity - 1, hole = (uint32_t)(entry - map->entries);
    for (uint32_t i = (hole + 1) & mask; map->entries[i].value; i = (i + 1) & mask) {
        if (((i - hash_home(map->entries[i].key, map->capacity)) & mask) >= ((i - hole) & mask)) {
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
            remove_entry(map, map_probe(map, key));
        return;
    }
    if (map->count >= map->capacity / 2)
        grow(arena, map);
    MapEntry *entry = map_probe(map, key);
    map->count += !entry->value;
    *entry = (MapEntry){key, (void *)value};
}

MapEntry *map_next(const Map *map, MapEntry *entry) {
    for (size_t i = entry ? (size_t)(entry - map->entries) + 1 : 0; i < map->capacity; i++)
        if (map->entries[i].value)
            return &map->entries[i];
    return NULL;
}
