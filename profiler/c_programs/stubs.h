// Lines for the C frames in the trace of a program of Cria's. The program writes only the names and
// addresses of its functions; the rest comes from its files, if they are as it ran them.
#pragma once
#include "profiler/analysis/profile.h"

// For ProfileOptions, with a Symbols for its context.
LocationRefiner stubs_refine_location;
