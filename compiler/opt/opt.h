// The optimiser: rewrites a whole program from Core to Core. docs/internals/optimiser.adoc
// describes its passes.
#pragma once
#include "compiler/core/core.h"

typedef struct {
    bool verify; // check Core after each pass
} OptOptions;

void opt_program(CoreProgram *program, const OptOptions *options);
