// What a walk knows of how a block is reached. Blocks that are reached alike share one Route. They
// last as long as the walk.
//
// A block is named by the first path that reaches it, and a path stands for one field of the blocks
// that its parent names. It dominates, or retains, the blocks to which every way leads through such
// a field. Any one way to a block therefore passes all its dominators. So a route has the trail of
// the paths that the first way passed, and a bit for each that no other way has yet avoided. Each
// further way can only clear bits and add roots, so a route changes a bounded number of times.
#pragma once
#include "common/base/hash.h"
#include "runtime/memprof/retainers/namings.h"

enum { MAX_OTHER_ROOTS = 5 };

// The roots that reach a block besides that of its path, in rising order. Set 0 is empty.
typedef struct {
    uint16_t count;
    uint16_t has_more; // a boolean, as wide as leaves no padding
    PathId roots[MAX_OTHER_ROOTS];
} RootSet;

// 0 is the route that leads to the roots, and stands for none in a block that has not been reached.
typedef uint32_t RouteId;

typedef struct {
    NamingId naming;
    uint32_t other_roots;
    TrailBits retainers;
    uint64_t blocks, words;
} Route;

// What route_work_out gave. A zeroed one matches no way, since each from the roots has a step.
typedef struct {
    uint64_t way; // `from` above the step
    RouteId old, outcome;
} Arrival;

typedef struct {
    TABLE(Route) all;
    TABLE(RootSet) root_sets;
    Arrival *cache;
    unsigned cache_shift; // from a hash to a place in it
} Routes;

extern Routes routes;

// For a heap of about so many words.
void routes_begin(uint64_t words);

RouteId route_work_out(RouteId old, RouteId from, Step step);

// What becomes of a block's route, `old`, when another way leads there too: from a block of the
// route `from`, by a step or by STEP_NONE.
static inline RouteId route_arrive(RouteId old, RouteId from, Step step) {
    uint64_t way = (uint64_t)from << 32 | step;
    Arrival *known = &routes.cache[hash_scramble(way + hash_scramble(old)) >> routes.cache_shift];
    if (UNLIKELY(known->way != way || known->old != old))
        *known = (Arrival){way, old, route_work_out(old, from, step)};
    return known->outcome;
}

// The route that goes one step further.
static inline RouteId route_extend(RouteId from, Step step) {
    return route_arrive(0, from, step);
}

// The route that is open only while `needed` is too, so that the retainers of either retain it.
RouteId route_depend_on(RouteId from, RouteId needed);

// Gives each path its figures, from those of the routes.
void routes_add_up(void);
