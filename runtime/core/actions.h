// Actions wait for a safe point. Requesting one raises the minor and stack limits, so that the
// running code takes its slow path at the next allocation, loop or call.
#pragma once
#include "runtime/core/world.h"

// In the order that they run.
typedef enum {
    ACTION_PAUSE,   // another domain is stopping the world
    ACTION_COLLECT, // the collector has work that allocation outside the minor heap made due
    ACTION_SERVICE, // the profiler's own chores
    ACTION_MALLOCS, // samples of malloc wait to be written
    ACTION_SIGNALS,
    ACTION_SAMPLES, // profiling callbacks
    ACTION_FINALISE,
    ACTION_YIELD,
    ACTION_LOW_MEMORY,
    ACTION_COUNT,
} Action;

// Returns (), or an exception as the _exn functions do. If it leaves work undone, it asks again.
typedef value ActionHandler(void);

void actions_set_handler(Action action, ActionHandler *handler);

// Safe in a signal handler, and without the runtime lock. Each domain has its own requests.
void actions_request(Action action);
void actions_request_in(Domain *domain, Action action);
void actions_request_everywhere(Action action);
void actions_cancel(Action action);

// Whether any action of a set, a bit for each, is waiting.
bool actions_are_requested(unsigned set);

// False in a slow path that only the collector's or the sampler's limit has led to.
static inline bool actions_have_interrupted(void) {
    return RACY_LOAD(this_mutator->young_limit) == UINTPTR_MAX;
}

// Runs the requested actions of a set, a bit for each, until one raises.
value actions_run_some(unsigned set);

static inline value actions_run(void) {
    return actions_run_some(~0U);
}

// Follows a move to another stack. Only a request that another processor makes at that very moment
// can be missed by stack checks, and it still stands in the minor limit.
static inline void actions_set_stack_floor(Mutator *mutator, uintptr_t floor) {
    mutator->stack_floor = floor;
    RACY_STORE(mutator->stack_limit, floor);
    if (UNLIKELY(RACY_LOAD(mutator->young_limit) == UINTPTR_MAX))
        RACY_STORE(mutator->stack_limit, UINTPTR_MAX);
}

// Derives the limits that code tests from the collector's, the sampler's and the stack's.
void actions_refresh_limits(void);
