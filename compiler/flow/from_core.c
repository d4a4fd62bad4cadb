// Builds the control flow of a function. An expression is either evaluated to a value or delivered
// to a destination, which its branches then reach on their own: so tests become jumps, and each
// path has its own return.
#include "compiler/flow/from_core_builder.h"

enum { MOST_POPS_IN_PLACE = 2 };

typedef enum { TO_CALLER, TO_BLOCK, TO_TEST } DestinationKind;

typedef struct {
    DestinationKind kind;
    const Handler *handler;  // in force there
    Block *block, *if_false; // `block` takes the value, or is where a test goes when true
} Destination;

static void deliver(Builder *builder, const Core *expr, const Destination *destination);

static Block *new_block(Builder *builder) {
    return flow_new_block(builder->cursor.function, builder->cursor.block->handler);
}

Inst *builder_abandon(Builder *builder) {
    builder->cursor.block = new_block(builder);
    return flow_tagged(builder->cursor.function, 0);
}

// A value whose type says that it is an integer need not be a root.
static Kind kind_of(const Builder *builder, const Core *expr) {
    return expr->rep == REP_VALUE && core_type_is_int(expr->type)
               ? KIND_WORD
               : flow_kind_of(builder->cursor.function, expr->rep);
}

static void pop_handlers(Builder *builder, const Handler *kept) {
    Cursor *cursor = &builder->cursor;
    while (cursor->block->handler != kept) {
        Block *next = flow_new_block(cursor->function, cursor->block->handler->outer);
        flow_emit(cursor, FLOW_POP_HANDLER, KIND_NONE, NULL, 0);
        flow_emit_jump(cursor, next, NULL);
        cursor->block = next;
    }
}

// A block under `handler` that leads to `target`, with the same parameters. All the ways to one
// target share their steps, so nested handlers cost no more than their number.
static Block *way_out(Builder *builder, const Handler *handler, Block *target) {
    if (handler == target->handler)
        return target;
    FlowFunction *function = builder->cursor.function;
    uint64_t key = (uint64_t)handler->block->id << 32 | target->id;
    Block *step = map_get_int(&builder->ways_out, key);
    if (step)
        return step;
    step = flow_new_block(function, handler);
    map_put_int(function->arena, &builder->ways_out, key, step);
    Cursor cursor = {function, step};
    flow_emit(&cursor, FLOW_POP_HANDLER, KIND_NONE, NULL, 0);
    Edge *edge = flow_emit_jump(&cursor, way_out(builder, handler->outer, target), NULL);
    VEC_EACH (param, &target->params)
        VEC_PUSH(function->arena, &edge->arguments, flow_add_param(function, step, (*param)->kind));
    return step;
}

static bool leaves_many_handlers(const Builder *builder, const Handler *kept) {
    const Handler *handler = builder->cursor.block->handler;
    return handler && handler->depth >= (kept ? kept->depth + 1 : 0) + MOST_POPS_IN_PLACE;
}

Inst *build_prim(Cursor *cursor, CorePrim prim, Rep rep, Inst *const *operands, size_t count) {
    Core *node = ARENA_NEW(cursor->function->arena, Core);
    *node = (Core){.kind = CORE_PRIM, .rep = rep, .prim = prim};
    Inst *inst = flow_emit(cursor, FLOW_PRIM, flow_kind_of(cursor->function, rep), operands, count);
    inst->prim = node;
    return inst;
}

Inst *build_field(Cursor *cursor, Inst *block, uint32_t index) {
    return build_prim(cursor, (CorePrim){.op = PRIM_FIELD, .index = index}, REP_VALUE, &block, 1);
}

Inst **builder_evaluate_all(Builder *builder, const CoreVec *exprs) {
    Inst **values = ARENA_ARRAY(builder->cursor.function->arena, Inst *, exprs->count);
    for (uint32_t i = exprs->count; i-- > 0;)
        values[i] = builder_evaluate(builder, exprs->items[i]);
    return values;
}

