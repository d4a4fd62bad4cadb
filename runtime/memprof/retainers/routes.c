#include "runtime/memprof/retainers/routes.h"
#include "runtime/memprof/host/scratch.h"
#include <string.h>

enum {
    MAX_TRAIL = 64,
    // In a recursion of many kinds of step, nearly every block has come by a trail of its own. So
    // only this many trails may go round one loop, and round all of them together.
    TRAILS_PER_LOOP = 32,
    LOOPED_TRAILS = 1024,
    AMPLE_ROUTES = 1 << 17, // past this, no more roots are named in sets
};

// Other roots reach the block, and none of them is named.
enum { UNNAMED_ROOTS = 1 };

typedef struct {
    TrailId before;
    PathId last;
    uint32_t length;
} Trail;

Routes routes;

static struct {
    TABLE(Trail) trails;
    // Where each is in its table.
    WordMap route_ids, trail_ids, root_set_ids;
    WordMap looped_trails; // by trail and start of a loop
    WordMap loop_counts;   // how many of those each start has
} known;

void routes_begin(void) {
    memset(&known, 0, sizeof known);
    routes = (Routes){.extensions = scratch_take(1 << ROUTE_CACHE_BITS, sizeof(CachedRoute)),
                      .meetings = scratch_take(1 << ROUTE_CACHE_BITS, sizeof(CachedRoute))};
    paths_begin();
    SCRATCH_PUSH(routes.all, (Route){0});
    SCRATCH_PUSH(known.trails, (Trail){0});
    SCRATCH_PUSH(routes.root_sets, (RootSet){0});
    SCRATCH_PUSH(routes.root_sets, (RootSet){.has_more = true});
}

static RouteId intern_route(Route route) {
    route.blocks = route.words = 0;
    uint64_t key = hash_mix(hash_mix(pair_key(route.path, route.trail), 0), route.retainers);
    for (key = hash_mix(key, pair_key(route.other_roots, route.type)) | 1;; key += 2) {
        size_t id = scratch_map_claim(&known.route_ids, key, routes.all.count)->content;
        if (id == routes.all.count)
            SCRATCH_PUSH(routes.all, route);
        if (memcmp(&routes.all.items[id], &route, offsetof(Route, blocks)) == 0)
            return (RouteId)id;
    }
}

// Trails

static const Trail *trail_at(TrailId id) {
    return &known.trails.items[id];
}

static uint64_t bit_of(const Trail *place) {
    return UINT64_C(1) << (place->length - 1);
}

// The path's bit in a trail, or 0 if it is not there.
static uint64_t bit_in(TrailId trail, PathId path) {
    for (; trail != 0; trail = trail_at(trail)->before)
        if (trail_at(trail)->last == path)
            return bit_of(trail_at(trail));
    return 0;
}

// Adds a path that the trail lacks.
static void pass(Route *route, PathId path, bool retains) {
    Trail longer = {route->trail, path, trail_at(route->trail)->length + 1};
    if (longer.length > MAX_TRAIL) {
        path_at(path)->is_tangled = true;
        return;
    }
    uint64_t key = pair_key(route->trail, path);
    route->trail = (TrailId)scratch_map_claim(&known.trail_ids, key, known.trails.count)->content;
    if (route->trail == known.trails.count)
        SCRATCH_PUSH(known.trails, longer);
    route->retainers |= retains ? bit_of(&longer) : 0;
}

static bool may_go_round(TrailId trail, PathId start) {
    if (word_map_find(&known.looped_trails, pair_key(trail, start)))
        return true;
    if (known.looped_trails.count == LOOPED_TRAILS ||
        scratch_map_claim(&known.loop_counts, start, 0)->content++ >= TRAILS_PER_LOOP)
        return false;
    scratch_map_claim(&known.looped_trails, pair_key(trail, start), 0);
    return true;
}

// Takes the steps of a loop out of the trail. They can no longer be given all that they retain.
static void forget_loop(Route *route, PathId start) {
    Trail places[MAX_TRAIL];
    size_t count = 0;
    for (TrailId trail = route->trail; trail != 0; trail = trail_at(trail)->before)
        places[count++] = *trail_at(trail);
    uint64_t retainers = route->retainers;
    route->trail = 0;
    route->retainers = 0;
    while (count-- > 0) {
        if (path_is_under(places[count].last, start))
            path_at(places[count].last)->is_tangled = true;
        else
            pass(route, places[count].last, retainers & bit_of(&places[count]));
    }
}

