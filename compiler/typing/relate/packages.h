// First-class modules: from package types to module types.
#pragma once
#include "compiler/typing/env/env.h"

// Reports a `with type` of the package that names no abstract type of its module type.
void package_check(Typer *typer, const Env *env, Type *package, Span span);

// The type of the module inside a value of type `type`, which must be a fully known package type.
const ModuleType *unpacked_module_type(Typer *typer, const Env *env, Type *type, Span span);

// The type `name` of the package, if its module type defines that in terms of outside types; else
// NULL.
Type *package_defined_type(Typer *typer, const Env *env, const Type *package, Name name);

// With `only_known`, constraints whose types have variables are left out.
const ModuleType *package_module_type(Typer *typer, const Env *env, Type *package, bool only_known,
                                      Span span);

// The type of `module` that a constraint names.
Path *package_component_path(Typer *typer, Path *module, Name dotted);

// Whether a module of package type `sub` may be used, as it is, at `super`: for unifying packages
// whose paths differ (ask both ways), and for subtyping.
bool package_is_subtype(Typer *typer, const Env *env, Type *sub, Type *super);
