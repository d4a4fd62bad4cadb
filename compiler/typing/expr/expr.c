// The dispatch on the forms of expressions, and the simple ones.
#include "compiler/typing/checks/nonexpansive.h"
#include "compiler/typing/classes/class_expr.h"
#include "compiler/typing/expr/expr_state.h"
#include "compiler/typing/expr/goal.h"
#include "compiler/typing/modules/modules.h"

TypedExpr *expr_check(Typer *typer, const Env *env, const AstExpr *syntax, Type *expected) {
    return goal_solve(&(Goal){typer, env, syntax, expected});
}

TypedExpr *expr_infer(Typer *typer, const Env *env, const AstExpr *syntax) {
    return expr_check(typer, env, syntax, type_new_var(typer));
}

static TypedExpr *check_predef(const Goal *goal, const AstExpr *part, PredefType type,
                               const char *reason) {
    return goal_solve(
        &(Goal){goal->typer, goal->env, part, predef_type(goal->typer, type), reason});
}

static void check_inline_record_use(const Goal *goal, Type *type) {
    bool is_inline = type->kind == TYPE_CONSTR && type->constr.path->kind == PATH_INLINE;
    if (is_inline && goal->inline_record == INLINE_RECORD_REFUSED)
        REJECT(goal->typer, goal->syntax->span,
               "This variable is an inline record, which cannot leave its constructor:\n"
               "read its fields, or give it back to the constructor");
    if (type->kind == TYPE_VAR && goal->inline_record == INLINE_RECORD_REQUIRED)
        REJECT(goal->typer, goal->syntax->span,
               "This variable does not come from a pattern for the constructor's inline record");
}

static TypedExpr *infer_ident(const Goal *goal) {
    Typer *typer = goal->typer;
    FoundValue found = env_lookup_value(typer, goal->env, goal->syntax->path);
    if (found.value->kind != VALUE_REGULAR && found.value->kind != VALUE_PRIMITIVE)
        return infer_object_variable(goal, found);
    Type *scheme = type_repr(found.value->type);
    check_inline_record_use(goal, scheme);
    if (found.path->kind == PATH_IDENT) {
        ExpressionState *state = expr_state(typer);
        note_variable_use(typer, state, found.path->ident);
        if (found.path->ident->stamp < state->first_stamp_in_gadt_case)
            scheme = type_duplicate(typer, scheme);
    }
    TypedExpr *expr = goal_expr(goal, TEXP_IDENT, type_instance(typer, scheme));
    expr->ident.path = found.path;
    expr->ident.value = found.value;
    return goal_conclude(goal, expr);
}

static TypedExpr *infer_constant(const Goal *goal) {
    const AstConstant *constant = &goal->syntax->constant;
    TypedExpr *format = constant->kind == AST_CONST_STRING ? infer_format(goal) : NULL;
    if (format)
        return format;
    Literal literal = literal_from_syntax(goal->typer, constant, goal->syntax->span);
    TypedExpr *expr = goal_expr(goal, TEXP_LITERAL, literal_type(goal->typer, literal.kind));
    expr->literal = literal;
    return goal_conclude(goal, expr);
}

// Fills the holes of a generic `shape` from the expected type.
static void match_shape(const Goal *goal, Type *shape) {
    Typer *typer = goal->typer;
    Type *expected = type_instance_at(typer, goal->expected, LEVEL_GENERIC);
    if (!type_unify(typer, goal->env, type_made_generic(shape), expected, NULL))
        goal_unify(goal, type_instance(typer, shape)); // fails again, and reports it
}

static TypedExpr *infer_tuple(const Goal *goal) {
    Typer *typer = goal->typer;
    AstExprs items = goal->syntax->items;
    TypeVec holes = generic_holes(typer, items.count), types;
    match_shape(goal, type_new_tuple(typer, holes));
    VEC_ALLOC(typer->arena, &types, items.count);
    TypedExpr *expr = goal_expr(goal, TEXP_TUPLE, type_new_tuple(typer, types));
    VEC_ALLOC(typer->arena, &expr->items, items.count);
    for (uint32_t i = 0; i < items.count; i++) {
        expr->items.items[i] = expr_check(typer, goal->env, items.items[i], holes.items[i]);
        types.items[i] = expr->items.items[i]->type;
    }
    return expr;
}

