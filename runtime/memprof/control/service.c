#include "runtime/memprof/control/service.h"
#include "runtime/core/actions.h"
#include "runtime/core/process.h"
#include "runtime/core/signals.h"
#include "runtime/memprof/control/control.h"
#include "runtime/memprof/retainers/reach.h"
#include "runtime/memprof/sampler/clock.h"
#include "runtime/memprof/tracer/dump.h"
#include "runtime/memprof/tracer/tracer.h"
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { STACK_BYTES = 256 << 10, TICK_MICROSECONDS = 500 * 1000, MICROSECONDS = 1000 * 1000 };

static bool running, forked;
static atomic_bool awaits_signal;
static volatile sig_atomic_t signalled;
static pthread_t service_thread;

// Only the service thread unblocks the signal, and only while it waits. But threads that were
// already there when it was reserved may get it too.
static void catch_signal(int number) {
    if (!running)
        return;
    if (pthread_equal(pthread_self(), service_thread))
        signalled = true;
    else
        pthread_kill(service_thread, number);
}

static void answer_signal(void) {
    bool walked = reach_walk();
    dump_write(walked);
    if (walked)
        tracer_write_walk(TRACE_WALK_SIGNAL);
    reach_end();
    signals_pass_on(SIGUSR1);
}

static struct timespec duration(uint64_t microseconds) {
    return (struct timespec){(time_t)(microseconds / MICROSECONDS),
                             (long)(microseconds % MICROSECONDS * 1000)};
}

// Waits for a tick, the signal or the control socket, and says whether it was the last.
static bool wait_for_work(void) {
    sigset_t blocked;
    sigfillset(&blocked);
    if (atomic_load(&awaits_signal))
        sigdelset(&blocked, SIGUSR1);
    struct pollfd sockets[CONTROL_SOCKET_COUNT];
    control_list_sockets(sockets);
    struct timespec tick = duration(TICK_MICROSECONDS);
    return ppoll(sockets, CONTROL_SOCKET_COUNT, &tick, &blocked) > 0;
}

static void *serve(void *unused CAMLunused) {
    Thread thread;
    thread_init(&thread);
    for (;;) {
        bool called = wait_for_work();
        if (!called && !signalled && !tracer_is_running() && !control_needs_upkeep())
            continue;
        thread_acquire(&thread, true);
        uint64_t start = clock_now();
        if (signalled)
            answer_signal();
        signalled = false;
        control_serve();
        tracer_tick();
        // However fast signals come, the program keeps two thirds of the time.
        struct timespec rest = duration(2 * (clock_now() - start));
        thread_release();
        nanosleep(&rest, NULL);
    }
    return NULL;
}

static void note_fork(void) {
    running = false;
    forked = true;
    tracer_abandon();
    control_abandon();
    actions_request(ACTION_SERVICE);
}

static value do_chores(void) {
    if (forked) {
        forked = false;
        tracer_resume_in_child();
        if (atomic_load(&awaits_signal) || control_needs_upkeep())
            service_start();
    }
    tracer_do_chores();
    return Val_unit;
}

static void wind_up(void) {
    tracer_stop();
    control_remove_socket();
}

static int create_thread(void) {
    pthread_attr_t attributes;
    sigset_t all;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setsigmask_np(&attributes, &all);
    int error = pthread_create(&service_thread, &attributes, serve, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

void service_start(void) {
    static bool prepared;
    if (running)
        return;
    if (!prepared) {
        prepared = true;
        thread_share_lock();
        actions_set_handler(ACTION_SERVICE, do_chores);
        pthread_atfork(NULL, NULL, note_fork);
        process_at_end(wind_up);
    }
    int error = create_thread();
    running = error == 0;
    if (!running)
        process_warn("cannot start the profiler's thread, so there will be no dumps, and the trace "
                     "will lag: %s",
                     strerror(error));
}

void service_await_dump_signal(void) {
    atomic_store(&awaits_signal, true);
    signals_reserve(SIGUSR1, catch_signal);
    service_start();
}
