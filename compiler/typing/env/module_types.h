// Operations on module types.
#pragma once
#include "compiler/typing/env/env.h"

// Replaces the name of a module type with its definition, as long as it has one.
const ModuleType *module_type_expand(Typer *typer, const Env *env, const ModuleType *type);

// The same, and an alias becomes the strengthened type of its target.
const ModuleType *module_type_expand_alias(Typer *typer, const Env *env, const ModuleType *type);

// The signature that `type` expands to, or an error at `span`.
Signature *module_type_signature_of(Typer *typer, const Env *env, const ModuleType *type,
                                    Span span);

// Strengthening: the type of the module at `path`, with each abstract type t made equal to
// `path`.t. If `aliasable`, each submodule M becomes an alias of `path`.M.
const ModuleType *module_type_strengthen(Typer *typer, const Env *env, const ModuleType *type,
                                         Path *path, bool aliasable);
const TypeDeclaration *declaration_strengthen(Typer *typer, const TypeDeclaration *type,
                                              Path *path);

// The strengthened type of a module, which is no alias even if the module is one.
const ModuleType *module_type_of_path(Typer *typer, const Env *env, Path *path, bool aliasable);

// Replaces the aliases inside it with the types of their targets: [@remove_aliases].
const ModuleType *module_type_without_aliases(Typer *typer, const Env *env, const ModuleType *type);

// Makes every alias inside it absent, as it would be in a written signature.
const ModuleType *module_type_as_written(Typer *typer, const ModuleType *type);

// Whether a module of this type may hold a type of its own making.
bool module_type_creates_types(Typer *typer, const Env *env, const ModuleType *type);

// Brings its weak type variables up to `level`, so that they cannot become its own types.
void module_type_lower_weak(Typer *typer, const ModuleType *type, int level);

// Reports a value whose type still has a weak variable.
void module_type_check_general(Typer *typer, const Env *env, const ModuleType *type);

// The type of a recursive module while its signature is being sketched: naming it is an error.
extern const ModuleType forbidden_module_type;
