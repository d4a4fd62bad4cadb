// Dumps of the live samples, which SIGUSR1 appends to the file memory_profile.
#pragma once
#include "runtime/memprof/retainers/retainers.h"

// Starts afresh if it was running. Rows with fewer samples than `threshold` are left out.
void dump_start(double rate, size_t depth, uint64_t threshold);

// If the search was given up, what had not been collected counts as live.
void dump_write(const Retainers *found);
