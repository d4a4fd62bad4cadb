// Applications: arguments are first matched with parameters by label, then typed in the order of
// the parameters.
#include "compiler/typing/expr/arguments.h"
#include "compiler/typing/expr/expr_state.h"
#include "compiler/typing/expr/goal.h"

// Whether the type of an expression comes from itself, whatever is expected of it.
static bool is_inferred(const AstExpr *syntax) {
    switch (syntax->kind) {
    case AST_EXPR_IDENT:
    case AST_EXPR_APPLY:
    case AST_EXPR_FIELD:
    case AST_EXPR_CONSTRAINT:
    case AST_EXPR_COERCE:
    case AST_EXPR_SEND:
    case AST_EXPR_NEW:
        return true;
    case AST_EXPR_SEQUENCE:
        return is_inferred(VEC_LAST(&syntax->items));
    case AST_EXPR_OPEN:
        return is_inferred(syntax->open.body);
    case AST_EXPR_IF:
        return syntax->branch.if_false && is_inferred(syntax->branch.if_true) &&
               is_inferred(syntax->branch.if_false);
    default:
        return false;
    }
}

static bool surely_has_no_labels(Typer *typer, const Env *env, Type *type) {
    ArrowSummary summary = arrow_summarize(typer, env, type);
    return !summary.ends_in_variable && summary.labelled == 0 && summary.optional == 0;
}

// `let f = function in fun x -> f None ... None x`
static TypedExpr *erase_optional_parameters(Typer *typer, TypedExpr *function,
                                            TypedArgumentVec arguments, Type *arrow) {
    const Env *env = function->env;
    Span span = function->span;
    Ident *callee = temporary_new(typer, "function"), *last = temporary_new(typer, "argument");
    Type *parameter = arrow->arrow.parameter;
    VEC_PUSH(typer->arena, &arguments,
             (TypedArgument){.value = temporary_use(typer, env, last, parameter, span)});
    TypedExpr *call = expr_new(typer, env, TEXP_APPLY, span, arrow->arrow.result);
    call->apply.function = temporary_use(typer, env, callee, function->type, span);
    call->apply.arguments = arguments;
    TypedExpr *wrapper = expr_new(typer, env, TEXP_FUNCTION, span, arrow);
    wrapper->function.body = call;
    VEC_PUSH(typer->arena, &wrapper->function.parameters,
             (TypedParameter){.ident = last,
                              .pattern = temporary_pattern(typer, env, last, parameter, span)});
    return temporary_bind(typer, callee, function, wrapper);
}

static TypedExpr *infer_function_argument(const Goal *goal, Type *expected_arrow) {
    Typer *typer = goal->typer;
    const Env *env = goal->env;
    Type *expected_result = expected_arrow->arrow.result;
    TypedExpr *function = expr_infer(typer, env, goal->syntax);
    TypedArgumentVec nones = {0};
    Type *rest = type_peek_head(typer, env, function->type);
    uint32_t limit = arrow_summarize(typer, env, rest).optional;
    while (rest->kind == TYPE_ARROW && rest->arrow.label.kind == LABEL_OPTIONAL &&
           nones.count < limit) {
        TypedExpr *none = option_none(typer, env, rest->arrow.parameter, function->span);
        VEC_PUSH(typer->arena, &nones, (TypedArgument){rest->arrow.label, none});
        rest = type_peek_head(typer, env, rest->arrow.result);
    }
    bool plain = rest->kind == TYPE_ARROW && rest->arrow.label.kind == LABEL_NONE;
    if (nones.count == 0 || !(plain || rest->kind == TYPE_VAR) ||
        !((plain && surely_has_no_labels(typer, env, rest->arrow.result)) ||
          surely_has_no_labels(typer, env, expected_result)))
        return goal_conclude(goal, function);
    goal_unify(goal, rest);
    diagnostics_warn(typer->diagnostics, function->span, WARNING_ELIMINATED_OPTIONAL_ARGUMENTS,
                     "the optional arguments of this function are left out.");
    return erase_optional_parameters(typer, function, nones, type_peek_head(typer, env, rest));
}

TypedExpr *infer_argument(const Goal *goal) {
    Type *expected = type_repr(goal->expected);
    if (expected->kind != TYPE_VAR && is_inferred(goal->syntax)) {
        expected = type_peek_head(goal->typer, goal->env, expected);
        if (expected->kind == TYPE_ARROW && expected->arrow.label.kind == LABEL_NONE)
            return infer_function_argument(goal, expected);
    }
    return goal_solve(goal);
}

