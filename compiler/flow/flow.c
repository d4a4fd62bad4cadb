#include "compiler/flow/flow.h"

#include "compiler/flow/program.h"

const uint8_t flow_op_traits[] = {
#define OP(name, text, traits) traits,
#include "compiler/flow/ops.def"
#undef OP
};

FlowFunction *flow_new_function(FlowProgram *program, Routine *routine) {
    Arena first = {0};
    Arena *arena = ARENA_NEW(&first, Arena);
    *arena = first;
    FlowFunction *function = ARENA_NEW(arena, FlowFunction);
    function->arena = arena;
    function->program = program;
    function->routine = routine;
    function->word_bytes = program->core->word_bytes;
    function->entry = flow_new_block(function, NULL);
    return function;
}

void flow_free_function(FlowFunction *function) {
    Arena arena = *function->arena; // which lies in its own memory
    arena_free(&arena);
}

Block *flow_new_block(FlowFunction *function, const Handler *handler) {
    Block *block = ARENA_NEW(function->arena, Block);
    block->id = function->block_count++;
    block->handler = handler;
    return block;
}

Inst *flow_new_inst(FlowFunction *function, Op op, Kind kind, Inst *const *operands, size_t count) {
    Inst *inst = arena_alloc(function->arena, sizeof(Inst) + count * sizeof(Inst *));
    inst->op = op;
    inst->kind = kind;
    inst->id = function->inst_count++;
    inst->result = NOWHERE;
    inst->count = (uint32_t)count;
    inst->operands = (Inst **)(inst + 1);
    for (size_t i = 0; i < count; i++)
        inst->operands[i] = operands[i];
    return inst;
}

Inst *flow_add_param(FlowFunction *function, Block *block, Kind kind) {
    Inst *param = flow_new_inst(function, FLOW_PARAM, kind, NULL, 0);
    param->block = block;
    VEC_PUSH(function->arena, &block->params, param);
    return param;
}

Edge *flow_add_edge(FlowFunction *function, Block *from, Block *to) {
    Edge *edge = ARENA_NEW(function->arena, Edge);
    edge->from = from;
    edge->to = to;
    VEC_PUSH(function->arena, &from->successors, edge);
    VEC_PUSH(function->arena, &to->predecessors, edge);
    return edge;
}

Block *flow_split_edge(FlowFunction *function, Edge *edge) {
    Block *middle = flow_new_block(function, edge->to->handler);
    Edge *onward = ARENA_NEW(function->arena, Edge);
    *onward = (Edge){middle, edge->to, edge->arguments};
    *edge = (Edge){.from = edge->from, .to = middle};
    VEC_PUSH(function->arena, &middle->successors, onward);
    flow_append(middle, flow_new_inst(function, FLOW_JUMP, KIND_NONE, NULL, 0));
    return middle;
}

static Inst *intern(FlowFunction *function, Map *map, uint64_t key, Op op, Kind kind) {
    Inst *inst = map_get_int(map, key);
    if (!inst) {
        inst = flow_new_inst(function, op, kind, NULL, 0);
        map_put_int(function->arena, map, key, inst);
    }
    return inst;
}

Inst *flow_constant(FlowFunction *function, int64_t word) {
    if (function->word_bytes == 4)
        word = (int32_t)word;
    Inst *inst = intern(function, &function->constants, (uint64_t)word, FLOW_CONSTANT, KIND_WORD);
    inst->number = word;
    return inst;
}

Inst *flow_tagged(FlowFunction *function, int64_t integer) {
    return flow_constant(function, (int64_t)((uint64_t)integer << 1 | 1));
}

Inst *flow_real_of_bits(FlowFunction *function, int64_t bits) {
    Inst *inst = intern(function, &function->reals, (uint64_t)bits, FLOW_REAL, KIND_FLOAT);
    inst->number = bits;
    return inst;
}

Inst *flow_real(FlowFunction *function, double real) {
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return flow_real_of_bits(function, bits);
}

// Static blocks never move, so their addresses need not be roots.
Inst *flow_symbol(FlowFunction *function, Symbol *symbol) {
    Inst *inst = intern(function, &function->symbols, (uintptr_t)symbol, FLOW_SYMBOL, KIND_WORD);
    inst->symbol = symbol;
    symbol->is_named_by_code = true;
    return inst;
}

