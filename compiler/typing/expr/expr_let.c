// `let`: patterns first, then the right sides, then generalisation.
#include "compiler/typing/checks/exhaustive.h"
#include "compiler/typing/checks/nonexpansive.h"
#include "compiler/typing/checks/rec_check.h"
#include "compiler/typing/env/existentials.h"
#include "compiler/typing/expr/expr_approximation.h"
#include "compiler/typing/expr/expr_state.h"
#include "compiler/typing/expr/pattern.h"

// A binding, with its annotation handed to its pattern and to its right side.
typedef struct {
    const AstBinding *syntax;
    AstExpr *value;
    Type *type;     // of the pattern: a TYPE_POLY after `'a.` or `type a.`
    TypeVec chosen; // the variables that stand for those of a TYPE_POLY
} Definition;

typedef struct {
    Typer *typer;
    const Env *env;
    PatternScope scope;
    Definition *definitions;
    TypedBindings *typed;
} LetTyper;

static AstExpr *wrap_expr(Typer *typer, AstExpr model, const AstExpr *inner) {
    model.span = inner->span;
    return arena_copy(typer->arena, &model, sizeof model);
}

// `let x : type a. t = e` is `let x : 'a. t = fun (type a) -> (e : t)`.
static AstExpr *annotated_value(Typer *typer, const AstBinding *syntax) {
    AstAnnotation annotation = syntax->annotation;
    AstExpr *value = syntax->expr;
    if (annotation.coerce_to || (annotation.type && annotation.type->kind != AST_TYPE_POLY))
        value = wrap_expr(
            typer,
            (AstExpr){.kind = annotation.coerce_to ? AST_EXPR_COERCE : AST_EXPR_CONSTRAINT,
                      .constraint = {value, annotation.type, annotation.coerce_to}},
            value);
    for (uint32_t i = syntax->abstract_types.count; i-- > 0;)
        value = wrap_expr(typer,
                          (AstExpr){.kind = AST_EXPR_NEW_TYPE,
                                    .new_type = {syntax->abstract_types.items[i], value}},
                          value);
    return value;
}

static Type *quantify_abstract_types(LetTyper *let, const AstBinding *syntax) {
    Typer *typer = let->typer;
    const Env *env = let->env;
    SavedLevel outer = typer_enter_level(typer);
    TypeVec abstract = {0}, univars = {0};
    VEC_EACH (name, &syntax->abstract_types)
        VEC_PUSH(typer->arena, &abstract,
                 abstract_type_enter(typer, &env, name->name, typer->level));
    Type *body = type_instance(
        typer, type_from_syntax_delayed(typer, env, syntax->annotation.type, &let->scope.delayed));
    typer_restore_level(typer, outer);
    body = type_duplicate(typer, body);
    VEC_EACH (type, &abstract) {
        Type *univar = type_new(typer, TYPE_UNIVAR, typer->level);
        univar->name = (*type)->constr.path->name;
        abstract_type_replace(typer, body, (*type)->constr.path, univar);
        VEC_PUSH(typer->arena, &univars, univar);
    }
    expr_leave_scope(typer, env, syntax->annotation.type->span, body);
    return type_new_poly(typer, body, univars);
}

static TypedPattern *infer_binding_pattern(LetTyper *let, Definition *definition) {
    Typer *typer = let->typer;
    const AstBinding *syntax = definition->syntax;
    AstType *written =
        syntax->annotation.coerce_to ? syntax->annotation.coerce_to : syntax->annotation.type;
    if (written && (syntax->abstract_types.count > 0 || written->kind == AST_TYPE_POLY)) {
        if (syntax->pattern->kind != AST_PAT_VAR)
            REJECT(typer, syntax->pattern->span,
                   "Only a variable can have a polymorphic annotation");
        definition->type =
            syntax->abstract_types.count > 0
                ? quantify_abstract_types(let, syntax)
                : type_instance(typer, type_from_syntax_delayed(typer, let->env, written,
                                                                &let->scope.delayed));
        return infer_polymorphic_variable(&let->scope, syntax->pattern->var, syntax->pattern->span,
                                          definition->type);
    }
    AstPattern annotated = {.kind = AST_PAT_CONSTRAINT,
                            .span = syntax->pattern->span,
                            .constraint = {syntax->pattern, written}};
    definition->type = type_new_var(typer);
    return infer_pattern(&let->scope, written ? &annotated : syntax->pattern, definition->type);
}

