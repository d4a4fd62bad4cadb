// cria check
#include "cli/commands.h"
#include "cli/compile.h"

#include <string.h>

static const char help[] = "Usage: cria check [-i] [OPTION...] SOURCE...\n"
                           "\n"
                           "Type-checks a program, and builds nothing.\n"
                           "\n"
                           "  -i               print the inferred signature of each .ml file\n";

int check_command(int argc, char **argv) {
    BuildRequest request = {.check_only = true};
    for (int i = 1; i < argc;) {
        if (strcmp(argv[i], "-i") == 0) {
            request.print_signature = true;
            i++;
        } else if (!compile_take_argument(&request, argc, argv, &i)) {
            return compile_other_option(argv[0], argv[i], help);
        }
    }
    bool is_sound = compile_has_sources(&request, argv[0]) && driver_build(&request);
    arena_free(&request.arena);
    return is_sound ? 0 : EXIT_BAD_INPUT;
}
