#include "runtime/memprof/retainers/paths.h"
#include "runtime/memprof/host/scratch.h"

// A rich heap has more ways through it than are worth naming. Past these limits a path ends in
// "...", which bounds memory. Each root has a share, so that one rich value starves no other.
enum {
    MAX_DEPTH = 15, // and one more for "..."
    AMPLE_PATHS = 1 << 14,
    SHARE_OF_ROOT = 256,
    MAX_FIELD_PATHS = 1 << 17,
    MAX_PATHS = 1 << 18,
};

Paths paths;

static WordMap children; // by parent and step

void paths_begin(void) {
    paths = (Paths){0};
    children = (WordMap){0};
    SCRATCH_PUSH(paths, (Path){0});
}

// A step that any container takes may just lead into another container, as in a table of tables.
// So it shows a recursion only at its third time, with no step of a more telling kind in between.
static PathId start_of_generic_loop(PathId path, Step step) {
    PathId latest = 0;
    for (; path != 0 && path_at(path)->is_generic; path = path_at(path)->parent) {
        if (path_at(path)->step != step)
            continue;
        if (latest != 0)
            return latest;
        latest = path;
    }
    return 0;
}

PathId path_return(PathId path, Step step) {
    if (step == STEP_NONE || path_at(path)->step == make_step(STEP_FIXED, FIXED_DEEPER))
        return path;
    PathId start = path;
    while (start != 0 && path_at(start)->step != step)
        start = path_at(start)->parent;
    if (start == 0)
        return 0;
    if (path_at(start)->is_generic)
        return start_of_generic_loop(path, step);
    if (path_at(path_at(start)->parent)->step == path_at(path)->step)
        path_at(start)->is_midloop = true;
    return start;
}

static bool has_room_under(PathId parent) {
    if (parent == 0)
        return paths.count < MAX_PATHS;
    bool is_within_share = path_at(path_at(parent)->root)->paths_under < SHARE_OF_ROOT;
    return path_at(parent)->depth < MAX_DEPTH &&
           paths.count < (is_within_share ? MAX_FIELD_PATHS : AMPLE_PATHS);
}

PathId path_child(PathId parent, Step step) {
    if (!word_map_find(&children, pair_key(parent, step)) && !has_room_under(parent))
        step = make_step(STEP_FIXED, parent ? FIXED_DEEPER : FIXED_OTHER_ROOTS);
    PathId fresh = (PathId)paths.count;
    PathId id = (PathId)scratch_map_claim(&children, pair_key(parent, step), fresh)->content;
    if (id != fresh)
        return id;
    Path path = {.parent = parent, .root = id, .step = step, .is_generic = step_is_generic(step)};
    if (parent != 0) {
        path.root = path_at(parent)->root;
        path.depth = (uint8_t)(path_at(parent)->depth + 1);
        path_at(path.root)->paths_under++;
    }
    SCRATCH_PUSH(paths, path);
    return id;
}

bool path_is_under(PathId path, PathId above) {
    while (path_at(path)->depth > path_at(above)->depth + 1)
        path = path_at(path)->parent;
    return path_at(path)->parent == above;
}

TraceStep path_describe(const Path *path) {
    TraceStep step = step_describe(path->step);
    if (path->is_midloop && step.holder == HOLDER_PLAIN)
        step.holder = HOLDER_WRAPPER;
    return step;
}
