// [@tail_mod_cons]: a call under a constructor, as in `x :: map f rest`, takes no stack. The block
// is made first, with a hole, and the call goes to a *filler*: a copy of the function that puts its
// result in a given block. A function has a filler for each position that a hole may have.
#pragma once
#include "compiler/lower/emit.h"

typedef struct BuilderGroup BuilderGroup;

// Call it when the variables of a recursive group are bound, before its right sides are lowered.
// Returns NULL if no function of the group has the attribute.
BuilderGroup *tail_mod_cons_open(Lowerer *lower, const TypedBindings *bindings,
                                 CoreBindingVec lowered);

// Rewrites the functions of `lowered`, and adds their fillers.
void tail_mod_cons_close(BuilderGroup *group, CoreBindingVec *lowered);
