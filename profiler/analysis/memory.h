// Where a process's resident memory goes, over time, and what its collector costs.
#pragma once
#include "profiler/analysis/profile.h"

extern const char *const memory_part_names[PART_COUNT]; // as in JSON, before "_bytes"

// These take the records of a trace. `time` counts from the start of the process.
void memory_note_heap(Arena *arena, Process *process, uint64_t time, const TraceHeap *heap);
void memory_note_parts(Arena *arena, Process *process, uint64_t time, const TraceMemory *memory);
void memory_note_native(Arena *arena, Process *process, uint64_t time,
                        const TraceResident *resident);
void memory_note_collector(Process *process, const TraceCollector *collector);

// Once the samples are settled: divides each OCaml heap into live blocks, garbage and free space,
// and sets the profile's `memory`.
void memory_account(Profile *profile);

// Summed over the processes, but for the longest pause and the setting. All 0 if none is known.
TraceCollector memory_collector(const Profile *profile);
