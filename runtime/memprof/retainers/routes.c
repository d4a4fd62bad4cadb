#include "runtime/memprof/retainers/routes.h"
#include "runtime/memprof/host/scratch.h"
#include <string.h>

// A rich heap has more ways through it than are worth naming. Past these limits a path ends in
// "...", which bounds memory. What its first steps retain stays exact.
enum {
    MAX_DEPTH = 11, // and one more for "..."
    ALWAYS_NAMED_DEPTH = 3,
    AMPLE_PATHS = 1 << 14,
    AMPLE_ROUTES = 1 << 17,
    MAX_FIELD_PATHS = 1 << 16,
    MAX_PATHS = 1 << 18,
    MAX_ROOT_SETS = 1 << 16,
};

enum { PATH_BITS = 19, RETAINER_BITS = MAX_DEPTH + 2, ROOT_SET_BITS = 16 };
_Static_assert(PATH_BITS + RETAINER_BITS + ROOT_SET_BITS + TYPE_ID_BITS < 64, "a route is a key");

// Other roots reach the block, and none of them is named.
enum { UNNAMED_ROOTS = 1 };

Routes routes;

static struct { WordMap routes, paths, root_sets; } known;

static Path *path_at(PathId id) {
    return &routes.paths.items[id];
}

// The bits of the depths from 0 to `depth`.
static uint32_t down_to(uint32_t depth) {
    return (2U << depth) - 1;
}

static uint64_t pair_key(uint32_t first, uint32_t second) {
    return (uint64_t)(first + 1) << 32 | second;
}

void routes_begin(void) {
    memset(&known, 0, sizeof known);
    routes = (Routes){.extensions = scratch_take(1 << ROUTE_CACHE_BITS, sizeof(CachedRoute)),
                      .meetings = scratch_take(1 << ROUTE_CACHE_BITS, sizeof(CachedRoute))};
    SCRATCH_PUSH(routes.all, (Route){0});
    SCRATCH_PUSH(routes.paths, (Path){0});
    SCRATCH_PUSH(routes.root_sets, (RootSet){0});
    SCRATCH_PUSH(routes.root_sets, (RootSet){.has_more = true});
}

static uint64_t route_key(const Route *route) {
    uint64_t key = (uint64_t)route->path << RETAINER_BITS | route->retainers;
    return (key << ROOT_SET_BITS | route->other_roots) << TYPE_ID_BITS | route->type;
}

static RouteId intern(Route route) {
    const WordEntry *entry = scratch_map_claim(&known.routes, route_key(&route), routes.all.count);
    route.blocks = route.words = 0;
    if (entry->content == routes.all.count)
        SCRATCH_PUSH(routes.all, route);
    return (RouteId)entry->content;
}

static bool has_room_under(PathId parent) {
    if (parent == 0)
        return routes.paths.count < MAX_PATHS;
    uint32_t depth = path_at(parent)->depth;
    if (depth < ALWAYS_NAMED_DEPTH)
        return routes.paths.count < MAX_FIELD_PATHS;
    return depth < MAX_DEPTH && routes.paths.count < AMPLE_PATHS;
}

static PathId child_path(PathId parent, Step step) {
    if (!word_map_find(&known.paths, pair_key(parent, step)) && !has_room_under(parent))
        step = make_step(STEP_FIXED, parent ? FIXED_DEEPER : FIXED_OTHER_ROOTS);
    PathId fresh = (PathId)routes.paths.count;
    PathId id = (PathId)scratch_map_claim(&known.paths, pair_key(parent, step), fresh)->content;
    if (id == fresh) {
        Path path = {.parent = parent, .root = parent ? path_at(parent)->root : id, .step = step};
        path.depth = parent ? path_at(parent)->depth + 1 : 0;
        SCRATCH_PUSH(routes.paths, path);
    }
    return id;
}

// A step that the path has taken already closes a loop. Gives where that began, or 0.
static PathId start_of_loop(PathId path, Step step) {
    for (; path != 0; path = path_at(path)->parent)
        if (path_at(path)->step == step ||
            path_at(path)->step == make_step(STEP_FIXED, FIXED_DEEPER))
            break;
    return path;
}

