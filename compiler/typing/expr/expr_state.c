#include "compiler/typing/expr/expr_state.h"

#include "compiler/typing/checks/exhaustive.h"
#include "compiler/typing/expr/pattern.h"

typedef enum { CHECK_VARIABLE, CHECK_CASES, CHECK_DROPPED, CHECK_STATEMENT } CheckKind;

struct DelayedCheck {
    CheckKind kind;
    WarningSet warnings; // in force at the place
    union {
        struct {
            Ident *ident;
            Span span;
            Warning warning;
        } variable;
        struct {
            MatchSubject subject;
            TypedCaseVec cases;
        } match;
        const TypedExpr *dropped;
    };
};

ExpressionState *expr_state(Typer *typer) {
    if (!typer->expressions)
        typer->expressions = ARENA_NEW(typer->arena, ExpressionState);
    return typer->expressions;
}

static void delay(Typer *typer, DelayedCheck check) {
    check.warnings = typer->diagnostics->warnings;
    ExpressionState *state = expr_state(typer);
    VEC_PUSH(typer->arena, &state->delayed, check);
}

void watch_variable(Typer *typer, Ident *ident, Span span, Warning warning) {
    if (ident->name->text[0] == '_' || !diagnostics_wants(typer->diagnostics, span, warning))
        return;
    map_put(typer->arena, &expr_state(typer)->unused, ident, ident);
    delay(typer, (DelayedCheck){CHECK_VARIABLE, .variable = {ident, span, warning}});
}

void check_cases_later(Typer *typer, MatchSubject subject, TypedCaseVec cases) {
    delay(typer, (DelayedCheck){CHECK_CASES, .match = {subject, cases}});
}

// The part of an expression that gives it its value, or one of them.
static const TypedExpr *final_part(const TypedExpr *expr) {
    for (;;) {
        if (expr->kind == TEXP_LET)
            expr = expr->let.body;
        else if (expr->kind == TEXP_LET_ITEM)
            expr = expr->let_item.body;
        else if (expr->kind == TEXP_SEQUENCE)
            expr = VEC_LAST(&expr->items);
        else if (expr->kind == TEXP_IF)
            expr = expr->branch.if_true;
        else if (expr->kind == TEXP_TRY)
            expr = expr->match.subject;
        else if (expr->kind == TEXP_MATCH && expr->match.cases.count > 0)
            expr = expr->match.cases.items[0].body;
        else
            return expr;
    }
}

static void warn_of_dropped_value(Typer *typer, const TypedExpr *expr, bool is_statement) {
    Type *type = type_peek_head(typer, expr->env, expr->type);
    if (type->kind == TYPE_VAR || type_is_constr(type, predef_path(typer, PREDEF_UNIT)))
        return;
    const TypedExpr *last = final_part(expr);
    if (type->kind == TYPE_ARROW &&
        (last->kind == TEXP_APPLY || last->kind == TEXP_SEND || last->kind == TEXP_NEW))
        diagnostics_warn(typer->diagnostics, last->span, WARNING_IGNORED_PARTIAL_APPLICATION,
                         "this application lacks arguments, so its function is not called.");
    else if (is_statement)
        diagnostics_warn(typer->diagnostics, expr->span, WARNING_NON_UNIT_STATEMENT,
                         "this expression should have type unit.");
}

void check_dropped_value(Typer *typer, const TypedExpr *expr, bool is_statement) {
    if (type_is_constr(expr->type, predef_path(typer, PREDEF_UNIT)) ||
        source_is_library(typer->diagnostics->sources, expr->span))
        return;
    if (type_is_var(expr->type))
        delay(typer,
              (DelayedCheck){is_statement ? CHECK_STATEMENT : CHECK_DROPPED, .dropped = expr});
    else
        warn_of_dropped_value(typer, expr, is_statement);
}

static void run_check(Typer *typer, const DelayedCheck *check) {
    switch (check->kind) {
    case CHECK_VARIABLE:
        if (map_get(&typer->expressions->unused, check->variable.ident))
            diagnostics_warn(typer->diagnostics, check->variable.span, check->variable.warning,
                             "unused variable %s.", check->variable.ident->name->text);
        return;
    case CHECK_CASES:
        VEC_EACH (arm, &check->match.cases)
            if (arm->pattern)
                pattern_check_tags(typer, arm->pattern);
        exhaustive_check_unused(typer, check->match.subject, check->match.cases);
        return;
    case CHECK_DROPPED:
    case CHECK_STATEMENT:
        warn_of_dropped_value(typer, check->dropped, check->kind == CHECK_STATEMENT);
        return;
    }
}

SuspendedUnit typer_begin_unit(Typer *typer) {
    SuspendedUnit outer = {typer_save_level(typer), typer->open_snapshots, typer->expressions};
    typer_restore_level(typer, (SavedLevel){LEVEL_LOWEST, LEVEL_LOWEST});
    typer->open_snapshots = 0;
    typer->expressions = NULL;
    return outer;
}

void typer_end_unit(Typer *typer, SuspendedUnit outer) {
    WarningSet warnings = typer->diagnostics->warnings;
    // Deeper than every scope of the unit, as the checks were at the time.
    typer->level = typer->nongen_level = LEVEL_GENERIC / 2;
    VEC_EACH (check, &expr_state(typer)->delayed) {
        typer->diagnostics->warnings = check->warnings;
        run_check(typer, check);
    }
    typer->diagnostics->warnings = warnings;
    typer_restore_level(typer, outer.level);
    typer->open_snapshots = outer.open_snapshots;
    typer->expressions = outer.expressions;
}
