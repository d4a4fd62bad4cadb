// Finds which samples are reachable, and what holds them. A large heap is walked in a snapshot, so
// the findings come later. There is one search at a time.
#pragma once
#include "runtime/memprof/host/snapshot.h"
#include "runtime/memprof/retainers/routes.h"
#include "runtime/memprof/sampler/sampling.h"

typedef struct {
    PathId path; // 0 if the sample was unreachable
    uint32_t other_roots;
} Holding;

typedef struct {
    // Every sample that was tracked when the search began. Some may have died or been dropped.
    Sample *const *samples;
    size_t sample_count;
    // The rest is zero if the search was given up.
    const Holding *holdings; // beside `samples`
    const Path *paths;
    size_t path_count;
    const RootSet *root_sets;
    uint64_t live_words;
} Retainers;

// Whether the heap is small enough to walk while the program waits.
bool retainers_are_quick(void);

// Starts a search. `in_place` finishes it too, however long that takes.
void retainers_seek(bool in_place);

// NULL while the search is under way. The findings last until retainers_end.
const Retainers *retainers_poll(void);
const Retainers *retainers_wait(void);

void retainers_end(void);

// In a forked child, at once. The search counts as given up.
void retainers_abandon(void);
