// The one pass over a trace.
#pragma once
#include "profiler/analysis/input.h"
#include "profiler/analysis/profile.h"

// As profile_add_trace, for an input that is already open.
const char *profile_scan(Profile *profile, Input *input, const char *path);
