// cria run. The program takes over this process, so signals sent to it and its exit status need no
// forwarding. A detached process deletes the executable afterwards.
#include "cli/commands.h"
#include "cli/compile.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const char help[] = "Usage: cria run [OPTION...] SOURCE... [-- ARGUMENT...]\n"
                           "\n"
                           "Compiles a program and runs it. The exit status is the program's.\n";

// On a kernel without process descriptors, the poll is just a pause between looks.
static void wait_for_end_of(pid_t process) {
    struct pollfd ending = {.fd = (int)syscall(SYS_pidfd_open, process, 0), .events = POLLIN};
    while (kill(process, 0) == 0 && poll(&ending, 1, 1000) <= 0)
        continue;
}

// Forks twice, so that the program never finds a child that it did not start.
static void remove_after_exit(char *executable) {
    pid_t program = getpid(), child = fork();
    if (child != 0) {
        if (child > 0)
            waitpid(child, NULL, 0);
        return;
    }
    setsid();
    if (fork() == 0) {
        closefrom(0); // a reader of the program's output must not wait for this process
        wait_for_end_of(program);
        compile_remove_temporary(executable);
    }
    _exit(0);
}

int run_command(int argc, char **argv) {
    Compilation compilation = {0};
    BuildRequest *request = &compilation.request;
    OptionGroup groups[] = {{&compile_options, &compilation}, {0}};
    CommandLine line = options_parse(&request->arena, argc, argv, help, groups);
    compile_set_sources(request, line.operands, argv[0]);
    const char *emulator = compile_emulator(request);
    char *executable = compile_temporary(&compilation);
    if (!executable)
        return EXIT_BAD_INPUT;
    char **arguments = line.rest;
    *--arguments = executable;
    if (emulator)
        *--arguments = (char *)emulator;
    remove_after_exit(executable);
    execvp(arguments[0], arguments);
    fprintf(stderr, "cria: cannot run %s: %s\n", arguments[0], strerror(errno));
    return EXIT_BAD_INPUT;
}
