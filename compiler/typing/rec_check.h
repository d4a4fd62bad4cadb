// The right sides that `let rec` allows: those that can be evaluated without looking at the
// values being defined.
#pragma once
#include "compiler/typing/typed_tree.h"

// Reports an error at the first right side of a recursive group that is not allowed.
void rec_check_bindings(Typer *typer, const TypedBindings *group);
