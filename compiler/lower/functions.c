// Functions and their application.
#include "compiler/lower/callees.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/match.h"
#include "compiler/lower/primitives.h"
#include "compiler/typing/units.h"

static CoreInline lower_inlining(InlineRequest request) {
    return request == REQUEST_INLINE_ALWAYS  ? INLINE_ALWAYS
           : request == REQUEST_INLINE_NEVER ? INLINE_NEVER
                                             : INLINE_DEFAULT;
}

CoreVar *lower_parameter(Lowerer *lower, Block *block, const TypedParameter *parameter,
                         const Env *env) {
    const TypedPattern *pattern = parameter->pattern;
    const CoreType *type = lower_type(lower, env, pattern->type);
    CoreVar *param = lower_bind(lower, parameter->ident, parameter->default_value ? NULL : type);
    if (!parameter->default_value && pattern->kind == TPAT_VAR && pattern->var == parameter->ident)
        return param;

    Core *value = emit_var(lower, param);
    if (parameter->default_value) {
        Core *given = emit_field(lower, emit_var(lower, param), 0);
        value = core_if(lower->program, emit_unary(lower, PRIM_IS_INT, REP_VALUE, value),
                        lower_expr(lower, parameter->default_value), given);
        value->type = given->type = type;
    }
    lower_pattern(lower, block, pattern, value, (Refutation){parameter->partial, parameter->span});
    return param;
}

static void hide_calls(void *context, Core **slot) {
    if ((*slot)->kind == CORE_APPLY || core_is_prim(*slot, PRIM_C_CALL))
        (*slot)->place = NULL;
    core_visit_parts(*slot, hide_calls, context);
}

Core *lower_function(Lowerer *lower, const TypedExpr *expr) {
    Block block = {0};
    CoreVarVec params = {0};
    VEC_EACH (parameter, &expr->function.parameters)
        VEC_PUSH(lower->arena, &params, lower_parameter(lower, &block, parameter, expr->env));
    Core *body = block_finish(lower, &block, lower_expr(lower, expr->function.body));
    if (expr->function.hides_frame)
        hide_calls(NULL, &body);
    Core *function = emit_function(lower, params, body, lower_site(lower, expr->span, expr->type));
    function->function->inlining = lower_inlining(expr->function.inlining);
    function->function->keeps_caller = expr->function.keeps_caller;
    function->type = lower_type(lower, expr->env, expr->type);
    return function;
}

// An application with arguments left out. Those given are atoms by now; the others are NULL.
typedef struct {
    Lowerer *lower;
    TypedArgumentVec written;
    CoreVec values;
    const CorePlace *place;
} Partial;

static Core *apply_range(const Partial *call, Core *callee, uint32_t from, uint32_t to) {
    CoreProgram *program = call->lower->program;
    if (from == to)
        return callee;
    return core_apply(program, callee, core_vec(program, call->values.items + from, to - from),
                      call->place);
}

static bool are_optional(const Partial *call, uint32_t from, uint32_t to) {
    for (uint32_t i = from; i < to; i++)
        if (call->written.items[i].label.kind != LABEL_OPTIONAL)
            return false;
    return true;
}

// Applies `callee` to the arguments at `from` and after. It gets those before a missing one at
// once, unless all of them are optional; the rest wait in a closure.
static Core *apply_from(const Partial *call, Core *callee, uint32_t from) {
    Lowerer *lower = call->lower;
    uint32_t missing = from;
    while (missing < call->values.count && call->values.items[missing])
        missing++;
    if (missing == call->values.count)
        return apply_range(call, callee, from, missing);

    Block block = {0};
    if (!are_optional(call, from, missing)) {
        callee = block_atom(lower, &block, apply_range(call, callee, from, missing));
        from = missing;
    }
    CoreVarVec params = {0};
    for (; missing < call->values.count && !call->values.items[missing]; missing++) {
        VEC_PUSH(lower->arena, &params, emit_temporary(lower, NULL));
        call->values.items[missing] = emit_var(lower, VEC_LAST(&params));
    }
    Core *body = apply_from(call, callee, from);
    return block_finish(lower, &block, emit_function(lower, params, body, call->place));
}

