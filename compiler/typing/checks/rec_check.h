// The right sides that `let rec` allows: those that can be evaluated without looking at the
// values being defined.
#pragma once
#include "compiler/typing/tree/typed_tree.h"

// Reports an error at the first right side of a recursive group that is not allowed.
void rec_check_bindings(Typer *typer, const TypedBindings *group);

// The same for classes: the `let`s that run when one is defined must not use those of its group.
void rec_check_classes(Typer *typer, const TypedItem *group);
