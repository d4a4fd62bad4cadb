// The stack is one of the places where `cria` looks for pointers. The frames of exit have gaps,
// which still hold what deeper calls left there, so that part of the stack is cleared first.
#include "profiler/preload/exits.h"

#include "common/malloc/interposer.h"
#include "profiler/preload/channel.h"
#include "profiler/preload/modules.h"
#include "profiler/preload/recorder.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define OUT_OF_LINE __attribute__((noinline))

enum { EXIT_FRAMES_BYTES = 768 };

typedef int Main(int count, char **arguments, char **environment);
typedef int Start(Main *main, int count, char **arguments, void *init, void *fini,
                  void *loader_fini, void *stack_end);

static Main *program_main;
static __typeof__(exit) *next_exit;
static __typeof__(_exit) *next_exit_at_once;

OUT_OF_LINE static void clear_stack(void) {
    char below[EXIT_FRAMES_BYTES];
    explicit_bzero(below, sizeof below);
}

OUT_OF_LINE static void tell_of_exit(void) {
    if (!channel_is_open())
        return;
    Module own = {0};
    module_find((uintptr_t)tell_of_exit, &own);
    Event event = {.kind = EVENT_EXIT,
                   .exit = {gettid(), (uintptr_t)__builtin_dwarf_cfa(), own.start, own.end}};
    recorder_tell(&event, "");
}

OUT_OF_LINE void exits_announce(void) {
    __builtin_unwind_init();
    tell_of_exit();
    __asm__ volatile(""); // a tail call would take the registers off the stack
}

static void announce_at_exit(int status, void *unused) {
    (void)status, (void)unused;
    exits_announce();
}

__attribute__((constructor)) static void find_next(void) {
    next_exit = dlsym(RTLD_NEXT, "exit");
    next_exit_at_once = dlsym(RTLD_NEXT, "_exit");
}

// A handler of atexit's would belong to this library, and run among the destructors.
void exits_watch(void) {
    on_exit(announce_at_exit, NULL);
    at_quick_exit(exits_announce);
}

static int run_main(int count, char **arguments, char **environment) {
    int status = program_main(count, arguments, environment);
    clear_stack();
    return status;
}

INTERPOSED Start start_program __asm__("__libc_start_main");

int start_program(Main *main, int count, char **arguments, void *init, void *fini,
                  void *loader_fini, void *stack_end) {
    Start *next = dlsym(RTLD_NEXT, "__libc_start_main");
    program_main = main;
    return next(recorder_epoch ? run_main : main, count, arguments, init, fini, loader_fini,
                stack_end);
}

INTERPOSED void exit(int status) {
    if (!next_exit)
        find_next();
    clear_stack();
    next_exit(status);
    __builtin_unreachable();
}

INTERPOSED void _exit(int status) {
    clear_stack();
    exits_announce();
    if (next_exit_at_once)
        next_exit_at_once(status);
    for (;;)
        syscall(SYS_exit_group, status);
}

INTERPOSED void _Exit(int status) {
    _exit(status);
}