// Nothing will look at the number of a placeholder, so it is 0.
static Inst *unbox_unless_placeholder(Builder *builder, const Core *expr, Inst *box) {
    Cursor *cursor = &builder->cursor;
    FlowFunction *function = cursor->function;
    Kind kind = flow_kind_of(function, expr->rep);
    Block *if_box = new_block(builder), *if_int = new_block(builder), *after = new_block(builder);
    flow_emit_branch(cursor, IF_NO_BIT, box, flow_constant(function, 1), if_box, if_int);
    cursor->block = if_box;
    flow_emit_jump(cursor, after, build_prim(cursor, expr->prim, expr->rep, &box, 1));
    cursor->block = if_int;
    if_int->is_cold = true;
    flow_emit_jump(cursor, after,
                   kind == KIND_FLOAT ? flow_real(function, 0) : flow_constant(function, 0));
    cursor->block = after;
    return flow_add_param(function, after, kind);
}

static Inst *hide_operands(Cursor *cursor, const Core *expr, Inst **operands) {
    Inst *copy = NULL;
    for (uint32_t i = 0; i < expr->prim.operands.count; i++) {
        copy =
            FLOW_EMIT(cursor, FLOW_OPAQUE, flow_kind_of(cursor->function, expr->rep), operands[i]);
        copy->number = expr->prim.op == PRIM_OPAQUE ? HIDES_EVERYTHING : HIDES_OPERAND;
    }
    return copy;
}

static Inst *evaluate_prim(Builder *builder, const Core *expr) {
    Cursor *cursor = &builder->cursor;
    Inst **operands = builder_evaluate_all(builder, &expr->prim.operands);
    cursor->place = expr->place;
    CoreOp op = expr->prim.op;
    if (op == PRIM_RAISE) {
        flow_emit(cursor, FLOW_RAISE, KIND_NONE, operands, 1)->number = expr->prim.raise_mode;
        return builder_abandon(builder);
    }
    if (op == PRIM_INSTANCE || op == PRIM_OLD_BOX)
        return operands[0];
    if (op == PRIM_OPAQUE || op == PRIM_RELOAD || op == PRIM_KEEP)
        return hide_operands(cursor, expr, operands);
    if (expr->prim.is_early)
        return unbox_unless_placeholder(builder, expr, operands[0]);
    cursor->block->is_cold |= expr->prim.guard == GUARD_FAILED;
    Inst *inst =
        flow_emit(cursor, FLOW_PRIM, kind_of(builder, expr), operands, expr->prim.operands.count);
    inst->prim = expr;
    return inst;
}

static void evaluate_bindings(Builder *builder, const CoreBindingVec *bindings) {
    for (uint32_t i = 0; i < bindings->count; i += MAX(bindings->items[i].recursive_count, 1U)) {
        const CoreBinding *binding = &bindings->items[i];
        const Routine *routine =
            binding->bound->kind == CORE_FUNCTION
                ? map_get(&builder->program->routines, binding->bound->function)
                : NULL;
        if (routine && (routine->var || binding->recursive_count > 0))
            builder_define_group(builder, routine->group);
        else
            builder_bind(builder, binding->var, builder_evaluate(builder, binding->bound));
    }
}

static Inst *evaluate_control(Builder *builder, const Core *expr) {
    Destination after = {TO_BLOCK, builder->cursor.block->handler, new_block(builder), NULL};
    Inst *result = flow_add_param(builder->cursor.function, after.block,
                                  flow_kind_of(builder->cursor.function, expr->rep));
    deliver(builder, expr, &after);
    builder->cursor.block = after.block;
    return result;
}

