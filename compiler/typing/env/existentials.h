// Abstract types that exist only inside an expression.
#pragma once
#include "compiler/typing/env/env.h"

// The declaration of a locally abstract type.
TypeDeclaration *local_type_new(Typer *typer);

// A new type that `*env` knows, but not by name.
Type *existential_new(Typer *typer, const Env **env, Name name, int scope);

// `(type name)`: a new type that `*env` knows by name.
Type *abstract_type_enter(Typer *typer, const Env **env, Name name, int scope);

// Replaces each use of the abstract type `path` in `type` with `replacement`, in place.
void abstract_type_replace(Typer *typer, Type *type, const Path *path, Type *replacement);
