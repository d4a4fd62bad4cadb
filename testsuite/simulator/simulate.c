// Writes the trace of a make-believe service, for tests and benchmarks of the reports and the
// viewer.
//
//   simulate TRACE RATE SEED [PREFIX]
//
// It allocates 800 MB, so a rate of 1e-2 gives a million samples. PREFIX goes before every name.
#include "common/base/arena.h"
#include "testsuite/simulator/simulation.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc < 4) {
        fputs("usage: simulate TRACE RATE SEED [PREFIX]\n", stderr);
        return 2;
    }
    SimulatedSite sites[] = {
        {"Cache.remember", "entry", NULL, 12, 10, 60, .death = NEVER_DIES, "Cache.table",
         TRACE_STEP_GLOBAL},
        {"Main.decode", "string", "Stdlib__String.sub", 20, 4, 690, .coverage = 1},
        {"Main.connect", "bytes", "Stdlib__Buffer.create", 31, 8193, 20, 0, 100, NEVER_DIES,
         "Main.clients", TRACE_STEP_GLOBAL, .coverage = 0.02, SIMULATION_STEPS},
        {"Main.load", "row list", NULL, 44, 3, 30, 200, 400, 450, .coverage = 1},
        {0},
    };
    Arena arena = {0};
    const char *prefix = argc > 4 ? argv[4] : "";
    for (SimulatedSite *site = sites; site->function; site++) {
        site->function = arena_printf(&arena, "%s%s", prefix, site->function);
        site->type = arena_printf(&arena, "%s%s", prefix, site->type);
        site->root = site->root ? arena_printf(&arena, "%s%s", prefix, site->root) : NULL;
    }
    simulation_write(&(Simulation){sites, arena_printf(&arena, "%smain.ml", prefix),
                                   strtod(argv[2], NULL), strtoull(argv[3], NULL, 10), 64,
                                   .tracks_access = true, .depth = 24},
                     argv[1]);
    arena_free(&arena);
    return 0;
}
