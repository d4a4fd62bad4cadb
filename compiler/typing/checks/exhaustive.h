// Checks on the cases of a match: values that none matches, and cases that match no value.
// Only the `pattern` of a case counts; a case that has only an exception pattern is skipped.
#pragma once
#include "compiler/typing/tree/pattern_parts.h"

// Returns whether some value matches no case, and then warns at `span`, with an example. Rows of
// polymorphic variants must have been closed already.
bool exhaustive_check(Typer *typer, MatchSubject subject, TypedCaseVec cases, Span span);

// The same for the one pattern of a `let` or of a parameter.
bool exhaustive_check_pattern(Typer *typer, MatchSubject subject, TypedPattern *pattern, Span span);

// Warns of unused cases and alternatives, and reports an error if a case `-> .` can be reached.
// It returns at once if neither is called for.
void exhaustive_check_unused(Typer *typer, MatchSubject subject, TypedCaseVec cases);
