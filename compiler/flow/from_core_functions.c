// Builds the uses of variables, closures and calls, as closures.c has decided.
#include "compiler/flow/closures.h"
#include "compiler/flow/from_core_builder.h"

void builder_bind(Builder *builder, const CoreVar *var, Inst *value) {
    if (!var)
        return;
    Variable *variable = program_variable(builder->program, var);
    if (variable->needs_cell)
        variable->value = FLOW_EMIT(&builder->cursor, FLOW_NEW_CELL,
                                    flow_kind_of(builder->cursor.function, var->rep), value);
    else if (var->is_mutable)
        mutables_write(&builder->mutables, builder->cursor.block, var, value);
    else
        variable->value = value;
}

void builder_assign(Builder *builder, const CoreVar *var, Inst *value) {
    const Variable *variable = program_variable(builder->program, var);
    if (variable->is_global)
        FLOW_EMIT(&builder->cursor, FLOW_SET_GLOBAL, KIND_NONE, builder_read(builder, var), value);
    else if (variable->needs_cell)
        FLOW_EMIT(&builder->cursor, FLOW_SET_CELL, KIND_NONE, variable->value, value);
    else
        mutables_write(&builder->mutables, builder->cursor.block, var, value);
}

static Inst *read_global(Builder *builder, const CoreVar *var, uint32_t index) {
    FlowFunction *function = builder->cursor.function;
    if (var->rep == REP_VALUE)
        return flow_global(function, &builder->program->globals,
                           (int64_t)index * function->word_bytes, KIND_VALUE);
    return flow_global(function, &builder->program->raw_globals,
                       (int64_t)(index * sizeof(uint64_t)),
                       flow_kind_of(builder->cursor.function, var->rep));
}

static Inst *static_closure(Builder *builder, Routine *routine) {
    return flow_symbol(builder->cursor.function, program_static_closure(builder->program, routine));
}

Inst *builder_read(Builder *builder, const CoreVar *var) {
    const Variable *variable = program_variable(builder->program, var);
    if (variable->constant)
        return builder_evaluate(builder, variable->constant);
    if (variable->is_global)
        return read_global(builder, var, variable->index);
    if (variable->routine && variable->routine->group->style == GROUP_STATIC)
        return static_closure(builder, variable->routine);
    if (variable->needs_cell)
        return FLOW_EMIT(&builder->cursor, FLOW_GET_CELL, variable->value->kind, variable->value);
    if (var->is_mutable)
        return mutables_read(&builder->mutables, builder->cursor.block, var);
    return variable->value ? variable->value
                           : build_field(&builder->cursor, builder->environment,
                                         CLOSURE_FIRST_CAPTURE + variable->index);
}

static void receive_closure(Builder *builder, const Routine *routine) {
    FlowFunction *function = builder->cursor.function;
    const Group *group = routine->group;
    for (uint32_t i = 0; i < group->captures.count; i++) {
        Variable *variable = program_variable(builder->program, group->captures.items[i]);
        variable->value = NULL;
        variable->index = i;
    }
    function->has_closure = true;
    builder->environment = flow_add_param(function, function->entry, KIND_VALUE);
    if (closures_holder(routine) != group->leader) {
        builder_bind(builder, routine->var, builder->environment);
        builder->environment =
            build_field(&builder->cursor, builder->environment, CLOSURE_FIRST_CAPTURE);
    }
    builder_bind(builder, group->leader->var, builder->environment);
}

void builder_enter_routine(Builder *builder) {
    FlowFunction *function = builder->cursor.function;
    const Routine *routine = function->routine;
    const CoreVarVec *params = &routine->source->params;
    InstVec received = {0};
    builder->restart = flow_new_block(function, NULL);
    VEC_EACH (param, params) {
        Kind kind = flow_kind_of(builder->cursor.function, (*param)->rep);
        VEC_PUSH(function->arena, &received, flow_add_param(function, function->entry, kind));
        flow_add_param(function, builder->restart, kind);
    }
    if (routine->group->style == GROUP_SHARED)
        receive_closure(builder, routine);
    else
        VEC_EACH (var, &routine->group->captures)
            builder_bind(builder, *var,
                         flow_add_param(function, function->entry,
                                        flow_kind_of(builder->cursor.function, (*var)->rep)));
    flow_emit_jump(&builder->cursor, builder->restart, NULL)->arguments = received;
    builder->cursor.block = builder->restart;
    for (uint32_t i = 0; i < params->count; i++)
        builder_bind(builder, params->items[i], builder->restart->params.items[i]);
}

static Inst *make_closure(Builder *builder, Routine *routine, const InstVec *captured) {
    FlowFunction *function = builder->cursor.function;
    InstVec fields = {0};
    VEC_PUSH(function->arena, &fields, flow_symbol(function, &routine->code));
    VEC_PUSH(function->arena, &fields, flow_tagged(function, routine->source->params.count));
    VEC_EACH (value, captured)
        VEC_PUSH(function->arena, &fields, *value);
    builder->cursor.place = routine->source->place;
    Inst *closure =
        flow_emit(&builder->cursor, FLOW_MAKE_CLOSURE, KIND_VALUE, fields.items, fields.count);
    builder_bind(builder, routine->var, closure);
    return closure;
}

