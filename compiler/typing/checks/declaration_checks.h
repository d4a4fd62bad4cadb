// What makes a group of type declarations legal. Each check reports its own error.
#pragma once
#include "compiler/typing/env/env.h"

// No abbreviation may expand to a type that holds it, except inside an object or a polymorphic
// variant. Unless `through_modules`, only the group's own types can lead back to the group.
void check_well_founded(Typer *typer, const Env *env, DeclaredTypeVec group, bool through_modules);

// A recursive abbreviation must recur at its own parameters, so that its expansion is finite.
void check_regular(Typer *typer, const Env *env, DeclaredTypeVec group);

// Uses of the group's types inside the group must meet the constraints on their parameters.
void check_parameter_constraints(Typer *typer, const Env *env, DeclaredTypeVec group);

// In `type t = M.t = A | B`, the definition must be that of M.t.
void check_reexport(Typer *typer, const Env *env, Path *path, const TypeDeclaration *type);
