// The running trace, for the tracer's own files.
#pragma once
#include "common/trace/writer.h"
#include "runtime/memprof/sampler/clock.h"
#include "runtime/memprof/tracer/trace_file.h"
#include "runtime/memprof/tracer/tracer.h"

// After so many births, the tracer sees whether there is memory for more.
enum { SAMPLES_PER_CHECK = 1 << 16 };

typedef struct {
    TraceWriter writer;
    TraceOutput file;
    TraceRequest request; // its texts are copies
    uint64_t serial;
    bool is_abandoned, is_ending;
    TraceEnding ending;
    size_t allowed_bytes; // what the samples took at the last look at free memory

    // Times are of the day.
    uint64_t epoch; // the time, less clock_now
    uint64_t time;  // as last read
    uint64_t run_start, file_start, file_number;
    uint64_t earlier_samples; // allocated in the run's earlier files, less those carried over
    uint64_t carried_bytes;   // of this file, which do not count towards its limit

    // The walks of the heap.
    bool has_marked, is_walking, is_walk_due;
    TraceWalk walk_reason;
    TraceMoment walk_moment;

    TABLE(Sample *) orphans; // whose outside memory has outlived its block
} Trace;

extern Trace *trace;
extern Consumer trace_consumer;

static inline uint64_t trace_now(void) {
    return trace->time = trace->epoch + clock_now();
}

static inline TraceMoment trace_moment(uint64_t time) {
    return (TraceMoment){trace->writer.clock, time - trace->file_start, trace->writer.next_id};
}

static inline bool trace_is_full(void) {
    return trace->request.byte_limit != 0 &&
           trace->file.bytes >= trace->request.byte_limit + trace->carried_bytes;
}

// events.c: the births, promotions and deaths of samples.

void events_start(uint64_t seed);
void events_start_file(void);
void events_write_accesses(void); // of the samples that are still live
void events_stop(void);

// Of outside memory that has grown since its block was born. Its codes must be lasting ones.
void events_write_late_birth(Sample *sample, const TraceStack *stack);

// The samples that are live as far as the trace knows.
void events_each_live(void (*visit)(Sample *sample));

// figures.c: the exact figures of the heap, the collector and the resident memory.

void figures_start(void);
void figures_write(void);
void figures_write_if_due(void);
void figures_write_last(void);

// peaks.c: when a peak is worth a walk.

void peaks_start(void);
void peaks_start_file(void);
void peaks_note_birth(Sample *sample, const TraceStack *stack);
void peaks_note_walk(void);
bool peaks_want_walk(void); // just after a marking

// holders.c: what walks found.

void holders_start_file(void);
void holders_write(const Retainers *found);

// carried.c: the samples that a file starts with.

void carried_note_birth(const Sample *sample, const TraceStack *stack);
void carried_note_death(const Sample *sample);
extern const struct TraceTickets carried_tickets; // the same, for memory outside the heap

// The samples of the blocks that are in the heap. They are live from now on, but not yet written.
void carried_draw_from_heap(uint64_t seed);

uint64_t carried_count(void);
void carried_write(void);
void carried_stop(void);

// mapped_files.c: files that Unix.map_file has mapped, by what is resident of them.

// Before a custom block's sample is written. It may lessen the sample.
void mapped_files_note_birth(Sample *sample, const TraceStack *stack);

void mapped_files_measure(void);
void mapped_files_stop(void);
