// cria build
#include "cli/commands.h"
#include "cli/compile.h"

static const char help[] = "Usage: cria build [-o OUT] [OPTION...] SOURCE...\n"
                           "\n"
                           "Compiles a program to a stand-alone executable.\n\n";

static const Option options[] = {
    {"-o", "OUT", "the executable; by default, the last module's name", option_set_text,
     offsetof(BuildRequest, output)},
    {0},
};

int build_command(int argc, char **argv) {
    Compilation compilation = {0};
    BuildRequest *request = &compilation.request;
    OptionGroup groups[] = {
        {&(OptionTable){.options = options}, request}, {&compile_options, &compilation}, {0}};
    CommandLine line = options_parse(&request->arena, argc, argv, help, groups);
    compile_set_sources(request, options_all_operands(&request->arena, line), argv[0]);
    bool is_built = compile_build(&compilation);
    arena_free(&request->arena);
    return is_built ? 0 : EXIT_BAD_INPUT;
}
