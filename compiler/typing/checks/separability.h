// An array tells floats from other values by looking at one element, so no type may hold both. An
// unboxed constructor could, through an existential variable.
#pragma once
#include "compiler/typing/checks/declaration_checks.h"

// Sets `needs` in each declaration, and reports an unboxed type that could hold both.
void infer_separability(Typer *typer, const Env *env, DeclaredTypeVec group);
