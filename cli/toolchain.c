// cria toolchain
#include "cli/ocaml/toolchain.h"
#include "cli/commands.h"
#include "cli/options.h"

static const char usage[] =
    "Usage: cria toolchain DIR [--ocaml-source PATH]\n"
    "\n"
    "Makes DIR an installation of OCaml 5.3.0 whose compiler is Cria. With DIR/bin first on PATH,\n"
    "dune, ocamlfind and Makefiles use it.\n\n";

static const Option options[] = {
    {"--ocaml-source", "PATH",
     "also build ocamllex, ocamlyacc and compiler-libs from OCaml 5.3's source", option_set_text},
    {0},
};

int toolchain_command(int argc, char **argv) {
    Arena arena = {0};
    const char *source = NULL;
    OptionGroup groups[] = {{&(OptionTable){.options = options}, &source}, {0}};
    CommandLine line = options_parse(&arena, argc, argv, usage, groups);
    TextVec folders = options_all_operands(&arena, line);
    if (folders.count != 1)
        cli_refuse("name one folder; see 'cria toolchain --help'");
    toolchain_install(folders.items[0]);
    if (source)
        toolchain_add_ocaml_source(folders.items[0], source);
    arena_free(&arena);
    return 0;
}
