// cria build
#include "cli/commands.h"
#include "cli/compile.h"

static const char help[] =
    "Usage: cria build [-o OUT] [OPTION...] SOURCE...\n"
    "\n"
    "Compiles a program to a stand-alone executable.\n"
    "\n"
    "  -o OUT           the executable; by default, the last module's name\n";

int build_command(int argc, char **argv) {
    BuildRequest request = {0};
    for (int i = 1; i < argc;) {
        const char *output = compile_take_value("-o", argc, argv, &i);
        if (output)
            request.output = output;
        else if (!compile_take_argument(&request, argc, argv, &i))
            return compile_other_option(argv[0], argv[i], help);
    }
    bool is_built = compile_has_sources(&request, argv[0]) && driver_build(&request);
    arena_free(&request.arena);
    return is_built ? 0 : EXIT_BAD_INPUT;
}
