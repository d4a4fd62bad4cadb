#include "profiler/analysis/kept.h"

#include <stdlib.h>

static bool is_kept(const Kept *kept, unsigned stratum, uint32_t lot) {
    return !(lot & kept->strata[stratum].mask);
}

static void thin(Kept *kept) {
    // Halving a stratum is decided from the counts alone, so one sweep can serve several.
    for (uint32_t expected = kept->count; expected > KEPT_LIMIT * 3 / 4;) {
        Stratum *fullest = kept->strata;
        for (unsigned i = 1; i < KEPT_STRATA; i++)
            if (kept->strata[i].count > fullest->count)
                fullest = &kept->strata[i];
        fullest->mask = fullest->mask << 1 | 1;
        expected -= fullest->count / 2;
        fullest->count -= fullest->count / 2;
    }
    for (unsigned i = 0; i < KEPT_STRATA; i++)
        kept->strata[i].count = 0;
    for (uint32_t i = kept->count; i-- > 0;) {
        Ticket ticket = kept->tickets[i];
        bool stays = is_kept(kept, ticket.stratum, ticket.lot);
        kept->strata[ticket.stratum].count += stays;
        kept->gaps[kept->gap_count] = i;
        kept->gap_count += !stays;
    }
}

static void grow(Kept *kept) {
    kept->capacity = MIN(MAX(kept->capacity * 2, 1024U), KEPT_LIMIT);
    kept->samples = array_resize(kept->samples, kept->capacity, sizeof(Sample));
    kept->tickets = array_resize(kept->tickets, kept->capacity, sizeof(Ticket));
    kept->gaps = array_resize(kept->gaps, kept->capacity, sizeof(uint32_t));
}

Sample *kept_add(Kept *kept, unsigned stratum, uint32_t lot) {
    while (kept->count == KEPT_LIMIT && kept->gap_count == 0)
        thin(kept);
    if (!is_kept(kept, stratum, lot))
        return NULL;
    if (kept->gap_count == 0 && kept->count == kept->capacity)
        grow(kept);
    uint32_t index = kept->gap_count ? kept->gaps[--kept->gap_count] : kept->count++;
    if (kept->gap_count) {
        __builtin_prefetch(&kept->samples[kept->gaps[kept->gap_count - 1]], 1);
        __builtin_prefetch(&kept->samples[kept->gaps[kept->gap_count - 1]].access.high, 1);
    }
    kept->strata[stratum].count++;
    kept->tickets[index] = (Ticket){lot, (uint8_t)stratum};
    return &kept->samples[index];
}

void kept_close_gaps(Kept *kept) {
    for (uint32_t i = 0; i < kept->gap_count; i++) {
        kept->count--;
        kept->samples[kept->gaps[i]] = kept->samples[kept->count];
        kept->tickets[kept->gaps[i]] = kept->tickets[kept->count];
    }
    kept->gap_count = 0;
}

void kept_free(Kept *kept) {
    free(kept->samples);
    free(kept->tickets);
    free(kept->gaps);
}

bool kept_reweigh(Kept *kept) {
    double sums[KEPT_STRATA] = {0};
    bool thinned = false;
    kept_close_gaps(kept);
    for (uint32_t i = 0; i < kept->count; i++)
        sums[kept->tickets[i].stratum] += kept->samples[i].bytes;
    for (uint32_t i = 0; i < kept->count; i++) {
        Sample *sample = &kept->samples[i];
        const Stratum *stratum = &kept->strata[kept->tickets[i].stratum];
        if (!stratum->mask)
            continue;
        sample->bytes *= stratum->bytes / sums[kept->tickets[i].stratum];
        sample->blocks *= stratum->bytes / sums[kept->tickets[i].stratum];
        thinned = true;
    }
    return thinned;
}

void kept_append(Kept *kept, const Kept *other) {
    if (other->count == 0)
        return;
    kept->samples = array_resize(kept->samples, kept->count + other->count, sizeof(Sample));
    memcpy(kept->samples + kept->count, other->samples, other->count * sizeof(Sample));
    kept->count += other->count;
}

typedef struct {
    uint64_t group, born;
    uint32_t index;
} SampleOrder;

static int by_group_and_birth(const void *left, const void *right) {
    const SampleOrder *a = left;
    const SampleOrder *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    return (a->born > b->born) - (a->born < b->born);
}

void kept_sort(Kept *kept, uint64_t (*group_of)(const Sample *sample)) {
    SampleOrder *order = array_resize(NULL, kept->count, sizeof *order);
    for (uint32_t i = 0; i < kept->count; i++)
        order[i] = (SampleOrder){group_of(&kept->samples[i]), kept->samples[i].born_clock, i};
    qsort(order, kept->count, sizeof *order, by_group_and_birth);
    Sample *sorted = array_resize(NULL, kept->count, sizeof(Sample));
    for (uint32_t i = 0; i < kept->count; i++)
        sorted[i] = kept->samples[order[i].index];
    free(kept->samples);
    kept->samples = sorted;
    free(order);
}
