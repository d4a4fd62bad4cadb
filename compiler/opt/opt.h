// The optimiser: rewrites a whole program from Core to Core. docs/internals/optimiser.adoc
// describes its passes.
#pragma once
#include "compiler/core/core.h"

void opt_program(CoreProgram *program);

// Lets go of the top-level values that nothing will use again. It applies optimised or not, and
// leaves assignments to top-level variables, which only flow/ accepts.
void opt_clear_temporaries(CoreProgram *program);

// Has the program report its reads and writes of sampled blocks. It applies optimised or not.
void opt_track_access(CoreProgram *program);

// Whether it reads the contents of a block.
bool opt_is_load(const Core *expr);
