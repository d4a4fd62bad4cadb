// Closure analysis: decides how each function reaches its free variables (see GroupStyle).
#pragma once
#include "compiler/flow/program.h"

// Makes each top-level variable a routine, a constant or a global.
void closures_declare_top_level(FlowProgram *program);

// Whether the top-level binding has something to compute.
bool closures_needs_initialiser(const CoreBinding *binding);

// Analyses the functions inside the body of a top-level function, or inside what an initialiser
// computes. Adds the top-level routines that it names to `named`, in the program's arena.
void closures_analyse(FlowProgram *program, const CoreVarVec *params, Core *body,
                      RoutineVec *named);

// The member of its shared group whose closure `routine` is passed.
static inline const Routine *closures_holder(const Routine *routine) {
    return routine->escapes ? routine : routine->group->leader;
}
