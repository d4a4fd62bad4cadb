// Rewrites each block in place, in an order in which operands come before their uses.
#include "compiler/native/passes/expand.h"

#include "compiler/native/passes/passes.h"

Fork expand_fork(Cursor *cursor, Comparison comparison) {
    const Handler *handler = cursor->block->handler;
    Block *first = flow_new_block(cursor->function, handler);
    Fork fork;
    fork.otherwise = flow_new_block(cursor->function, handler);
    fork.after = flow_new_block(cursor->function, handler);
    fold_branch(cursor, comparison, first, fork.otherwise);
    cursor->block = first;
    return fork;
}

void expand_otherwise(Cursor *cursor, const Fork *fork, Inst *result) {
    flow_emit_jump(cursor, fork->after, result);
    cursor->block = fork->otherwise;
}

void expand_case(Cursor *cursor, const Fork *fork, Comparison comparison, Inst *result) {
    Fork inner = expand_fork(cursor, comparison);
    inner.after = fork->after;
    expand_otherwise(cursor, &inner, result);
}

Inst *expand_meet(Cursor *cursor, const Fork *fork, Inst *result, Kind kind) {
    flow_emit_jump(cursor, fork->after, result);
    cursor->block = fork->after;
    return flow_add_param(cursor->function, fork->after, kind);
}

Inst *expand_runtime_call(Cursor *cursor, const char *name, Inst *a, Inst *b) {
    Inst *call = FLOW_EMIT(cursor, FLOW_C_CALL, KIND_VALUE, a, b);
    call->symbol = program_runtime_symbol(cursor->function->program, name);
    return call;
}

static Inst *expand_polymorphic(Cursor *cursor, const Inst *inst) {
    Inst *result = FLOW_EMIT(cursor, FLOW_C_CALL, KIND_WORD, inst->operands[0], inst->operands[1]);
    result->symbol = program_comparison_symbol(cursor->function->program, &inst->prim->prim);
    return result;
}

Inst *expand_c_call(Cursor *cursor, const Inst *inst) {
    const CoreExternal *external = inst->prim->prim.external;
    InstVec arguments = flow_is_pair(cursor->function, REP_INT64)
                            ? expand_pair_arguments(cursor, inst)
                            : (InstVec){inst->operands, inst->count, inst->count};
    Inst *call = flow_emit(cursor, external->no_alloc ? FLOW_C_LEAF : FLOW_C_CALL, inst->kind,
                           arguments.items, arguments.count);
    call->cell = flow_is_pair(cursor->function, inst->prim->rep) ? CELL_INT64 : CELL_WORD;
    call->symbol = program_external_symbol(cursor->function->program, external);
    call->memory = external->is_pure ? MEMORY_FIXED : MEMORY_FIELD;
    return inst->prim->rep == REP_INT32 ? fold_extend(cursor, CELL_INT32, call) : call;
}

static Inst *expand_external(Cursor *cursor, const Inst *inst) {
    Inst *result = expand_atomic(cursor, inst);
    if (!result)
        result = expand_string_call(cursor, inst);
    return result ? result : expand_c_call(cursor, inst);
}

static Inst *expand_prim(Cursor *cursor, const Inst *inst) {
    CoreOp op = inst->prim->prim.op;
    if (op == PRIM_POLY_TEST || op == PRIM_POLY_COMPARE)
        return expand_polymorphic(cursor, inst);
    if (op == PRIM_C_CALL)
        return expand_external(cursor, inst);
    if (op == PRIM_TOUCH)
        return expand_touch(cursor, inst);
    if (op > PRIM_REINTERPRET)
        return expand_memory(cursor, inst);
    bool has_pair = flow_is_pair(cursor->function, inst->prim->prim.rep) ||
                    flow_is_pair(cursor->function, inst->prim->rep);
    return has_pair ? expand_pair_arithmetic(cursor, inst) : expand_arithmetic(cursor, inst);
}

static void expand_set_global(Cursor *cursor, const Inst *inst) {
    const Inst *global = inst->operands[0];
    Address address = {flow_symbol(cursor->function, global->symbol), NULL, 0, global->number};
    // A cycle marks the globals as it begins, so an integer needs no barrier.
    Inst *value = inst->operands[1];
    fold_store(cursor, value->kind == KIND_VALUE ? FLOW_WRITE_FIELD : FLOW_STORE, address,
               global->kind == KIND_FLOAT ? CELL_FLOAT64 : CELL_WORD, MEMORY_FIELD, value);
}

// Blocks without parameters that lead on along the edges, so that any number of branches may go
// there. Edges that do the same get the same block.
static BlockVec landing_blocks(FlowFunction *function, const EdgeVec *edges) {
    BlockVec blocks = {0};
    VEC_EACH (edge, edges)
        VEC_PUSH(function->arena, &blocks,
                 (*edge)->arguments.count == 0 ? (*edge)->to : flow_split_edge(function, *edge));
    return blocks;
}

static void expand_terminator(Cursor *cursor, Inst *inst, const EdgeVec *edges) {
    if (inst->op == FLOW_SWITCH) {
        BlockVec targets = landing_blocks(cursor->function, edges);
        expand_switch(cursor, inst, &targets);
        return;
    }
    int known = -1;
    if (inst->op == FLOW_BRANCH) {
        Comparison comparison = {inst->condition, inst->operands[0], inst->operands[1]};
        known = fold_comparison(cursor, &comparison);
        inst->condition = comparison.condition;
        inst->operands[0] = comparison.a;
        inst->operands[1] = comparison.b;
    }
    flow_append(cursor->block, inst);
    cursor->block->successors = *edges;
    VEC_EACH (edge, edges)
        (*edge)->from = cursor->block;
    if (known >= 0)
        flow_keep_successor(cursor->block, known ? 0 : 1);
}

static void expand_block(FlowFunction *function, Block *block) {
    Cursor cursor = {function, block, NULL};
    EdgeVec edges = block->successors;
    Inst *next = block->first;
    block->first = block->last = NULL;
    block->successors = (EdgeVec){0};
    while (next) {
        Inst *inst = next;
        next = inst->next;
        flow_resolve_operands(inst);
        cursor.place = inst->place;
        if (inst->op == FLOW_APPLY || inst->op == FLOW_TAIL_APPLY)
            inst->routine = program_applier(function->program, inst->count - 1);
        if (inst->op == FLOW_PRIM)
            inst->replacement = expand_prim(&cursor, inst);
        else if (inst->op == FLOW_MAKE_CLOSURE)
            inst->replacement = expand_closure(&cursor, inst);
        else if (inst->op == FLOW_SET_GLOBAL)
            expand_set_global(&cursor, inst);
        else if (flow_is(inst, TERMINATOR))
            expand_terminator(&cursor, inst, &edges);
        else
            flow_append(cursor.block, inst);
    }
}

void flow_expand(FlowFunction *function) {
    EACH_BLOCK (block, function)
        expand_block(function, block);
    flow_tidy(function);
}