static Inst *make_shared_closures(Builder *builder, const Group *group) {
    FlowFunction *function = builder->cursor.function;
    InstVec captured = {0};
    builder->cursor.place = group->leader->source->place;
    for (uint32_t i = 0; i < group->captures.count; i++)
        VEC_PUSH(function->arena, &captured,
                 i < group->outer_count ? builder_read(builder, group->captures.items[i])
                                        : flow_tagged(function, 0));
    Inst *leader = make_closure(builder, group->leader, &captured);
    for (uint32_t i = group->outer_count; i < group->captures.count; i++) {
        Routine *member = program_variable(builder->program, group->captures.items[i])->routine;
        Inst *closure = make_closure(builder, member, &(InstVec){&leader, 1, 1});
        CorePrim set = {.op = PRIM_SET_FIELD, .index = CLOSURE_FIRST_CAPTURE + i};
        build_prim(&builder->cursor, set, REP_VALUE, (Inst *[]){leader, closure}, 2);
    }
    return leader;
}

Inst *builder_define_group(Builder *builder, const Group *group) {
    VEC_EACH (member, &group->members)
        VEC_PUSH(builder->cursor.function->arena, builder->inner, *member);
    if (group->style == GROUP_SHARED)
        return make_shared_closures(builder, group);
    Routine *first = group->members.items[0];
    return first->var ? NULL : static_closure(builder, first);
}

Inst *build_closure_call(Cursor *cursor, Op op, Inst *closure, Inst *const *arguments,
                         size_t count) {
    Inst **operands = ARENA_ARRAY(cursor->function->arena, Inst *, count + 1);
    for (size_t i = 0; i < count; i++)
        operands[i] = arguments[i];
    operands[count] = closure;
    Kind kind = flow_op_traits[op] & TERMINATOR ? KIND_NONE : KIND_VALUE;
    Inst *call = flow_emit(cursor, op, kind, operands, count + 1);
    call->has_closure = true;
    return call;
}

// An argument lives until the call, even if the loop does no more than pass it round.
static Inst *restart(Builder *builder, InstVec arguments) {
    VEC_EACH (argument, &arguments)
        if ((*argument)->kind == KIND_VALUE)
            FLOW_EMIT(&builder->cursor, FLOW_OPAQUE, KIND_VALUE, *argument)->number = HIDES_OPERAND;
    flow_emit_jump(&builder->cursor, builder->restart, NULL)->arguments = arguments;
    return builder_abandon(builder);
}

static Inst *call_directly(Builder *builder, Routine *callee, Inst **arguments, bool is_tail) {
    Cursor *cursor = &builder->cursor;
    uint32_t arity = callee->source->params.count;
    InstVec operands = {arguments, arity, arity};
    if (is_tail && callee == cursor->function->routine)
        return restart(builder, operands);
    bool has_closure = callee->group->style == GROUP_SHARED;
    if (has_closure)
        VEC_PUSH(cursor->function->arena, &operands,
                 builder_read(builder, closures_holder(callee)->var));
    else
        VEC_EACH (var, &callee->group->captures)
            VEC_PUSH(cursor->function->arena, &operands, builder_read(builder, *var));
    Inst *call = flow_emit(cursor, is_tail ? FLOW_TAIL_CALL : FLOW_CALL,
                           is_tail ? KIND_NONE
                                   : flow_kind_of(builder->cursor.function, callee->source->result),
                           operands.items, operands.count);
    call->routine = callee;
    call->has_closure = has_closure;
    cursor->block->is_cold |= callee->never_returns;
    if (callee->never_returns && !is_tail)
        flow_emit(cursor, FLOW_UNREACHABLE, KIND_NONE, NULL, 0);
    return is_tail || callee->never_returns ? builder_abandon(builder) : call;
}

Inst *builder_apply(Builder *builder, const Core *expr, bool is_tail) {
    const Core *callee = expr->apply.callee;
    Inst **arguments = builder_evaluate_all(builder, &expr->apply.arguments);
    uint32_t count = expr->apply.arguments.count;
    Routine *routine =
        callee->kind == CORE_VAR ? program_variable(builder->program, callee->var)->routine : NULL;
    uint32_t arity = routine ? routine->source->params.count : 0;
    Inst *result;
    if (routine && arity <= count) {
        builder->cursor.place = expr->place;
        result = call_directly(builder, routine, arguments, is_tail && arity == count);
        if (arity == count)
            return result;
        arguments += arity;
        count -= arity;
    } else {
        result = builder_evaluate(builder, callee);
        // A partial application keeps its frame, to take the blame for the closure.
        is_tail &= !routine;
    }
    builder->cursor.place = expr->place;
    result = build_closure_call(&builder->cursor, is_tail ? FLOW_TAIL_APPLY : FLOW_APPLY, result,
                                arguments, count);
    return is_tail ? builder_abandon(builder) : result;
}
