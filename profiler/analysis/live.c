#include "profiler/analysis/live.h"

#include <stdlib.h>

static uint32_t *chain_of(LiveTable *table, uint64_t id) {
    return &table->chains[id & (table->capacity - 1)];
}

static void link_slot(LiveTable *table, uint32_t index) {
    uint32_t *chain = chain_of(table, table->old[index].id);
    table->next[index] = *chain;
    *chain = index;
}

// No slot is free, or there would be no need to grow.
static void grow(LiveTable *table) {
    if (table->capacity > UINT32_MAX / 2)
        out_of_memory();
    table->capacity = MAX(table->capacity * 2, 4096U);
    table->used = MAX(table->used, 1U);
    table->old = array_resize(table->old, table->capacity, sizeof(Live));
    table->next = array_resize(table->next, table->capacity, sizeof(uint32_t));
    table->chains = array_resize(table->chains, table->capacity, sizeof(uint32_t));
    memset(table->chains, 0, table->capacity * sizeof(uint32_t));
    table->old[0].origin = NULL;
    for (uint32_t i = 1; i < table->used; i++)
        link_slot(table, i);
}

void live_keep_old(LiveTable *table, const Live *live) {
    uint32_t index = table->first_free;
    if (index) {
        table->first_free = table->next[index];
    } else {
        if (table->used == table->capacity)
            grow(table);
        index = table->used++;
    }
    table->old[index] = *live;
    link_slot(table, index);
}

Live *live_find_old(LiveTable *table, uint64_t id) {
    uint32_t index = table->capacity ? *chain_of(table, id) : 0;
    while (index && table->old[index].id != id)
        index = table->next[index];
    return index ? &table->old[index] : NULL;
}

void live_remove_old(LiveTable *table, Live *live) {
    uint32_t index = (uint32_t)(live - table->old);
    uint32_t *link = chain_of(table, live->id);
    while (*link != index)
        link = &table->next[*link];
    *link = table->next[index];
    table->next[index] = table->first_free;
    table->first_free = index;
}

Live *live_next(LiveTable *table, size_t *position) {
    while (*position < (size_t)LIVE_RING + table->used) {
        size_t at = (*position)++;
        Live *live = at < LIVE_RING ? &table->ring[at] : &table->old[at - LIVE_RING];
        if (live->origin)
            return live;
    }
    return NULL;
}

void live_table_free(LiveTable *table) {
    free(table->old);
    free(table->next);
    free(table->chains);
}
