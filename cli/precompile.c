// cria precompile FOLDER OUT, with which Cria's own build compiles the standard library.
#include "cli/commands.h"
#include "cli/options.h"
#include "compiler/driver/driver.h"

#include <string.h>

int precompile_command(int argc, char **argv) {
    if (argc != 3)
        cli_refuse("precompile takes the library's folder, and the path of 64.units or 32.units");
    BuildRequest request = {.sources = {(const char **)argv + 1, 1},
                            .output = argv[2],
                            .target = strcmp(basename(argv[2]), "32.units") == 0 ? "arm" : "amd64"};
    return driver_precompile(&request) ? 0 : EXIT_BAD_INPUT;
}
