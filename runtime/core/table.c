#include "runtime/core/table.h"
#include <caml/misc.h>

enum { FIRST_CAPACITY = 16, SMALL_CAPACITY = 4096 };

void *table_grow(void *items, size_t *capacity, size_t total, size_t item_bytes) {
    *capacity = MAX(MAX(total, 2 * *capacity), FIRST_CAPACITY);
    void *grown = reallocarray(items, *capacity, item_bytes);
    if (!grown)
        caml_fatal_error("out of memory");
    return grown;
}

void *table_zeroed(size_t count, size_t item_bytes) {
    void *memory = calloc(MAX(count, 1), item_bytes);
    if (!memory)
        caml_fatal_error("out of memory");
    return memory;
}

// A small map grows faster, since moving its entries costs more than its room does.
void word_map_grow(WordMap *map) {
    WordMap old = *map;
    map->capacity = MAX((old.capacity < SMALL_CAPACITY ? 4 : 2) * old.capacity, FIRST_CAPACITY);
    map->entries = table_zeroed(map->capacity, sizeof(WordEntry));
    map->count = 0;
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key != 0)
            word_map_claim(map, old.entries[i].key, old.entries[i].content);
    free(old.entries);
}

void word_map_set(WordMap *map, uint64_t key, uintptr_t content) {
    WordEntry *entry = word_map_find(map, key); // Changing an entry never moves the others.
    (entry ? entry : word_map_claim(map, key, content))->content = content;
}

// The entries that follow move back into the hole when that is still on their way from home.
void word_map_remove(WordMap *map, uint64_t key) {
    WordEntry *entry = word_map_find(map, key);
    if (!entry)
        return;
    size_t mask = map->capacity - 1, hole = (size_t)(entry - map->entries);
    for (size_t i = (hole + 1) & mask; map->entries[i].key != 0; i = (i + 1) & mask) {
        size_t from_home = (i - word_map_home(map, map->entries[i].key)) & mask;
        if (from_home >= ((i - hole) & mask)) {
            map->entries[hole] = map->entries[i];
            hole = i;
        }
    }
    map->entries[hole].key = 0;
    map->count--;
}

void word_map_free(WordMap *map) {
    free(map->entries);
    *map = (WordMap){0};
}