Inst *builder_evaluate(Builder *builder, const Core *expr) {
    FlowFunction *function = builder->cursor.function;
    switch (expr->kind) {
    case CORE_VAR:
        return builder_read(builder, expr->var);
    case CORE_INT:
        if (flow_is_pair(function, expr->rep))
            return flow_real_of_bits(function, expr->integer);
        return expr->rep == REP_VALUE ? flow_tagged(function, expr->integer)
                                      : flow_constant(function, expr->integer);
    case CORE_FLOAT:
        return flow_real(function, expr->real);
    case CORE_DATA:
        return flow_symbol(function, program_data_symbol(builder->program, expr->data));
    case CORE_PRIM:
        return evaluate_prim(builder, expr);
    case CORE_FUNCTION: {
        const Routine *routine = map_get(&builder->program->routines, expr->function);
        return builder_define_group(builder, routine->group);
    }
    case CORE_APPLY:
        return builder_apply(builder, expr, false);
    case CORE_LET:
        evaluate_bindings(builder, &expr->let.bindings);
        return builder_evaluate(builder, expr->let.body);
    case CORE_ASSIGN:
        builder_assign(builder, expr->assign.var, builder_evaluate(builder, expr->assign.value));
        return flow_tagged(function, 0);
    case CORE_IF:
    case CORE_SWITCH:
    case CORE_JOIN:
    case CORE_JUMP:
    case CORE_TRY:
    case CORE_UNREACHABLE:
        return evaluate_control(builder, expr);
    }
    UNREACHABLE();
}

static void branch_on(Cursor *cursor, Inst *value, Block *if_true, Block *if_false) {
    Inst *zero = flow_tagged(cursor->function, 0);
    if (value->op == FLOW_CONSTANT || value->op == FLOW_SYMBOL)
        flow_emit_jump(cursor, value == zero ? if_false : if_true, NULL);
    else
        flow_emit_branch(cursor, IF_NE, value, zero, if_true, if_false);
}

static Block *return_block(Builder *builder) {
    FlowFunction *function = builder->cursor.function;
    if (!builder->exit) {
        Cursor cursor = {function, builder->exit = flow_new_block(function, NULL)};
        Kind kind = flow_kind_of(function, function->routine->source->result);
        FLOW_EMIT(&cursor, FLOW_RETURN, KIND_NONE, flow_add_param(function, cursor.block, kind));
    }
    return builder->exit;
}

static void deliver_from_afar(Builder *builder, Inst *value, const Destination *destination) {
    Cursor *cursor = &builder->cursor;
    const Handler *handler = cursor->block->handler;
    Block *target = destination->kind == TO_CALLER ? return_block(builder) : destination->block;
    if (destination->kind == TO_TEST)
        branch_on(cursor, value, way_out(builder, handler, target),
                  way_out(builder, handler, destination->if_false));
    else
        flow_emit_jump(cursor, way_out(builder, handler, target), value);
}

static void deliver_value(Builder *builder, Inst *value, const Destination *destination) {
    if (leaves_many_handlers(builder, destination->handler)) {
        deliver_from_afar(builder, value, destination);
        return;
    }
    pop_handlers(builder, destination->handler);
    if (destination->kind == TO_CALLER)
        FLOW_EMIT(&builder->cursor, FLOW_RETURN, KIND_NONE, value);
    else if (destination->kind == TO_BLOCK)
        flow_emit_jump(&builder->cursor, destination->block, value);
    else
        branch_on(&builder->cursor, value, destination->block, destination->if_false);
}

static void deliver_in(Builder *builder, Block *block, const Core *expr,
                       const Destination *destination) {
    builder->cursor.block = block;
    deliver(builder, expr, destination);
}

static void deliver_if(Builder *builder, const Core *expr, const Destination *destination) {
    Destination test = {TO_TEST, builder->cursor.block->handler, NULL, NULL};
    test.block = new_block(builder);
    test.if_false = new_block(builder);
    deliver(builder, expr->branch.test, &test);
    deliver_in(builder, test.block, expr->branch.if_true, destination);
    deliver_in(builder, test.if_false, expr->branch.if_false, destination);
}

