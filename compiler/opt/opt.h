// The optimiser: rewrites a whole program from Core to Core. docs/internals/optimiser.adoc
// describes its passes.
#pragma once
#include "compiler/core/core.h"

void opt_program(CoreProgram *program);

// Has the program report its reads and writes of sampled blocks. It comes last, optimised or not.
void opt_track_access(CoreProgram *program);

// Whether it reads the contents of a block.
bool opt_is_load(const Core *expr);
