// Turns the monitor's raw trace, or that of a program of Cria's, into a finished
// trace, which holds its names and so opens on any machine.
#pragma once
#include "profiler/c_programs/symbols.h"

#include <stdio.h>

// Returns false if `raw` holds no trace; write errors are left in `out`.
bool harvest_trace(Symbols *symbols, const char *raw, FILE *out);

// Adds the lines of C frames to a trace that a program of Cria's has written, while its files are
// still there. A trace that cannot be rewritten stays as it was.
void harvest_in_place(const char *path);
