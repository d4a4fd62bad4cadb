// ocamlrun. Cria's bytecode programs hold their own VM and stubs, so this only starts one, for the
// Makefiles that do so.
#include "cli/ocaml/flags.h"
#include "cli/ocaml/tools.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    Arena arena;
    TextVec words;
    bool has_program, records_backtraces;
} Run;

static void take_word(void *subject, const Option *option, const char *word) {
    Run *run = subject;
    (void)option;
    run->has_program = true;
    VEC_PUSH(&run->arena, &run->words, word);
}

static const Option options[] = {
    {"-b", NULL, "Print a backtrace after an uncaught exception", option_set_flag,
     offsetof(Run, records_backtraces)},
    {"-I", "<dir>", "Accepted, and has no effect", flag_ignore},
    {0},
};

// OCaml's own bytecode may begin with a #! line that would lead back here.
static void require_executable(const char *path) {
    char magic[SELFMAG] = "";
    FILE *file = fopen(path, "rbe");
    if (!file)
        flags_refuse("cannot read %s: %s", path, strerror(errno));
    if (fread(magic, sizeof magic, 1, file) != 1 || memcmp(magic, ELFMAG, SELFMAG) != 0)
        flags_refuse("%s is not a program that Cria built; build it again", path);
    fclose(file);
}

int ocamlrun_main(int argc, char **argv) {
    Run run = {0};
    FlagParser parser = {"ocamlrun",
                         "Usage: ocamlrun <options> <program> <its arguments>",
                         (const Option *[]){options, flags_for_version, NULL},
                         take_word,
                         &run,
                         .is_done = &run.has_program};
    flags_parse(&parser, &run.arena, argc, argv);
    if (!run.has_program)
        flags_refuse("no program is named");
    const char *program = run.words.items[0], *settings = getenv("OCAMLRUNPARAM");
    require_executable(program);
    if (run.records_backtraces)
        setenv("OCAMLRUNPARAM", arena_printf(&run.arena, "b,%s", settings ? settings : ""), true);
    VEC_PUSH(&run.arena, &run.words, NULL);
    execv(program, (char *const *)run.words.items);
    flags_refuse("cannot run %s: %s", program, strerror(errno));
}
