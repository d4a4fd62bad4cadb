// Functions, a parameter at a time, and locally abstract types.
#include "compiler/typing/env/existentials.h"
#include "compiler/typing/expr/arguments.h"
#include "compiler/typing/expr/cases.h"
#include "compiler/typing/expr/expr_state.h"

// ---- Locally abstract types

typedef struct {
    SavedLevel outer;
    Type *variable; // what the type is seen as from outside
    Path *path;
} AbstractScope;

static AbstractScope abstract_scope_enter(Typer *typer, const Env **env, Name name) {
    AbstractScope scope = {typer_save_level(typer), type_new_named_var(typer, name, typer->level)};
    scope.path = abstract_type_enter(typer, env, name, typer_new_scope(typer))->constr.path;
    return scope;
}

static Type *abstract_scope_leave(Typer *typer, const Env *env, const AbstractScope *scope,
                                  Span span, Type *type) {
    typer_restore_level(typer, scope->outer);
    type = type_duplicate(typer, type);
    abstract_type_replace(typer, type, scope->path, scope->variable);
    expr_leave_scope(typer, env, span, type);
    return type;
}

TypedExpr *infer_new_type(const Goal *goal) {
    const Env *env = goal->env;
    AbstractScope scope = abstract_scope_enter(goal->typer, &env, goal->syntax->new_type.name.name);
    TypedExpr *body = expr_infer(goal->typer, env, goal->syntax->new_type.body);
    body->type = abstract_scope_leave(goal->typer, env, &scope, goal->syntax->span, body->type);
    return goal_conclude(goal, body);
}

// ---- Parameters

typedef struct {
    const Goal *goal;
    const AstFunction *syntax;
    TypedExpr *expr;
    bool has_gadt;
} FunctionTyper;

static Type *infer_from_parameter(FunctionTyper *function, uint32_t index, const Env *env,
                                  Type *expected);

static _Noreturn void reject_parameter(const FunctionTyper *function, ArgLabel label,
                                       const Type *found) {
    const Goal *goal = function->goal;
    Typer *typer = goal->typer;
    Span span = goal->syntax->span;
    const char *expected = type_text(typer, goal->expected);
    if (found->kind == TYPE_ARROW)
        REJECT(typer, span,
               "This function should have type %s\nbut it has a parameter with %s where %s is "
               "expected",
               expected, label_text(typer, label), label_text(typer, found->arrow.label));
    if (function->expr->function.parameters.count > 0)
        REJECT(typer, span, "This function has too many parameters: it should have type %s",
               expected);
    REJECT(typer, span, "This expression should not be a function: the expected type is %s",
           expected);
}

// Takes the next arrow of the expected type.
static void split_arrow(const FunctionTyper *function, const Env *env, Type *expected,
                        ArgLabel label, Type **parameter, Type **result) {
    Typer *typer = function->goal->typer;
    Span span = function->goal->syntax->span;
    bool keep_shape = env_has_equations(env);
    SavedLevel outer = keep_shape ? typer_enter_level(typer) : typer_save_level(typer);
    Type *arrow = type_expand_head(typer, env, type_instance(typer, expected));
    if (arrow->kind == TYPE_VAR) {
        Type *fresh = type_new_arrow(typer, label, type_new_var(typer), type_new_var(typer));
        expr_unify(typer, env, span, fresh, arrow);
        arrow = fresh;
    }
    if (arrow->kind != TYPE_ARROW || !label_suits(typer, arrow->arrow.label, label))
        reject_parameter(function, label, arrow);
    *parameter = arrow->arrow.parameter;
    *result = arrow->arrow.result;
    if (arrow->arrow.guessed)
        expr_unify(typer, env, span, type_new_arrow(typer, label, *parameter, *result), arrow);
    if (label.kind == LABEL_OPTIONAL)
        expr_unify(typer, env, span, predef_type_of(typer, PREDEF_OPTION, type_new_var(typer)),
                   *parameter);
    typer_restore_level(typer, outer);
    type_generalize_structure(typer, *parameter);
    type_generalize_structure(typer, *result);
}

static Type *join_arrow(Typer *typer, ArgLabel label, Type *parameter, Type *result) {
    return type_new_arrow(typer, label, type_instance(typer, parameter),
                          type_instance(typer, result));
}

// Returns the type of what the parameter's pattern matches.
static Type *infer_default(Typer *typer, const Env *env, const AstParam *syntax, Type *option,
                           TypedParameter *parameter) {
    Type *content = type_new_var(typer);
    expr_unify(typer, env, syntax->span, predef_type_of(typer, PREDEF_OPTION, content),
               type_instance(typer, option));
    // The pattern's annotation also helps to choose the default's constructors.
    AstExpr annotated = {.kind = AST_EXPR_CONSTRAINT, .span = syntax->default_value->span};
    bool is_annotated = syntax->pattern->kind == AST_PAT_CONSTRAINT;
    if (is_annotated) {
        annotated.constraint.expr = syntax->default_value;
        annotated.constraint.type = syntax->pattern->constraint.type;
    }
    parameter->default_value =
        expr_check(typer, env, is_annotated ? &annotated : syntax->default_value, content);
    return content;
}

