#include "compiler/typing/expr/cases.h"

#include "compiler/typing/checks/exhaustive.h"
#include "compiler/typing/expr/expr_state.h"
#include "compiler/typing/expr/pattern.h"
#include "compiler/typing/types/rows.h"

typedef struct {
    CaseList *list;
    PatternFeatures features;
    PatternScope *scopes;
    Type **instances; // of the subject, one for each case
    Type *subject;    // what they all are, in the end
    int outer_level;
} CaseTyper;

typedef struct {
    Typer *typer;
    uint32_t stamp;
    bool found;
} UndecidedSearch;

static void find_undecided_tag(void *context, Type *type) {
    UndecidedSearch *search = context;
    type = type_repr(type);
    if (search->found || !type_mark(type, search->stamp))
        return;
    if (type->kind == TYPE_VARIANT) {
        Row row = row_of(search->typer, type);
        VEC_EACH (tag, &row.tags)
            search->found |= tag->field->kind == TAG_EITHER && !row_is_fixed(&row);
    }
    type_each_child(type, find_undecided_tag, search);
}

static bool has_undecided_tag(Typer *typer, Type *type) {
    UndecidedSearch search = {typer, type_new_stamp(typer), false};
    find_undecided_tag(&search, type);
    return search.found;
}

static Span case_span(const CaseTyper *cases, uint32_t index) {
    return cases->list->syntax.items[index].pattern->span;
}

static void infer_one_pattern(CaseTyper *cases, uint32_t index, Type *subject, bool partial,
                              int level) {
    Typer *typer = cases->list->goal->typer;
    const AstPattern *syntax = cases->list->syntax.items[index].pattern;
    PatternScope *scope = &cases->scopes[index];
    *scope = (PatternScope){typer, cases->list->goal->env, level};
    SavedLevel outer = typer_enter_level(typer);
    Type *instance =
        partial ? type_partial_instance(typer, subject) : type_instance(typer, subject);
    typer_restore_level(typer, outer);
    type_generalize_structure(typer, instance);
    cases->instances[index] = instance;
    TypedCase *typed = &cases->list->cases.items[index];
    if (cases->list->allow_exceptions)
        infer_case_pattern(scope, syntax, instance, typed);
    else
        typed->pattern = infer_pattern(scope, syntax, instance);
    const AstExpr *guard = cases->list->syntax.items[index].guard;
    if (guard && typed->pattern && typed->exception)
        REJECT(typer, guard->span,
               "A case that matches both values and exceptions cannot have a guard");
    if (!scope->has_gadt)
        return;
    cases->list->has_gadt = true;
    Escape escape = type_check_escape(typer, scope->env, instance, cases->outer_level);
    if (escape.kind != ESCAPE_NONE)
        REJECT(typer, syntax->span, "This pattern matches values of type %s\n%s",
               type_text(typer, instance), type_escape_text(typer, escape));
}

static void unify_instances(CaseTyper *cases, Type *type) {
    PatternScope plain = {cases->list->goal->typer, cases->list->goal->env};
    for (uint32_t i = 0; i < cases->list->cases.count; i++)
        pattern_unify(&plain, case_span(cases, i), cases->instances[i], type);
}

static void settle_variants(const CaseTyper *cases) {
    const Goal *goal = cases->list->goal;
    TypedPatternVec values = {0}, exceptions = {0};
    VEC_EACH (typed, &cases->list->cases) {
        if (typed->pattern)
            VEC_PUSH(goal->typer->arena, &values, typed->pattern);
        if (typed->exception)
            VEC_PUSH(goal->typer->arena, &exceptions, typed->exception);
    }
    patterns_settle_variants(goal->typer, goal->env, values);
    patterns_settle_variants(goal->typer, goal->env, exceptions);
}

// Each pattern sees its own copy of the subject's type, so that one case's equations cannot reach
// another. Tags that the subject merely allows are hidden meanwhile: the patterns alone say which
// ones the match handles.
static void infer_patterns(CaseTyper *cases) {
    CaseList *list = cases->list;
    Typer *typer = list->goal->typer;
    uint32_t count = list->cases.count;
    bool hide_tags = cases->features.variants && has_undecided_tag(typer, list->subject);
    Type *subject = cases->features.constructors || hide_tags ? type_duplicate(typer, list->subject)
                                                              : list->subject;
    int level = typer->level;
    SavedLevel outer = typer_enter_level(typer);
    for (uint32_t i = 0; i < count; i++)
        infer_one_pattern(cases, i, subject, hide_tags, level);
    cases->subject = count > 0 ? type_new_var(typer) : type_instance(typer, subject);
    unify_instances(cases, cases->subject);
    if (cases->features.variants)
        settle_variants(cases);
    for (uint32_t i = 0; i < count; i++)
        type_variables_force(typer, &cases->scopes[i].delayed);
    if (hide_tags)
        unify_instances(cases, type_instance(typer, subject));
    for (uint32_t i = 0; i < count; i++)
        VEC_EACH (variable, &cases->scopes[i].variables)
            type_lower_level(typer, cases->scopes[i].env, variable->type, typer->level);
    typer_restore_level(typer, outer);
    type_generalize(typer, cases->subject);
    for (uint32_t i = 0; i < count; i++)
        VEC_EACH (variable, &cases->scopes[i].variables)
            type_generalize(typer, variable->type);
}

