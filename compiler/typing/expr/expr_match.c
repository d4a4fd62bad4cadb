// `match` and `try`, with their effect cases.
#include "compiler/typing/checks/nonexpansive.h"
#include "compiler/typing/env/existentials.h"
#include "compiler/typing/expr/cases.h"

static AstCases cases_of_kind(Typer *typer, AstCases all, bool effects) {
    AstCases chosen = {0};
    VEC_EACH (syntax, &all)
        if ((syntax->pattern->kind == AST_PAT_EFFECT) == effects)
            VEC_PUSH(typer->arena, &chosen, *syntax);
    return chosen;
}

typedef struct {
    AstPatterns continuations;
    Type *type; // of each
} EffectCases;

static void infer_effect_body(CaseList *list, uint32_t index, const Env *env, Type *expected) {
    Typer *typer = list->goal->typer;
    const EffectCases *effects = list->context;
    const AstPattern *continuation = effects->continuations.items[index];
    const AstCase *syntax = &list->syntax.items[index];
    TypedCase *typed = &list->cases.items[index];
    // The guard does not see the continuation: a later case may yet need it.
    if (syntax->guard)
        typed->guard = expr_check(typer, env, syntax->guard, predef_type(typer, PREDEF_BOOL));
    if (continuation->kind == AST_PAT_VAR) {
        ValueDescription *value = ARENA_NEW(typer->arena, ValueDescription);
        value->type = effects->type;
        value->span = continuation->span;
        typed->continuation = ident_new(typer, continuation->var.name, SCOPE_GLOBAL);
        env = env_add_value(typer, env, typed->continuation, value);
    } else if (continuation->kind != AST_PAT_ANY) {
        REJECT(typer, continuation->span, "The pattern of a continuation must be a variable or _");
    }
    typed->body = expr_check(typer, env, syntax->body, expected);
}

// The cases match an `'a eff` for an unknown 'a, which their continuations take.
static TypedCaseVec infer_effect_cases(const Goal *goal) {
    Typer *typer = goal->typer;
    AstCases syntax = cases_of_kind(typer, goal->syntax->match.cases, true);
    if (syntax.count == 0)
        return (TypedCaseVec){0};
    EffectCases effects = {0};
    VEC_EACH (arm, &syntax) {
        VEC_PUSH(typer->arena, &effects.continuations, arm->pattern->effect.continuation);
        arm->pattern = arm->pattern->effect.pattern;
    }
    SavedLevel outer = typer_enter_level(typer);
    Goal inner = *goal;
    Type *answer = type_made_generic(
        existential_new(typer, &inner.env, typer_name(typer, "%eff"), typer->level));
    TypeVec arguments = type_vec_of(typer, answer);
    VEC_PUSH(typer->arena, &arguments, goal->expected);
    effects.type = type_made_generic(
        type_new_constr(typer, predef_path(typer, PREDEF_CONTINUATION), arguments));
    CaseList list = {.goal = &inner,
                     .subject = type_made_generic(predef_type_of(typer, PREDEF_EFF, answer)),
                     .syntax = syntax,
                     .span = goal->syntax->span,
                     .infer_body = infer_effect_body,
                     .context = &effects};
    infer_cases(&list);
    typer_restore_level(typer, outer);
    return list.cases;
}

static void require_value_case(const Goal *goal, TypedCaseVec cases) {
    VEC_EACH (typed, &cases)
        if (typed->pattern)
            return;
    REJECT(goal->typer, goal->syntax->span, "None of the patterns of this match matches a value");
}

TypedExpr *infer_match(const Goal *goal) {
    Typer *typer = goal->typer;
    SavedLevel outer = typer_enter_level(typer);
    TypedExpr *subject = expr_infer(typer, goal->env, goal->syntax->match.subject);
    typer_restore_level(typer, outer);
    if (!expr_is_nonexpansive(subject))
        type_lower_contravariant(typer, goal->env, subject->type);
    type_generalize(typer, subject->type);
    CaseList list = {.goal = goal,
                     .subject = subject->type,
                     .syntax = cases_of_kind(typer, goal->syntax->match.cases, false),
                     .allow_exceptions = true,
                     .must_be_total = true,
                     .span = goal->syntax->span};
    infer_cases(&list);
    require_value_case(goal, list.cases);
    TypedExpr *expr = goal_expr(goal, TEXP_MATCH, list.type);
    expr->match.subject = subject;
    expr->match.cases = list.cases;
    expr->match.partial = list.partial;
    expr->match.effects = infer_effect_cases(goal);
    return expr;
}

TypedExpr *infer_try(const Goal *goal) {
    Typer *typer = goal->typer;
    TypedExpr *body = goal_delegate(goal, goal->env, goal->syntax->match.subject);
    CaseList list = {.goal = goal,
                     .subject = type_made_generic(predef_type(typer, PREDEF_EXN)),
                     .syntax = cases_of_kind(typer, goal->syntax->match.cases, false),
                     .span = goal->syntax->span};
    infer_cases(&list);
    TypedExpr *expr = goal_expr(goal, TEXP_TRY, body->type);
    expr->match.subject = body;
    expr->match.cases = list.cases;
    expr->match.effects = infer_effect_cases(goal);
    return expr;
}