// The expected content of an array or a lazy value.
static Type *expected_content(const Goal *goal, PredefType container) {
    Type *hole = type_new(goal->typer, TYPE_VAR, LEVEL_GENERIC);
    match_shape(goal, predef_type_of(goal->typer, container, hole));
    return hole;
}

static TypedExpr *infer_array(const Goal *goal) {
    Typer *typer = goal->typer;
    AstExprs items = goal->syntax->items;
    Type *element = expected_content(goal, PREDEF_ARRAY);
    TypedExpr *expr = goal_expr(goal, TEXP_ARRAY, type_instance(typer, goal->expected));
    VEC_ALLOC(typer->arena, &expr->items, items.count);
    for (uint32_t i = 0; i < items.count; i++)
        expr->items.items[i] = expr_check(typer, goal->env, items.items[i], element);
    return expr;
}

static TypedExpr *infer_lazy(const Goal *goal) {
    Type *content = expected_content(goal, PREDEF_LAZY);
    TypedExpr *expr = goal_expr(goal, TEXP_LAZY, type_instance(goal->typer, goal->expected));
    expr->operand = expr_check(goal->typer, goal->env, goal->syntax->inner, content);
    return expr;
}

static TypedExpr *infer_if(const Goal *goal) {
    const AstExpr *syntax = goal->syntax;
    TypedExpr *expr = goal_expr(goal, TEXP_IF, NULL);
    expr->branch.test = check_predef(goal, syntax->branch.test, PREDEF_BOOL, "the test of an if");
    if (!syntax->branch.if_false) {
        expr->branch.if_true =
            check_predef(goal, syntax->branch.if_true, PREDEF_UNIT, "in an if that has no else");
        expr->type = expr->branch.if_true->type;
        return goal_conclude(goal, expr);
    }
    expr->branch.if_true = goal_delegate(goal, goal->env, syntax->branch.if_true);
    TypedExpr *other = goal_delegate(goal, goal->env, syntax->branch.if_false);
    expr->branch.if_false = other;
    expr->type = expr->branch.if_true->type;
    expr_unify(goal->typer, goal->env, other->span, other->type, expr->type);
    return expr;
}

static TypedExpr *infer_statement(Typer *typer, const Env *env, const AstExpr *syntax) {
    uint32_t first_id = typer->last_type_id;
    SavedLevel outer = typer_enter_class_level(typer);
    TypedExpr *expr = expr_infer(typer, env, syntax);
    typer_restore_level(typer, outer);
    Type *type = type_repr(expr->type);
    if (type->kind == TYPE_VAR && type->level > typer->level && type->id > first_id &&
        expr->kind == TEXP_APPLY)
        diagnostics_warn(typer->diagnostics, expr->span, WARNING_NONRETURNING_STATEMENT,
                         "this statement never returns, or its type is unsound.");
    expr_leave_scope(typer, env, expr->span, type);
    if (typer->dialect.strict_sequence)
        expr_unify(typer, env, expr->span, expr->type, predef_type(typer, PREDEF_UNIT));
    check_dropped_value(typer, expr, true);
    return expr;
}

static TypedExpr *infer_sequence(const Goal *goal) {
    AstExprs items = goal->syntax->items;
    TypedExpr *expr = goal_expr(goal, TEXP_SEQUENCE, NULL);
    VEC_ALLOC(goal->typer->arena, &expr->items, items.count);
    for (uint32_t i = 0; i + 1 < items.count; i++)
        expr->items.items[i] = infer_statement(goal->typer, goal->env, items.items[i]);
    VEC_LAST(&expr->items) = goal_delegate(goal, goal->env, VEC_LAST(&items));
    expr->type = VEC_LAST(&expr->items)->type;
    return expr;
}

static bool is_boolean(const TypedExpr *expr, const char *name) {
    return expr->kind == TEXP_CONSTRUCT && name_is(expr->construct.constructor->name, name);
}

