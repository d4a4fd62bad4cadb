// How the values of a declared type are laid out: flat floats, unboxed types, immediate types.
#pragma once
#include "compiler/typing/env/env.h"

// Sets `record` and `is_unboxed`, and reports an [@@unboxed] that cannot be obeyed.
void choose_representation(Typer *typer, const Env *env, TypeDeclaration *type,
                           const AstAttributes *attributes);

// The type that represents `type` at run time: through abbreviations, even private ones, and
// through unboxed types. The result is a representative.
Type *type_representation(Typer *typer, const Env *env, Type *type);

Immediacy type_immediacy(Typer *typer, const Env *env, Type *type);
Immediacy declaration_immediacy(Typer *typer, const Env *env, const TypeDeclaration *type);

// Sets `immediacy` in each declaration, and checks it against [@@immediate] in `syntax`.
void infer_immediacy(Typer *typer, const Env *env, DeclaredTypeVec group, AstTypeDecls syntax);

// The one field or argument of an unboxed type.
Type *unboxed_component(const TypeDeclaration *type);