// Switches on the integer or on the tag. `targets` has a block for each case, then the default.
static void emit_switch(Builder *builder, const Core *expr, Inst *subject, bool on_tag,
                        Block **targets) {
    Cursor *cursor = &builder->cursor;
    const CoreCaseVec *cases = &expr->select.cases;
    if (on_tag)
        subject = build_prim(cursor, (CorePrim){.op = PRIM_TAG}, REP_VALUE, &subject, 1);
    SwitchCases *table = ARENA_NEW(cursor->function->arena, SwitchCases);
    FLOW_EMIT(cursor, FLOW_SWITCH, KIND_NONE, subject)->cases = table;
    for (uint32_t i = 0; i < cases->count; i++) {
        if (cases->items[i].on_tag != on_tag)
            continue;
        VEC_PUSH(cursor->function->arena, &table->ranges,
                 (SwitchCase){cases->items[i].low, cases->items[i].high, table->ranges.count});
        flow_add_edge(cursor->function, cursor->block, targets[i]);
    }
    table->has_default = expr->select.otherwise != NULL;
    if (table->has_default)
        flow_add_edge(cursor->function, cursor->block, targets[cases->count]);
}

static void deliver_switch(Builder *builder, const Core *expr, const Destination *destination) {
    Cursor *cursor = &builder->cursor;
    const CoreCaseVec *cases = &expr->select.cases;
    Inst *subject = builder_evaluate(builder, expr->select.subject);
    cursor->place = expr->place;
    Block **targets = ARENA_ARRAY(cursor->function->arena, Block *, cases->count + 1);
    for (uint32_t i = 0; i <= cases->count; i++)
        targets[i] = new_block(builder);
    if (expr->select.may_be_int && expr->select.may_be_block) {
        Block *if_int = new_block(builder);
        Block *if_block = new_block(builder);
        // Blocks go first: a loop over a list or a tree mostly meets those.
        flow_emit_branch(cursor, IF_NO_BIT, subject, flow_constant(cursor->function, 1), if_block,
                         if_int);
        cursor->block = if_int;
        emit_switch(builder, expr, subject, false, targets);
        cursor->block = if_block;
    }
    emit_switch(builder, expr, subject, expr->select.may_be_block, targets);
    for (uint32_t i = 0; i < cases->count; i++)
        deliver_in(builder, targets[i], cases->items[i].body, destination);
    if (expr->select.otherwise)
        deliver_in(builder, targets[cases->count], expr->select.otherwise, destination);
}

static void deliver_join(Builder *builder, const Core *expr, const Destination *destination) {
    FlowFunction *function = builder->cursor.function;
    VEC_EACH (join, &expr->join.joins) {
        Block *block = new_block(builder);
        VEC_EACH (param, &(*join)->params)
            flow_add_param(function, block, flow_kind_of(builder->cursor.function, (*param)->rep));
        map_put(function->arena, &builder->joins, *join, block);
        if (expr->join.is_loop)
            mutables_open(&builder->mutables, block);
    }
    deliver(builder, expr->join.body, destination);
    VEC_EACH (join, &expr->join.joins) {
        Block *block = builder->cursor.block = map_get(&builder->joins, *join);
        for (uint32_t i = 0; i < (*join)->params.count; i++)
            builder_bind(builder, (*join)->params.items[i], block->params.items[i]);
        deliver(builder, (*join)->body, destination);
    }
    if (expr->join.is_loop)
        VEC_EACH (join, &expr->join.joins)
            mutables_close(&builder->mutables, map_get(&builder->joins, *join));
}

static void emit_jump(Builder *builder, const Core *expr) {
    Inst **arguments = builder_evaluate_all(builder, &expr->jump.arguments);
    Block *target = map_get(&builder->joins, expr->jump.target);
    if (leaves_many_handlers(builder, target->handler))
        target = way_out(builder, builder->cursor.block->handler, target);
    else
        pop_handlers(builder, target->handler);
    uint32_t count = expr->jump.arguments.count;
    flow_emit_jump(&builder->cursor, target, NULL)->arguments = (InstVec){arguments, count, count};
}