static bool is_polymorphic(const Definition *definition) {
    return type_repr(definition->type)->kind == TYPE_POLY;
}

static void infer_patterns(LetTyper *let) {
    Typer *typer = let->typer;
    for (uint32_t i = 0; i < let->typed->bindings.count; i++) {
        Definition *definition = &let->definitions[i];
        let->scope.has_variant = false;
        TypedPattern *pattern = infer_binding_pattern(let, definition);
        let->typed->bindings.items[i] =
            (TypedBinding){.pattern = pattern, .span = definition->syntax->span};
        if (let->scope.has_variant)
            patterns_settle_variants(typer, let->env, (TypedPatternVec){&pattern, 1, 1});
        if (!let->typed->recursive)
            continue;
        if (pattern->kind != TPAT_VAR)
            REJECT(typer, pattern->span, "Only a variable is allowed on the left side of let rec");
        if (!is_polymorphic(definition)) // a clash is reported better once the value is typed
            type_try_unify(typer, let->env, definition->type,
                           expr_sketch_type(typer, let->env, definition->value));
    }
    type_variables_force(typer, &let->scope.delayed);
}

static void infer_value(LetTyper *let, uint32_t index, const Env *env) {
    Typer *typer = let->typer;
    Definition *definition = &let->definitions[index];
    TypedBinding *binding = &let->typed->bindings.items[index];
    const AstAttributes *attributes = &definition->syntax->attributes;
    WarningSet warnings = typer->diagnostics->warnings;
    ast_apply_warning_attributes(typer->diagnostics, attributes);
    Type *expected = is_polymorphic(definition)
                         ? type_instance_poly(typer, definition->type, true, &definition->chosen)
                         : definition->type;
    binding->value = expr_check(typer, env, definition->value, expected);
    function_apply_attributes(binding->value, attributes);
    if (binding->pattern->kind == TPAT_ANY && !binding->pattern->annotation)
        check_dropped_value(typer, binding->value, false);
    if (binding->pattern->kind != TPAT_VAR && binding->pattern->kind != TPAT_ANY)
        binding->partial =
            exhaustive_check_pattern(typer, (MatchSubject){let->env, definition->type},
                                     binding->pattern, binding->pattern->span);
    typer->diagnostics->warnings = warnings;
}

static void generalize_bindings(LetTyper *let) {
    Typer *typer = let->typer;
    const TypedBinding *bindings = let->typed->bindings.items;
    uint32_t count = let->typed->bindings.count;
    for (uint32_t i = 0; i < count; i++) {
        if (expr_is_nonexpansive(bindings[i].value))
            continue;
        type_lower_contravariant(typer, let->env, let->definitions[i].type);
        if (is_polymorphic(&let->definitions[i]))
            type_lower_contravariant(typer, let->env, bindings[i].value->type);
    }
    VEC_EACH (variable, &let->scope.variables)
        type_generalize(typer, variable->type);
    for (uint32_t i = 0; i < count; i++) {
        const Definition *definition = &let->definitions[i];
        type_generalize(typer, definition->type);
        type_generalize(typer, bindings[i].value->type);
        if (is_polymorphic(definition))
            expr_check_universal(typer, let->env, bindings[i].value, "definition", definition->type,
                                 definition->chosen);
    }
}

