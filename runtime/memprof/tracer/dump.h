// Dumps of the live samples, which SIGUSR1 appends to the file memory_profile.
#pragma once
#include "common/base/macros.h"

// Starts afresh if it was running. Rows with fewer samples than `threshold` are left out.
void dump_start(double rate, size_t depth, uint64_t threshold);

// Needs the findings of a walk (reach.h); without them, what is not yet collected counts as live.
void dump_write(bool walked);