static void deliver_try(Builder *builder, const Core *expr, const Destination *destination) {
    Cursor *cursor = &builder->cursor;
    const Handler *outer = cursor->block->handler;
    Handler *handler = ARENA_NEW(cursor->function->arena, Handler);
    *handler = (Handler){new_block(builder), outer, outer ? outer->depth + 1 : 0};
    Block *body = flow_new_block(cursor->function, handler);
    flow_emit(cursor, FLOW_PUSH_HANDLER, KIND_NONE, NULL, 0);
    flow_add_edge(cursor->function, cursor->block, body);
    flow_add_edge(cursor->function, cursor->block, handler->block);
    deliver_in(builder, body, expr->attempt.body, destination);
    cursor->block = handler->block;
    builder_bind(builder, expr->attempt.exception,
                 flow_emit(cursor, FLOW_CATCH, KIND_VALUE, NULL, 0));
    deliver(builder, expr->attempt.handler, destination);
}

// The operand of `not`, or NULL.
static const Core *negated(const Core *expr) {
    if (expr->kind != CORE_PRIM || expr->prim.op != PRIM_TEST || expr->prim.rep != REP_VALUE ||
        expr->prim.condition != COND_EQ)
        return NULL;
    const Core *zero = expr->prim.operands.items[1];
    return zero->kind == CORE_INT && zero->integer == 0 ? expr->prim.operands.items[0] : NULL;
}

// Leaves the cursor in a block that has its terminator.
static void deliver(Builder *builder, const Core *expr, const Destination *destination) {
    if (expr->kind == CORE_LET) {
        evaluate_bindings(builder, &expr->let.bindings);
        deliver(builder, expr->let.body, destination);
    } else if (expr->kind == CORE_IF) {
        deliver_if(builder, expr, destination);
    } else if (expr->kind == CORE_SWITCH) {
        deliver_switch(builder, expr, destination);
    } else if (expr->kind == CORE_JOIN) {
        deliver_join(builder, expr, destination);
    } else if (expr->kind == CORE_JUMP) {
        emit_jump(builder, expr);
    } else if (expr->kind == CORE_TRY) {
        deliver_try(builder, expr, destination);
    } else if (expr->kind == CORE_UNREACHABLE) {
        flow_emit(&builder->cursor, FLOW_UNREACHABLE, KIND_NONE, NULL, 0);
    } else if (destination->kind == TO_TEST && negated(expr)) {
        Destination swapped = {TO_TEST, destination->handler, destination->if_false,
                               destination->block};
        deliver(builder, negated(expr), &swapped);
    } else if (expr->kind == CORE_APPLY) {
        bool is_tail = destination->kind == TO_CALLER && !builder->cursor.block->handler &&
                       !expr->apply.keeps_frame;
        deliver_value(builder, builder_apply(builder, expr, is_tail), destination);
    } else {
        deliver_value(builder, builder_evaluate(builder, expr), destination);
    }
}

static Builder new_builder(FlowFunction *function, RoutineVec *inner) {
    return (Builder){.cursor = {function, function->entry, NULL},
                     .program = function->program,
                     .mutables.function = function,
                     .inner = inner};
}

void build_routine(FlowFunction *function, RoutineVec *inner) {
    Builder builder = new_builder(function, inner);
    builder_enter_routine(&builder);
    deliver(&builder, function->routine->source->body, &(Destination){.kind = TO_CALLER});
}

void build_initialiser(FlowFunction *function, const CoreBinding *binding, RoutineVec *inner) {
    Builder builder = new_builder(function, inner);
    Inst *value = builder_evaluate(&builder, binding->bound);
    if (binding->var)
        builder_assign(&builder, binding->var, value);
    FLOW_EMIT(&builder.cursor, FLOW_RETURN, KIND_NONE, flow_tagged(function, 0));
}

void build_start(FlowFunction *function, const RoutineVec *initialisers) {
    Cursor cursor = {function, function->entry, NULL};
    VEC_EACH (routine, initialisers)
        flow_emit(&cursor, FLOW_CALL, KIND_VALUE, NULL, 0)->routine = *routine;
    FLOW_EMIT(&cursor, FLOW_RETURN, KIND_NONE, flow_tagged(function, 0));
}
