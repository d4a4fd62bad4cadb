// Moving young blocks to the major heap.
//
// Only the owner of a slice moves its blocks, so domains promote side by side with no atomic
// operation. A pointer into another slice is put aside as a _crossing_. The owners take theirs in a
// second round, and the leader follows the few that are left.
#pragma once
#include "runtime/core/domain.h"

// Moves all that the domains' own roots reach.
void promote_from_domains(void);

// Then, for the leader: moves the block that a root points to, and all that it reaches.
void promote_root(value *root);
