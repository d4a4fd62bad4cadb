#include "runtime/memprof/control/service.h"
#include "common/trace/control.h"
#include "runtime/core/actions.h"
#include "runtime/core/signals.h"
#include "runtime/memprof/census/resident.h"
#include "runtime/memprof/control/control.h"
#include "runtime/memprof/control/endings.h"
#include "runtime/memprof/control/walks.h"
#include "runtime/memprof/host/keeper.h"
#include "runtime/memprof/host/own_threads.h"
#include "runtime/memprof/tracer/tracer.h"
#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MILLISECOND = 1000 * 1000, // in nanoseconds
    TICK = 500 * MILLISECOND,
    WATCHFUL_TICK = 50 * MILLISECOND, // while a snapshot may run short of memory
    REST = MILLISECOND,               // so that no storm of signals starves the program
    MOST_RETRIES = 1000,
};

static pthread_t service_thread;
static int start_error;
static atomic_bool awaits_dump_signal, must_quit;
static bool is_started, has_forked;

static void catch_dump_signal(int number) {
    int program_errno = errno;
    walks_request_dump();
    actions_request(ACTION_SERVICE);
    service_thread_wake();
    signals_pass_on(number);
    errno = program_errno;
}

static bool has_work(void) {
    return tracer_is_running() || control_is_active() || walks_are_pending() || endings_are_due();
}

// Gives the signal, or -1 after a tick. A snapshot is watched without stopping the program.
static int sleep_for_signal(const sigset_t *awaited, siginfo_t *info) {
    if (!snapshot_is_busy() && !walks_are_pending())
        return sigtimedwait(awaited, info, has_work() ? &(struct timespec){.tv_nsec = TICK} : NULL);
    int number = -1;
    for (int ticks = 0; ticks < TICK / WATCHFUL_TICK; ticks++) {
        number = sigtimedwait(awaited, info, &(struct timespec){.tv_nsec = WATCHFUL_TICK});
        snapshot_watch();
        if (number > 0 || !snapshot_is_busy() || snapshot_has_ended())
            break;
    }
    return number;
}

// The thread blocks every signal, and takes these two from the queue.
static void wait_for_work(void) {
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, CONTROL_SIGNAL);
    if (awaits_dump_signal)
        sigaddset(&awaited, SIGUSR1);
    siginfo_t info;
    int number = sleep_for_signal(&awaited, &info);
    if (number == SIGUSR1) {
        walks_request_dump();
        signals_pass_on(number);
    } else if (number == CONTROL_SIGNAL && info.si_code == SI_QUEUE) {
        control_note_call((unsigned)info.si_value.sival_int);
    }
}

static void start_thread(void);

static value do_chores(void) {
    world_stop();
    if (has_forked) {
        has_forked = false;
        tracer_resume_in_child();
        start_thread();
    }
    if (endings_are_due())
        endings_wind_up(false);
    tracer_do_chores();
    walks_advance();
    world_resume();
    return Val_unit;
}

static void *serve(void *unused CAMLunused) {
    Thread thread;
    thread_init(&thread);
    service_thread_id = gettid();
    prctl(PR_SET_NAME, CONTROL_THREAD_NAME);
    for (; !must_quit; wait_for_work()) {
        if (!has_work())
            continue;
        thread_acquire(&thread, true);
        if (!must_quit) {
            world_stop();
            control_serve();
            tracer_tick();
            do_chores();
            world_resume();
        }
        thread_release();
        nanosleep(&(struct timespec){.tv_nsec = REST}, NULL);
    }
    service_thread_id = 0;
    thread_destroy(&thread);
    return NULL;
}

// Under qemu, which refuses this call, `cria heap` would see only the emulator. There an idle
// thread is also a danger: some versions crash if a child that it has forked starts one.
static bool can_be_called(void) {
    return prctl(PR_GET_SECCOMP) >= 0;
}

