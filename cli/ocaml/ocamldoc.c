// ocamldoc. Cria makes no documentation, but many Makefiles cannot build or install a library
// without this step. So it writes the one file that they wait for, with a notice in it.
#include "cli/ocaml/flags.h"
#include "cli/ocaml/tools.h"
#include "common/os/files.h"
#include "common/os/paths.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char notice[] = "Cria makes no documentation. Run ocamldoc with another OCaml.\n";

typedef struct {
    const char *file, *folder;
    bool is_html;
} Output;

static const Option output_flags[] = {
    {"-o", "<file>", "Write the notice to this file", option_set_text, offsetof(Output, file)},
    {"-dump", "<file>", "The same", option_set_text, offsetof(Output, file)},
    {"-d", "<dir>", "The folder of the pages", option_set_text, offsetof(Output, folder)},
    {"-html", NULL, "Write it to index.html", option_set_flag, offsetof(Output, is_html)},
    {0},
};

// ocamlfind passes on only the flags that the help lists.
static const char ignored_switches[] =
    "-all-params -colorize-code -dot -dot-include-all -dot-reduce -dot-types -hide-warnings "
    "-index-only -inv-merge-ml-mli -keep-code -latex -man -man-mini -no-alias-deps "
    "-no-custom-tags -no-stop -noheader -noindex -nolabels -notoc -notrailer -rectypes "
    "-safe-string -sepfiles -short-functors -short-paths -sort -stars -texi -thread -verbose";
static const char ignored_settings[] =
    "-I -charset -css-style -g -hide -i -impl -intf -intro -load -m -man-section -man-suffix "
    "-open -pp -ppx -t -text -w";

static const Option *ignored_flags(Arena *arena, const char *names, const char *value) {
    TextVec words = {0};
    tools_split(arena, &words, names, " ");
    Option *table = ARENA_ARRAY(arena, Option, words.count + 1);
    for (uint32_t i = 0; i < words.count; i++)
        table[i] = (Option){words.items[i], value, "Accepted, and has no effect", flag_ignore};
    return table;
}

int ocamldoc_main(int argc, char **argv) {
    Arena arena = {0};
    Output output = {.folder = "."};
    const Option *tables[] = {output_flags, ignored_flags(&arena, ignored_switches, NULL),
                              ignored_flags(&arena, ignored_settings, "<value>"), flags_for_version,
                              NULL};
    FlagParser parser = {"ocamldoc", "Usage: ocamldoc [OPTION...] FILE...",
                         tables,     flag_ignore,
                         &output,    flag_ignore};
    flags_parse(&parser, &arena, argc, argv);
    fprintf(stderr, "ocamldoc: warning: %s", notice);
    const char *path =
        output.is_html ? paths_join(&arena, output.folder, "index.html") : output.file;
    // Documentation that is there already is worth more than the notice.
    if (path && !files_is_regular(path) && !files_write(path, notice, strlen(notice)))
        flags_refuse("cannot write %s: %s", path, strerror(errno));
    arena_free(&arena);
    return 0;
}
