// What stubs and C libraries map, in the tracer's trace (common/malloc/mappings.h). mallocs.c hands
// over their calls in order. These functions need the runtime lock.
#pragma once
#include "common/malloc/mappings.h"

void stub_mappings_start(TraceWriter *writer, double rate);
void stub_mappings_stop(bool frees); // a forked child must leave their memory alone

// Fills in `resident`, before the call is made. This one needs no lock.
void stub_mappings_measure_call(MappingCall *call);

void stub_mappings_apply(uint64_t time, const MappingCall *call, const MappingStack *stack);
void stub_mappings_note_block(uint64_t time, const void *block);

// Unless it is the last time, only as often as is cheap. No call may be waiting to be applied.
void stub_mappings_measure(uint64_t time, bool is_last);

void stub_mappings_start_file(void);
