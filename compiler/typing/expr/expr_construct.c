// Constructors, lists and polymorphic variants.
#include "compiler/typing/expr/disambiguate.h"
#include "compiler/typing/types/rows.h"

// Unifies the constructor's result with the goal, and returns what is expected of its arguments.
// Under equations they are kept generic, so that each use gets a copy to mark.
static TypeVec solve_constructor(const Goal *goal, const ConstructorDescription *constructor,
                                 Type **result) {
    Typer *typer = goal->typer;
    if (constructor->is_private)
        REJECT(typer, goal->syntax->span,
               constructor->kind == CONSTRUCTOR_EXTENSION
                   ? "Cannot create values of the type %s with this constructor, which is private"
                   : "Cannot create values of the private type %s",
               path_text(typer, constructor->type_path));
    bool keep_shape = env_has_equations(goal->env);
    SavedLevel outer = keep_shape ? typer_enter_level(typer) : typer_save_level(typer);
    TypeCopier copier = copier_start(typer);
    TypeVec arguments = constructor_instance(&copier, constructor, result);
    goal_unify(goal, *result);
    if (!keep_shape)
        return arguments;
    typer_restore_level(typer, outer);
    type_generalize_structure(typer, *result);
    VEC_EACH (argument, &arguments)
        type_generalize_structure(typer, *argument);
    *result = type_instance(typer, *result);
    return arguments;
}

static void check_inline_record_form(Typer *typer, const AstExpr *syntax) {
    const AstExpr *source = syntax->kind == AST_EXPR_RECORD ? syntax->record.base : syntax;
    if (source && source->kind != AST_EXPR_IDENT)
        REJECT(typer, syntax->span,
               "This constructor takes an inline record: write its fields, or a variable bound "
               "to one");
}

static TypedExpr *apply_constructor(const Goal *goal, const ConstructorDescription *constructor,
                                    AstExprs arguments) {
    Typer *typer = goal->typer;
    constructor_check_arity(typer, goal->syntax->span, constructor, arguments.count);
    TypedExpr *expr = goal_expr(goal, TEXP_CONSTRUCT, NULL);
    expr->construct.constructor = constructor;
    TypeVec types = solve_constructor(goal, constructor, &expr->type);
    InlineRecordUse use =
        constructor->inline_record ? INLINE_RECORD_REQUIRED : INLINE_RECORD_REFUSED;
    if (constructor->inline_record)
        check_inline_record_form(typer, arguments.items[0]);
    VEC_ALLOC(typer->arena, &expr->construct.arguments, arguments.count);
    for (uint32_t i = 0; i < arguments.count; i++)
        expr->construct.arguments.items[i] = infer_argument(
            &(Goal){typer, goal->env, arguments.items[i], types.items[i], NULL, use});
    return expr;
}

TypedExpr *infer_construct(const Goal *goal) {
    const AstExpr *syntax = goal->syntax;
    const ConstructorDescription *constructor =
        choose_constructor(goal->typer, goal->env, syntax->construct.path, goal->expected);
    AstExpr *argument = syntax->construct.argument;
    AstExprs arguments = {&argument, argument != NULL, 1};
    if (argument && argument->kind == AST_EXPR_TUPLE &&
        (constructor->arguments.count > 1 ||
         ast_find_attribute(&syntax->attributes, "explicit_arity")))
        arguments = argument->items;
    return apply_constructor(goal, constructor, arguments);
}

static const ConstructorDescription *list_constructor(const Goal *goal, const char *name) {
    Longident ident = {.name = typer_name(goal->typer, name)};
    return choose_constructor(goal->typer, goal->env, (AstPath){&ident, goal->syntax->span},
                              goal->expected);
}

// A list whose `::` is the user's own.
static TypedExpr *infer_custom_list(const Goal *goal) {
    Typer *typer = goal->typer;
    AstExprs items = goal->syntax->items;
    TypedExpr *whole, **next = &whole;
    AstExpr rest = *goal->syntax;
    Goal cell = *goal;
    cell.syntax = &rest;
    VEC_EACH (item, &items) {
        if (next != &whole)
            rest.span.start = (*item)->span.start;
        const ConstructorDescription *cons = list_constructor(&cell, "::");
        constructor_check_arity(typer, rest.span, cons, 2);
        TypedExpr *expr = *next = goal_expr(&cell, TEXP_CONSTRUCT, NULL);
        expr->construct.constructor = cons;
        TypeVec types = solve_constructor(&cell, cons, &expr->type);
        VEC_ALLOC(typer->arena, &expr->construct.arguments, 2);
        expr->construct.arguments.items[0] =
            infer_argument(&(Goal){typer, goal->env, *item, types.items[0]});
        next = &expr->construct.arguments.items[1];
        cell.expected = types.items[1];
        cell.reason = NULL;
    }
    *next = apply_constructor(&cell, list_constructor(&cell, "[]"), (AstExprs){0});
    return whole;
}

