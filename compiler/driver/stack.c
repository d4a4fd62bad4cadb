// The parser's limits keep phrases within it. But types and patterns can grow deeper than their
// text, and a limit on address space shrinks the stack, so running off its end is an error too.
#include "compiler/driver/stack.h"

#include "compiler/driver/commands.h"

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static const size_t LARGEST_STACK = (size_t)1 << 30, SMALLEST_STACK = 4 << 20;
enum { GUARD_BYTES = 1 << 20, HANDLER_STACK_BYTES = 256 << 10 };

// Static, for the signal handler.
static struct {
    Build *build;
    bool (*work)(Build *build);
    bool succeeded;
    uintptr_t low; // the guard lies below this
    struct sigaction earlier;
} job;

static void catch_fault(int number, siginfo_t *fault, void *context) {
    static const char message[] =
        "Error: The program is nested too deeply for the compiler's stack.\n"
        "       Split its largest expression, pattern or type, or raise any 'ulimit -v'.\n";
    (void)context;
    if (job.low - (uintptr_t)fault->si_addr > GUARD_BYTES) {
        sigaction(number, &job.earlier, NULL); // A bug, which will now fault again.
        return;
    }
    scratch_remove(job.build);
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(2);
}

static uintptr_t stack_low(void) {
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    return (uintptr_t)low;
}

static void *run_job(void *unused) {
    static char handler_stack[HANDLER_STACK_BYTES];
    struct sigaction action = {.sa_sigaction = catch_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    stack_t earlier_stack;
    (void)unused;
    job.low = stack_low();
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack},
                &earlier_stack);
    sigaction(SIGSEGV, &action, &job.earlier);
    if (!setjmp(job.build->diagnostics.on_error))
        job.succeeded = job.work(job.build);
    sigaction(SIGSEGV, &job.earlier, NULL);
    sigaltstack(&earlier_stack, NULL);
    return NULL;
}

static rlim_t address_space(void) {
    struct rlimit space;
    return getrlimit(RLIMIT_AS, &space) == 0 ? space.rlim_cur : RLIM_INFINITY;
}

// Most of a limited address space is left for the heap.
static size_t wanted_size(void) {
    return MAX(MIN(address_space() / 4, LARGEST_STACK), SMALLEST_STACK);
}

size_t stack_for_more_threads(void) {
    return address_space() == RLIM_INFINITY ? LARGEST_STACK : 0;
}

bool stack_run(Build *build, bool (*work)(Build *build)) {
    job.build = build;
    job.work = work;
    job.succeeded = false;
    for (size_t size = wanted_size(); size >= SMALLEST_STACK; size /= 2) {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, size);
        pthread_attr_setguardsize(&attributes, GUARD_BYTES);
        pthread_t thread;
        int error = pthread_create(&thread, &attributes, run_job, NULL);
        pthread_attr_destroy(&attributes);
        if (!error)
            return pthread_join(thread, NULL) == 0 && job.succeeded;
    }
    out_of_memory();
}