static Type *option_content(Typer *typer, const Env *env, Span span, Type *option) {
    Type *content = type_new_var(typer);
    expr_unify(typer, env, span, predef_type_of(typer, PREDEF_OPTION, content), option);
    return content;
}

static TypedExpr *infer_slot(Typer *typer, const Env *env, const ArgumentSlot *slot, Span call) {
    switch (slot->use) {
    case SLOT_OMITTED:
        return NULL;
    case SLOT_NONE:
        return option_none(typer, env, slot->type, call);
    case SLOT_GIVEN:
        return infer_argument(&(Goal){typer, env, slot->value, slot->type});
    case SLOT_SOME: {
        Type *content = option_content(typer, env, slot->value->span, slot->type);
        return option_some(typer, infer_argument(&(Goal){typer, env, slot->value, content}));
    }
    case SLOT_GUESSED: {
        TypedExpr *value = expr_check(typer, env, slot->value, slot->type);
        if (slot->label.kind == LABEL_OPTIONAL)
            expr_unify(typer, env, value->span, value->type,
                       predef_type_of(typer, PREDEF_OPTION, type_new_var(typer)));
        return value;
    }
    }
    UNREACHABLE();
}

TypedArgumentVec infer_arguments(Typer *typer, const Env *env, Span call, Span callee,
                                 Type *function, AstArguments arguments, Type **result) {
    ArgumentSlotVec slots = arguments_match(typer, env, callee, function, arguments, result);
    TypedArgumentVec typed;
    VEC_ALLOC(typer->arena, &typed, slots.count);
    for (uint32_t i = 0; i < slots.count; i++)
        typed.items[i] =
            (TypedArgument){slots.items[i].label, infer_slot(typer, env, &slots.items[i], call)};
    return typed;
}

static bool is_primitive(const TypedExpr *function, const char *name) {
    return function->kind == TEXP_IDENT && function->ident.value->kind == VALUE_PRIMITIVE &&
           name_is(function->ident.value->primitive->name, name);
}

// Whether a pipe operator has its usual type, in which `function` and `value` are its operands.
static bool is_general_pipe(Type *function, Type *value, Type *result) {
    function = type_repr(function);
    return function->kind == TYPE_ARROW && type_is_var(value) && type_is_var(result) &&
           type_repr(value) != type_repr(result) &&
           type_repr(function->arrow.parameter) == type_repr(value) &&
           type_repr(function->arrow.result) == type_repr(result);
}

// For `f @@ x` and `x |> f`, the position of f; otherwise -1.
static int piped_function(const TypedExpr *operator, AstArguments arguments) {
    if (arguments.count != 2 || arguments.items[0].label.kind != LABEL_NONE ||
        arguments.items[1].label.kind != LABEL_NONE)
        return -1;
    int position = is_primitive(operator, "%apply")      ? 0
                   : is_primitive(operator, "%revapply") ? 1
                                                         : -1;
    if (position < 0 || (position == 1 && !is_inferred(arguments.items[1].value)))
        return -1;
    Type *first = type_repr(operator->ident.value->type);
    Type *second = first->kind == TYPE_ARROW ? type_repr(first->arrow.result) : first;
    if (second->kind != TYPE_ARROW)
        return -1;
    Type *operands[] = {first->arrow.parameter, second->arrow.parameter};
    return is_general_pipe(operands[position], operands[1 - position], second->arrow.result)
               ? position
               : -1;
}

static void read_call_attributes(TypedExpr *call, const AstAttributes *attributes) {
    const AstAttribute *inlined = ast_find_attribute(attributes, "inlined");
    const AstAttribute *tailcall = ast_find_attribute(attributes, "tailcall");
    if (inlined)
        call->apply.inlining = name_is(ast_payload_word(&inlined->payload), "never")
                                   ? REQUEST_INLINE_NEVER
                                   : REQUEST_INLINE_ALWAYS;
    call->apply.tailcall = tailcall && !ast_payload_expr(&tailcall->payload);
}

TypedExpr *infer_application(const Goal *goal) {
    Typer *typer = goal->typer;
    const AstExpr *callee = goal->syntax->apply.function;
    AstArguments arguments = goal->syntax->apply.arguments;
    TypedExpr *function = expr_infer(typer, goal->env, callee);
    int piped = piped_function(function, arguments);
    if (piped >= 0) {
        callee = arguments.items[piped].value;
        arguments = (AstArguments){&arguments.items[1 - piped], 1, 1};
        function = expr_infer(typer, goal->env, callee);
    }
    TypedExpr *call = goal_expr(goal, TEXP_APPLY, NULL);
    call->apply.function = function;
    call->apply.arguments = infer_arguments(typer, goal->env, call->span, function->span,
                                            function->type, arguments, &call->type);
    if (callee->attributes.count > 0)
        read_call_attributes(call, &callee->attributes);
    if (is_primitive(function, "%ignore") && call->apply.arguments.items[0].value &&
        arguments.items[0].value->kind != AST_EXPR_CONSTRAINT)
        check_dropped_value(typer, call->apply.arguments.items[0].value, false);
    return goal_conclude(goal, call);
}