RouteId route_add_extension(RouteId from, Step step) {
    Route route = routes.all.items[from];
    step = step_resolve(step, &route.type);
    PathId start = path_return(route.path, step);
    if (start != 0 && start != route.path && !may_go_round(route.trail, start))
        forget_loop(&route, start);
    route.path = start ? start : path_child(route.path, step);
    if (start == 0 && !bit_in(route.trail, route.path))
        pass(&route, route.path, true);
    return intern_route(route);
}

// Writes the paths that retain the route's blocks, the latest first, and returns their number.
static size_t list_retainers(const Route *route, PathId list[MAX_TRAIL]) {
    size_t count = 0;
    uint64_t left = route->retainers;
    for (const Trail *place = trail_at(route->trail); left != 0; place = trail_at(place->before)) {
        if (left & bit_of(place))
            list[count++] = place->last;
        left &= ~bit_of(place);
    }
    return count;
}

RouteId route_depend_on(RouteId from, RouteId needed) {
    Route route = routes.all.items[from];
    PathId retainers[MAX_TRAIL];
    for (size_t i = list_retainers(&routes.all.items[needed], retainers); i-- > 0;) {
        uint64_t bit = bit_in(route.trail, retainers[i]);
        route.retainers |= bit;
        if (bit == 0)
            pass(&route, retainers[i], true);
    }
    return intern_route(route);
}

// Meetings

static uint64_t common_retainers(const Route *route, const Route *other) {
    if (route->retainers == 0 || route->trail == other->trail)
        return route->retainers & other->retainers;
    PathId retainers[MAX_TRAIL];
    uint64_t bits = 0;
    for (size_t i = list_retainers(other, retainers); i-- > 0;)
        bits |= bit_in(route->trail, retainers[i]);
    return route->retainers & bits;
}

static uint32_t intern_roots(const RootSet *set) {
    uint64_t key = set->has_more;
    for (uint32_t i = 0; i < set->count; i++)
        key = hash_mix(key, (uint64_t)set->roots[i] << 1);
    for (key |= 1;; key += 2) {
        size_t id = scratch_map_claim(&known.root_set_ids, key, routes.root_sets.count)->content;
        if (id == routes.root_sets.count)
            SCRATCH_PUSH(routes.root_sets, *set);
        const RootSet *found = &routes.root_sets.items[id];
        if (found->has_more == set->has_more &&
            memcmp(found->roots, set->roots, sizeof set->roots) == 0)
            return (uint32_t)id;
    }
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
    RootSet set = routes.root_sets.items[route->other_roots];
    const RootSet *arriving = &routes.root_sets.items[arrival->other_roots];
    if (set.has_more)
        return route->other_roots;
    PathId own_root = path_at(route->path)->root;
    if (path_at(arrival->path)->root != own_root)
        add_root(&set, path_at(arrival->path)->root);
    for (uint32_t i = 0; i < arriving->count; i++)
        if (arriving->roots[i] != own_root)
            add_root(&set, arriving->roots[i]);
    set.has_more |= arriving->has_more;
    if (set.count == 0)
        return set.has_more ? UNNAMED_ROOTS : 0;
    return intern_roots(&set);
}

RouteId route_add_meeting(RouteId first, RouteId other) {
    const Route *route = &routes.all.items[first], *arrival = &routes.all.items[other];
    Route met = *route;
    met.retainers = common_retainers(route, arrival);
    met.other_roots = roots_after_meeting(route, arrival);
    bool is_same = met.retainers == route->retainers && met.other_roots == route->other_roots;
    return is_same ? first : intern_route(met);
}

void routes_add_up(void) {
    for (const Route *route = routes.all.items; route < routes.all.items + routes.all.count;
         route++) {
        path_at(route->path)->blocks += route->blocks;
        path_at(route->path)->words += route->words;
        PathId retainers[MAX_TRAIL];
        for (size_t i = route->blocks ? list_retainers(route, retainers) : 0; i-- > 0;) {
            Path *path = path_at(retainers[i]);
            path->retained_blocks += path->is_tangled ? 0 : route->blocks;
            path->retained_words += path->is_tangled ? 0 : route->words;
        }
    }
}
