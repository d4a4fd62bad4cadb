// What stubs and C libraries take from malloc, in the tracer's trace: the runtime's recorder for
// the interposer (common/malloc). docs/internals/sampling.adoc has the design.
//
// These functions need the runtime lock. They do nothing in a program without the interposer.
#pragma once
#include "common/trace/writer.h"

// For the trace's start record.
unsigned mallocs_trace_flags(void);

// `epoch` is the time of day, less clock_now.
void mallocs_start(TraceWriter *writer, void (*flush)(void), double rate, uint64_t epoch);
void mallocs_start_file(void); // after a rotation
void mallocs_stop(void);

// In a forked child, at once.
void mallocs_abandon(void);

// Write the events that wait: those that need wait no longer, or all of them.
void mallocs_write_due(void);
void mallocs_write_all(void);

// A custom block declares these bytes. Call it before that block's sample is written.
void mallocs_note_declared(size_t bytes);

// The calling thread has just taken the lock.
void mallocs_thread_resumed(void);