// Fill in `typer`, `env` and `scope` first. Returns the environment of the body.
static const Env *infer_bindings(LetTyper *let, bool recursive, AstBindings syntax,
                                 BoundValueVec *bound) {
    Typer *typer = let->typer;
    let->typed = ARENA_NEW(typer->arena, TypedBindings);
    let->typed->recursive = recursive;
    VEC_ALLOC(typer->arena, &let->typed->bindings, syntax.count);
    let->definitions = ARENA_ARRAY(typer->arena, Definition, syntax.count);
    for (uint32_t i = 0; i < syntax.count; i++)
        let->definitions[i] =
            (Definition){&syntax.items[i], annotated_value(typer, &syntax.items[i])};
    SavedLevel outer = typer_enter_level(typer);
    infer_patterns(let);
    const Env *env = recursive ? pattern_bind_variables(&let->scope, let->env, bound) : let->env;
    for (uint32_t i = 0; i < syntax.count; i++)
        infer_value(let, i, env);
    typer_restore_level(typer, outer);
    generalize_bindings(let);
    if (!recursive)
        return pattern_bind_variables(&let->scope, let->env, bound);
    rec_check_bindings(typer, let->typed);
    return env;
}

TypedBindings *infer_toplevel_let(Typer *typer, const Env **env, bool recursive,
                                  AstBindings bindings, BoundValueVec *bound) {
    LetTyper let = {typer, *env, {typer, *env, 0, "in a top-level let"}};
    *env = infer_bindings(&let, recursive, bindings, bound);
    return let.typed;
}

// A constructor in the pattern may be a GADT's, whose equations need the scope of a case.
__attribute__((noinline)) static TypedExpr *type_let_as_match(const Goal *goal) {
    const AstBinding *binding = goal->syntax->let.bindings.items;
    AstType *written =
        binding->annotation.coerce_to ? binding->annotation.coerce_to : binding->annotation.type;
    AstPattern annotated = {.kind = AST_PAT_CONSTRAINT,
                            .span = binding->pattern->span,
                            .constraint = {binding->pattern, written}};
    AstCase only = {.pattern = written ? &annotated : binding->pattern,
                    .body = goal->syntax->let.body};
    AstExpr match = {.kind = AST_EXPR_MATCH,
                     .span = goal->syntax->span,
                     .match = {annotated_value(goal->typer, binding), {&only, 1, 1}}};
    return goal_delegate(goal, goal->env, &match);
}

static void watch_bound_variables(const LetTyper *let) {
    Diagnostics *diagnostics = let->typer->diagnostics;
    // In a recursive group, or under an attribute, a variable may well be meant to go unused.
    for (uint32_t i = 0; i < let->typed->bindings.count; i++)
        if (let->definitions[i].syntax->attributes.count > 0)
            return;
    uint32_t count = let->scope.variables.count;
    if (count == 0 ||
        !diagnostics_wants(diagnostics, let->scope.variables.items[0].span, WARNING_UNUSED_VAR))
        return;
    bool alone = count == 1 || (count == let->typed->bindings.count && !let->typed->recursive);
    VEC_EACH (variable, &let->scope.variables)
        if (!variable->is_module && (alone || !let->typed->recursive))
            watch_variable(let->typer, variable->ident, variable->span,
                           alone ? WARNING_UNUSED_VAR : WARNING_UNUSED_VAR_STRICT);
}

TypedExpr *infer_let(const Goal *goal) {
    Typer *typer = goal->typer;
    const AstExpr *syntax = goal->syntax;
    AstBindings bindings = syntax->let.bindings;
    bool recursive = syntax->let.is_recursive;
    PatternFeatures features = {0};
    VEC_EACH (binding, &bindings)
        pattern_add_features(binding->pattern, &features);
    if (features.constructors && !recursive && bindings.count == 1 &&
        bindings.items[0].attributes.count == 0)
        return type_let_as_match(goal);

    SavedLevel outer = typer_save_level(typer);
    LetTyper *let = ARENA_NEW(typer->arena, LetTyper);
    *let = (LetTyper){
        typer,
        goal->env,
        {typer, goal->env, features.modules ? typer_new_scope(typer) : 0,
         recursive ? "in a let rec" : "in a let with several bindings or with attributes"}};
    const Env *env = infer_bindings(let, recursive, bindings, NULL);
    watch_bound_variables(let);
    TypedExpr *body = goal_delegate(goal, env, syntax->let.body);
    typer_restore_level(typer, outer);
    if (features.modules)
        expr_leave_scope(typer, env, body->span, body->type);
    TypedExpr *expr = goal_expr(goal, TEXP_LET, body->type);
    expr->let.bindings = let->typed;
    expr->let.body = body;
    return expr;
}
