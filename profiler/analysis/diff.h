// Compares two runs site by site, and decides whether memory has grown beyond sampling noise.
#pragma once
#include "profiler/analysis/summary.h"

// A change is real if it exceeds this many standard deviations. Chance alone then trips a gate
// about once in 30,000 comparisons, even with a threshold of 0%.
#define DIFF_DEVIATIONS 4.0

typedef struct {
    Amount before, after;
    double variance; // of their difference
} Change;

// A site in both runs, or in one.
typedef struct {
    const SummarySite *before, *after;
    const Summary *old_run, *new_run;
} SitePair;

typedef struct {
    const Summary *before, *after;
    VEC(SitePair) pairs;
} Diff;

// Pairs up the sites, so that one whose line has moved is still one site. The memory is `after`'s.
Diff diff_new(const Summary *before, const Summary *after);

// Real changes first, and then by falling size.
void diff_sort(Diff *diff, Metric metric);

Change diff_total(const Diff *diff, Metric metric);
Change pair_change(const SitePair *pair, Metric metric);

// The growth in bytes, and its variance.
Amount change_amount(Change change);
bool change_is_real(Change change);

// Which metrics a comparison shows, and how much their totals may grow.
typedef struct {
    bool metrics[METRIC_COUNT];
    bool has_threshold;
    double percent;
} Gate;

// Whether the total grew by more than the threshold, and by more than chance explains.
bool gate_fails_on(const Gate *gate, const Diff *diff, Metric metric);
bool gate_fails(const Gate *gate, const Diff *diff);

// Why a gate with a threshold can neither pass nor fail these runs, as a sentence; or NULL.
const char *gate_obstacle(const Gate *gate, const Diff *diff);

static inline const SummarySite *pair_site(const SitePair *pair) {
    return pair->after ? pair->after : pair->before;
}
