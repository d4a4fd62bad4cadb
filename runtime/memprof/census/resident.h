// Where the process's resident memory is. These need the runtime lock.
#pragma once
#include "common/trace/facts.h"

// 0 if it is not known.
uint64_t resident_bytes(void);

// Takes about a millisecond for each gigabyte of heap. `profiler_bytes` is what the caller holds.
TraceMemory resident_measure(uint64_t profiler_bytes);

// In a forked child.
void resident_abandon(void);
