// Typing expressions: what structures and classes need of the core language.
#pragma once
#include "compiler/typing/tree/typed_tree.h"

typedef struct {
    Ident *ident;
    const ValueDescription *value;
} BoundValue;

typedef VEC(BoundValue) BoundValueVec;

// A `let` in a structure or a class. `*env` and `bound` gain what it binds, in order.
TypedBindings *infer_toplevel_let(Typer *typer, const Env **env, bool recursive,
                                  AstBindings bindings, BoundValueVec *bound);
TypedExpr *infer_toplevel_expr(Typer *typer, const Env *env, const AstExpr *syntax);

// Types an expression at the current level. The generic parts of `expected` are instantiated.
TypedExpr *expr_check(Typer *typer, const Env *env, const AstExpr *syntax, Type *expected);
TypedExpr *expr_infer(Typer *typer, const Env *env, const AstExpr *syntax);

// What the checker was doing when it began another unit.
typedef struct {
    SavedLevel level;
    uint32_t open_snapshots;
    ExpressionState *expressions;
} SuspendedUnit;

// These two enclose the checking of each unit, which may interrupt another at any point. The
// second runs the checks that wait for final types, such as those for unused cases.
SuspendedUnit typer_begin_unit(Typer *typer);
void typer_end_unit(Typer *typer, SuspendedUnit outer);
