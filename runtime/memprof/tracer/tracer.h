// The tracer: the consumer that writes samples to a trace. It never touches the OCaml heap.
#pragma once
#include "common/trace/format.h"

typedef struct {
    const char *pattern; // the file's name, with %p for the process id; or NULL, and then:
    int descriptor;      // an open file, which the tracer takes over
    double rate;
    const char *context;
    uint64_t byte_limit; // past this the trace ends, unless it is 0
    unsigned kept_files; // if not 0, another then starts, and this many older ones are kept
} TraceRequest;

// Returns NULL, or a line that says why the file cannot be written.
const char *tracer_start(const TraceRequest *request);

// Finds what is still reachable, and ends the trace. Does nothing if none is running.
void tracer_stop(void);

bool tracer_is_running(void); // needs no lock

// Tells one trace from the next; 0 if none is running.
uint64_t tracer_serial(void);

// For the service thread and its action. They do nothing if no trace is running.

void tracer_tick(void);
void tracer_do_chores(void);
void tracer_write_walk(TraceWalk reason); // the findings of reach_walk

// In a forked child: the first at once, to keep it out of its parent's trace, and the second at a
// safe point, to start a trace of its own if the file's name has %p.
void tracer_abandon(void);
void tracer_resume_in_child(void);
