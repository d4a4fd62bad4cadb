// The shape of an expression's type, as far as its syntax shows. It gives a recursive function its
// labels before its body is typed.
#pragma once
#include "compiler/typing/types/types.h"

Type *expr_sketch_type(Typer *typer, const Env *env, const AstExpr *syntax);
