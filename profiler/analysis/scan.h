// One pass over a trace. The rotated files of a run, read in order, make one process.
#pragma once
#include "profiler/analysis/profile.h"

// Reads a trace to its end or to damage, which the reader's status then tells. Returns its process,
// or NULL if it is no trace at all.
Process *scan_trace(Profile *profile, TraceReader *reader, const char *path);

// Ends the last process, to which another file might have added.
void scan_finish(Profile *profile);

// When the process began to be traced, in microseconds since the epoch.
static inline uint64_t run_start_time(const TraceInfo *info) {
    return info->run_start_time ? info->run_start_time : info->start_time;
}
