#include "runtime/memprof/control/endings.h"
#include "runtime/core/actions.h"
#include "runtime/core/signals.h"
#include "runtime/memprof/control/control.h"
#include "runtime/memprof/control/walks.h"
#include "runtime/memprof/host/own_threads.h"
#include "runtime/memprof/host/snapshot.h"
#include "runtime/memprof/sampler/clock.h"
#include "runtime/memprof/tracer/tracer.h"
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    // Tools such as `timeout` send a signal twice. One that comes later than this kills at once.
    ECHO_MICROSECONDS = 1000 * 1000,
    PATIENCE_SECONDS = 3, // with C code that keeps the runtime lock
};

static atomic_int fatal_signal;
static _Atomic uint64_t arrival_time;
static atomic_bool has_deadline;
static timer_t deadline;

static void die_of(int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    raise(number);
}

static void set_deadline(int number) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number};
    if (timer_create(CLOCK_MONOTONIC, &event, &deadline) != 0)
        die_of(number);
    timer_settime(deadline, 0, &(struct itimerspec){.it_value.tv_sec = PATIENCE_SECONDS}, NULL);
    has_deadline = true;
}

// Whoever gets the runtime lock first does the rest: the program, or the service thread.
static void catch_signal(int number) {
    int program_errno = errno;
    uint64_t none = 0, now = clock_now();
    if (!atomic_compare_exchange_strong(&arrival_time, &none, now)) {
        if (now >= none + ECHO_MICROSECONDS)
            die_of(number);
    } else if (!tracer_is_running()) {
        die_of(number);
    } else {
        set_deadline(number);
        fatal_signal = number;
        actions_request(ACTION_SERVICE);
        service_thread_wake();
    }
    errno = program_errno;
}

// The first process of a container is not killed by a signal that it leaves to the system.
void endings_catch_signals(void) {
    if (getpid() == 1)
        return;
    signals_replace_default(SIGTERM, catch_signal);
    signals_replace_default(SIGINT, catch_signal);
}

bool endings_are_due(void) {
    return fatal_signal != 0;
}

// Other domains are waited for only if there is something to end.
void endings_wind_up(bool replacing) {
    bool is_idle =
        !tracer_is_running() && !walks_are_pending() && !control_is_active() && !snapshot_is_busy();
    if (is_idle && !fatal_signal)
        return;
    world_stop();
    TraceEnding ending = {replacing ? ENDING_EXEC : ENDING_EXIT};
    if (atomic_exchange(&has_deadline, false))
        timer_delete(deadline);
    if (fatal_signal)
        ending = (TraceEnding){ENDING_SIGNAL, (uint64_t)fatal_signal};
    tracer_end(ending);
    control_stop_census();
    walks_finish();
    control_remove_socket();
    if (fatal_signal)
        die_of(fatal_signal);
    world_resume();
}

void endings_abandon(void) {
    fatal_signal = 0;
    arrival_time = 0;
    has_deadline = false;
}
