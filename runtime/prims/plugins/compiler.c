// Runs the compiler, which turns a .cmo or a .cma into a plugin for a bytecode program.
#include "runtime/core/process.h"
#include "runtime/core/table.h"
#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/signals.h>

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// Gives 0 or a value of errno.
static int start(pid_t *child, value path, value words, value messages) {
    const char **arguments = table_zeroed(Wosize_val(words) + 1, sizeof *arguments);
    for (mlsize_t i = 0; i < Wosize_val(words); i++)
        arguments[i] = String_val(Field(words, i));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, String_val(messages), O_WRONLY, 0);
    process_before_exec(false);
    int error = posix_spawn(child, String_val(path), &actions, NULL, (char **)arguments, environ);
    process_after_exec();
    posix_spawn_file_actions_destroy(&actions);
    free(arguments);
    return error;
}

// The program may ignore or reap its children, so the caller judges by what the compiler wrote.
value cria_dynlink_run(value path, value words, value messages) {
    pid_t child;
    int error = start(&child, path, words, messages);
    if (error != 0)
        caml_failwith_value(caml_alloc_sprintf("loading it takes the compiler %s: %s",
                                               String_val(path), strerror(error)));
    caml_enter_blocking_section();
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    caml_leave_blocking_section();
    return Val_unit;
}
