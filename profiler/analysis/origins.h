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

// Whether an allocation is in the focus. It must see every allocation, since it works only on what
// each stack changes.
bool origin_finder_step(OriginFinder *finder, const TraceItem *alloc);

// The origin of the allocation that was last given to origin_finder_step.
Origin *origin_find(OriginFinder *finder, const TraceItem *alloc);
