#include "runtime/memprof/census/duplicates.h"
#include "common/base/hash.h"
#include "runtime/core/mutator.h"
#include "runtime/memprof/host/scratch.h"
#include <math.h>
#include <string.h>

enum {
    MOST_SMALL_VALUES = 1 << 14, // for an error of about 1%, in a table that stays in the cache
    LEAST_LARGE_WORDS = 256,
    MOST_LEAF_WORDS = 16, // a longer string in a field is compared by address
    DEVIATIONS = 4,
};

static WordEntry *kept; // room for thin_out

void distinct_values_begin(void) {
    kept = scratch_take(MOST_SMALL_VALUES, sizeof(WordEntry));
}

static inline uint64_t hash_raw(value block) {
    uint64_t hash = hash_add(Tag_val(block), Wosize_val(block) << 8);
    for (mlsize_t i = 0; i < Wosize_val(block); i++)
        hash = hash_add(hash, (uintptr_t)Field(block, i));
    return hash;
}

static inline bool is_short_leaf(value field) {
    return Is_block(field) && (Tag_val(field) == String_tag || Tag_val(field) == Double_tag) &&
           Wosize_val(field) <= MOST_LEAF_WORDS;
}

static uint64_t hash_of(value block) {
    if (Tag_val(block) >= No_scan_tag)
        return hash_add(hash_raw(block), 0) | 1;
    uint64_t hash = hash_add(Tag_val(block), Wosize_val(block) << 8);
    for (mlsize_t i = 0; i < Wosize_val(block); i++) {
        value field = Field(block, i);
        hash = hash_add(hash, is_short_leaf(field) ? hash_raw(field) : (uintptr_t)field);
    }
    return hash_add(hash, 0) | 1;
}

static bool is_drawn(uint64_t hash, unsigned level) {
    return hash <= UINT64_MAX >> level;
}

static void thin_out(DistinctValues *values) {
    WordMap *map = &values->small;
    size_t count = 0;
    values->level++;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key != 0 && is_drawn(map->entries[i].key, values->level))
            kept[count++] = map->entries[i];
    memset(map->entries, 0, map->capacity * sizeof(WordEntry));
    map->count = 0;
    while (count-- > 0)
        scratch_map_claim(map, kept[count].key, kept[count].content);
}

void distinct_values_add(DistinctValues *values, value block) {
    uint64_t hash = hash_of(block);
    size_t words = Whsize_val(block);
    values->blocks++;
    values->words += words;
    if (words >= LEAST_LARGE_WORDS) {
        scratch_map_claim(&values->large, hash, words);
    } else if (is_drawn(hash, values->level)) {
        scratch_map_claim(&values->small, hash, words);
        while (values->small.count >= MOST_SMALL_VALUES - 1)
            thin_out(values);
    }
}

static double sum_of_powers(const WordMap *map, int power) {
    double sum = 0;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key != 0)
            sum += pow((double)map->entries[i].content, power);
    return sum;
}

Duplicates distinct_values_sum_up(const DistinctValues *values) {
    double scale = ldexp(1, (int)values->level);
    double needed = sum_of_powers(&values->large, 1) + scale * sum_of_powers(&values->small, 1);
    double error = sqrt(scale * (scale - 1) * sum_of_powers(&values->small, 2));
    double saving = (double)values->words - needed;
    return (Duplicates){
        .distinct = values->large.count + ((uint64_t)values->small.count << values->level),
        .saving_words = saving > DEVIATIONS * error ? (uint64_t)saving : 0,
        .is_estimate = values->level > 0,
    };
}