// With too many routes, what lies deep goes under one "..." near the root.
static Route coarsen(Route route) {
    while (path_at(route.path)->depth >= ALWAYS_NAMED_DEPTH)
        route.path = path_at(route.path)->parent;
    route.retainers &= down_to(path_at(route.path)->depth);
    if (!start_of_loop(route.path, make_step(STEP_FIXED, FIXED_DEEPER)))
        route.path = child_path(route.path, make_step(STEP_FIXED, FIXED_DEEPER));
    return route;
}

RouteId route_add_extension(RouteId from, Step step) {
    Route route = routes.all.items[from];
    step = step_resolve(step, &route.type);
    PathId loop = step ? start_of_loop(route.path, step) : route.path;
    route.path = loop ? loop : child_path(route.path, step);
    uint32_t depth = path_at(route.path)->depth;
    route.retainers = loop ? route.retainers & down_to(depth) : route.retainers | 1U << depth;
    if (routes.all.count >= AMPLE_ROUTES && depth >= ALWAYS_NAMED_DEPTH &&
        !word_map_find(&known.routes, route_key(&route)))
        route = coarsen(route);
    return intern(route);
}

// The bits of the depths at which two paths are the same.
static uint32_t common_depths(PathId one, PathId other) {
    while (one != other) {
        if (other == 0 || (one != 0 && path_at(one)->depth >= path_at(other)->depth))
            one = path_at(one)->parent;
        else
            other = path_at(other)->parent;
    }
    return one ? down_to(path_at(one)->depth) : 0;
}

// Root 0 stands for those that are not named. A set that has it takes no more, so sets only grow.
static uint32_t add_root(uint32_t id, PathId root) {
    RootSet set = routes.root_sets.items[id];
    for (uint32_t i = 0; i < set.count; i++)
        if (set.roots[i] == root)
            return id;
    if (set.has_more)
        return id;
    if (set.count == MAX_OTHER_ROOTS || routes.all.count >= AMPLE_ROUTES)
        root = 0;
    const WordEntry *entry = word_map_find(&known.root_sets, pair_key(id, root));
    if (entry)
        return (uint32_t)entry->content;
    if (routes.root_sets.count == MAX_ROOT_SETS)
        return UNNAMED_ROOTS;
    set.has_more = root == 0;
    if (root != 0)
        set.roots[set.count++] = root;
    scratch_map_claim(&known.root_sets, pair_key(id, root), routes.root_sets.count);
    SCRATCH_PUSH(routes.root_sets, set);
    return (uint32_t)routes.root_sets.count - 1;
}

RouteId route_add_meeting(RouteId first, RouteId other) {
    Route route = routes.all.items[first], arrival = routes.all.items[other];
    route.retainers &= arrival.retainers & common_depths(route.path, arrival.path);
    PathId own_root = path_at(route.path)->root;
    if (path_at(arrival.path)->root != own_root)
        route.other_roots = add_root(route.other_roots, path_at(arrival.path)->root);
    RootSet arriving = routes.root_sets.items[arrival.other_roots];
    for (uint32_t i = 0; i < arriving.count; i++)
        if (arriving.roots[i] != own_root)
            route.other_roots = add_root(route.other_roots, arriving.roots[i]);
    if (arriving.has_more)
        route.other_roots = add_root(route.other_roots, 0);
    return intern(route);
}

void routes_add_up(void) {
    for (size_t i = 1; i < routes.all.count; i++) {
        const Route *route = &routes.all.items[i];
        path_at(route->path)->blocks += route->blocks;
        path_at(route->path)->words += route->words;
        for (PathId id = route->path; id != 0; id = path_at(id)->parent) {
            if (route->retainers >> path_at(id)->depth & 1) {
                path_at(id)->retained_blocks += route->blocks;
                path_at(id)->retained_words += route->words;
            }
        }
    }
}
