#include "runtime/memprof/sampler/callbacks.h"
#include "runtime/core/actions.h"
#include "runtime/gc/allocate.h"

enum { DUE_ANY = DUE_BIRTH | DUE_PROMOTION | DUE_DEATH };

static Sample *first_due, **end_of_due = &first_due;

void callbacks_postpone(Sample *sample, unsigned event) {
    sample->state |= event;
    if (sample->state & SAMPLE_QUEUED)
        return;
    sample->state |= SAMPLE_QUEUED;
    sample->holds++;
    sample->next_due = NULL;
    *end_of_due = sample;
    end_of_due = &sample->next_due;
    if (first_due == sample) {
        actions_set_handler(ACTION_SAMPLES, callbacks_run_due);
        actions_request(ACTION_SAMPLES);
    }
}

// A sample whose callback raises is dropped.
static value call(Sample *sample, unsigned event) {
    sampling_set_in_callback(true);
    value outcome = ((CallbackConsumer *)sample->consumer)->call(sample, event);
    sampling_set_in_callback(false);
    if (Is_exception_result(outcome))
        sample_drop(sample);
    if (first_due)
        actions_request(ACTION_SAMPLES);
    return outcome;
}

value callbacks_announce(Sample *sample) {
    return call(sample, DUE_BIRTH);
}

static value run_events(Sample *sample) {
    value outcome = Val_unit;
    while (!sample->dropped && (sample->state & DUE_ANY)) {
        unsigned event = 1U << __builtin_ctz(sample->state);
        sample->state &= ~event;
        outcome = call(sample, event);
    }
    sample->state &= ~SAMPLE_QUEUED;
    sample_let_go(sample);
    return outcome;
}

value callbacks_run_due(void) {
    while (first_due && !this_mutator->thread->in_sampling_callback) {
        Sample *sample = first_due;
        first_due = sample->next_due;
        if (!first_due)
            end_of_due = &first_due;
        value outcome = run_events(sample);
        if (Is_exception_result(outcome))
            return outcome;
    }
    return Val_unit;
}

value callbacks_take_stack(Sample *sample) {
    value stack = backtrace_of_sites(sample->sites, sample->depth);
    free(sample->sites);
    sample->sites = NULL;
    return stack;
}

uint64_t callbacks_next_seed(void) {
    static uint64_t seed;
    return ++seed;
}
