// Gives each value a register of its frame. A definition dominates its uses, so one walk in the
// order of the blocks is enough: a value takes any register that no live value has, and if it can,
// that of the parameter which it will be passed to.
#include "compiler/bytecode/encoder.h"
#include "compiler/flow/liveness.h"
#include "compiler/flow/parking.h"

enum { UNASSIGNED = UINT32_MAX };

typedef struct {
    Encoder *encoder;
    Arena *arena;
    Liveness liveness;
    // By id.
    const SlotRunVec *parked_roots; // or NULL
    Inst **feeds;
    const Inst **last_use; // in the block in hand; NULL if it outlives the block
    // By register.
    InstVec holders;
    uint32_t lowest_free;
} Assigner;

static void occupy(Assigner *assigner, Inst *value, uint32_t slot) {
    while (assigner->holders.count <= slot)
        VEC_PUSH(assigner->arena, &assigner->holders, NULL);
    assigner->holders.items[slot] = value;
    value->slot = slot;
    assigner->encoder->register_count = MAX(assigner->encoder->register_count, slot + 1);
}

static bool is_free(const Assigner *assigner, uint32_t slot) {
    return slot != UNASSIGNED &&
           (slot >= assigner->holders.count || !assigner->holders.items[slot]);
}

static void assign(Assigner *assigner, Inst *value, uint32_t hint) {
    const Inst *fed = assigner->feeds[value->id];
    if (fed && is_free(assigner, fed->slot))
        hint = fed->slot;
    while (!is_free(assigner, assigner->lowest_free))
        assigner->lowest_free++;
    occupy(assigner, value, is_free(assigner, hint) ? hint : assigner->lowest_free);
}

static void release(Assigner *assigner, const Inst *value) {
    InstVec *holders = &assigner->holders;
    if (value->slot >= holders->count || holders->items[value->slot] != value)
        return;
    holders->items[value->slot] = NULL;
    assigner->lowest_free = MIN(assigner->lowest_free, value->slot);
    while (holders->count > 0 && !VEC_LAST(holders))
        holders->count--;
}

static void note_live(Assigner *assigner, const Inst *inst, Roots *live) {
    VEC_EACH (holder, &assigner->holders)
        if (*holder && (*holder)->kind == KIND_VALUE)
            VEC_PUSH(assigner->arena, &live->in_slots, *holder);
    if (assigner->parked_roots)
        live->parked = assigner->parked_roots[inst->id];
}

static uint32_t register_of_an_argument(const Assigner *assigner, const Block *block,
                                        uint32_t index) {
    VEC_EACH (edge, &block->predecessors) {
        const Inst *argument = (*edge)->arguments.items[index];
        if (!flow_is(argument, FLOATING) && is_free(assigner, argument->slot))
            return argument->slot;
    }
    return UNASSIGNED;
}

static void enter_block(Assigner *assigner, const Block *block) {
    assigner->holders.count = assigner->lowest_free = 0;
    VEC_EACH (live, &assigner->liveness.blocks[block->order].in)
        if (live->value->block != block)
            occupy(assigner, live->value, live->value->slot);
    for (uint32_t i = 0; i < block->params.count; i++) {
        if (block->order == 0)
            occupy(assigner, block->params.items[i], i);
        else
            assign(assigner, block->params.items[i], register_of_an_argument(assigner, block, i));
    }
}

// A value that the block defines and nothing uses has its own definition as its last use.
static void find_last_uses(Assigner *assigner, const Block *block) {
    VEC_EACH (param, &block->params)
        assigner->last_use[(*param)->id] = *param;
    EACH_INST (inst, block) {
        assigner->last_use[inst->id] = inst;
        for (uint32_t i = 0; i < inst->count; i++)
            assigner->last_use[inst->operands[i]->id] = inst;
    }
    VEC_EACH (live, &assigner->liveness.blocks[block->order].out)
        assigner->last_use[live->value->id] = NULL;
}

// A callee looks after its arguments. Any other instruction reads them after its slow path.
static bool hands_over_operands(const Inst *inst) {
    return flow_is(inst, CALLS) || (inst->op == FLOW_PRIM && inst->prim->prim.op >= PRIM_POLY_TEST);
}

static bool may_stop(const Inst *inst) {
    if (inst->op != FLOW_PRIM)
        return inst->op == FLOW_RAISE || inst->op == FLOW_MAKE_CLOSURE;
    return core_prim_effect(&inst->prim->prim) == EFFECT_ALLOCATES ||
           is_prim(inst, PRIM_ARRAY_GET) || is_prim(inst, PRIM_CHECK_BOUND);
}

static void assign_block(Assigner *assigner, const Block *block) {
    enter_block(assigner, block);
    find_last_uses(assigner, block);
    VEC_EACH (param, &block->params)
        if (assigner->last_use[(*param)->id] == *param)
            release(assigner, *param);
    note_live(assigner, block->first, &assigner->encoder->live_at_start[block->order]);
    EACH_INST (inst, block) {
        if (may_stop(inst) && !hands_over_operands(inst))
            note_live(assigner, inst, &assigner->encoder->live_before[inst->id]);
        for (uint32_t i = 0; i < inst->count; i++)
            if (assigner->last_use[inst->operands[i]->id] == inst)
                release(assigner, inst->operands[i]);
        if (hands_over_operands(inst))
            note_live(assigner, inst, &assigner->encoder->live_before[inst->id]);
        if (inst->kind == KIND_NONE || inst->is_parked)
            continue;
        assign(assigner, inst, UNASSIGNED);
        if (assigner->last_use[inst->id] == inst)
            release(assigner, inst);
    }
}

void assign_registers(Encoder *encoder) {
    FlowFunction *function = encoder->function;
    Arena *arena = function->arena;
    Assigner assigner = {encoder,
                         arena,
                         liveness_analyse(function),
                         parking_find_roots(function),
                         ARENA_ARRAY(arena, Inst *, function->inst_count),
                         ARENA_ARRAY(arena, const Inst *, function->inst_count)};
    encoder->live_before = ARENA_ARRAY(arena, Roots, function->inst_count);
    encoder->live_at_start = ARENA_ARRAY(arena, Roots, function->blocks.count);
    uint32_t handler_count = 0;
    EACH_BLOCK (block, function) {
        handler_count = MAX(handler_count, block->handler ? block->handler->depth + 1 : 0);
        VEC_EACH (param, &block->params)
            (*param)->slot = UNASSIGNED;
        EACH_INST (inst, block)
            inst->slot = UNASSIGNED;
        VEC_EACH (edge, &block->successors)
            for (uint32_t i = 0; i < (*edge)->arguments.count; i++)
                assigner.feeds[(*edge)->arguments.items[i]->id] = (*edge)->to->params.items[i];
    }
    EACH_BLOCK (block, function)
        assign_block(&assigner, block);
    VEC_EACH (cell, &function->parked)
        (*cell)->slot = encoder->register_count++;
    encoder->frame_words = encoder->register_count + 1 + 2 * handler_count;
}
