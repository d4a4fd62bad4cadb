// Typing the bodies of classes, and the expressions that only make sense with objects.
#pragma once
#include "compiler/typing/expr/goal.h"
#include "compiler/typing/tree/typed_class.h"

TypedClassExpr *infer_class_expr(Typer *typer, const Env *env, const AstClassExpr *syntax);

// `object ... end`. If `is_immediate` it is an expression: its type is closed, with no virtual
// member.
TypedObject *infer_object(Typer *typer, const Env *env, const AstClassStructure *syntax, Span span,
                          bool is_immediate);

// `object ... end`, `new c`, `x <- v` and `{< ... >}`.
TypedExpr *infer_class_form(const Goal *goal);

// An identifier that names self or an instance variable.
TypedExpr *infer_object_variable(const Goal *goal, FoundValue found);

// `x#m` where x names self or an ancestor; NULL for any other call.
TypedExpr *infer_self_send(const Goal *goal);

// The classes whose bodies are being typed, the innermost first.
typedef struct SelfCoercions {
    Path *object_path;
    Span first; // of the `(self :> c)` that are yet to be checked
    struct SelfCoercions *outer;
} SelfCoercions;

// Whether `(expr :> target)` coerces self to the class that is being defined. The type of that
// class is not known yet, so the coercion is checked later.
bool defer_self_coercion(Typer *typer, const TypedExpr *expr, Type *target);
