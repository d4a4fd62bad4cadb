// What the consumers that call OCaml code share: the queue of samples whose callbacks are due.
// One thread at a time runs the callbacks of a sample, in the order of its events, and that of its
// birth runs on the thread that allocated it. The others run on any thread of that domain, or once
// it has ended, of the domain that collects.
#pragma once
#include "runtime/memprof/sampler/sampling.h"

// Bits of a sample's `state`.
enum {
    DUE_BIRTH = 1,
    DUE_PROMOTION = 2,
    DUE_DEATH = 4,
    SAMPLE_QUEUED = 8,    // or running
    SAMPLE_PROMOTED = 16, // as far as its callbacks know
};

typedef struct {
    Consumer consumer;
    // Runs the callback for one event, and returns as the _exn functions do.
    value (*call)(Sample *sample, unsigned event);
} CallbackConsumer;

// Has the event's callback run at the next safe point.
void callbacks_postpone(Sample *sample, unsigned event);

// Asks again for what is due, when a thread resumes or leaves a callback.
void callbacks_remind(void);

// What is due in a domain that has ended goes to the next that collects, which calls the second of
// these. The first domain would not do, since it may only wait for the others.
void callbacks_bequeath(Domain *domain);
void callbacks_adopt(void);

// For `announced`.
value callbacks_announce(Sample *sample);

// Runs what is due, unless this thread is in a callback already.
value callbacks_run_due(void);

// The sample's stack as a Printexc.raw_backtrace. The sample gives up its own copy.
value callbacks_take_stack(Sample *sample);

// A different seed for each profile of a run, and the same ones in every run.
uint64_t callbacks_next_seed(void);
