// The tracer: the consumer that writes samples to a trace. It never touches the OCaml heap. Its
// functions need the runtime lock, and do nothing if no trace is running.
#pragma once
#include "common/trace/format.h"
#include "runtime/memprof/host/own_files.h"
#include "runtime/memprof/retainers/retainers.h"

typedef struct {
    const char *pattern;   // the file's name, with %p for the process id; or NULL, and then:
    Descriptor descriptor; // a file of the keeper's, which the tracer takes over
    double rate;
    const char *context;
    uint64_t byte_limit; // past this the trace ends, unless it is 0
    unsigned kept_files; // if not 0, another then starts, and this many older ones are kept
    bool samples_heap;   // it starts with samples of the blocks that are there already
} TraceRequest;

// Returns NULL, or a line that says why the file cannot be written.
const char *tracer_start(const TraceRequest *request);

// Stops sampling. The trace ends once it has been given the walk that it then wants.
void tracer_end(TraceEnding ending);

bool tracer_is_running(void); // needs no lock

// Tells one trace from the next; 0 if none is running.
uint64_t tracer_serial(void);

// At ACTION_SERVICE. A tick also flushes.
void tracer_do_chores(void);
void tracer_tick(void);

// A walk of the heap, which the caller makes: whether the trace wants one, that one begins now, and
// what it found.
bool tracer_wants_walk(TraceWalk *reason);
void tracer_begin_walk(TraceWalk reason);
void tracer_end_walk(const Retainers *found);

// In the parent of a fork. Needs no lock.
void tracer_note_fork(void);

// In a forked child: the first at once, to keep it out of its parent's trace, and the second at a
// safe point, to start a trace of its own if the file's name has %p.
void tracer_abandon(void);
void tracer_resume_in_child(void);
