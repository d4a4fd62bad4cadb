#include "profiler/analysis/pruning.h"

#include "common/base/hash.h"
#include "profiler/analysis/kept.h"

#include <stdlib.h>

enum { MERGED_ORIGINS = PRUNING_LEAST_ORIGINS / 4 }; // about as many light ones are left

static uint64_t weight_of(const Origin *origin) {
    return origin->counts[METRIC_ALLOCATED].samples;
}

// Its share of the peak is out of date, and so 0, if there has been a new peak since it changed.
static bool is_mergeable(const Origin *origin) {
    return !origin->has_kept_sample && !origin->live_outside &&
           origin->counts[METRIC_END].samples == 0 &&
           (origin->peak_seen != origin->process->peak_clock ||
            origin->counts[METRIC_PEAK].samples == 0);
}

static uint64_t hash_of_kind(const Origin *origin) {
    const void *parts[] = {origin->process, origin->site,       origin->user_site,
                           origin->callee,  origin->callers[0], origin->callers[1],
                           origin->type,    origin->maker};
    uint64_t hash = origin->counts[METRIC_PROMOTED].samples > 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_add(hash, (uintptr_t)parts[i]);
    return hash;
}

static void merge(Origin *into, const Origin *origin, uint64_t *random) {
    for (Metric metric = METRIC_ALLOCATED; metric <= METRIC_PROMOTED; metric++) {
        into->counts[metric].samples += origin->counts[metric].samples;
        into->counts[metric].blocks += origin->counts[metric].blocks;
    }
    *random = *random * UINT64_C(6364136223846793005) + 1;
    if (weight_of(origin) && (*random >> 24) % weight_of(into) < weight_of(origin))
        into->stack = origin->stack;
}

static void merge_light_origins(Profile *profile) {
    uint64_t total = 0;
    VEC_EACH (origin, &profile->origins)
        total += is_mergeable(*origin) ? weight_of(*origin) : 0;
    uint64_t enough = total / MERGED_ORIGINS + 1;
    uint64_t random = total;
    Arena arena = {0};
    Map gathering = {0}; // by kind, the origin that takes in the next
    uint32_t count = 0;
    VEC_EACH (each, &profile->origins) {
        Origin *origin = *each;
        if (is_mergeable(origin) && weight_of(origin) < enough) {
            Origin *into = map_get_int(&gathering, hash_of_kind(origin));
            if (into && weight_of(into) < enough) {
                merge(into, origin, &random);
                VEC_PUSH(&profile->arena, &profile->spare_origins, origin);
                continue;
            }
            map_put_int(&arena, &gathering, hash_of_kind(origin), origin);
        }
        origin->has_kept_sample = false;
        profile->origins.items[count++] = origin;
    }
    profile->origins.count = count;
    arena_free(&arena);
}

// A shorter stack has a lower number, so one sweep each way is enough.
static void drop_unused_stacks(Profile *profile) {
    Pairs *stacks = &profile->stacks;
    uint32_t *numbers = array_resize(NULL, stacks->count, sizeof *numbers);
    memset(numbers, 0, stacks->count * sizeof *numbers);
    VEC_EACH (origin, &profile->origins)
        numbers[(*origin)->stack] = true;
    for (uint32_t stack = stacks->count; stack-- > 1;)
        numbers[stacks->items[stack].first] |= numbers[stack];
    numbers[0] = 0;
    uint32_t count = 1;
    for (uint32_t stack = 1; stack < stacks->count; stack++) {
        if (!numbers[stack])
            continue;
        Pair pair = stacks->items[stack];
        stacks->items[count] = (Pair){numbers[pair.first], pair.second};
        numbers[stack] = count++;
    }
    stacks->count = count;
    pairs_reindex(stacks);
    VEC_EACH (origin, &profile->origins)
        (*origin)->stack = numbers[(*origin)->stack];
    free(numbers);
}

static void mark_origins(Kept *kept) {
    kept_close_gaps(kept);
    for (uint32_t i = 0; i < kept->count; i++)
        ((Origin *)kept->samples[i].origin)->has_kept_sample = true;
}

void pruning_merge_origins(Profile *profile) {
    mark_origins(profile->kept);
    mark_origins(profile->outside);
    merge_light_origins(profile);
    drop_unused_stacks(profile);
    profile->origins_after_pruning = profile->origins.count;
}

void pruning_drop_empty_origins(Profile *profile) {
    mark_origins(profile->kept);
    uint32_t count = 0;
    VEC_EACH (origin, &profile->origins) {
        bool has_samples = (*origin)->has_kept_sample;
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            has_samples |= (*origin)->counts[metric].samples > 0;
        if (has_samples)
            profile->origins.items[count++] = *origin;
    }
    profile->origins.count = count;
}
