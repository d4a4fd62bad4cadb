// Counts the distinct values among the blocks of one type, in bounded memory. Blocks are equal if
// their fields are the same words, or lead to equal strings or floats. So what sharing would save
// is a lower bound.
//
// Up to some thousands of values the count is exact. Beyond that it keeps only those whose hash
// starts with a growing number of zeros, and scales up. Large values are always kept.
#pragma once
#include "runtime/core/table.h"
#include <caml/mlvalues.h>

// A zeroed one is empty. Its memory is scratch.
typedef struct {
    WordMap small, large; // the words of each value, by its hash
    unsigned level;       // `small` has one value in 2^level
    uint64_t blocks, words;
} DistinctValues;

void distinct_values_begin(void);
void distinct_values_add(DistinctValues *values, value block);

typedef struct {
    uint64_t distinct, saving_words; // the saving is 0 if chance could explain it
    bool is_estimate;
} Duplicates;

Duplicates distinct_values_sum_up(const DistinctValues *values);
