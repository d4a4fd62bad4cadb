// The `cria` command: finds the subcommand and hands over to it.
#include "cli/commands.h"
#include "cli/ocaml/tools.h"
#include "common/base/macros.h"
#include "config.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary; // NULL if it is not for users
} Command;

static int help_command(int argc, char **argv);

static const Command commands[] = {
    {"run", run_command, "compile a program and run it"},
    {"build", build_command, "compile a program to an executable"},
    {"check", check_command, "type-check a program"},
    {"profile", profile_command, "run a program, and say where its memory went"},
    {"heap", heap_command, "count what is live in a running program, and what holds it"},
    {"attach", attach_command, "trace a running program for a while, and report"},
    {"report", report_command, "report on traces: text, JSON, flame graph, pprof or HTML"},
    {"view", view_command, "explore traces in the browser"},
    {"diff", diff_command, "compare two runs, and fail if memory grew"},
    {"toolchain", toolchain_command, "make an OCaml installation whose compiler is Cria"},
    {"precompile", precompile_command, NULL},
    {"help", help_command, "show this list, or the options of one command"},
};

static const Command *find_command(const char *name) {
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    fprintf(stderr, "cria: there is no command '%s'; see 'cria --help'\n", name);
    return NULL;
}

static void print_usage(FILE *out) {
    fputs("Cria compiles OCaml programs and profiles their memory.\n\n"
          "Usage: cria COMMAND [ARGUMENT...]\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].summary)
            fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\n'cria COMMAND --help' explains one command, and 'cria --version' names the release.\n",
          out);
}

static int help_command(int argc, char **argv) {
    if (argc < 2 || argv[1][0] == '-') {
        print_usage(stdout);
        return 0;
    }
    const Command *command = find_command(argv[1]);
    return command ? command->run(2, (char *[]){argv[1], "--help", NULL}) : EXIT_BAD_INPUT;
}

int main(int argc, char **argv) {
    const Tool *tool = argc > 0 ? tools_find(argv[0]) : NULL;
    if (tool)
        return tool->run(argc, argv);
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_BAD_INPUT;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        return help_command(1, argv);
    if (strcmp(argv[1], "--version") == 0) {
        puts("cria " PACKAGE_VERSION " (OCaml 5.3)");
        return 0;
    }
    const Command *command = find_command(argv[1]);
    return command ? command->run(argc - 1, argv + 1) : EXIT_BAD_INPUT;
}
