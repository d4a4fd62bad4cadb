// Instruction selection: which sums are one `lea`, and what each instruction takes as operands.
#include "compiler/native/amd64/machine.h"
#include "compiler/native/passes/fold.h"
#include "compiler/native/passes/passes.h"
#include "compiler/native/passes/vectorise.h"

enum { LONGEST_WAIT = 16 };

// Only what nothing else needs is merged, so that no value has to live longer.
static bool can_merge(const Inst *user, const Inst *part) {
    return part->block == user->block && part->uses == 1;
}

static bool is_scaling(const Inst *user, const Inst *part) {
    return fold_matches(part, FLOW_SHIFT_LEFT) && part->operands[1]->number <= 3 &&
           can_merge(user, part);
}

// The operands of the ADD or MUL that it replaces leave room for those of the sum.
static void become_sum(Inst *inst, Address address) {
    inst->op = FLOW_SUM;
    inst->count = 0;
    if (address.base)
        inst->operands[inst->count++] = address.base;
    inst->operands[inst->count++] = address.index;
    inst->has_index = true;
    inst->scale = (uint8_t)address.scale;
    inst->number = address.offset;
}

static void select_offset(Inst *inst, Inst *part, int64_t offset) {
    if (is_scaling(inst, part) && part->operands[1]->number == 1)
        become_sum(inst, (Address){part->operands[0], part->operands[0], 0, offset});
    else if (is_scaling(inst, part))
        become_sum(inst,
                   (Address){NULL, part->operands[0], (unsigned)part->operands[1]->number, offset});
    else if (part->op == FLOW_ADD && can_merge(inst, part) && !fold_is_constant(part->operands[1]))
        become_sum(inst, (Address){part->operands[0], part->operands[1], 0, offset});
    else if (part->op == FLOW_SUM && can_merge(inst, part) && part->count == 2 && part->number == 0)
        become_sum(inst, (Address){part->operands[0], part->operands[1], part->scale, offset});
}

static void select_add(Inst *inst) {
    Inst *a = inst->operands[0];
    Inst *b = inst->operands[1];
    if (fold_is_constant(b) && amd64_fits_immediate(b->number))
        select_offset(inst, a, b->number);
    else if (is_scaling(inst, b))
        become_sum(inst, (Address){a, b->operands[0], (unsigned)b->operands[1]->number, 0});
    else if (is_scaling(inst, a))
        become_sum(inst, (Address){b, a->operands[0], (unsigned)a->operands[1]->number, 0});
}

// Whether it is a load of a float that can wait until `user`, and be its operand in memory.
static bool is_float_operand(const Inst *user, const Inst *load) {
    if (load->op != FLOW_LOAD || load->cell != CELL_FLOAT64 || !can_merge(user, load))
        return false;
    const Inst *between = load->next;
    for (uint32_t steps = 0; steps < LONGEST_WAIT && between != user && flow_is(between, PURE);
         steps++)
        between = between->next;
    return between == user;
}

static void select_float(FlowFunction *function, Inst *inst) {
    uint32_t loaded = is_float_operand(inst, inst->operands[1]) || !flow_is(inst, COMMUTES);
    const Inst *load = inst->operands[loaded];
    if (!is_float_operand(inst, load))
        return;
    Inst *operands[] = {inst->operands[!loaded], load->operands[0],
                        load->operands[load->count - 1]};
    inst->operands = arena_copy(function->arena, operands, sizeof operands);
    inst->count = 1 + load->count;
    inst->arithmetic = (uint8_t)inst->op;
    inst->op = FLOW_FLOAT_WITH_LOAD;
    inst->scale = load->scale;
    inst->number = load->number;
}

void amd64_select(FlowFunction *function) {
    flow_count_uses(function);
    EACH_BLOCK (block, function) {
        EACH_INST (inst, block) {
            int64_t factor = fold_matches(inst, FLOW_MUL) ? inst->operands[1]->number : 0;
            if (inst->op == FLOW_ADD)
                select_add(inst);
            else if (inst->op >= FLOW_FLOAT_ADD && inst->op <= FLOW_FLOAT_DIV)
                select_float(function, inst);
            else if (factor == 3 || factor == 5 || factor == 9)
                become_sum(inst, (Address){inst->operands[0], inst->operands[0],
                                           (unsigned)__builtin_ctzll((uint64_t)factor - 1), 0});
        }
    }
    flow_remove_dead_code(function);
}

// The bit of the operand, if it can be written as an immediate.
static uint8_t as_immediate(const Inst *inst, uint32_t index) {
    const Inst *value = inst->operands[index];
    bool fits = value->op == FLOW_SYMBOL ||
                (value->op == FLOW_CONSTANT && amd64_fits_immediate(value->number));
    return (uint8_t)(fits << index);
}

