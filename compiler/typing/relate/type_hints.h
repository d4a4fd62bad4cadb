// Guesses at what the author meant, printed under a type error.
#pragma once
#include "compiler/typing/types/types.h"

// Adds a note if the clash between the type of `syntax` and the expected one is a common slip.
void hint_at_clash(Typer *typer, const Env *env, const AstExpr *syntax, Type *found,
                   Type *expected);
