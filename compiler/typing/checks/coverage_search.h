// Looks for a value that one pattern matches and some others do not: Maranget's test of usefulness
// ("Warnings for pattern matching", 2007).
#pragma once
#include "compiler/typing/tree/pattern_parts.h"
#include "compiler/typing/tree/pattern_walk.h"

typedef struct {
    Typer *typer;
    MatchSubject subject;
    Arena arena;  // holds the witnesses; the caller frees it
    bool gave_up; // the last search took too long, and claimed a witness without having one
} PatternSearch;

// Whether `query` matches anything that none of `rows` does, types apart. NULL is a wildcard.
bool pattern_is_useful(PatternSearch *search, Patterns rows, const TypedPattern *query);

// The same with regard to types, for `fuel` as in pattern_find_witness. Returns an example, or
// NULL. In it, a nameless variable stands for the constructors or tags that nobody has named.
const TypedPattern *pattern_find_example(PatternSearch *search, Patterns rows,
                                         const TypedPattern *query, int fuel);

bool pattern_is_generalized(const TypedPattern *pattern);
