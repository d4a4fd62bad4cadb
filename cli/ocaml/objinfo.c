// ocamlobjinfo
#include "cli/commands.h"
#include "cli/ocaml/flags.h"
#include "cli/ocaml/tools.h"
#include "compiler/driver/driver.h"

static void add_file(void *subject, const Option *flag, const char *path) {
    BuildRequest *request = subject;
    (void)flag;
    VEC_PUSH(&request->arena, &request->units, path);
}

int ocamlobjinfo_main(int argc, char **argv) {
    static const Option flags[] = {
        {"-no-approx", NULL, "Accepted, and has no effect", flag_ignore},
        {"-no-code", NULL, "Accepted, and has no effect", flag_ignore},
        {0},
    };
    BuildRequest request = {0};
    FlagParser parser = {"ocamlobjinfo", "Usage: ocamlobjinfo FILE...",
                         (const Option *[]){flags, NULL}, add_file, &request};
    flags_parse(&parser, &request.arena, argc, argv);
    bool succeeded = driver_describe(&request);
    arena_free(&request.arena);
    return succeeded ? 0 : EXIT_BAD_INPUT;
}
