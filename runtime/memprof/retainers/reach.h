// The walk that gives each reachable block its route (routes.h). It is for a job of snapshot.h, and
// changes nothing in the heap.
#pragma once
#include "runtime/memprof/retainers/routes.h"
#include "runtime/memprof/retainers/shadow.h"

// About how much scratch memory a walk would need now.
uint64_t reach_scratch_bytes(void);

void reach_walk(void);

// A block's cell has its route above these bits.
enum { CELL_FLAG_BITS = 2 };

static inline const Route *cell_route(Cell cell) {
    return &routes.all.items[cell >> CELL_FLAG_BITS];
}
