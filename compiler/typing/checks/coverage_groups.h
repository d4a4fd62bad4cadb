// Sorts the cases of a wide match into groups that cannot overlap, so that each need be compared
// only with a few of the others.
#pragma once
#include "compiler/typing/tree/pattern_walk.h"

typedef struct {
    uint32_t *of; // a group for each pattern, from 1 to `count`; or 0 if it may overlap any
    uint32_t count;
} PatternGroups;

// The patterns may be NULL.
PatternGroups pattern_groups(Arena *arena, Patterns patterns);
