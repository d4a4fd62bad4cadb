// What a walk knows of how a block is reached. Blocks that are reached alike share one Route. They
// last as long as the walk.
//
// A block is named by the first path that reaches it, and a path stands for one field of the blocks
// that its parent names. It dominates, or retains, the blocks to which every way leads through such
// a field. Any one way to a block therefore passes all its dominators. So a route has the trail of
// the paths that the first way passed, and a bit for each that no other way has yet avoided. Each
// further way can only clear bits and add roots, so a route changes a bounded number of times.
#pragma once
#include "runtime/memprof/retainers/paths.h"

enum { MAX_OTHER_ROOTS = 5 };

// The roots that reach a block besides that of its path, in rising order. Set 0 is empty.
typedef struct {
    uint32_t count;
    bool has_more;
    PathId roots[MAX_OTHER_ROOTS];
} RootSet;

// A list of distinct paths. 0 is the empty one.
typedef uint32_t TrailId;

// 0 is the route that leads to the roots.
typedef uint32_t RouteId;

typedef struct {
    PathId path;
    TrailId trail;
    uint64_t retainers; // a bit for each place in the trail
    uint32_t other_roots;
    TypeId type; // of the field that holds the block
    uint64_t blocks, words;
} Route;

enum { ROUTE_CACHE_BITS = 14 };

typedef struct {
    RouteId from;
    uint32_t by; // a step, or another route
    RouteId to;  // 0 in an empty entry
} CachedRoute;

typedef struct {
    TABLE(Route) all;
    TABLE(RootSet) root_sets;
    CachedRoute *extensions, *meetings;
} Routes;

extern Routes routes;

void routes_begin(void);

RouteId route_add_extension(RouteId from, Step step);
RouteId route_add_meeting(RouteId first, RouteId other);

static inline RouteId route_cached(CachedRoute *cache, RouteId from, uint32_t by,
                                   RouteId (*compute)(RouteId from, uint32_t by)) {
    uint64_t hash = ((uint64_t)from << 32 | by) * UINT64_C(0x9E3779B97F4A7C15);
    CachedRoute *entry = &cache[hash >> (64 - ROUTE_CACHE_BITS)];
    if (UNLIKELY(entry->from != from || entry->by != by || entry->to == 0))
        *entry = (CachedRoute){from, by, compute(from, by)};
    return entry->to;
}

// The route that goes one step further.
static inline RouteId route_extend(RouteId from, Step step) {
    return route_cached(routes.extensions, from, step, route_add_extension);
}

// What becomes of a block's route when another is found to lead there too.
static inline RouteId route_meet(RouteId first, RouteId other) {
    return route_cached(routes.meetings, first, other, route_add_meeting);
}

// The route that is open only while `needed` is too, so that the retainers of either retain it.
RouteId route_depend_on(RouteId from, RouteId needed);

// Gives each path its figures, from those of the routes.
void routes_add_up(void);