// Likewise, or else as an operand in memory.
static uint8_t as_source(const Inst *inst, uint32_t index) {
    const Inst *value = inst->operands[index];
    return value->op == FLOW_CONSTANT ? as_immediate(inst, index) : (uint8_t)(1 << index);
}

static uint8_t as_base(const Inst *inst) {
    return inst->operands[0]->op == FLOW_SYMBOL;
}

static void constrain_comparison(const Inst *inst, Constraints *constraints) {
    if (inst->operands[0]->kind == KIND_FLOAT) {
        uint8_t source = inst->condition == IF_LT || inst->condition == IF_LE ? 1 : 2;
        constraints->immediates = constraints->in_slots = source;
    } else {
        constraints->immediates = as_immediate(inst, 1);
        constraints->in_slots = 3;
    }
}

static void constrain_integer(const Inst *inst, Constraints *constraints) {
    Op op = inst->op;
    if (op == FLOW_DIV || op == FLOW_MOD || op == FLOW_MUL_HIGH) {
        constraints->clobbers = REGISTER_BIT(RAX) | REGISTER_BIT(RDX);
        constraints->result_hint = op == FLOW_DIV ? RAX : RDX;
        constraints->immediates = op == FLOW_MUL_HIGH ? 2 : 1;
        constraints->in_slots = 3;
    } else if (op >= FLOW_SHIFT_LEFT && !fold_is_constant(inst->operands[1])) {
        constraints->clobbers = REGISTER_BIT(RCX);
        constraints->last_operand_hint = RCX;
        constraints->immediates = 1;
        constraints->overwrites_first = true;
    } else if (flow_clears_high_half(inst)) {
        constraints->immediates = 2;
        constraints->in_slots = 1;
    } else {
        // These have forms with a separate destination.
        constraints->overwrites_first =
            !fold_matches(inst, FLOW_ADD) && !fold_matches(inst, FLOW_MUL);
        constraints->immediates = as_source(inst, 1) | (op == FLOW_SUB);
        constraints->in_slots = 3;
    }
}

Constraints amd64_constrain(const Inst *inst) {
    Constraints constraints = {.result_hint = NOWHERE, .last_operand_hint = NOWHERE};
    Op op = inst->op;
    if (op >= FLOW_ADD && op <= FLOW_ROTATE_HALF) {
        constrain_integer(inst, &constraints);
    } else if (op >= FLOW_FLOAT_ADD && op <= FLOW_FLOAT_DIV) {
        constraints.immediates = constraints.in_slots = 3;
        constraints.overwrites_first = true;
    } else if (op == FLOW_UNTAG || op == FLOW_BYTE_SWAP || op == FLOW_OPAQUE ||
               (op >= FLOW_FLOAT_NEGATE && op <= FLOW_FLOAT_SQRT)) {
        constraints.immediates = constraints.in_slots = 1;
        constraints.overwrites_first = true;
    } else if (op == FLOW_BRANCH || op == FLOW_TEST || op == FLOW_CHECK || op == FLOW_CHOOSE) {
        constrain_comparison(inst, &constraints);
        constraints.immediates |= op == FLOW_CHOOSE ? 12 : 0;
    } else if (op == FLOW_FLOAT_WITH_LOAD) {
        constraints.immediates = 1 | (inst->operands[1]->op == FLOW_SYMBOL) << 1;
        constraints.in_slots = 1;
        constraints.overwrites_first = true;
    } else if (op == FLOW_VECTOR_LOOP) {
        constraints.clobbers =
            REGISTER_BIT(XMM(inst->vector->register_count)) - REGISTER_BIT(XMM(0));
    } else if (op == FLOW_TOUCH) {
        constraints.in_slots = 3;
    } else if (op == FLOW_LOAD) {
        constraints.immediates = as_base(inst);
    } else if (op == FLOW_STORE || op == FLOW_WRITE_FIELD) {
        bool is_symbol = inst->operands[inst->count - 1]->op == FLOW_SYMBOL;
        constraints.immediates = as_base(inst);
        if (inst->cell == CELL_WORD || !is_symbol)
            constraints.immediates |= as_immediate(inst, inst->count - 1);
    } else if (op == FLOW_NEW_CELL || op == FLOW_SET_CELL || op == FLOW_SET_ARGUMENT ||
               op == FLOW_SET_C_ARGUMENT) {
        constraints.immediates = as_immediate(inst, inst->count - 1);
    }
    return constraints;
}
