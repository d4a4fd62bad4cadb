// Bounds the memory that whole call stacks take, in a trace with millions of different ones.
//
// Origins that are light, and that nothing refers to any more, are merged with others that differ
// only in their outer frames. One stack, drawn by weight, stands for them all. So the totals of a
// site and of its nearest callers stay exact, and those of outer frames stay unbiased.
#pragma once
#include "profiler/analysis/profile.h"

enum { PRUNING_LEAST_ORIGINS = 200000 }; // with fewer than this, nothing is merged

static inline bool pruning_is_due(const Profile *profile) {
    return profile->origins.count >= MAX(2 * profile->origins_after_pruning, PRUNING_LEAST_ORIGINS);
}

// Once the samples outside the selection are gone: removes the origins that had no others.
void pruning_drop_empty_origins(Profile *profile);

// No event may be waiting for the ledger. Stacks get new numbers.
void pruning_merge_origins(Profile *profile);
