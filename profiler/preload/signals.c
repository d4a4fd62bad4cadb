// A signal that asks a program to stop, and that it leaves to the default, ends it as an exit does:
// after `cria` has looked at it. The program still dies of the signal, and sees no handler.
#include "profiler/preload/signals.h"

#include "common/malloc/interposer.h"
#include "profiler/preload/exits.h"

#include <dlfcn.h>
#include <signal.h>
#include <unistd.h>

static const int stopping_signals[] = {SIGHUP, SIGINT, SIGTERM};

static bool is_catching;
static __typeof__(sigaction) *next_sigaction;
static __typeof__(signal) *next_signal;

__attribute__((constructor)) static void find_next(void) {
    next_sigaction = dlsym(RTLD_NEXT, "sigaction");
    next_signal = dlsym(RTLD_NEXT, "signal");
}

// The signal is blocked until this returns.
static void stop(int number) {
    exits_announce();
    next_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(number);
}

static void catch_if_default(int number) {
    struct sigaction action;
    for (size_t i = 0; is_catching && i < COUNT_OF(stopping_signals); i++) {
        if (number != stopping_signals[i] || next_sigaction(number, NULL, &action) != 0 ||
            action.sa_handler != SIG_DFL)
            continue;
        action = (struct sigaction){.sa_handler = stop, .sa_flags = SA_RESTART};
        sigfillset(&action.sa_mask);
        next_sigaction(number, &action, NULL);
    }
}

// The first process of a namespace is not killed by default.
void signals_catch_stops(void) {
    find_next();
    is_catching = getpid() != 1;
    for (size_t i = 0; i < COUNT_OF(stopping_signals); i++)
        catch_if_default(stopping_signals[i]);
}

INTERPOSED int sigaction(int sig, const struct sigaction *act, struct sigaction *oact) {
    if (!next_sigaction)
        find_next();
    bool resets = act && act->sa_handler == SIG_DFL;
    if (next_sigaction(sig, act, oact) != 0)
        return -1;
    if (oact && oact->sa_handler == stop)
        *oact = (struct sigaction){.sa_handler = SIG_DFL};
    if (resets)
        catch_if_default(sig);
    return 0;
}

static sighandler_t set_with(__typeof__(signal) *set, int number, sighandler_t handler) {
    sighandler_t old = set(number, handler);
    if (handler == SIG_DFL && old != SIG_ERR)
        catch_if_default(number);
    return old == stop ? SIG_DFL : old;
}

INTERPOSED sighandler_t signal(int sig, sighandler_t handler) {
    if (!next_signal)
        find_next();
    return set_with(next_signal, sig, handler);
}

// This is `signal` in a program that was compiled as strict C.
INTERPOSED sighandler_t __sysv_signal(int sig, sighandler_t handler) {
    return set_with(sysv_signal, sig, handler);
}
