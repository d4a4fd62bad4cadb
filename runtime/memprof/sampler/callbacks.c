#include "runtime/memprof/sampler/callbacks.h"
#include "runtime/core/actions.h"
#include "runtime/gc/allocate.h"

enum { DUE_ANY = DUE_BIRTH | DUE_PROMOTION | DUE_DEATH };

static struct { Sample *first, *last; } orphans; // that were due in domains which have ended

static void enqueue(Sample **first, Sample **last, Sample *sample) {
    sample->next_due = NULL;
    *(*first ? &(*last)->next_due : first) = sample;
    *last = sample;
}

static void enqueue_in(Domain *domain, Sample *sample) {
    enqueue(&domain->sampling->first_due, &domain->sampling->last_due, sample);
}

static void request_in(Domain *domain) {
    actions_set_handler(ACTION_SAMPLES, callbacks_run_due);
    if (!(domain->actions & 1U << ACTION_SAMPLES))
        actions_request_in(domain, ACTION_SAMPLES);
}

void callbacks_remind(void) {
    if (domain_self()->sampling->first_due || this_mutator->thread->first_birth)
        request_in(domain_self());
}

void callbacks_postpone(Sample *sample, unsigned event) {
    Thread *thread = this_mutator->thread;
    Domain *domain = sample->domain->is_live ? sample->domain : domain_self();
    sample->state |= event;
    if (sample->state & SAMPLE_QUEUED)
        return;
    sample->state |= SAMPLE_QUEUED;
    sample->holds++;
    if (event == DUE_BIRTH)
        enqueue(&thread->first_birth, &thread->last_birth, sample);
    else
        enqueue_in(domain, sample);
    request_in(domain);
}

void callbacks_bequeath(Domain *domain) {
    for (Sample *next, *sample = domain->sampling->first_due; sample; sample = next) {
        next = sample->next_due;
        enqueue(&orphans.first, &orphans.last, sample);
    }
    domain->sampling->first_due = NULL;
}

void callbacks_adopt(void) {
    for (Sample *next, *sample = orphans.first; sample; sample = next) {
        next = sample->next_due;
        enqueue_in(domain_self(), sample);
        request_in(domain_self());
    }
    orphans.first = NULL;
}

// A sample whose callback raises is dropped.
static value call(Sample *sample, unsigned event) {
    sampling_set_in_callback(true);
    value outcome = ((CallbackConsumer *)sample->consumer)->call(sample, event);
    sampling_set_in_callback(false);
    if (Is_exception_result(outcome))
        sample_drop(sample);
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
    Thread *thread = this_mutator->thread;
    DomainSampling *own = domain_self()->sampling;
    while (own && (thread->first_birth || own->first_due) && !thread->in_sampling_callback) {
        Sample **queue = thread->first_birth ? &thread->first_birth : &own->first_due;
        Sample *sample = *queue;
        *queue = sample->next_due;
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