Inst *flow_global(FlowFunction *function, Symbol *symbol, int64_t offset, Kind kind) {
    // The key is odd, so it is no symbol's address; each kind of global has one table.
    uint64_t key = (uint64_t)offset << 3 | (uint64_t)kind << 1 | 1;
    Inst *inst = intern(function, &function->symbols, key, FLOW_GLOBAL, kind);
    inst->symbol = symbol;
    inst->number = offset;
    return inst;
}

void flow_append(Block *block, Inst *inst) {
    inst->block = block;
    inst->previous = block->last;
    inst->next = NULL;
    *(block->last ? &block->last->next : &block->first) = inst;
    block->last = inst;
}

void flow_insert_before(Inst *position, Inst *inst) {
    inst->block = position->block;
    inst->previous = position->previous;
    inst->next = position;
    *(position->previous ? &position->previous->next : &position->block->first) = inst;
    position->previous = inst;
}

void flow_remove(Inst *inst) {
    *(inst->previous ? &inst->previous->next : &inst->block->first) = inst->next;
    *(inst->next ? &inst->next->previous : &inst->block->last) = inst->previous;
}

Inst *flow_emit(Cursor *cursor, Op op, Kind kind, Inst *const *operands, size_t count) {
    Inst *inst = flow_new_inst(cursor->function, op, kind, operands, count);
    inst->place = cursor->place;
    flow_append(cursor->block, inst);
    return inst;
}

Edge *flow_emit_jump(Cursor *cursor, Block *target, Inst *argument) {
    flow_emit(cursor, FLOW_JUMP, KIND_NONE, NULL, 0)->place = NULL;
    Edge *edge = flow_add_edge(cursor->function, cursor->block, target);
    if (argument)
        VEC_PUSH(cursor->function->arena, &edge->arguments, argument);
    return edge;
}

void flow_emit_branch(Cursor *cursor, Condition condition, Inst *a, Inst *b, Block *if_true,
                      Block *if_false) {
    FLOW_EMIT(cursor, FLOW_BRANCH, KIND_NONE, a, b)->condition = condition;
    flow_add_edge(cursor->function, cursor->block, if_true);
    flow_add_edge(cursor->function, cursor->block, if_false);
}

void flow_keep_successor(Block *block, uint32_t index) {
    block->last->op = FLOW_JUMP;
    block->last->count = 0;
    block->successors.items[0] = block->successors.items[index];
    block->successors.count = 1;
}

void flow_resolve_operands(Inst *inst) {
    for (uint32_t i = 0; i < inst->count; i++)
        inst->operands[i] = flow_resolve(inst->operands[i]);
}

void flow_resolve_all(FlowFunction *function) {
    EACH_BLOCK (block, function) {
        EACH_INST (inst, block)
            flow_resolve_operands(inst);
        VEC_EACH (edge, &block->successors)
            VEC_EACH (argument, &(*edge)->arguments)
                *argument = flow_resolve(*argument);
    }
}

// The counts of floating instructions mean nothing.
void flow_count_uses(FlowFunction *function) {
    EACH_BLOCK (block, function) {
        VEC_EACH (param, &block->params)
            (*param)->uses = 0;
        EACH_INST (inst, block) {
            inst->uses = 0;
            for (uint32_t i = 0; i < inst->count; i++)
                inst->operands[i]->uses++;
        }
        VEC_EACH (edge, &block->successors)
            VEC_EACH (argument, &(*edge)->arguments)
                (*argument)->uses++;
    }
}

Condition flow_mirror(Condition condition) {
    static const Condition mirrors[] = {
        [IF_EQ] = IF_EQ,           [IF_NE] = IF_NE,
        [IF_LT] = IF_GT,           [IF_GE] = IF_LE,
        [IF_LE] = IF_GE,           [IF_GT] = IF_LT,
        [IF_BELOW] = IF_ABOVE,     [IF_NOT_BELOW] = IF_NOT_ABOVE,
        [IF_ABOVE] = IF_BELOW,     [IF_NOT_ABOVE] = IF_NOT_BELOW,
        [IF_ANY_BIT] = IF_ANY_BIT, [IF_NO_BIT] = IF_NO_BIT,
    };
    return mirrors[condition];
}
