// The walk that finds which sampled blocks are reachable, and by what path. It collects nothing and
// moves nothing, so it can run at any safe point without changing what is measured.
#pragma once
#include "runtime/memprof/retainers/paths.h"
#include "runtime/memprof/sampler/sampling.h"

// False if there is not the memory for it. Its findings last until reach_end.
bool reach_walk(void);

// The path to a tracked sample's block, or 0 if there is none.
Path reach_path_of(const Sample *sample);

void reach_end(void);
