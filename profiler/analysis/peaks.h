// The peak of a process and of each of its sites, once it is known when each sample was lost.
#pragma once
#include "profiler/analysis/profile.h"

// Counts again what the origins had live, now without garbage. The samples are all the process's.
void peaks_settle(Profile *profile, Process *process, Sample *const *by_birth, uint32_t count);