static bool is_plain_cons(Typer *typer, const Env *env, const ConstructorDescription *cons) {
    const TypeDeclaration *declaration = env_find_type(typer, env, cons->type_path);
    Path *list = predef_path(typer, PREDEF_LIST);
    return cons->type_path == list ||
           (declaration && declaration->manifest && type_is_constr(declaration->manifest, list));
}

TypedExpr *infer_list(const Goal *goal) {
    Typer *typer = goal->typer;
    const ConstructorDescription *cons = list_constructor(goal, "::");
    if (!is_plain_cons(typer, goal->env, cons))
        return infer_custom_list(goal);
    AstExprs items = goal->syntax->items;
    TypedExpr *expr = goal_expr(goal, TEXP_LIST, NULL);
    Type *element = solve_constructor(goal, cons, &expr->type).items[0];
    VEC_ALLOC(typer->arena, &expr->list.items, items.count);
    for (uint32_t i = 0; i < items.count; i++)
        expr->list.items.items[i] =
            infer_argument(&(Goal){typer, goal->env, items.items[i], element});
    expr->list.tail = goal_expr(goal, TEXP_CONSTRUCT, expr->type);
    expr->list.tail->construct.constructor = cons->all.items[0];
    return expr;
}

static TypedExpr *option_new(Typer *typer, const Env *env, Type *option, Span span, bool is_some) {
    ConstructorVec constructors =
        env_find_constructors(typer, predef_env(typer), predef_path(typer, PREDEF_OPTION));
    TypedExpr *expr = expr_new(typer, env, TEXP_CONSTRUCT, span, option);
    expr->construct.constructor = constructors.items[is_some];
    return expr;
}

TypedExpr *option_some(Typer *typer, TypedExpr *value) {
    TypedExpr *expr = option_new(
        typer, value->env, predef_type_of(typer, PREDEF_OPTION, value->type), value->span, true);
    VEC_PUSH(typer->arena, &expr->construct.arguments, value);
    return expr;
}

TypedExpr *option_none(Typer *typer, const Env *env, Type *option, Span span) {
    return option_new(typer, env, option, span, false);
}

TypedExpr *infer_variant(const Goal *goal) {
    Typer *typer = goal->typer;
    Name tag = goal->syntax->variant.tag;
    const AstExpr *argument = goal->syntax->variant.argument;
    TypedExpr *expr = goal_expr(goal, TEXP_VARIANT, type_instance(typer, goal->expected));
    expr->variant.tag = tag;
    Type *expected = type_expand_head(typer, goal->env, expr->type);
    Row row;
    TagField *known =
        expected->kind == TYPE_VARIANT ? row_lookup(typer, expected, tag, &row) : NULL;
    if (known && known->kind == TAG_PRESENT && known->constant == !argument) {
        if (argument)
            expr->variant.argument =
                infer_argument(&(Goal){typer, goal->env, argument, tag_argument(known)});
        return expr;
    }
    if (argument)
        expr->variant.argument = expr_infer(typer, goal->env, argument);
    row = (Row){.more = type_new_var(typer)};
    VEC_PUSH(typer->arena, &row.tags,
             (RowTag){tag, tag_new_present(typer, argument ? expr->variant.argument->type : NULL)});
    expr->type = type_new_variant(typer, row);
    return goal_conclude(goal, expr);
}

TypedExpr *infer_extension_node(const Goal *goal) {
    Typer *typer = goal->typer;
    const AstExtension *extension = goal->syntax->extension;
    if (!ast_attribute_is(extension, "extension_constructor"))
        ast_reject_extension(typer->diagnostics, extension);
    const AstExpr *payload = ast_payload_expr(&extension->payload);
    if (!payload || payload->kind != AST_EXPR_CONSTRUCT || payload->construct.argument)
        REJECT(typer, goal->syntax->span,
               "[%%extension_constructor] takes the name of a constructor");
    const ConstructorDescription *constructor =
        choose_constructor(typer, goal->env, payload->construct.path, type_new_var(typer));
    if (constructor->kind != CONSTRUCTOR_EXTENSION)
        REJECT(typer, payload->span, "The constructor %s is not of an extensible type",
               constructor->name->text);
    TypedExpr *expr =
        goal_expr(goal, TEXP_EXTENSION_SLOT, predef_type(typer, PREDEF_EXTENSION_CONSTRUCTOR));
    expr->extension = constructor->extension;
    return goal_conclude(goal, expr);
}
