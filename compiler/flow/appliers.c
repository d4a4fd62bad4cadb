#include "compiler/flow/appliers.h"

#include "compiler/flow/from_core.h"

// Gives the closure, which follows the arguments.
static Inst *add_params(FlowFunction *function, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        flow_add_param(function, function->entry, KIND_VALUE);
    function->has_closure = true;
    return flow_add_param(function, function->entry, KIND_VALUE);
}

void appliers_build_partial(FlowFunction *function, uint32_t held, uint32_t missing) {
    Cursor cursor = {function, function->entry, NULL};
    Inst *closure = add_params(function, missing);
    Inst **arguments = ARENA_ARRAY(function->arena, Inst *, held + missing);
    for (uint32_t i = 0; i < held; i++)
        arguments[i] = build_field(&cursor, closure, CLOSURE_FIRST_CAPTURE + 1 + i);
    for (uint32_t i = 0; i < missing; i++)
        arguments[held + i] = function->entry->params.items[i];
    Inst *callee = build_field(&cursor, closure, CLOSURE_FIRST_CAPTURE);
    build_closure_call(&cursor, FLOW_TAIL_ENTER, callee, arguments, held + missing);
}

// Passes the first `taken` arguments by `op`, and the others to what that gives.
static void apply_in_two(Cursor *cursor, Op op, uint32_t taken, uint32_t count) {
    Inst **params = cursor->function->entry->params.items;
    Inst *result = build_closure_call(cursor, op, params[count], params, taken);
    build_closure_call(cursor, FLOW_TAIL_APPLY, result, params + taken, count - taken);
}

static void return_partial(Cursor *cursor, Routine *code, uint32_t held, uint32_t missing) {
    FlowFunction *function = cursor->function;
    Inst **params = function->entry->params.items;
    Inst *fields[CLOSURE_FIRST_CAPTURE + 1 + APPLY_STEP] = {
        flow_symbol(function, &code->code), flow_tagged(function, missing), params[held]};
    for (uint32_t i = 0; i < held; i++)
        fields[CLOSURE_FIRST_CAPTURE + 1 + i] = params[i];
    Inst *closure =
        flow_emit(cursor, FLOW_MAKE_CLOSURE, KIND_VALUE, fields, CLOSURE_FIRST_CAPTURE + 1 + held);
    FLOW_EMIT(cursor, FLOW_RETURN, KIND_NONE, closure);
}

void appliers_build(FlowFunction *function, uint32_t count, const RoutineVec *partials) {
    Cursor cursor = {function, function->entry, NULL};
    Inst *closure = add_params(function, count);
    if (count > APPLY_STEP) {
        apply_in_two(&cursor, FLOW_APPLY, APPLY_STEP, count);
        return;
    }
    SwitchCases *cases = ARENA_NEW(function->arena, SwitchCases);
    FLOW_EMIT(&cursor, FLOW_SWITCH, KIND_NONE, build_field(&cursor, closure, CLOSURE_ARITY_FIELD))
        ->cases = cases;
    for (uint32_t arity = 1; arity <= count + partials->count; arity++) {
        VEC_PUSH(function->arena, &cases->ranges, (SwitchCase){arity, arity, arity - 1});
        cursor.block = flow_new_block(function, NULL);
        flow_add_edge(function, function->entry, cursor.block);
        if (arity < count)
            apply_in_two(&cursor, FLOW_ENTER, arity, count);
        else if (arity == count)
            build_closure_call(&cursor, FLOW_TAIL_ENTER, closure, function->entry->params.items,
                               count);
        else
            return_partial(&cursor, partials->items[arity - count - 1], count, arity - count);
    }
}
