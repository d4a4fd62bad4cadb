// Annotations and coercions, and the explicit polymorphism of methods.
#include "compiler/typing/classes/class_expr.h"
#include "compiler/typing/declare/type_syntax.h"
#include "compiler/typing/expr/goal.h"
#include "compiler/typing/relate/subtype.h"
#include "compiler/typing/types/object_types.h"
#include "compiler/typing/types/spelling.h"

static TypedExpr *infer_constraint(const Goal *goal) {
    Typer *typer = goal->typer;
    SavedLevel outer = typer_enter_level(typer);
    Type *type = type_from_syntax(typer, goal->env, goal->syntax->constraint.type);
    typer_restore_level(typer, outer);
    type_generalize_structure(typer, type);
    TypedExpr *expr =
        infer_argument(&(Goal){typer, goal->env, goal->syntax->constraint.expr, type});
    expr->type = type_instance(typer, type);
    return goal_conclude(goal, expr);
}

static Type *written_shape(const Goal *goal, const AstType *syntax, DelayedVariables *delayed) {
    Typer *typer = goal->typer;
    SavedLevel outer = typer_enter_level(typer);
    Type *type = type_instance(typer, type_from_syntax_delayed(typer, goal->env, syntax, delayed));
    typer_restore_level(typer, outer);
    type_generalize_structure(typer, type);
    return type;
}

// Named variables are tied to the phrase's only once the shapes have been compared.
static void require_subtype(const Goal *goal, Type *sub, Type *super, DelayedVariables *delayed) {
    Typer *typer = goal->typer;
    Subtyping *subtyping = subtype_compare(typer, goal->env, sub, super);
    type_variables_force(typer, delayed);
    TypeMismatch mismatch;
    if (!subtype_enforce(subtyping, &mismatch)) {
        VEC_PUSH(typer->arena, &mismatch.trace, (TypePair){sub, super});
        REJECT(typer, goal->syntax->span, "%s",
               type_mismatch_text(typer, goal->env, &mismatch, "Type", "is not a subtype of"));
    }
}

static bool is_ground(const Goal *goal, Type *type) {
    return type_free_variables(goal->typer, goal->env, type).count == 0;
}

// `(e :> t)`. Unless both types are fully known, e is given the likeliest subtype of t.
static TypedExpr *coerce_inferred(const Goal *goal, Type *target, DelayedVariables *delayed) {
    Typer *typer = goal->typer;
    TypedExpr *expr = expr_infer(typer, goal->env, goal->syntax->constraint.expr);
    if (defer_self_coercion(typer, expr, target)) {
        type_variables_force(typer, delayed);
        return expr;
    }
    if (is_ground(goal, expr->type) && is_ground(goal, target)) {
        require_subtype(goal, expr->type, target, delayed);
        return expr;
    }
    Type *source = subtype_guess(typer, goal->env, target);
    type_variables_force(typer, delayed);
    TypeMismatch mismatch;
    if (type_unify(typer, goal->env, expr->type, source, &mismatch))
        return expr;
    diagnostics_note(typer->diagnostics, SPAN_NONE,
                     "Hint: The type of the expression is not fully known. Try (expr : t1 :> t2).");
    REJECT(typer, expr->span, "This expression cannot be coerced to type %s;\n%s",
           type_text(typer, target),
           type_mismatch_text(typer, goal->env, &mismatch, "it has type", "but is used with type"));
}

TypedExpr *infer_annotated(const Goal *goal) {
    Typer *typer = goal->typer;
    const AstExpr *syntax = goal->syntax;
    if (syntax->kind == AST_EXPR_CONSTRAINT)
        return infer_constraint(goal);
    DelayedVariables delayed = {0};
    Type *source =
        syntax->constraint.type ? written_shape(goal, syntax->constraint.type, &delayed) : NULL;
    Type *target =
        type_instance(typer, written_shape(goal, syntax->constraint.coerce_to, &delayed));
    TypedExpr *inner;
    if (source) {
        require_subtype(goal, type_instance(typer, source), target, &delayed);
        inner = infer_argument(&(Goal){typer, goal->env, syntax->constraint.expr, source});
    } else {
        inner = coerce_inferred(goal, target, &delayed);
    }
    inner->type = target;
    return goal_conclude(goal, inner);
}