// ---- Binding operators
//
// `let* p = a and* q = b in e` is `( let* ) (( and* ) a b) (fun (p, q) -> e)`, with `a` evaluated
// before `b`.

static Type *unlabelled_arrow(Typer *typer, Type *parameter, Type *result) {
    return type_new_arrow(typer, (ArgLabel){0}, parameter, result);
}

// A call of the operator with two arguments of the given types, which are still to be filled in.
static TypedExpr *operator_call(const Goal *goal, AstName name, Type *left, Type *right,
                                Type *result) {
    Typer *typer = goal->typer;
    Longident ident = {.name = name.name};
    AstExpr syntax = {.kind = AST_EXPR_IDENT, .span = name.span, .path = {&ident, name.span}};
    TypedExpr *call = goal_expr(goal, TEXP_APPLY, result);
    call->apply.function = expr_infer(typer, goal->env, &syntax);
    VEC_ALLOC(typer->arena, &call->apply.arguments, 2);
    TypeMismatch mismatch;
    if (!type_unify(typer, goal->env, call->apply.function->type,
                    unlabelled_arrow(typer, left, unlabelled_arrow(typer, right, result)),
                    &mismatch))
        REJECT(typer, name.span, "%s",
               type_mismatch_text(typer, goal->env, &mismatch, "This operator has type",
                                  "but it is used with type"));
    return call;
}

// The value of the first `count` bindings.
static TypedExpr *infer_operands(const Goal *goal, uint32_t count, Type *expected) {
    Typer *typer = goal->typer;
    const AstBindingOp *last = &goal->syntax->let_op.bindings.items[count - 1];
    if (count == 1)
        return expr_check(typer, goal->env, last->expr, expected);
    Type *left = type_new_var(typer), *right = type_new_var(typer);
    TypedExpr *call = operator_call(goal, last->op, left, right, type_new_var(typer));
    call->span = last->span;
    TypedExpr *earlier = infer_operands(goal, count - 1, left);
    Ident *saved = temporary_new(typer, "left");
    call->apply.arguments.items[0].value =
        temporary_use(typer, goal->env, saved, left, earlier->span);
    call->apply.arguments.items[1].value = expr_check(typer, goal->env, last->expr, right);
    expr_unify(typer, goal->env, last->span, call->type, expected);
    return temporary_bind(typer, saved, earlier, call);
}

static AstPattern *pair_pattern(Typer *typer, AstPattern *left, AstPattern *right) {
    AstPattern *pair = ARENA_NEW(typer->arena, AstPattern);
    pair->kind = AST_PAT_TUPLE;
    pair->span = span_join(left->span, right->span);
    VEC_PUSH(typer->arena, &pair->items, left);
    VEC_PUSH(typer->arena, &pair->items, right);
    return pair;
}

TypedExpr *infer_binding_operators(const Goal *goal) {
    Typer *typer = goal->typer;
    const AstExpr *syntax = goal->syntax;
    const AstBindingOp *bindings = syntax->let_op.bindings.items;
    uint32_t count = syntax->let_op.bindings.count;
    AstPattern *pattern = bindings[0].pattern;
    Type *parameter = type_new_var(typer), *operand = type_new_var(typer);
    for (uint32_t i = 1; i < count; i++) {
        pattern = pair_pattern(typer, pattern, bindings[i].pattern);
        TypeVec pair = type_vec_of(typer, parameter);
        VEC_PUSH(typer->arena, &pair, type_new_var(typer));
        parameter = type_new_tuple(typer, pair);
    }
    Type *continuation = unlabelled_arrow(typer, parameter, type_new_var(typer));
    TypedExpr *call =
        operator_call(goal, bindings[0].op, operand, continuation, type_new_var(typer));
    call->apply.arguments.items[0].value = infer_operands(goal, count, operand);
    AstParam param = {.pattern = pattern, .span = pattern->span};
    AstFunction function = {.params = {&param, 1, 1}, .body = syntax->let_op.body};
    AstExpr body = {.kind = AST_EXPR_FUNCTION, .span = function.body->span, .function = &function};
    call->apply.arguments.items[1].value = expr_check(typer, goal->env, &body, continuation);
    return goal_conclude(goal, call);
}
