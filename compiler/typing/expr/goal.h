// What the files that type expressions share. An expression is typed against a goal: what is
// expected of it flows inward, and picks constructors, labels and polymorphic types.
//
// The generic nodes of an expected type are a shape that each use copies: instantiate it before
// unifying. Its variables are never generic.
#pragma once
#include "compiler/typing/env/predef.h"
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/expr/expr.h"
#include "compiler/typing/relate/unify.h"
#include "compiler/typing/types/type_copy.h"

// Whether the expression may be an inline record, which must not outlive its constructor.
typedef enum {
    INLINE_RECORD_REFUSED,
    INLINE_RECORD_ALLOWED,
    INLINE_RECORD_REQUIRED
} InlineRecordUse;

typedef struct {
    Typer *typer;
    const Env *env;
    const AstExpr *syntax;
    Type *expected;
    const char *reason; // completes "because it is ...", or NULL
    InlineRecordUse inline_record;
} Goal;

TypedExpr *goal_solve(const Goal *goal);

// Types a part that gives the whole its value, such as the body of a `let`.
static inline TypedExpr *goal_delegate(const Goal *goal, const Env *env, const AstExpr *part) {
    return goal_solve(&(Goal){goal->typer, env, part, goal->expected, goal->reason});
}

TypedExpr *expr_new(Typer *typer, const Env *env, TypedExprKind kind, Span span, Type *type);

static inline TypedExpr *goal_expr(const Goal *goal, TypedExprKind kind, Type *type) {
    return expr_new(goal->typer, goal->env, kind, goal->syntax->span, type);
}

// Unifies `found` with an instance of the expected type, or reports an error.
void goal_unify(const Goal *goal, Type *found);

static inline TypedExpr *goal_conclude(const Goal *goal, TypedExpr *expr) {
    goal_unify(goal, expr->type);
    return expr;
}

// Unifies the type found for the expression at `span`, or reports an error.
void expr_unify(Typer *typer, const Env *env, Span span, Type *found, Type *expected);

// Brings a type out of the inner level just left. It must not mention what was defined there.
void expr_leave_scope(Typer *typer, const Env *env, Span span, Type *type);

// A variable with no name in the source, and a use of it.
Ident *temporary_new(Typer *typer, const char *name);
TypedExpr *temporary_use(Typer *typer, const Env *env, Ident *ident, Type *type, Span span);
TypedPattern *temporary_pattern(Typer *typer, const Env *env, Ident *ident, Type *type, Span span);
// `let ident = value in body`
TypedExpr *temporary_bind(Typer *typer, Ident *ident, TypedExpr *value, TypedExpr *body);

static inline Type *predef_type(Typer *typer, PredefType type) {
    return type_new_constr0(typer, predef_path(typer, type));
}

static inline Type *predef_type_of(Typer *typer, PredefType type, Type *argument) {
    return type_new_constr1(typer, predef_path(typer, type), argument);
}

static inline Type *type_made_generic(Type *type) {
    type->level = LEVEL_GENERIC;
    return type;
}

// A shape of `count` holes. Unified with a generic instance of an expected type, the holes become
// its parts, which stay generic.
static inline TypeVec generic_holes(Typer *typer, uint32_t count) {
    TypeVec holes;
    VEC_ALLOC(typer->arena, &holes, count);
    VEC_EACH (hole, &holes)
        *hole = type_new(typer, TYPE_VAR, LEVEL_GENERIC);
    return holes;
}

// The value and the type of a constant.
Literal literal_from_syntax(Typer *typer, const AstConstant *constant, Span span);
Type *literal_type(Typer *typer, LiteralKind kind);

// Whether a parameter or an argument with the label `written` can stand for `parameter`.
bool label_suits(const Typer *typer, ArgLabel parameter, ArgLabel written);

// "~name", "?name", or "no label".
const char *label_text(Typer *typer, ArgLabel label);

// ---- The forms that have a file of their own

// expr_apply.c
TypedExpr *infer_application(const Goal *goal);
TypedExpr *infer_binding_operators(const Goal *goal);
// Like goal_solve, but a function that starts with optional parameters may go without them.
TypedExpr *infer_argument(const Goal *goal);

// expr_function.c
TypedExpr *infer_function(const Goal *goal);
TypedExpr *infer_new_type(const Goal *goal);
void function_apply_attributes(TypedExpr *expr, const AstAttributes *attributes);

// expr_let.c
TypedExpr *infer_let(const Goal *goal);

// expr_match.c
TypedExpr *infer_match(const Goal *goal);
TypedExpr *infer_try(const Goal *goal);

// expr_construct.c
TypedExpr *infer_construct(const Goal *goal);
TypedExpr *infer_list(const Goal *goal);
TypedExpr *infer_variant(const Goal *goal);
TypedExpr *infer_extension_node(const Goal *goal);
// `Some value`, or `None` of type `option`.
TypedExpr *option_some(Typer *typer, TypedExpr *value);
TypedExpr *option_none(Typer *typer, const Env *env, Type *option, Span span);

// expr_record.c
TypedExpr *infer_record(const Goal *goal);
TypedExpr *infer_field(const Goal *goal);
TypedExpr *infer_set_field(const Goal *goal);

// expr_annotation.c
TypedExpr *infer_annotated(const Goal *goal);
TypedExpr *infer_method_body(const Goal *goal);
TypedExpr *infer_send(const Goal *goal);
// The type of one call of a method of type `method`.
Type *method_instance(Typer *typer, const Env *env, Span span, Type *method);
// Once the level is left: generalises `expr`, and checks that the `variables` of an instance of
// `poly` have stayed distinct and generic.
void expr_check_universal(Typer *typer, const Env *env, TypedExpr *expr, const char *what,
                          Type *poly, TypeVec variables);

// format_type.c. NULL unless the goal expects a format.
TypedExpr *infer_format(const Goal *goal);
