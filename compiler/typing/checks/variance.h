// Variance and injectivity of type parameters.
#pragma once
#include "compiler/typing/checks/declaration_checks.h"

// Fills in the variance of each declaration, which `env` holds if they are recursive, and reports
// a `+`, `-` or `!` that the definition contradicts.
void infer_variances(Typer *typer, const Env *env, DeclaredTypeVec group);

// Checks a new constructor of the open type `type` against its variance.
void check_extension_variance(Typer *typer, const Env *env, const TypeDeclaration *type,
                              const ExtensionDeclaration *extension);