typedef struct {
    FunctionTyper *function;
    uint32_t index;
} NextParameter;

static void infer_after_pattern(CaseList *list, uint32_t index, const Env *env, Type *expected) {
    (void)index;
    const NextParameter *next = list->context;
    infer_from_parameter(next->function, next->index, env, expected);
}

static void infer_parameter_pattern(FunctionTyper *function, uint32_t index, const Goal *rest,
                                    Type *type) {
    Typer *typer = rest->typer;
    uint32_t position = function->expr->function.parameters.count - 1;
    AstCase only = {.pattern = function->syntax->params.items[index].pattern};
    CaseList list = {.goal = rest,
                     .subject = type,
                     .syntax = {&only, 1, 1},
                     .must_be_total = true,
                     .span = only.pattern->span,
                     .infer_body = infer_after_pattern,
                     .context = &(NextParameter){function, index + 1}};
    infer_cases(&list);
    function->has_gadt |= list.has_gadt;
    TypedParameter *parameter = &function->expr->function.parameters.items[position];
    parameter->pattern = list.cases.items[0].pattern;
    parameter->partial = list.partial;
    parameter->ident = parameter->pattern->kind == TPAT_VAR && !parameter->default_value
                           ? parameter->pattern->var
                           : temporary_new(typer, "param");
}

// The common case, which needs none of the machinery of cases.
static void infer_parameter_variable(FunctionTyper *function, uint32_t index, const Goal *rest,
                                     Type *type) {
    Typer *typer = rest->typer;
    const AstPattern *syntax = function->syntax->params.items[index].pattern;
    TypedParameter *parameter = &VEC_LAST(&function->expr->function.parameters);
    Ident *ident = ident_new(typer, syntax->var.name, SCOPE_GLOBAL);
    parameter->ident = parameter->default_value ? temporary_new(typer, "param") : ident;
    parameter->pattern = temporary_pattern(typer, rest->env, ident, type, syntax->span);
    ValueDescription *value = ARENA_NEW(typer->arena, ValueDescription);
    value->type = type;
    value->span = syntax->span;
    watch_variable(typer, ident, syntax->span, WARNING_UNUSED_VAR_STRICT);
    infer_from_parameter(function, index + 1, env_add_value(typer, rest->env, ident, value),
                         rest->expected);
}

static Type *infer_value_parameter(FunctionTyper *function, uint32_t index, const Env *env,
                                   Type *expected) {
    Typer *typer = function->goal->typer;
    const AstParam *syntax = &function->syntax->params.items[index];
    Type *parameter, *result;
    split_arrow(function, env, expected, syntax->label, &parameter, &result);
    TypedParameter typed = {.label = syntax->label, .span = syntax->span};
    Type *matched =
        syntax->default_value ? infer_default(typer, env, syntax, parameter, &typed) : parameter;
    VEC_PUSH(typer->arena, &function->expr->function.parameters, typed);
    Goal rest = {typer, env, function->goal->syntax, result};
    if (syntax->pattern->kind == AST_PAT_VAR)
        infer_parameter_variable(function, index, &rest, matched);
    else
        infer_parameter_pattern(function, index, &rest, matched);
    if (syntax->label.kind == LABEL_OPTIONAL) {
        ArrowSummary later = arrow_summarize(typer, env, result);
        if (later.unlabelled == 0 && !later.ends_in_variable)
            diagnostics_warn(
                typer->diagnostics, syntax->pattern->span, WARNING_UNERASABLE_OPTIONAL_ARGUMENT,
                "this optional argument cannot be left out: no unlabelled one follows it.");
    }
    return join_arrow(typer, syntax->label, parameter, result);
}

// ---- Bodies

static Type *infer_function_cases(FunctionTyper *function, const Env *env, Type *expected) {
    Typer *typer = function->goal->typer;
    Span span = function->syntax->cases_span;
    Type *parameter, *result;
    split_arrow(function, env, expected, (ArgLabel){0}, &parameter, &result);
    Ident *ident = temporary_new(typer, "param");
    VEC_PUSH(typer->arena, &function->expr->function.parameters,
             (TypedParameter){.ident = ident,
                              .pattern = temporary_pattern(typer, env, ident, parameter, span)});
    CaseList list = {.goal = &(Goal){typer, env, function->goal->syntax, result},
                     .subject = parameter,
                     .syntax = function->syntax->cases,
                     .must_be_total = true,
                     .span = span};
    infer_cases(&list);
    TypedExpr *match = expr_new(typer, env, TEXP_MATCH, span, list.type);
    match->match.subject = temporary_use(typer, env, ident, parameter, span);
    match->match.cases = list.cases;
    match->match.partial = list.partial;
    function->expr->function.body = match;
    return join_arrow(typer, (ArgLabel){0}, parameter, result);
}

