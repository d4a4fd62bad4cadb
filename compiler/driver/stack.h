// The large stack that the compiler runs on, so that passes may simply recurse on trees. Only the
// part that is touched takes memory.
#pragma once
#include "compiler/driver/build.h"

// Runs the work on a large stack. Returns false if the work does, or reports an error.
bool stack_run(Build *build, bool (*work)(Build *build));

// The stack for any further thread, or 0 if a limit on address space leaves no room for one.
size_t stack_for_more_threads(void);
