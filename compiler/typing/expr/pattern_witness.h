// Whether a pattern that the exhaustiveness check has made up can match anything, once types and
// GADT equations are taken into account.
#pragma once
#include "compiler/typing/tree/pattern_parts.h"

// Only the kinds, constructors, labels, tags and children of `witness` are read. Returns a pattern
// without alternatives that may match some value, or NULL if there is none. Wildcards are split
// into the constructors of their type, to a depth of `fuel`: 0 for a missing case, 5 for a
// refutation or for a match with a single case.
TypedPattern *pattern_find_witness(Typer *typer, MatchSubject subject, TypedPattern *witness,
                                   int fuel);
