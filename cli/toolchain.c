// cria toolchain
#include "cli/ocaml/toolchain.h"
#include "cli/commands.h"
#include "cli/options.h"

static const char usage[] =
    "Usage: cria toolchain DIR\n"
    "\n"
    "Makes DIR an installation of OCaml 5.3.0 whose compiler is Cria. With DIR/bin first on PATH,\n"
    "dune, ocamlfind and Makefiles use it.\n";

int toolchain_command(int argc, char **argv) {
    Arena arena = {0};
    CommandLine line = options_parse(&arena, argc, argv, usage, (OptionGroup[]){{0}});
    TextVec folders = options_all_operands(&arena, line);
    if (folders.count != 1)
        cli_refuse("name one folder; see 'cria toolchain --help'");
    toolchain_install(folders.items[0]);
    arena_free(&arena);
    return 0;
}
