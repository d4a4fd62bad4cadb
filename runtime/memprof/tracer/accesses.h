// The reads and writes of the tracer's samples, in a program built with --track-access.
#pragma once
#include "common/trace/format.h"
#include "runtime/memprof/sampler/sampling.h"

// Watches the sample's block at its present address. Accesses are timed by `clock`.
void accesses_watch(Sample *sample, const uint64_t *clock);
void accesses_unwatch(Sample *sample);

// NULL if there has been none.
const TraceAccess *accesses_of(const Sample *sample);
