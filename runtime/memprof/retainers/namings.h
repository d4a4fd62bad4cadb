// What the first way to a block says of it: its path, the paths that the way passed, and its type.
// Blocks that were first reached alike share one Naming. They last as long as the walk.
#pragma once
#include "runtime/memprof/retainers/paths.h"

enum { MAX_TRAIL = 64 };

// A list of distinct paths. 0 is the empty one.
typedef uint32_t TrailId;

// Some of the paths of a trail: a bit for each place in it.
typedef uint64_t TrailBits;

// 0 is the naming that leads to the roots.
typedef uint32_t NamingId;

typedef struct {
    PathId path;
    TrailId trail;
    TypeId type; // of the field that holds the block
    PathId root; // of `path`
} Naming;

typedef TABLE(Naming) Namings;

extern Namings namings;

static inline const Naming *naming_at(NamingId id) {
    return &namings.items[id];
}

void namings_begin(void);

// These two give the naming of a longer way. `bits` comes in for the old trail and goes out for the
// new one, with the path that was added.

NamingId naming_extend(NamingId from, Step step, TrailBits *bits);

// The way also depends on `path`, and keeps its name.
NamingId naming_pass(NamingId from, PathId path, TrailBits *bits);

// Writes the paths of those bits, the latest first, and returns their number.
size_t trail_list(TrailId trail, TrailBits bits, PathId list[MAX_TRAIL]);

// Those of the `bits` of a trail whose paths are also among the `other_bits` of another.
TrailBits trail_intersect(TrailId trail, TrailBits bits, TrailId other, TrailBits other_bits);
