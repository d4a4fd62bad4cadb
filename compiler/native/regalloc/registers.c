// The walk through the instructions of each block.
#include "compiler/native/regalloc/registers.h"

#include "compiler/flow/parking.h"

#define EVERY_REGISTER (~(RegisterSet)0)

static void touch_slot(Allocator *allocator, Inst *value) {
    ValueState *state = registers_state(allocator, value);
    if (state->first_moment == 0) {
        state->first_moment = allocator->moment;
        VEC_PUSH(allocator->function->arena, &allocator->slot_users, value);
    }
    state->last_moment = allocator->moment;
}

static void mark_in_slot(Allocator *allocator, Inst *value) {
    ValueState *state = registers_state(allocator, value);
    state->in_slot = true;
    state->slot_index = allocator->in_slots.count;
    VEC_PUSH(allocator->function->arena, &allocator->in_slots, value);
    allocator->slots_changed |= value->kind == KIND_VALUE;
    touch_slot(allocator, value);
}

static void take_register(Allocator *allocator, Inst *value, Location location) {
    registers_state(allocator, value)->location = location;
    allocator->holders[location] = value;
    allocator->taken |= REGISTER_BIT(location);
}

static void free_register(Allocator *allocator, const Inst *value) {
    ValueState *state = registers_state(allocator, value);
    if (state->location != NOWHERE)
        allocator->taken &= ~REGISTER_BIT(state->location);
    state->location = NOWHERE;
}

static void forget(Allocator *allocator, Inst *value) {
    ValueState *state = registers_state(allocator, value);
    free_register(allocator, value);
    state->next_use = NEVER;
    if (!state->in_slot)
        return;
    Inst *last = VEC_POP(&allocator->in_slots);
    allocator->in_slots.items[state->slot_index] = last;
    registers_state(allocator, last)->slot_index = state->slot_index;
    state->in_slot = false;
    allocator->slots_changed |= value->kind == KIND_VALUE;
    touch_slot(allocator, value);
}

static Position position_of(const Allocator *allocator, Inst *value) {
    const ValueState *state = registers_state(allocator, value);
    if (state->location != NOWHERE)
        return (Position){state->location, value};
    bool is_in_slot = state->in_slot || value->is_parked;
    ASSERT(is_in_slot || flow_is(value, FLOATING));
    return (Position){is_in_slot ? IN_SLOT : IMMEDIATE, value};
}

static void spill(Allocator *allocator, Inst *before, Inst *value) {
    if (registers_state(allocator, value)->in_slot || flow_is(value, FLOATING))
        return;
    moves_insert(allocator->function, before, position_of(allocator, value),
                 (Position){IN_SLOT, value});
    mark_in_slot(allocator, value);
}

// How little it would cost to take this value's register.
static int64_t idleness(const Allocator *allocator, const Inst *value) {
    const ValueState *state = registers_state(allocator, value);
    int64_t distance = state->next_use - allocator->position;
    if (flow_is(value, FLOATING))
        return 4 * distance;
    return state->in_slot ? 2 * distance : distance;
}

// A register for `value` that is not `locked`, taken from another value if need be.
static Location find_register(Allocator *allocator, Inst *before, const Inst *value,
                              RegisterSet locked) {
    Location location = hints_pick(allocator, value, allocator->taken | locked);
    if (location != NOWHERE)
        return location;
    const RegisterList *registers = &allocator->target->registers[register_class(value)];
    Inst *victim = NULL;
    for (uint32_t i = 0; i < registers->count; i++) {
        Inst *holder = allocator->holders[registers->items[i]];
        if (!(locked & REGISTER_BIT(registers->items[i])) &&
            (!victim || idleness(allocator, holder) > idleness(allocator, victim)))
            victim = holder;
    }
    ASSERT(victim);
    location = registers_state(allocator, victim)->location;
    spill(allocator, before, victim);
    free_register(allocator, victim);
    return location;
}

