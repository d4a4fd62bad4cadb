// Holders for the samples of the peak that no walk saw. The runtime leaves out a walk when the new
// samples come from the same calls as live ones that it has seen (runtime/memprof/tracer/peaks.c).
#pragma once
#include "profiler/analysis/profile.h"

// Gives such samples the holders of those that were seen, in the same proportions. The samples are
// all those of one process, whose peak has been found.
void presumed_fill_in(Sample *const *by_birth, uint32_t count);
