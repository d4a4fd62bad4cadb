#include "runtime/memprof/control/walks.h"
#include "runtime/memprof/host/own_threads.h"
#include "runtime/memprof/sampler/clock.h"
#include "runtime/memprof/tracer/dump.h"
#include "runtime/memprof/tracer/tracer.h"
#include <stdatomic.h>

// However fast signals come, the program keeps two thirds of the time.
enum { DUMP_REST = 2 };

static atomic_bool dump_is_wanted, is_running;
static bool is_for_dump, is_abandoned;
static uint64_t start_time, next_dump_time;

void walks_request_dump(void) {
    dump_is_wanted = true;
}

bool walks_are_pending(void) {
    return dump_is_wanted || is_running;
}

static bool begin(bool in_place) {
    if (!in_place && snapshot_is_busy() && !retainers_are_quick())
        return false;
    TraceWalk reason;
    bool is_for_trace = tracer_wants_walk(&reason);
    start_time = clock_now();
    is_for_dump =
        (in_place || start_time >= next_dump_time) && atomic_exchange(&dump_is_wanted, false);
    if (!is_for_trace && !is_for_dump)
        return false;
    tracer_begin_walk(is_for_trace ? reason : TRACE_WALK_SIGNAL);
    retainers_seek(in_place);
    is_running = true;
    return true;
}

static void hand_over(const Retainers *found) {
    static bool has_warned;
    if (!found)
        return;
    if (!is_abandoned) {
        if (!found->holdings && !has_warned)
            process_warn("too little memory to walk the heap; holders will be missing, and "
                         "garbage may count as live");
        has_warned |= !found->holdings;
        if (is_for_dump)
            dump_write(found);
        tracer_end_walk(found);
    }
    retainers_end();
    uint64_t now = clock_now();
    if (is_for_dump)
        next_dump_time = now + DUMP_REST * (now - start_time);
    is_running = is_abandoned = false;
}

// The service thread must hear of a walk to watch over it, and of a trace's end to tell its client.
void walks_advance(void) {
    uint64_t serial = tracer_serial();
    if (is_running)
        hand_over(retainers_poll());
    bool has_begun = !is_running && begin(false);
    if (has_begun)
        hand_over(retainers_poll());
    if ((has_begun && is_running) || serial != tracer_serial())
        service_thread_wake();
}

void walks_finish(void) {
    if (is_running)
        hand_over(retainers_wait());
    if (begin(true))
        hand_over(retainers_wait());
}

void walks_abandon(void) {
    dump_is_wanted = false;
    is_abandoned = is_running;
    retainers_abandon();
}
