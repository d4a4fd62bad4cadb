// Erasing identifiers from signatures, when what they name goes out of scope: the argument of a
// functor that is not a path, a shadowed type, the contents of `open struct ... end`.
//
// Abbreviations and aliases are expanded. What still mentions an erased identifier is made
// abstract where that gives a supertype, and is a failure otherwise.
#pragma once
#include "compiler/typing/env/env.h"

typedef struct {
    Typer *typer;
    Map idents;     // those to erase, as keys
    Ident *blocker; // set on failure: one that could not be erased
} Eraser;

// `env` knows the identifiers. After a failure the results mean nothing.
const ModuleType *erase_in_module_type(Eraser *eraser, const Env *env, const ModuleType *type);
SignatureItem erase_in_item(Eraser *eraser, const Env *env, SignatureItem item);