// Whether it is a call, after the temporary that has put its callee or its object first.
static bool is_ordered_call(const Lowerer *lower, const Core *expr) {
    if (expr->kind != CORE_LET || expr->let.bindings.count != 1 ||
        expr->let.body->kind != CORE_APPLY)
        return false;
    const CoreVar *first = expr->let.bindings.items[0].var;
    return first && first->name == lower->temporary;
}

// As in ocamlopt, `(f x) y` is the one call `f x y`, and a function is evaluated before its
// arguments unless it is plain which one it will be.
static Core *call_with(Lowerer *lower, Core *callee, CoreVec arguments, const CorePlace *place) {
    if (is_ordered_call(lower, callee)) {
        callee->let.body = call_with(lower, callee->let.body, arguments, place);
        callee->type = NULL;
        return callee;
    }
    Block block = {0};
    if (callee->kind == CORE_APPLY) {
        VEC_EACH (argument, &arguments)
            VEC_PUSH(lower->arena, &callee->apply.arguments, *argument);
        callee->type = NULL;
        callee->place = place;
        return callee;
    }
    if (!callee_comes_last(lower, callee, arguments))
        callee = block_atom(lower, &block, callee);
    return block_finish(lower, &block, core_apply(lower->program, callee, arguments, place));
}

// A call that gives a function may well be what allocates its closure. A user's call that gives a
// list, array or string knows more of its type than the library that makes it.
static bool describes_blocks(Lowerer *lower, Type *result) {
    TypeHead head = form_head(lower_type_form(lower, result));
    bool refines = head == HEAD_LIST || head == HEAD_ARRAY || head == HEAD_STRING;
    return head == HEAD_FUNCTION || (refines && !lower->unit->is_library);
}

Core *lower_call(Lowerer *lower, Core *callee, TypedArgumentVec arguments, Span span, Type *type) {
    CoreVec values;
    VEC_ALLOC(lower->arena, &values, arguments.count);
    bool is_complete = true;
    for (uint32_t i = 0; i < values.count; i++) {
        const TypedExpr *value = arguments.items[i].value;
        values.items[i] = value ? lower_expr(lower, value) : NULL;
        is_complete &= value != NULL;
    }
    if (is_complete)
        return call_with(lower, callee, values,
                         lower_site(lower, span, describes_blocks(lower, type) ? type : NULL));

    Block block = {0};
    for (uint32_t i = values.count; i-- > 0;)
        if (values.items[i])
            values.items[i] = block_atom(lower, &block, values.items[i]);
    Partial call = {lower, arguments, values, lower_site(lower, span, type)};
    return block_finish(lower, &block, apply_from(&call, block_atom(lower, &block, callee), 0));
}

// The primitive that `expr` applies to all the arguments that it takes, if there is one.
static const External *saturated_primitive(const TypedExpr *expr) {
    const TypedExpr *function = expr->apply.function;
    if (function->kind != TEXP_IDENT || function->ident.value->kind != VALUE_PRIMITIVE)
        return NULL;
    const External *primitive = function->ident.value->primitive;
    if (primitive->arity == 0 || primitive->arity > expr->apply.arguments.count)
        return NULL;
    for (uint32_t i = 0; i < primitive->arity; i++)
        if (!expr->apply.arguments.items[i].value)
            return NULL;
    return primitive;
}

Core *lower_application(Lowerer *lower, const TypedExpr *expr) {
    const TypedExpr *function = expr->apply.function;
    TypedArgumentVec rest = expr->apply.arguments;
    const External *primitive = saturated_primitive(expr);
    Core *callee = NULL;
    if (primitive) {
        CoreVec operands;
        VEC_ALLOC(lower->arena, &operands, primitive->arity);
        for (uint32_t i = 0; i < operands.count; i++)
            operands.items[i] = lower_expr(lower, rest.items[i].value);
        PrimitiveUse use = {primitive, function->type, expr->env, expr->span};
        callee = lower_primitive(lower, &use, operands);
        rest.items += operands.count;
        rest.count -= operands.count;
    } else {
        callee = lower_expr(lower, function);
    }
    if (rest.count == 0)
        return callee;
    Core *call = lower_call(lower, callee, rest, expr->span, expr->type);
    if (call->kind == CORE_APPLY)
        call->apply.inlining = lower_inlining(expr->apply.inlining);
    if (expr->apply.tailcall)
        map_put(lower->scratch, &lower->tail_calls, call, call);
    return call;
}
