// The optimiser: rewrites a whole program from Core to Core. docs/internals/optimiser.adoc
// describes its passes.
#pragma once
#include "compiler/core/core.h"

void opt_program(CoreProgram *program);
