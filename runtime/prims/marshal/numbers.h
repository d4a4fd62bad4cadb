// The numbers that marshalling has given to blocks, by address. Blocks that point to each other
// mostly lie close together, so neighbours share an entry of the hash table, and a cache line.
#pragma once
#include "runtime/core/table.h"
#include "runtime/gc/words.h"
#include <string.h>

// A block that gets a number has a header and a field at least.
enum { LEAST_BLOCK_BYTES = 2 * sizeof(value), REGION_BLOCKS = 16, MOST_KEPT_REGIONS = 64 };

// A zeroed one is empty.
typedef struct {
    WordMap regions; // from the region of an address to its first index in `numbers`
    TABLE(uintptr_t) numbers;
    uintptr_t last_region; // the one that was asked for last, or 0
    size_t last_first;
} BlockNumbers;

static inline void block_numbers_enter(BlockNumbers *table, uintptr_t region) {
    size_t count = table->numbers.count;
    table->last_region = region;
    table->last_first = word_map_claim(&table->regions, region, count)->content;
    if (table->last_first != count)
        return;
    TABLE_RESERVE(table->numbers, count + REGION_BLOCKS);
    words_fill((value *)table->numbers.items + count, 0, REGION_BLOCKS);
    table->numbers.count += REGION_BLOCKS;
}

// The block's number, which starts as 0. The pointer lasts until the next call.
static inline uintptr_t *block_number(BlockNumbers *table, value block) {
    uintptr_t position = (uintptr_t)block / LEAST_BLOCK_BYTES;
    if (position / REGION_BLOCKS != table->last_region)
        block_numbers_enter(table, position / REGION_BLOCKS);
    return &table->numbers.items[table->last_first + position % REGION_BLOCKS];
}

// A small table keeps its memory, which would cost more to get again than a small value to write.
static inline void block_numbers_clear(BlockNumbers *table) {
    WordMap *regions = &table->regions;
    table->last_region = 0;
    if (regions->capacity > MOST_KEPT_REGIONS) {
        word_map_free(regions);
        TABLE_FREE(table->numbers);
    } else if (regions->count > 0) {
        memset(regions->entries, 0, regions->capacity * sizeof(WordEntry));
        regions->count = table->numbers.count = 0;
    }
}