void case_type_body(CaseList *list, uint32_t index, const Env *env, Type *expected) {
    Typer *typer = list->goal->typer;
    const AstCase *syntax = &list->syntax.items[index];
    TypedCase *typed = &list->cases.items[index];
    if (syntax->guard)
        typed->guard = goal_solve(
            &(Goal){typer, env, syntax->guard, predef_type(typer, PREDEF_BOOL), "a guard"});
    typed->body = goal_solve(&(Goal){typer, env, syntax->body, expected, list->goal->reason});
}

static void infer_body(const CaseTyper *cases, uint32_t index, Type *result) {
    CaseList *list = cases->list;
    Typer *typer = list->goal->typer;
    const PatternScope *scope = &cases->scopes[index];
    ExpressionState *state = expr_state(typer);
    uint32_t outer_stamp = state->first_stamp_in_gadt_case;
    if (scope->has_gadt) {
        state->first_stamp_in_gadt_case = scope->variables.count > 0
                                              ? scope->variables.items[0].ident->stamp
                                              : temporary_new(typer, "case")->stamp;
        result = type_duplicate(typer, result); // with what earlier cases have found out
    }
    VEC_EACH (variable, &scope->variables)
        if (!variable->is_module)
            watch_variable(typer, variable->ident, variable->span,
                           variable->is_alias ? WARNING_UNUSED_VAR : WARNING_UNUSED_VAR_STRICT);
    const Env *env = pattern_bind_variables(scope, scope->env, NULL);
    (list->infer_body ? list->infer_body : case_type_body)(list, index, env, result);
    state->first_stamp_in_gadt_case = outer_stamp;
}

static void check_exception_cases(const CaseList *list) {
    Typer *typer = list->goal->typer;
    TypedCaseVec handlers = {0};
    VEC_EACH (typed, &list->cases)
        if (typed->exception)
            VEC_PUSH(typer->arena, &handlers,
                     (TypedCase){
                         .pattern = typed->exception, .guard = typed->guard, .body = typed->body});
    if (handlers.count > 0)
        exhaustive_check_unused(
            typer, (MatchSubject){list->goal->env, predef_type(typer, PREDEF_EXN)}, handlers);
}

static void check_coverage(const CaseTyper *cases) {
    CaseList *list = cases->list;
    Typer *typer = list->goal->typer;
    MatchSubject subject = {list->goal->env, cases->subject};
    if (list->must_be_total)
        list->partial =
            list->infer_body
                ? exhaustive_check_pattern(typer, subject, list->cases.items[0].pattern, list->span)
                : exhaustive_check(typer, subject, list->cases, list->span);
    if (list->infer_body && !list->cases.items[0].body)
        return;
    check_exception_cases(list);
    if (cases->features.variants)
        check_cases_later(typer, subject, list->cases);
    else
        exhaustive_check_unused(typer, subject, list->cases);
}

void infer_cases(CaseList *list) {
    const Goal *goal = list->goal;
    Typer *typer = goal->typer;
    uint32_t count = list->syntax.count;
    CaseTyper cases = {.list = list,
                       .scopes = ARENA_ARRAY(typer->arena, PatternScope, count),
                       .instances = ARENA_ARRAY(typer->arena, Type *, count),
                       .outer_level = typer->level};
    VEC_ALLOC(typer->arena, &list->cases, count);
    VEC_EACH (syntax, &list->syntax)
        pattern_add_features(syntax->pattern, &cases.features);
    SavedLevel outer = typer_save_level(typer);
    if (cases.features.constructors || cases.features.modules)
        typer_new_scope(typer);
    infer_patterns(&cases);
    Type *result = list->has_gadt ? type_duplicate(typer, goal->expected) : goal->expected;
    list->type = type_instance(typer, goal->expected);
    for (uint32_t i = 0; i < count; i++)
        infer_body(&cases, i, result);
    check_coverage(&cases);
    typer_restore_level(typer, outer);
    expr_leave_scope(typer, goal->env, list->span, list->type);
}
