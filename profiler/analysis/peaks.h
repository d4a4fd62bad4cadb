// The peak of a process and of each of its sites, once it is known when each sample was lost.
#pragma once
#include "profiler/analysis/profile.h"

// Finds when these samples of the process had the most live, together and site by site.
void peaks_find(Profile *profile, Process *process, Sample *const *by_birth, uint32_t count);

// After peaks_find on the same samples: counts again what the origins had live, without garbage.
void peaks_recount(Profile *profile, const Process *process, Sample *const *samples,
                   uint32_t count);
