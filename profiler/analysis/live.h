// The live samples of a trace, by id.
//
// Ids are mostly consecutive and most samples die young, so a sample starts in a ring, at the slot
// that its id gives: births and deaths then sweep through memory in order. One that is still there
// when its slot comes round again moves to a hash table.
#pragma once
#include "profiler/analysis/profile.h"

enum { LIVE_RING = 1 << 15, LIVE_PREFETCH = 8 };

// A leak keeps millions of these, so what few samples have is in a note.
typedef struct {
    uint64_t id, born_time, born_clock;
    Origin *origin; // NULL in a free slot
    uint32_t length, samples;
    uint32_t note; // the ledger's
    uint16_t worker;
    uint8_t source : 4, slack : 4;
    bool promoted : 1, is_old : 1, is_carried : 1, is_outside : 1; // as in a Sample
} Live;

// A zeroed LiveTable is empty and ready.
typedef struct {
    Live ring[LIVE_RING];
    Live *old;
    uint32_t *next, *chains; // indices in `old`, where 0 is none; `next` also links the free slots
    uint32_t used, capacity, first_free;
} LiveTable;

void live_keep_old(LiveTable *table, const Live *live);
Live *live_find_old(LiveTable *table, uint64_t id);
void live_remove_old(LiveTable *table, Live *live);

// A slot for the caller to fill in.
static inline Live *live_add(LiveTable *table, uint64_t id) {
    Live *live = &table->ring[id % LIVE_RING];
    __builtin_prefetch(&table->ring[(id + LIVE_PREFETCH) % LIVE_RING], 1);
    if (UNLIKELY(live->origin))
        live_keep_old(table, live);
    return live;
}

// NULL if there is none. The result lasts until the next live_add.
static inline Live *live_find(LiveTable *table, uint64_t id) {
    Live *live = &table->ring[id % LIVE_RING];
    __builtin_prefetch(&table->ring[(id + LIVE_PREFETCH) % LIVE_RING], 1);
    return LIKELY(live->id == id && live->origin) ? live : live_find_old(table, id);
}

static inline void live_remove(LiveTable *table, Live *live) {
    if (UNLIKELY(live != &table->ring[live->id % LIVE_RING]))
        live_remove_old(table, live);
    live->origin = NULL;
}

// The next sample from `*position` on, which starts at 0; or NULL.
Live *live_next(LiveTable *table, size_t *position);
void live_table_free(LiveTable *table);
