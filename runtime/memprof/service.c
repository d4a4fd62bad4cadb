#include "runtime/memprof/service.h"
#include "runtime/core/actions.h"
#include "runtime/core/process.h"
#include "runtime/core/signals.h"
#include "runtime/memprof/dump.h"
#include "runtime/memprof/reach.h"
#include "runtime/memprof/tracer.h"
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { STACK_BYTES = 256 << 10, TICK_MICROSECONDS = 500 * 1000, MICROSECONDS = 1000 * 1000 };

static bool running, forked;
static atomic_bool awaits_signal;
static pthread_t service_thread;

// Runs in a thread that was already there when the signal was reserved, and so does not block it.
static void forward_signal(int number) {
    if (running)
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

static bool wait_for_signal_or_tick(void) {
    sigset_t awaited;
    sigemptyset(&awaited);
    if (atomic_load(&awaits_signal))
        sigaddset(&awaited, SIGUSR1);
    struct timespec tick = duration(TICK_MICROSECONDS);
    return sigtimedwait(&awaited, NULL, &tick) == SIGUSR1;
}

static void *serve(void *unused CAMLunused) {
    Thread thread;
    thread_init(&thread);
    for (;;) {
        bool signalled = wait_for_signal_or_tick();
        if (!signalled && !tracer_is_running())
            continue;
        thread_acquire(&thread, true);
        uint64_t start = tracer_clock();
        if (signalled)
            answer_signal();
        tracer_tick();
        // However fast signals come, the program keeps two thirds of the time.
        struct timespec rest = duration(2 * (tracer_clock() - start));
        thread_release();
        nanosleep(&rest, NULL);
    }
    return NULL;
}

static void note_fork(void) {
    running = false;
    forked = true;
    tracer_abandon();
    actions_request(ACTION_SERVICE);
}

static value do_chores(void) {
    if (forked) {
        forked = false;
        tracer_resume_in_child();
        if (atomic_load(&awaits_signal))
            service_start();
    }
    tracer_do_chores();
    return Val_unit;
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
    signals_reserve(SIGUSR1, forward_signal);
    service_start();
}

bool service_write(int file, const void *bytes, size_t length) {
    sigset_t provoked, mask;
    sigemptyset(&provoked);
    sigaddset(&provoked, SIGPIPE);
    sigaddset(&provoked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &provoked, &mask);
    int cause = 0;
    for (size_t done = 0; done < length && cause == 0;) {
        ssize_t count = write(file, (const char *)bytes + done, length - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            cause = errno;
    }
    if (cause == EPIPE || cause == EFBIG)
        sigtimedwait(&provoked, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    errno = cause;
    return cause == 0;
}