void expr_check_universal(Typer *typer, const Env *env, TypedExpr *expr, const char *what,
                          Type *poly, TypeVec variables) {
    type_generalize(typer, expr->type);
    TypeVec seen = {0};
    VEC_EACH (variable, &variables) {
        type_generalize(typer, *variable);
        Type *image = type_expand_head(typer, env, *variable);
        if (image->kind != TYPE_VAR || image->level != LEVEL_GENERIC ||
            type_vec_contains(seen, image) || type_contains(typer, poly, image)) {
            TypePrinter *printer = type_printer_new(typer);
            const char *found = type_printer_text(printer, expr->type);
            REJECT(typer, expr->span, "This %s has type %s\nwhich is less general than %s", what,
                   found, type_printer_text(printer, poly));
        }
        VEC_PUSH(typer->arena, &seen, image);
    }
}

TypedExpr *infer_method_body(const Goal *goal) {
    Typer *typer = goal->typer;
    const AstExpr *body = goal->syntax->constraint.expr;
    Type *poly = type_instance(typer, goal->expected);
    if (goal->syntax->constraint.type) {
        Type *written = type_from_syntax(typer, goal->env, goal->syntax->constraint.type);
        if (type_repr(written)->kind != TYPE_POLY)
            written = type_new_poly(typer, written, (TypeVec){0});
        expr_unify(typer, goal->env, goal->syntax->span, written, poly);
    }
    poly = type_expand_head(typer, goal->env, poly);
    if (poly->kind != TYPE_POLY) {
        TypedExpr *expr = expr_infer(typer, goal->env, body);
        expr_unify(typer, goal->env, expr->span, type_new_poly(typer, expr->type, (TypeVec){0}),
                   poly);
        return expr;
    }
    if (poly->poly.variables.count == 0)
        return expr_check(typer, goal->env, body, poly->poly.body);
    TypeVec variables = {0};
    SavedLevel outer = typer_enter_level(typer);
    TypedExpr *expr =
        expr_check(typer, goal->env, body, type_instance_poly(typer, poly, true, &variables));
    typer_restore_level(typer, outer);
    expr_check_universal(typer, goal->env, expr, "method", poly, variables);
    return expr;
}

static _Noreturn void reject_send(const Goal *goal, const TypedExpr *object, Name method) {
    Typer *typer = goal->typer;
    Type *type = type_expand_head(typer, goal->env, object->type);
    if (type->kind != TYPE_OBJECT)
        REJECT(typer, object->span, "This expression is not an object: it has type %s",
               type_text(typer, object->type));
    Speller speller = speller_start(typer, method);
    ObjectFields fields = object_fields(typer, type);
    VEC_EACH (other, &fields.methods)
        speller_consider(&speller, other->name);
    speller_hint(&speller);
    REJECT(typer, object->span, "This expression has type %s\nIt has no method %s",
           type_text(typer, object->type), method->text);
}

Type *method_instance(Typer *typer, const Env *env, Span span, Type *method) {
    if (!type_is_var(method))
        return type_instance_poly(typer, method, false, NULL);
    // A method that is called before its type is known is not polymorphic.
    Type *type = type_new_var(typer);
    expr_unify(typer, env, span, method, type_new_poly(typer, type, (TypeVec){0}));
    return type;
}

TypedExpr *infer_send(const Goal *goal) {
    TypedExpr *to_self = infer_self_send(goal);
    if (to_self)
        return to_self;
    Typer *typer = goal->typer;
    Name name = goal->syntax->send.method.name;
    TypedExpr *object = expr_infer(typer, goal->env, goal->syntax->send.object);
    Type *method = type_filter_method(typer, goal->env, object->type, name);
    if (!method)
        reject_send(goal, object, name);
    TypedExpr *expr =
        goal_expr(goal, TEXP_SEND, method_instance(typer, goal->env, goal->syntax->span, method));
    expr->send.object = object;
    expr->send.method = name;
    return goal_conclude(goal, expr);
}
