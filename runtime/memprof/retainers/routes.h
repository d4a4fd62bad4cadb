// What a walk knows of how a block is reached. Blocks that are reached alike share one Route, so
// the number of routes follows the program's types, not its heap. They last as long as the walk.
//
// A route has the first path by which the block was met, which names it. It also says which of the
// paths on the way there retain the block: those that every way to it goes through. That is what a
// dominator tree tells, for whole paths instead of single blocks. Each further way to the block can
// only strike paths out and add roots, so a route changes a bounded number of times.
#pragma once
#include "runtime/core/table.h"
#include "runtime/memprof/retainers/steps.h"

// Paths are numbered from 1, parents first. 0 is the parent of a root.
typedef uint32_t PathId;

typedef struct {
    PathId parent, root;
    Step step;
    uint32_t depth; // 0 for a root
    // These are set by routes_add_up.
    uint64_t blocks, words;                   // named by this very path
    uint64_t retained_blocks, retained_words; // that cutting it would free
} Path;

enum { MAX_OTHER_ROOTS = 5 };

// The roots that reach a block besides that of its path. Set 0 is empty.
typedef struct {
    uint32_t count;
    bool has_more;
    PathId roots[MAX_OTHER_ROOTS];
} RootSet;

// 0 is the route that leads to the roots.
typedef uint32_t RouteId;

typedef struct {
    PathId path;
    uint32_t retainers; // a bit for each depth of the path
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
    TABLE(Path) paths;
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

// Gives each path its figures, from those of the routes.
void routes_add_up(void);
