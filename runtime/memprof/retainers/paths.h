// The paths that name blocks in a walk: a root, and then steps. A path that goes round a recursive
// type comes back to where the loop began, so the number of paths follows the program's types, not
// its heap. They last as long as the walk.
#pragma once
#include "runtime/core/table.h"
#include "runtime/memprof/retainers/steps.h"

// Paths are numbered from 1, parents first. 0 is the parent of a root.
typedef uint32_t PathId;

typedef struct {
    PathId parent, root;
    Step step;
    uint8_t depth;   // 0 for a root
    bool is_generic; // as step_is_generic says of its step
    bool is_tangled; // a step within a recursion of too many kinds: what it retains is not known
    bool is_midloop; // it starts a loop that truly began at an earlier, generic step
    uint32_t paths_under; // of a root
    // These are set by routes_add_up.
    uint64_t blocks, words;                   // named by this very path
    uint64_t retained_blocks, retained_words; // that cutting it would free; 0 if it is tangled
} Path;

typedef TABLE(Path) Paths;

extern Paths paths;

static inline Path *path_at(PathId id) {
    return &paths.items[id];
}

void paths_begin(void);

// If the step adds nothing to the path, gives the path or the earlier one that it comes back to.
// Otherwise gives 0.
PathId path_return(PathId path, Step step);

// The path that is one step longer. For the same arguments it is always the same.
PathId path_child(PathId parent, Step step);

bool path_is_under(PathId path, PathId above);

// Its last step, as step_describe gives it. The path may be a copy from another walk's table.
TraceStep path_describe(const Path *path);