// Gets the live values out of `clobbers`, without writing to the `locked` registers.
static void vacate(Allocator *allocator, Inst *before, RegisterSet clobbers, RegisterSet locked) {
    for (RegisterSet rest = allocator->taken & clobbers; rest; rest &= rest - 1) {
        Inst *value = allocator->holders[__builtin_ctzll(rest)];
        const ValueState *state = registers_state(allocator, value);
        bool is_worth_a_move = !flow_is(value, FLOATING) && clobbers != EVERY_REGISTER &&
                               !(state->in_slot && state->next_use - allocator->position >= FAR);
        Location refuge = is_worth_a_move
                              ? hints_pick(allocator, value, allocator->taken | clobbers | locked)
                              : NOWHERE;
        if (refuge == NOWHERE)
            spill(allocator, before, value);
        else
            moves_insert(allocator->function, before, position_of(allocator, value),
                         (Position){refuge, value});
        free_register(allocator, value);
        if (refuge != NOWHERE)
            take_register(allocator, value, refuge);
    }
}

static int64_t use_after(const Allocator *allocator, uint32_t operand) {
    return allocator->next_uses.items[allocator->next_uses.count - 1 - operand];
}

static void pass_operands(Allocator *allocator, const Inst *inst) {
    for (uint32_t i = 0; i < inst->count; i++) {
        int64_t next_use = VEC_POP(&allocator->next_uses);
        registers_state(allocator, inst->operands[i])->next_use = next_use;
        if (next_use == NEVER)
            forget(allocator, inst->operands[i]);
    }
}

static void record_roots(Allocator *allocator, Inst *inst) {
    Arena *arena = allocator->function->arena;
    inst->roots = ARENA_NEW(arena, Roots);
    bool only_raises = inst->op == FLOW_CHECK || inst->op == FLOW_RAISE;
    if (only_raises && !inst->block->handler)
        return;
    for (RegisterSet rest = only_raises ? 0 : allocator->taken; rest; rest &= rest - 1)
        if (allocator->holders[__builtin_ctzll(rest)]->kind == KIND_VALUE)
            inst->roots->registers |= rest & -rest;
    if (allocator->slots_changed) {
        allocator->slot_roots = (InstVec){0};
        VEC_EACH (value, &allocator->in_slots)
            if ((*value)->kind == KIND_VALUE)
                VEC_PUSH(arena, &allocator->slot_roots, *value);
        allocator->slots_changed = false;
    }
    inst->roots->in_slots = allocator->slot_roots;
    if (allocator->parked_roots)
        inst->roots->parked = allocator->parked_roots[inst->id];
}

static void place_fixed_operands(Allocator *allocator, Inst *inst) {
    MoveVec moves = {0};
    RegisterSet sources = 0;
    for (uint32_t i = 0; i < inst->count; i++) {
        Position from = position_of(allocator, inst->operands[i]);
        VEC_PUSH(allocator->function->arena, &moves,
                 (Move){from, {inst->locations[i], inst->operands[i]}});
        sources |= from.location < REGISTER_COUNT ? REGISTER_BIT(from.location) : 0;
    }
    pass_operands(allocator, inst);
    vacate(allocator, inst,
           inst->op == FLOW_C_LEAF ? ~allocator->target->c_preserved : EVERY_REGISTER, sources);
    moves_insert_parallel(allocator, inst, &moves);
}

