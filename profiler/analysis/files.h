// Adds the files that a user names to a profile: traces, and the dumps of SIGUSR1.
#pragma once
#include "profiler/analysis/input.h"
#include "profiler/analysis/profile.h"

// Each returns NULL, or one line on what is wrong. A file may be gzipped; "-" is standard input.

// They are read in the order in which they were written, whatever that of `paths`.
const char *profile_add_traces(Profile *profile, const char *const *paths, size_t count);
const char *profile_add_trace(Profile *profile, const char *path);
const char *profile_add_input(Profile *profile, Input *input, const char *path);
