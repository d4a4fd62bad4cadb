// The walk that gives each reachable block its route (routes.h). It is for a job of snapshot.h, and
// changes nothing in the heap.
#pragma once
#include "runtime/memprof/retainers/cells.h"

// About how much scratch memory a walk would need now.
uint64_t reach_scratch_bytes(void);

void reach_walk(void);