// A loop that never ends, or a failed assertion, may have any type.
static TypedExpr *conclude_statement(const Goal *goal, TypedExpr *expr, bool never_returns) {
    expr->type = never_returns ? type_instance(goal->typer, goal->expected)
                               : predef_type(goal->typer, PREDEF_UNIT);
    return never_returns ? expr : goal_conclude(goal, expr);
}

static TypedExpr *infer_while(const Goal *goal) {
    TypedExpr *expr = goal_expr(goal, TEXP_WHILE, NULL);
    expr->loop.test =
        check_predef(goal, goal->syntax->while_loop.test, PREDEF_BOOL, "the test of a while loop");
    expr->loop.body = infer_statement(goal->typer, goal->env, goal->syntax->while_loop.body);
    return conclude_statement(goal, expr, is_boolean(expr->loop.test, "true"));
}

static TypedExpr *infer_assert(const Goal *goal) {
    TypedExpr *expr = goal_expr(goal, TEXP_ASSERT, NULL);
    expr->span = goal->syntax->assertion.span;
    expr->operand = check_predef(goal, goal->syntax->assertion.test, PREDEF_BOOL, "an assertion");
    return conclude_statement(goal, expr, is_boolean(expr->operand, "false"));
}

static TypedExpr *infer_for(const Goal *goal) {
    Typer *typer = goal->typer;
    const AstExpr *syntax = goal->syntax;
    const AstPattern *index = syntax->for_loop.index;
    if (index->kind != AST_PAT_VAR && index->kind != AST_PAT_ANY)
        REJECT(typer, index->span, "The index of a for loop must be a variable or _");
    TypedExpr *expr = goal_expr(goal, TEXP_FOR, NULL);
    expr->range.first =
        check_predef(goal, syntax->for_loop.first, PREDEF_INT, "a bound of a for loop");
    expr->range.last =
        check_predef(goal, syntax->for_loop.last, PREDEF_INT, "a bound of a for loop");
    expr->range.downward = syntax->for_loop.is_downto;
    expr->range.index =
        temporary_new(typer, index->kind == AST_PAT_VAR ? index->var.name->text : "_for");
    ValueDescription *value = ARENA_NEW(typer->arena, ValueDescription);
    value->type = type_made_generic(predef_type(typer, PREDEF_INT));
    value->span = index->span;
    watch_variable(typer, expr->range.index, index->span, WARNING_UNUSED_FOR_INDEX);
    const Env *inner = env_add_value(typer, goal->env, expr->range.index, value);
    expr->range.body = infer_statement(typer, inner, syntax->for_loop.body);
    return conclude_statement(goal, expr, false);
}

// `let module`, `let exception` and `let open`.
static TypedExpr *infer_local_item(const Goal *goal) {
    Typer *typer = goal->typer;
    const AstExpr *syntax = goal->syntax, *body;
    const Env *env = goal->env;
    SavedLevel outer = typer_enter_level(typer);
    TypedItem *item;
    if (syntax->kind == AST_EXPR_LET_MODULE) {
        item = infer_local_module(typer, &env, syntax->let_module.name.name,
                                  syntax->let_module.module, syntax->span);
        body = syntax->let_module.body;
    } else if (syntax->kind == AST_EXPR_LET_EXCEPTION) {
        item = infer_local_exception(typer, &env, syntax->let_exception.constructor);
        body = syntax->let_exception.body;
    } else {
        item = infer_local_open(typer, &env, syntax->open.open->module);
        body = syntax->open.body;
    }
    TypedExpr *inner = goal_delegate(goal, env, body);
    typer_restore_level(typer, outer);
    expr_leave_scope(typer, env, inner->span, inner->type);
    if (!item)
        return inner;
    TypedExpr *expr = goal_expr(goal, TEXP_LET_ITEM, inner->type);
    expr->let_item.item = item;
    expr->let_item.body = inner;
    return expr;
}

