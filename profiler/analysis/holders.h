// Who holds a site's blocks, and which structure along that path is the one that grows.
#pragma once
#include "profiler/analysis/profile.h"

// A path one step longer than `parent`, which is NULL for a root.
Retainer *holders_extend(Profile *profile, const Retainer *parent, const TraceStep *step);

// What walk number `walk` of the profile found at the path.
void holders_note_extent(Retainer *path, uint32_t walk, const TraceExtent *extent);

// The set of roots with one more. Set 0 is empty, and a NULL root stands for unnamed ones.
uint32_t holders_add_root(Profile *profile, uint32_t set, const Retainer *root);

// Sets each user site's `retainer`.
void holders_choose(Profile *profile);

// The part of `path` that names the container in which blocks pile up: Main.server > server.replies
// for a list in a record, and Main.table for the entries of a hash table. At least the root.
const Retainer *holders_structure(const Retainer *path);

// What sort of container that is.
HolderKind holders_kind(const Retainer *path, const Retainer *structure);

// Fills in the finding's `roots` and `has_more_roots`.
void holders_list_roots(Profile *profile, Finding *finding);
