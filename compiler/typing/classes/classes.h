// Classes, class types and objects, as the rest of the checker meets them.
#pragma once
#include "compiler/typing/tree/typed_module.h"

// `class c : ...` if `kind` is ITEM_CLASS, or else `class type c = ...`.
SignatureItemVec declare_classes(Typer *typer, const Env *env, AstClassDecls syntax, ItemKind kind);

// `class c = ...`. It fills in item->classes.
SignatureItemVec define_classes(Typer *typer, const Env *env, AstClassDecls syntax,
                                TypedItem *item);

// Their names and arities alone, as class types.
SignatureItemVec sketch_classes(Typer *typer, const Env *env, AstClassDecls syntax);
