// Which register saves a value a move later on: that of the argument or the parameter it becomes.
#include "compiler/native/regalloc/registers.h"

enum { LONGEST_CHAIN = 6 };

static void set_hint(Allocator *allocator, const Inst *user, const Inst *value, Location hint) {
    ValueState *state = registers_state(allocator, value);
    if (hint != NOWHERE && (!user->block->is_cold || state->hint == NOWHERE))
        state->hint = hint;
}

static void collect_from(Allocator *allocator, Inst *inst) {
    if (inst->locations) {
        for (uint32_t i = 0; i < inst->count; i++)
            set_hint(allocator, inst, inst->operands[i], inst->locations[i]);
    } else if (inst->count > 0) {
        Constraints constraints = allocator->target->constrain(inst);
        set_hint(allocator, inst, inst->operands[inst->count - 1], constraints.last_operand_hint);
        if (constraints.overwrites_first && inst->operands[0]->uses == 1)
            registers_state(allocator, inst->operands[0])->feeds = inst;
    }
}

// Backwards, so that the first call has the last word, and a jump back the first.
void hints_collect(Allocator *allocator) {
    const BlockVec *blocks = &allocator->function->blocks;
    flow_count_uses(allocator->function);
    for (uint32_t order = blocks->count; order-- > 0;) {
        const Block *block = blocks->items[order];
        VEC_EACH (edge, &block->successors) {
            for (uint32_t i = 0; i < (*edge)->arguments.count; i++) {
                Inst *argument = (*edge)->arguments.items[i];
                ValueState *state = registers_state(allocator, argument);
                if (!state->feeds && !flow_is(argument, FLOATING))
                    state->feeds = (*edge)->to->params.items[i];
            }
        }
        for (Inst *inst = block->last; inst; inst = inst->previous)
            collect_from(allocator, inst);
    }
}

Location hints_for(const Allocator *allocator, const Inst *value) {
    const ValueState *state = registers_state(allocator, value);
    for (unsigned i = 0; i < LONGEST_CHAIN; i++) {
        if (state->assigned != NOWHERE)
            return state->assigned;
        if (state->hint != NOWHERE || !state->feeds)
            break;
        state = registers_state(allocator, state->feeds);
    }
    return state->hint;
}

Location hints_pick(const Allocator *allocator, const Inst *value, RegisterSet excluded) {
    Location hint = hints_for(allocator, value);
    if (hint != NOWHERE && !(excluded & REGISTER_BIT(hint)))
        return hint;
    const RegisterList *registers = &allocator->target->registers[register_class(value)];
    Location last_resort = NOWHERE;
    for (uint32_t i = 0; i < registers->count; i++) {
        RegisterSet bit = REGISTER_BIT(registers->items[i]);
        if (!((excluded | allocator->loop_registers) & bit))
            return registers->items[i];
        if (!(excluded & bit))
            last_resort = registers->items[i];
    }
    return last_resort;
}
