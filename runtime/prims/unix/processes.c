// Processes, their environment, and signals.
#include "runtime/prims/unix/unix.h"

#include "runtime/core/process.h"
#include "runtime/core/signals.h"
#include "runtime/core/world.h"
#include <signal.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/wait.h>

value caml_unix_environment_unsafe(value unit CAMLunused) {
    return environ ? caml_copy_string_array((const char *const *)environ) : Atom(0);
}

value caml_unix_environment(value unit) {
    return getauxval(AT_SECURE) ? Atom(0) : caml_unix_environment_unsafe(unit);
}

value caml_unix_putenv(value name, value text) {
    if (!caml_string_is_c_safe(name) || !caml_string_is_c_safe(text))
        caml_unix_error(EINVAL, "putenv", name);
    if (setenv(String_val(name), String_val(text), 1) == -1)
        caml_uerror("putenv", name);
    return Val_unit;
}

value caml_unix_getpid(value unit CAMLunused) {
    return Val_int(getpid());
}

value caml_unix_getppid(value unit CAMLunused) {
    return Val_int(getppid());
}

value caml_unix_setsid(value unit CAMLunused) {
    return Val_long(checked(setsid(), "setsid", NULL));
}

value caml_unix_nice(value increment) {
    errno = 0;
    int niceness = nice(Int_val(increment));
    if (niceness == -1 && errno != 0)
        unix_fail("nice", NULL);
    return Val_int(niceness);
}

value caml_unix_fork(value unit CAMLunused) {
    if (world_is_parallel)
        caml_failwith("Unix.fork may not be called after any domain has been spawned");
    value child = Val_long(checked(fork(), "fork", NULL));
    // In the child, this is where the profiler starts again.
    return child == Val_long(0) ? caml_process_pending_actions_with_root(child) : child;
}

value caml_unix_exit(value status) {
    _exit(Int_val(status));
}

// Starting programs

typedef struct {
    Path path;
    char **arguments, **environment;
} Command;

// `environment` is a string array, or Nothing for this process's.
static void command_init(Command *command, value path, value arguments, value environment,
                         const char *call) {
    path_copy(&command->path, path, call);
    command->arguments = caml_unix_cstringvect(arguments, call);
    command->environment =
        environment == Nothing ? environ : caml_unix_cstringvect(environment, call);
}

static void command_free(Command *command) {
    caml_unix_cstringvect_free(command->arguments);
    if (command->environment != environ)
        caml_unix_cstringvect_free(command->environment);
}

static _Noreturn void replace(value path, value arguments, value environment, bool search,
                              const char *call) {
    Command command;
    command_init(&command, path, arguments, environment, call);
    process_before_exec(true);
    (search ? execvpe : execve)(command.path.text, command.arguments, command.environment);
    int code = errno;
    process_after_exec();
    command_free(&command);
    errno = code;
    unix_fail(call, command.path.text);
}

value caml_unix_execv(value path, value arguments) {
    replace(path, arguments, Nothing, false, "execv");
}

value caml_unix_execve(value path, value arguments, value environment) {
    replace(path, arguments, environment, false, "execve");
}

value caml_unix_execvp(value path, value arguments) {
    replace(path, arguments, Nothing, true, "execvp");
}

value caml_unix_execvpe(value path, value arguments, value environment) {
    replace(path, arguments, environment, true, "execvpe");
}

// Moves each of three descriptors to its place, and closes it after its last use.
static void redirect(posix_spawn_file_actions_t *actions, value standard) {
    for (int target = 0; target < 3; target++) {
        value source = Field(standard, target);
        bool used_later = false;
        for (int later = target + 1; later < 3; later++)
            used_later = used_later || Field(standard, later) == source;
        posix_spawn_file_actions_adddup2(actions, Int_val(source), target);
        if (Int_val(source) > 2 && !used_later)
            posix_spawn_file_actions_addclose(actions, Int_val(source));
    }
}

value caml_unix_spawn(value path, value arguments, value environment, value search,
                      value standard) {
    Command command;
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    command_init(&command, path, arguments, Is_some(environment) ? Some_val(environment) : Nothing,
                 "create_process");
    posix_spawn_file_actions_init(&actions);
    redirect(&actions, standard);
    process_before_exec(false);
    int code = (Bool_val(search) ? posix_spawnp : posix_spawn)(
        &child, command.path.text, &actions, NULL, command.arguments, command.environment);
    process_after_exec();
    posix_spawn_file_actions_destroy(&actions);
    command_free(&command);
    errno = code;
    return Val_long(checked(code ? -1 : child, "create_process", command.path.text));
}

static value wait_for(pid_t wanted, int options, const char *call) {
    int status = 0;
    pid_t child = (pid_t)checked(BLOCKING(waitpid(wanted, &status, options)), call, NULL);
    tag_t tag = WIFEXITED(status) ? 0 : WIFSIGNALED(status) ? 1 : 2;
    int detail =
        tag == 0 ? WEXITSTATUS(status)
                 : caml_rev_convert_signal_number(tag == 1 ? WTERMSIG(status) : WSTOPSIG(status));
    return caml_alloc_2(0, Val_int(child), caml_alloc_1(tag, Val_int(detail)));
}

value caml_unix_wait(value unit CAMLunused) {
    return wait_for(-1, 0, "wait");
}

value caml_unix_waitpid(value flags, value child) {
    static const int bits[] = {WNOHANG, WUNTRACED};
    return wait_for(Int_val(child), caml_convert_flag_list(flags, bits), "waitpid");
}

// Signals

static sigset_t set_of_list(value list) {
    sigset_t set;
    sigemptyset(&set);
    for (; list != Val_emptylist; list = Field(list, 1))
        sigaddset(&set, caml_convert_signal_number(Int_val(Field(list, 0))));
    return set;
}

static value list_of_set(const sigset_t *set) {
    value list = Val_emptylist;
    for (int number = 1; number < NSIG; number++)
        if (sigismember(set, number) == 1)
            list = caml_alloc_2(Tag_cons, Val_int(caml_rev_convert_signal_number(number)), list);
    return list;
}

value caml_unix_kill(value process, value signal) {
    checked(kill(Int_val(process), caml_convert_signal_number(Int_val(signal))), "kill", NULL);
    caml_process_pending_actions();
    return Val_unit;
}

// The signal that the profiler keeps for itself stays blocked.
value caml_unix_sigprocmask(value command, value signals) {
    static const int commands[] = {SIG_SETMASK, SIG_BLOCK, SIG_UNBLOCK};
    sigset_t set = set_of_list(signals), before;
    caml_process_pending_actions();
    pthread_sigmask(commands[Int_val(command)], &set, &before);
    signals_block_reserved(true);
    signals_recheck();
    caml_process_pending_actions();
    return list_of_set(&before);
}

value caml_unix_sigpending(value unit CAMLunused) {
    sigset_t set;
    checked(sigpending(&set), "sigpending", NULL);
    return list_of_set(&set);
}

value caml_unix_sigsuspend(value signals) {
    sigset_t set = set_of_list(signals);
    BLOCKING(sigsuspend(&set));
    caml_process_pending_actions();
    return Val_unit;
}