// Gives the registers that the operands are in.
static RegisterSet place_operands(Allocator *allocator, Inst *inst,
                                  const Constraints *constraints) {
    inst->locations = ARENA_ARRAY(allocator->function->arena, Location, inst->count);
    RegisterSet locked = 0;
    for (uint32_t i = 0; i < inst->count; i++) {
        Location location = registers_state(allocator, inst->operands[i])->location;
        locked |= location == NOWHERE ? 0 : REGISTER_BIT(location);
    }
    unsigned in_slots = constraints->in_slots;
    for (uint32_t i = 0; i < inst->count; i++) {
        Inst *value = inst->operands[i];
        Position from = position_of(allocator, value);
        bool stays_out = value->op == FLOW_NEW_CELL ||
                         (from.location == IMMEDIATE && (constraints->immediates >> i & 1)) ||
                         (from.location == IN_SLOT && (in_slots >> i & 1) &&
                          use_after(allocator, i) >= allocator->position + FAR);
        if (from.location >= REGISTER_COUNT && !stays_out) {
            Location to = find_register(allocator, inst, value, locked | constraints->clobbers);
            moves_insert(allocator->function, inst, from, (Position){to, value});
            take_register(allocator, value, to);
            locked |= REGISTER_BIT(to);
            from.location = to;
        }
        in_slots = from.location == IN_SLOT ? 0 : in_slots;
        inst->locations[i] = from.location;
    }
    return locked;
}

static bool is_free(const Allocator *allocator, Location location) {
    return location < REGISTER_COUNT && !(allocator->taken & REGISTER_BIT(location));
}

static Location choose_result(Allocator *allocator, Inst *inst, const Constraints *constraints) {
    if (is_free(allocator, constraints->result_hint))
        return constraints->result_hint;
    if (constraints->overwrites_first) {
        Location first = inst->locations[0];
        Location second = flow_is(inst, COMMUTES) ? inst->locations[1] : NOWHERE;
        if (is_free(allocator, second) &&
            (!is_free(allocator, first) || second == hints_for(allocator, inst)))
            return second;
        if (is_free(allocator, first))
            return first;
    }
    return find_register(allocator, inst, inst, 0);
}

static void define(Allocator *allocator, Inst *inst, const Constraints *constraints) {
    ValueState *state = registers_state(allocator, inst);
    if (inst->op == FLOW_NEW_CELL) {
        if (!inst->is_parked)
            mark_in_slot(allocator, inst);
    } else {
        if (inst->result == NOWHERE)
            inst->result = choose_result(allocator, inst, constraints);
        take_register(allocator, inst, inst->result);
        ValueState *fed = state->feeds ? registers_state(allocator, state->feeds) : NULL;
        if (fed && state->feeds->op == FLOW_PARAM && fed->assigned == NOWHERE)
            fed->assigned = inst->result;
    }
    state->next_use = VEC_POP(&allocator->next_uses);
    if (state->next_use == NEVER)
        forget(allocator, inst);
}

static void allocate_inst(Allocator *allocator, Inst *inst) {
    Constraints constraints = {.result_hint = NOWHERE};
    if (inst->locations) {
        place_fixed_operands(allocator, inst);
    } else {
        constraints = allocator->target->constrain(inst);
        RegisterSet locked = place_operands(allocator, inst, &constraints);
        pass_operands(allocator, inst);
        vacate(allocator, inst, constraints.clobbers, locked);
    }
    if (inst->op == FLOW_PUSH_HANDLER)
        VEC_EACH (live, &allocator->liveness.blocks[flow_successor(inst->block, 1)->order].in)
            spill(allocator, inst, live->value);
    if (flow_is(inst, SAFE_POINT))
        record_roots(allocator, inst);
    inst->busy = (uint32_t)allocator->taken;
    if (inst->kind != KIND_NONE)
        define(allocator, inst, &constraints);
}

// Positions count from the block's end, as in liveness.c.
static void find_next_uses(Allocator *allocator, const Block *block) {
    Arena *arena = allocator->function->arena;
    VEC_EACH (live, &allocator->liveness.blocks[block->order].out)
        registers_state(allocator, live->value)->next_use = live->distance;
    allocator->position = 0;
    for (const Inst *inst = block->last; inst; inst = inst->previous) {
        allocator->position -= flow_is(inst, CALLS) ? FAR : 1;
        if (inst->kind != KIND_NONE)
            VEC_PUSH(arena, &allocator->next_uses, registers_state(allocator, inst)->next_use);
        for (uint32_t i = inst->count; i-- > 0;)
            VEC_PUSH(arena, &allocator->next_uses,
                     registers_state(allocator, inst->operands[i])->next_use);
        for (uint32_t i = 0; i < inst->count; i++)
            registers_state(allocator, inst->operands[i])->next_use = allocator->position;
    }
}