// `fun x : t -> function ...`: the cases are typed as a function of their own, then taken in.
static Type *infer_annotated_cases(FunctionTyper *function, const Env *env, AstExpr *annotated,
                                   Type *expected) {
    Typer *typer = function->goal->typer;
    AstFunction cases = {.cases = function->syntax->cases,
                         .cases_span = function->syntax->cases_span};
    AstExpr inner = {.kind = AST_EXPR_FUNCTION, .span = cases.cases_span, .function = &cases};
    annotated->span = inner.span;
    annotated->constraint.expr = &inner;
    const TypedExpr *typed = expr_check(typer, env, annotated, expected);
    VEC_PUSH(typer->arena, &function->expr->function.parameters,
             typed->function.parameters.items[0]);
    function->expr->function.body = typed->function.body;
    return typed->type;
}

__attribute__((noinline)) static Type *infer_body(FunctionTyper *function, const Env *env,
                                                  Type *expected) {
    Typer *typer = function->goal->typer;
    const AstFunction *syntax = function->syntax;
    AstAnnotation result = syntax->result;
    AstExpr annotated = {.kind = result.coerce_to ? AST_EXPR_COERCE : AST_EXPR_CONSTRAINT,
                         .constraint = {syntax->body, result.type, result.coerce_to}};
    bool is_annotated = result.type || result.coerce_to;
    if (syntax->body) {
        annotated.span = syntax->body->span;
        function->expr->function.body =
            expr_check(typer, env, is_annotated ? &annotated : syntax->body, expected);
        return function->expr->function.body->type;
    }
    WarningSet warnings = typer->diagnostics->warnings;
    ast_apply_warning_attributes(typer->diagnostics, &syntax->cases_attributes);
    Type *type = is_annotated ? infer_annotated_cases(function, env, &annotated, expected)
                              : infer_function_cases(function, env, expected);
    typer->diagnostics->warnings = warnings;
    return type;
}

// Types the function from the parameter at `index` on, and returns the type of that part.
static Type *infer_from_parameter(FunctionTyper *function, uint32_t index, const Env *env,
                                  Type *expected) {
    Typer *typer = function->goal->typer;
    if (index == function->syntax->params.count)
        return infer_body(function, env, expected);
    const AstParam *syntax = &function->syntax->params.items[index];
    if (!syntax->new_type.name)
        return infer_value_parameter(function, index, env, expected);
    const Env *inner = env;
    Span span = span_join(syntax->span, function->expr->span);
    AbstractScope scope = abstract_scope_enter(typer, &inner, syntax->new_type.name);
    Type *type = infer_from_parameter(function, index + 1, inner, type_new_var(typer));
    type = abstract_scope_leave(typer, inner, &scope, span, type);
    expr_unify(typer, env, index == 0 ? function->expr->span : span, type,
               type_instance(typer, expected));
    return type;
}

// All the parameters are taken before any is matched, so no equation may supply an arrow.
static void check_arity(const Goal *goal, const TypedExpr *expr) {
    Typer *typer = goal->typer;
    Type *arrows = type_new_var(typer);
    for (uint32_t i = expr->function.parameters.count; i-- > 0;)
        arrows = type_new_arrow(typer, expr->function.parameters.items[i].label,
                                type_new_var(typer), arrows);
    if (!type_try_unify(typer, goal->env, arrows, expr->type))
        REJECT(typer, expr->span,
               "This function has %u parameters, but its type %s has fewer without the equations\n"
               "of its GADT patterns. Start a new fun after the pattern.",
               expr->function.parameters.count, type_text(typer, expr->type));
}

TypedExpr *infer_function(const Goal *goal) {
    FunctionTyper function = {goal, goal->syntax->function, goal_expr(goal, TEXP_FUNCTION, NULL),
                              false};
    function.expr->type = infer_from_parameter(&function, 0, goal->env, goal->expected);
    if (function.has_gadt)
        check_arity(goal, function.expr);
    function_apply_attributes(function.expr, &function.syntax->cases_attributes);
    return function.expr;
}

void function_apply_attributes(TypedExpr *expr, const AstAttributes *attributes) {
    if (expr->kind != TEXP_FUNCTION || attributes->count == 0)
        return;
    const AstAttribute *inlining = ast_find_attribute(attributes, "inline");
    Name word = inlining ? ast_payload_word(&inlining->payload) : NULL;
    if (inlining && (!word || name_is(word, "always")))
        expr->function.inlining = REQUEST_INLINE_ALWAYS;
    if (name_is(word, "never"))
        expr->function.inlining = REQUEST_INLINE_NEVER;
    if (ast_find_attribute(attributes, "tail_mod_cons"))
        expr->function.tail_mod_cons = true;
    if (ast_find_attribute(attributes, "cria.keeps_caller"))
        expr->function.keeps_caller = true;
    if (ast_find_attribute(attributes, "cria.hides_frame"))
        expr->function.hides_frame = true;
}
