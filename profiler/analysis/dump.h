// Reads the file that SIGUSR1 appends to: one call tree of live samples for each signal.
//
// The dumps become a trace in which they are a second apart, and what a stack has gained or lost
// since the one before is allocated or collected. The file does not say its sampling rate.
#pragma once
#include "profiler/analysis/input.h"
#include "profiler/analysis/profile.h"

#define DUMP_USUAL_RATE 1e-4
enum { DUMP_INTERVAL = 1000 * 1000 };

// Returns NULL, or what is wrong.
const char *dump_add(Profile *profile, Input *input, const char *path);

// The names of the standard library's files, up to a NULL. The build makes this list.
extern const char *const dump_library_files[];