static TypedExpr *infer_pack(const Goal *goal) {
    Typer *typer = goal->typer;
    Span span = goal->syntax->span;
    Type *type = type_instance(typer, goal->expected);
    Type *package = type_expand_head(typer, goal->env, type);
    if (package->kind == TYPE_VAR)
        REJECT(typer, span,
               "The signature of this packed module is not known: write (module M : S)");
    if (package->kind != TYPE_PACKAGE)
        REJECT(typer, span, "This expression is a packed module, but the expected type is %s",
               type_text(typer, type));
    TypedExpr *expr = goal_expr(goal, TEXP_PACK, type);
    expr->pack = infer_packed_module(typer, goal->env, goal->syntax->pack, package, span);
    return expr;
}

typedef TypedExpr *FormTyper(const Goal *goal);

static TypedExpr *infer_unreachable(const Goal *goal) {
    return goal_expr(goal, TEXP_UNREACHABLE, type_instance(goal->typer, goal->expected));
}

static FormTyper *const form_typers[] = {
    [AST_EXPR_IDENT] = infer_ident,
    [AST_EXPR_CONSTANT] = infer_constant,
    [AST_EXPR_LET] = infer_let,
    [AST_EXPR_FUNCTION] = infer_function,
    [AST_EXPR_APPLY] = infer_application,
    [AST_EXPR_MATCH] = infer_match,
    [AST_EXPR_TRY] = infer_try,
    [AST_EXPR_TUPLE] = infer_tuple,
    [AST_EXPR_CONSTRUCT] = infer_construct,
    [AST_EXPR_LIST] = infer_list,
    [AST_EXPR_VARIANT] = infer_variant,
    [AST_EXPR_RECORD] = infer_record,
    [AST_EXPR_FIELD] = infer_field,
    [AST_EXPR_SET_FIELD] = infer_set_field,
    [AST_EXPR_ARRAY] = infer_array,
    [AST_EXPR_IF] = infer_if,
    [AST_EXPR_SEQUENCE] = infer_sequence,
    [AST_EXPR_WHILE] = infer_while,
    [AST_EXPR_FOR] = infer_for,
    [AST_EXPR_CONSTRAINT] = infer_annotated,
    [AST_EXPR_COERCE] = infer_annotated,
    [AST_EXPR_SEND] = infer_send,
    [AST_EXPR_NEW] = infer_class_form,
    [AST_EXPR_SET_VARIABLE] = infer_class_form,
    [AST_EXPR_OVERRIDE] = infer_class_form,
    [AST_EXPR_LET_MODULE] = infer_local_item,
    [AST_EXPR_LET_EXCEPTION] = infer_local_item,
    [AST_EXPR_ASSERT] = infer_assert,
    [AST_EXPR_LAZY] = infer_lazy,
    [AST_EXPR_POLY] = infer_method_body,
    [AST_EXPR_OBJECT] = infer_class_form,
    [AST_EXPR_NEW_TYPE] = infer_new_type,
    [AST_EXPR_PACK] = infer_pack,
    [AST_EXPR_OPEN] = infer_local_item,
    [AST_EXPR_LET_OP] = infer_binding_operators,
    [AST_EXPR_EXTENSION] = infer_extension_node,
    [AST_EXPR_UNREACHABLE] = infer_unreachable,
};

__attribute__((noinline)) static TypedExpr *solve_with_attributes(const Goal *goal) {
    Diagnostics *diagnostics = goal->typer->diagnostics;
    WarningSet warnings = diagnostics->warnings;
    ast_apply_warning_attributes(diagnostics, &goal->syntax->attributes);
    TypedExpr *expr = form_typers[goal->syntax->kind](goal);
    diagnostics->warnings = warnings;
    function_apply_attributes(expr, &goal->syntax->attributes);
    return expr;
}

TypedExpr *goal_solve(const Goal *goal) {
    if (goal->syntax->attributes.count > 0)
        return solve_with_attributes(goal);
    return form_typers[goal->syntax->kind](goal);
}

TypedExpr *infer_toplevel_expr(Typer *typer, const Env *env, const AstExpr *syntax) {
    SavedLevel outer = typer_enter_level(typer);
    TypedExpr *expr = expr_infer(typer, env, syntax);
    typer_restore_level(typer, outer);
    if (!expr_is_nonexpansive(expr))
        type_lower_contravariant(typer, env, expr->type);
    type_generalize(typer, expr->type);
    return expr;
}
