// From the call stacks of one trace to the profile's frames, places, sites and origins.
#pragma once
#include "profiler/analysis/profile.h"

typedef struct OriginFinder OriginFinder;

OriginFinder *origin_finder_new(Profile *profile, Process *process);
void origin_finder_free(OriginFinder *finder);

// After pruning_merge_origins.
void origin_finder_renumber(OriginFinder *finder);

// For a location in another stack than an allocation's.
const Place *origin_finder_place(OriginFinder *finder, TraceLocation *location);

// An allocation's origin, or NULL if it is unwanted or outside the focus. It must see every
// allocation, since it works only on what each stack changes.
Origin *origin_find(OriginFinder *finder, const TraceItem *alloc, bool wanted);