static void enter_block(Allocator *allocator, const Block *block) {
    LiveVec *live_in = &allocator->liveness.blocks[block->order].in;
    allocator->loop_registers = 0;
    if (block->predecessors.count == 0)
        VEC_EACH (live, live_in)
            live->location = live->value->result;
    else if (block->predecessors.items[0]->from->last->op == FLOW_JUMP)
        edges_choose_entry(allocator, block);
    allocator->moment++;
    VEC_EACH (live, live_in) {
        if (live->location != NOWHERE)
            take_register(allocator, live->value, live->location);
        if (live->in_slot)
            mark_in_slot(allocator, live->value);
    }
    if (block->loop && !allocator->liveness.loops[block->loop->id].always_calls)
        VEC_EACH (param, &block->loop->header->params) {
            Location assigned = registers_state(allocator, *param)->assigned;
            allocator->loop_registers |= assigned == NOWHERE ? 0 : REGISTER_BIT(assigned);
        }
}

static void copy_state(const Allocator *allocator, LiveVec *lives, bool keeps_registers) {
    VEC_EACH (live, lives) {
        const ValueState *state = registers_state(allocator, live->value);
        live->location = keeps_registers ? state->location : NOWHERE;
        live->in_slot = state->in_slot;
    }
}

// Only a jump can move values, so the successors of anything else take the state as it is.
static void leave_block(Allocator *allocator, const Block *block) {
    BlockLiveness *blocks = allocator->liveness.blocks;
    copy_state(allocator, &blocks[block->order].out, true);
    if (block->last->op != FLOW_JUMP)
        VEC_EACH (edge, &block->successors)
            copy_state(allocator, &blocks[(*edge)->to->order].in,
                       (*edge)->to->first->op != FLOW_CATCH);
    VEC_EACH (live, &blocks[block->order].out)
        forget(allocator, live->value);
    ASSERT(allocator->taken == 0 && allocator->in_slots.count == 0);
}

static void allocate_block(Allocator *allocator, const Block *block) {
    enter_block(allocator, block);
    find_next_uses(allocator, block);
    EACH_INST (inst, block) {
        allocator->moment++;
        allocate_inst(allocator, inst);
        allocator->position += flow_is(inst, CALLS) ? FAR : 1;
    }
    leave_block(allocator, block);
}

static void split_shared_edges(FlowFunction *function) {
    EACH_BLOCK (block, function)
        VEC_EACH (edge, &block->successors)
            if (block->last->op != FLOW_JUMP &&
                ((*edge)->to->predecessors.count > 1 || (*edge)->arguments.count > 0))
                flow_split_edge(function, *edge);
}

void registers_allocate(FlowFunction *function, const Target *target) {
    convention_apply(function, target);
    split_shared_edges(function);
    flow_analyse(function);
    Allocator allocator = {.function = function, .target = target};
    allocator.liveness = liveness_analyse(function);
    allocator.parked_roots = parking_find_roots(function);
    allocator.values = ARENA_ARRAY(function->arena, ValueState, function->inst_count);
    for (uint32_t id = 0; id < function->inst_count; id++)
        allocator.values[id] = (ValueState){
            .location = NOWHERE, .next_use = NEVER, .hint = NOWHERE, .assigned = NOWHERE};
    allocator.readers = ARENA_ARRAY(function->arena, uint32_t, REGISTER_COUNT + 1);
    hints_collect(&allocator);
    EACH_BLOCK (block, function)
        allocate_block(&allocator, block);
    frame_assign_slots(&allocator);
    allocator.readers =
        ARENA_ARRAY(function->arena, uint32_t, REGISTER_COUNT + function->frame_words);
    edges_add_moves(&allocator);
    frame_place(&allocator);
}
