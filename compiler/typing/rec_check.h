// The right sides that `let rec` allows: those that can be evaluated without looking at the
// values being defined.
#pragma once
#include "compiler/typing/typed_tree.h"

// Reports an error at the first right side of a recursive group that is not allowed.
void rec_check_bindings(Typer *typer, const TypedBindings *group);

// Whether the size of the value is known before `expr` runs, so that its block can be made first
// and filled in later. Any other right side may not mention the group at all.
bool rec_check_is_static(Typer *typer, const TypedExpr *expr);
