// First-class modules: from package types to module types. See also modules.h.
#pragma once
#include "compiler/typing/env.h"

// Reports a `with type` of the package that names no abstract type of its module type.
void package_check(Typer *typer, const Env *env, Type *package, Span span);

// The type of the module inside a value of type `type`, which must be a fully known package type.
const ModuleType *unpacked_module_type(Typer *typer, const Env *env, Type *type, Span span);

// The type `name` of the package, if its module type defines that in terms of outside types; else
// NULL.
Type *package_defined_type(Typer *typer, const Env *env, const Type *package, Name name);
