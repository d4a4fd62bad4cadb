#include "runtime/memprof/retainers/routes.h"
#include "runtime/memprof/host/interned.h"

enum {
    AMPLE_ROUTES = 1 << 17, // past this, no more roots are named in sets
    LEAST_CACHE_BITS = 10,
    MOST_CACHE_BITS = 16,
    WORDS_PER_CACHED = 64, // of the heap, for each arrival that the cache has room for
};

Routes routes;

static InternIndex route_index, root_set_index;

static RouteId intern_route(NamingId naming, uint32_t other_roots, TrailBits retainers) {
    Route route = {naming, other_roots, retainers};
    RouteId id = INTERN_NUMBER(&route_index, routes.all, offsetof(Route, blocks), &route);
    if (id == routes.all.count)
        SCRATCH_PUSH(routes.all, route);
    return id;
}

static uint32_t intern_roots(const RootSet *set) {
    uint32_t id = INTERN_NUMBER(&root_set_index, routes.root_sets, sizeof *set, set);
    if (id == routes.root_sets.count)
        SCRATCH_PUSH(routes.root_sets, *set);
    return id;
}

void routes_begin(uint64_t words) {
    unsigned bits = LEAST_CACHE_BITS;
    while (bits < MOST_CACHE_BITS && words / WORDS_PER_CACHED >> bits > 0)
        bits++;
    routes = (Routes){.cache = scratch_take((size_t)1 << bits, sizeof(Arrival)),
                      .cache_shift = 64 - bits};
    route_index = root_set_index = (InternIndex){0};
    namings_begin();
    intern_route(0, 0, 0);
    intern_roots(&(RootSet){0});
}

RouteId route_depend_on(RouteId from, RouteId needed) {
    Route route = routes.all.items[from];
    const Route *other = &routes.all.items[needed];
    PathId retainers[MAX_TRAIL];
    size_t count = trail_list(naming_at(other->naming)->trail, other->retainers, retainers);
    while (count-- > 0)
        route.naming = naming_pass(route.naming, retainers[count], &route.retainers);
    return intern_route(route.naming, route.other_roots, route.retainers);
}

// A set that has left a root unnamed takes no more, so sets only grow.
static void add_root(RootSet *set, PathId root) {
    uint32_t place = 0;
    while (place < set->count && set->roots[place] < root)
        place++;
    if (set->has_more || (place < set->count && set->roots[place] == root))
        return;
    set->has_more = set->count == MAX_OTHER_ROOTS || routes.all.count >= AMPLE_ROUTES;
    if (set->has_more)
        return;
    memmove(set->roots + place + 1, set->roots + place, (set->count++ - place) * sizeof(PathId));
    set->roots[place] = root;
}

static uint32_t roots_after_meeting(const Route *route, const Route *arrival) {
    PathId own_root = naming_at(route->naming)->root, root = naming_at(arrival->naming)->root;
    const RootSet *old = &routes.root_sets.items[route->other_roots];
    bool adds_nothing = arrival->other_roots == route->other_roots || arrival->other_roots == 0;
    if (old->has_more || (root == own_root && adds_nothing))
        return route->other_roots;
    RootSet set = *old;
    const RootSet *arriving = &routes.root_sets.items[arrival->other_roots];
    if (root != own_root)
        add_root(&set, root);
    for (uint32_t i = 0; i < arriving->count; i++)
        if (arriving->roots[i] != own_root)
            add_root(&set, arriving->roots[i]);
    set.has_more |= arriving->has_more;
    bool is_same = set.count == old->count && !set.has_more;
    return is_same ? route->other_roots : intern_roots(&set);
}

// A block that nothing retains has no need to know the step, which leaves the root as it was.
RouteId route_work_out(RouteId old, RouteId from, Step step) {
    Route route = routes.all.items[old], arrival = routes.all.items[from];
    if (step != STEP_NONE && (old == 0 || from == 0 || route.retainers != 0))
        arrival.naming = naming_extend(arrival.naming, step, &arrival.retainers);
    if (old == 0)
        return intern_route(arrival.naming, arrival.other_roots, arrival.retainers);
    uint32_t other_roots = roots_after_meeting(&route, &arrival);
    TrailBits retainers = trail_intersect(naming_at(route.naming)->trail, route.retainers,
                                          naming_at(arrival.naming)->trail, arrival.retainers);
    bool is_same = retainers == route.retainers && other_roots == route.other_roots;
    return is_same ? old : intern_route(route.naming, other_roots, retainers);
}

void routes_add_up(void) {
    for (const Route *route = routes.all.items; route < routes.all.items + routes.all.count;
         route++) {
        if (route->blocks == 0)
            continue;
        const Naming *naming = naming_at(route->naming);
        path_at(naming->path)->blocks += route->blocks;
        path_at(naming->path)->words += route->words;
        PathId retainers[MAX_TRAIL];
        for (size_t i = trail_list(naming->trail, route->retainers, retainers); i-- > 0;) {
            Path *path = path_at(retainers[i]);
            path->retained_blocks += path->is_tangled ? 0 : route->blocks;
            path->retained_words += path->is_tangled ? 0 : route->words;
        }
    }
}