static void start_thread(void) {
    if (is_started || !(can_be_called() || has_work() || awaits_dump_signal))
        return;
    must_quit = false;
    start_error = own_thread_start(&service_thread, serve);
    is_started = start_error == 0;
}

static void note_fork_in_child(void) {
    has_forked = true;
    is_started = false;
    service_thread_id = 0;
    keeper_forget();
    resident_abandon();
    endings_abandon();
    tracer_abandon();
    walks_abandon();
    control_abandon();
    actions_request(ACTION_SERVICE);
}

void service_start(void) {
    thread_share_lock();
    actions_set_handler(ACTION_SERVICE, do_chores);
    pthread_atfork(NULL, tracer_note_fork, note_fork_in_child);
    process_at_end(endings_wind_up);
    start_thread();
}

void service_engage(void) {
    start_thread();
    if (start_error != 0)
        process_warn("cannot start the profiler's thread, so there will be no dumps, and the trace "
                     "will lag: %s",
                     strerror(start_error));
    service_thread_wake();
}

void service_await_dump_signal(void) {
    awaits_dump_signal = true;
    signals_reserve(SIGUSR1, catch_dump_signal);
    service_engage();
}

// Namespaces
//
// The kernel lets only a process of one thread enter some of them. So these stand in front of the C
// library's functions, and if the call is refused, make it again without the profiler's threads.

// The thread may be waiting for the lock. Nothing else can take that, or touch the heap.
static void stop_thread(void) {
    bool has_lock = thread_has_lock();
    must_quit = true;
    service_thread_wake();
    if (has_lock)
        thread_release();
    pthread_join(service_thread, NULL);
    if (has_lock)
        thread_acquire(thread_self(), false);
    is_started = false;
}

// A snapshot would die with the keeper, so it is waited for.
static bool step_aside(void) {
    bool is_lone = gettid() == getpid() && thread_list == thread_self() && !thread_list->next;
    if (!is_started || !is_lone)
        return false;
    stop_thread();
    while (snapshot_is_busy() && !snapshot_has_ended()) {
        snapshot_watch();
        nanosleep(&(struct timespec){.tv_nsec = WATCHFUL_TICK}, NULL);
    }
    return keeper_step_aside();
}

// A thread still counts for a moment after it has been joined.
static int call_alone(long call, int first, int second, int refusal) {
    for (int tries = 0;; tries++) {
        int result = (int)syscall(call, first, second);
        if (result == 0 || errno != refusal || tries == MOST_RETRIES)
            return result;
        nanosleep(&(struct timespec){.tv_nsec = MILLISECOND / 10}, NULL);
    }
}

static int enter_namespaces(long call, int first, int second, bool may_be_of_processes) {
    int result = (int)syscall(call, first, second), cause = errno;
    if (result != 0 && (cause == EINVAL || cause == EUSERS)) {
        bool had_thread = is_started;
        if (step_aside()) {
            result = call_alone(call, first, second, cause);
            cause = errno;
            keeper_come_back();
        }
        if (had_thread)
            start_thread();
    }
    // The next child would be that namespace's first process, whose exit ends it.
    if (result == 0 && may_be_of_processes)
        snapshot_forbid();
    errno = cause;
    return result;
}

// No thread can start once there is a new namespace of processes, so that is asked for last.
__attribute__((weak)) int unshare(int flags) {
    if (flags & CLONE_NEWUSER && flags & CLONE_NEWPID) {
        if (enter_namespaces(SYS_unshare, flags & ~CLONE_NEWPID, 0, false) != 0)
            return -1;
        flags = CLONE_NEWPID;
    }
    return enter_namespaces(SYS_unshare, flags, 0, flags & CLONE_NEWPID);
}

__attribute__((weak)) int setns(int fd, int nstype) {
    return enter_namespaces(SYS_setns, fd, nstype, nstype == 0 || nstype & CLONE_NEWPID);
}
