// cria check
#include "cli/commands.h"
#include "cli/compile.h"

static const char help[] = "Usage: cria check [-i] [OPTION...] SOURCE...\n"
                           "\n"
                           "Type-checks a program, and builds nothing.\n\n";

static const Option options[] = {
    {"-i", NULL, "print the inferred signature of each .ml file", option_set_flag,
     offsetof(BuildRequest, print_signature)},
    {0},
};

int check_command(int argc, char **argv) {
    Compilation compilation = {.request.check_only = true};
    BuildRequest *request = &compilation.request;
    OptionGroup groups[] = {
        {&(OptionTable){.options = options}, request}, {&compile_options, &compilation}, {0}};
    CommandLine line = options_parse(&request->arena, argc, argv, help, groups);
    compile_set_sources(request, options_all_operands(&request->arena, line), argv[0]);
    bool is_sound = compile_build(&compilation);
    arena_free(&request->arena);
    return is_sound ? 0 : EXIT_BAD_INPUT;
}
