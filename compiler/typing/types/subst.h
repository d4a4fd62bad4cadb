// Substitution of paths in types, declarations and module types.
//
// A Subst is filled in first and applied afterwards: signatures keep it until they are read.
// Copies are generic, but share their variables with the originals. What a signature or a functor
// binds is renamed, so that no identifier is captured.
#pragma once
#include "compiler/typing/types/signature.h"

enum { KEEP_SCOPE = -1 };

// An empty substitution. The identifiers that it renames get `scope`, unless that is KEEP_SCOPE.
Subst *subst_new(Typer *typer, int scope);

// Replaces the path of an item of that kind.
void subst_add(Typer *typer, Subst *subst, ItemKind kind, Path *from, Path *to);
void subst_add_type_function(Typer *typer, Subst *subst, Path *from, TypeVec params, Type *body);
void subst_add_module_type(Typer *typer, Subst *subst, Path *from, const ModuleType *to);

Path *subst_module_path(Typer *typer, const Subst *subst, Path *path);
const ModuleType *subst_module_type(Typer *typer, const Subst *subst, const ModuleType *type);
Signature *subst_signature(Typer *typer, const Subst *subst, Signature *signature);

// The item keeps its identifier.
SignatureItem subst_item(Typer *typer, const Subst *subst, SignatureItem item);

// The same items under new identifiers of that scope.
SignatureItemVec signature_refresh(Typer *typer, Signature *signature, int scope);
