// Turns what a traced process left in the working folder (preload/protocol.h) into a finished
// trace, which holds its names and so opens on any machine.
#pragma once
#include "profiler/c_programs/symbols.h"

#include <stdio.h>

// `raw` is the process's file, the interposer's or that of a program of Cria's. `end_time`
// is when the process ended, or 0 if that is unknown; one that is still running is left alone,
// and its trace is truncated. Returns false if `raw` holds no trace; write errors are left in
// `out`.
bool harvest_trace(Symbols *symbols, const char *raw, bool is_running, uint64_t end_time,
                   FILE *out);

// Adds the lines of C frames to a trace that a program of Cria's has written, while its files are
// still there. A trace that cannot be rewritten stays as it was.
void harvest_in_place(const char *path);
