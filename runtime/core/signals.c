#include "runtime/core/signals.h"
#include "runtime/core/actions.h"
#include "runtime/core/mutator.h"
#include <caml/callback.h>
#include <caml/signals.h>
#include <signal.h>
#include <stdatomic.h>

// The constant constructors of Sys.signal_behavior.
#define BEHAVIOUR_DEFAULT Val_int(0)
#define BEHAVIOUR_IGNORE Val_int(1)

static atomic_bool arrived[NSIG];
static atomic_bool some_deferred;
static value behaviours[NSIG]; // as last set by the program, or 0
static int reserved;
static void (*reserved_catcher)(int number);
static void (*stand_ins[NSIG])(int number); // for the system's default; or NULL

// Sys.sigabrt is -1, and so on.
static const int portable_signals[] = {
    SIGABRT, SIGALRM, SIGFPE,  SIGHUP,  SIGILL,  SIGINT,  SIGKILL, SIGPIPE, SIGQUIT, SIGSEGV,
    SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD, SIGCONT, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU, SIGVTALRM,
    SIGPROF, SIGBUS,  SIGPOLL, SIGSYS,  SIGTRAP, SIGURG,  SIGXCPU, SIGXFSZ,
};

int caml_convert_signal_number(int number) {
    bool portable = number < 0 && number >= -(int)COUNT_OF(portable_signals);
    return portable ? portable_signals[-number - 1] : number;
}

int caml_rev_convert_signal_number(int number) {
    for (int i = 0; i < (int)COUNT_OF(portable_signals); i++)
        if (portable_signals[i] == number)
            return -i - 1;
    return number;
}

static bool has_handler(int number) {
    value behaviour = RACY_LOAD(behaviours[number]);
    return behaviour != 0 && Is_block(behaviour);
}

static void take_note(int number) {
    atomic_store(&arrived[number], true);
    actions_request_everywhere(ACTION_SIGNALS);
}

void signals_recheck(void) {
    if (some_deferred)
        actions_request(ACTION_SIGNALS);
}

static void change_mask(int how, int number, sigset_t *old) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(how, &set, old);
}

// A handler is not interrupted by its own signal.
static value run_handler(int number) {
    static _Thread_local bool in_reserved_handler;
    if (number == reserved && in_reserved_handler) {
        atomic_store(&arrived[number], true);
        some_deferred = true;
        return Val_unit;
    }
    sigset_t mask;
    change_mask(SIG_BLOCK, number, &mask);
    in_reserved_handler |= number == reserved;
    value outcome = caml_callback_exn(Field(behaviours[number], 0),
                                      Val_int(caml_rev_convert_signal_number(number)));
    in_reserved_handler &= number != reserved;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    signals_recheck();
    return outcome;
}

static value run_handlers(void) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    some_deferred = false;
    for (int number = 1; number < NSIG; number++) {
        if (!atomic_load(&arrived[number]))
            continue;
        if (number != reserved && sigismember(&blocked, number)) {
            some_deferred = true;
            continue;
        }
        bool is_ours = atomic_exchange(&arrived[number], false);
        value outcome = is_ours && has_handler(number) ? run_handler(number) : Val_unit;
        if (Is_exception_result(outcome)) {
            actions_request(ACTION_SIGNALS);
            return outcome;
        }
    }
    return Val_unit;
}

// A program that has a handler expects the signal to interrupt its calls.
static void catch_reserved(void) {
    int flags = SA_ONSTACK | (has_handler(reserved) ? 0 : SA_RESTART);
    sigaction(reserved, &(struct sigaction){.sa_handler = reserved_catcher, .sa_flags = flags},
              NULL);
    change_mask(has_handler(reserved) ? SIG_UNBLOCK : SIG_BLOCK, reserved, NULL);
}

void signals_reserve(int number, void (*catcher)(int number)) {
    reserved = number;
    reserved_catcher = catcher;
    catch_reserved();
}

static struct sigaction default_action(int number) {
    return (struct sigaction){.sa_handler = stand_ins[number] ? stand_ins[number] : SIG_DFL,
                              .sa_flags = SA_ONSTACK | SA_RESTART};
}

void signals_replace_default(int number, void (*catcher)(int number)) {
    stand_ins[number] = catcher;
    struct sigaction old, new = default_action(number);
    if (sigaction(number, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
        sigaction(number, &new, NULL);
}

void signals_pass_on(int number) {
    if (has_handler(number))
        take_note(number);
}

void signals_block_reserved(bool blocked) {
    if (reserved && !has_handler(reserved))
        change_mask(blocked ? SIG_BLOCK : SIG_UNBLOCK, reserved, NULL);
}

value signals_install(int number, value behaviour) {
    actions_set_handler(ACTION_SIGNALS, run_handlers);
    value previous = behaviours[number] ? behaviours[number] : BEHAVIOUR_DEFAULT;
    if (number != reserved) {
        struct sigaction old, new = {.sa_handler = take_note, .sa_flags = SA_ONSTACK};
        if (behaviour == BEHAVIOUR_IGNORE)
            new.sa_handler = SIG_IGN;
        else if (behaviour == BEHAVIOUR_DEFAULT)
            new = default_action(number);
        if (sigaction(number, &new, &old) != 0)
            return 0;
        if (old.sa_handler != take_note)
            previous = old.sa_handler == SIG_IGN ? BEHAVIOUR_IGNORE : BEHAVIOUR_DEFAULT;
    }
    RACY_STORE(behaviours[number], behaviour);
    if (number == reserved)
        catch_reserved();
    return previous;
}

void signals_scan_roots(void (*visit)(value *root)) {
    for (int number = 1; number < NSIG; number++)
        if (has_handler(number))
            visit(&behaviours[number]);
}
