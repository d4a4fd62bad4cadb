// The kept samples: all of them up to KEPT_LIMIT, and a weighted selection beyond that.
//
// Nearly all samples are small and die young, so a uniform selection would lose the few that make
// up the live heap. Samples are therefore sorted into strata by size times lifetime, survivors
// apart, and only the fullest stratum is ever halved. Each stratum keeps its exact total.
#pragma once
#include "common/base/hash.h"
#include "profiler/analysis/profile.h"

enum { KEPT_LIMIT = 100000, KEPT_STRATA = 64 };

typedef struct {
    double bytes; // of all its samples, kept or not
    uint32_t count;
    uint32_t mask; // a sample is kept if its lot has none of these bits
} Stratum;

// Apart from its sample, so that thinning sweeps little memory.
typedef struct {
    uint32_t lot; // decides how much thinning it survives
    uint8_t stratum;
} Ticket;

// Thinning leaves gaps among the samples, which new ones fill.
typedef struct Kept {
    Sample *samples;
    Ticket *tickets;
    uint32_t *gaps;                      // falling
    uint32_t count, capacity, gap_count; // the first counts the gaps too
    Stratum strata[KEPT_STRATA];
} Kept;

Sample *kept_add(Kept *kept, unsigned stratum, uint32_t lot);

// Counts a sample whose life has ended. Returns NULL, or a Sample for the caller to fill in.
static inline Sample *kept_offer(Kept *kept, uint64_t id, uint64_t samples, double bytes,
                                 uint64_t lifetime, bool survived) {
    unsigned area_bits = 126 - __builtin_clzll(samples) - __builtin_clzll(lifetime + samples);
    unsigned stratum = MIN(area_bits / 3, KEPT_STRATA / 2 - 1U) * 2 + survived;
    uint64_t hash = hash_scramble(id + 1);
    uint32_t lot = (uint32_t)((hash ^ hash >> 32) * UINT64_C(0xBF58476D1CE4E5B9) >> 32);
    kept->strata[stratum].bytes += bytes;
    return lot & kept->strata[stratum].mask ? NULL : kept_add(kept, stratum, lot);
}

void kept_close_gaps(Kept *kept);
void kept_free(Kept *kept);

// Closes the gaps, and gives the kept samples the weight of those dropped. Returns whether any
// were.
bool kept_reweigh(Kept *kept);

// After kept_reweigh of both: copies in the samples of `other`.
void kept_append(Kept *kept, const Kept *other);

// After kept_reweigh: orders the samples by group, and each group by birth.
void kept_sort(Kept *kept, uint64_t (*group_of)(const Sample *sample));
