// From the call stacks of one trace to the profile's frames, places, sites and origins.
#pragma once
#include "profiler/analysis/profile.h"

#define NO_ORIGIN UINT32_MAX

typedef struct OriginFinder OriginFinder;

OriginFinder *origin_finder_new(Profile *profile, Process *process);
void origin_finder_free(OriginFinder *finder);

// The index of an allocation's origin, or NO_ORIGIN if it is unwanted or outside the focus. It
// must see every allocation, since it works only on what each stack changes.
uint32_t origin_find(OriginFinder *finder, const TraceItem *alloc, bool wanted);
