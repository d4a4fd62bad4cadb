// Subtyping, for coercions.
#pragma once
#include "compiler/typing/relate/unify.h"

typedef struct Subtyping Subtyping;

// Compares the shapes of two types, and changes neither. What their shapes leave open, such as a
// variable, must be equal on both sides: subtype_enforce then unifies those parts.
Subtyping *subtype_compare(Typer *typer, const Env *env, Type *sub, Type *super);
bool subtype_enforce(Subtyping *subtyping, TypeMismatch *mismatch);

// A type with variables, whose instances are the likeliest subtypes of `super`: its objects are
// open, and the tags of its variants optional.
Type *subtype_guess(Typer *typer, const Env *env, Type *super);
