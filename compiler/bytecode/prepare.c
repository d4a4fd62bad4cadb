// Shapes high Flow to the VM's instructions.
#include "compiler/bytecode/encoder.h"
#include "compiler/flow/parking.h"
#include "compiler/flow/tidy.h"

static void set_operands(FlowFunction *function, Inst *inst, Inst *first, Inst *second) {
    inst->operands = arena_copy(function->arena, (Inst *[]){first, second}, 2 * sizeof(Inst *));
}

// A branch on floats keeps Core's condition in `number`, and `condition` says whether it must hold.
static void merge_test(FlowFunction *function, Inst *branch) {
    static const Condition conditions[] = {IF_EQ, IF_NE, IF_LT, IF_LE, IF_GT, IF_GE};
    Inst *test = branch->operands[0];
    if (branch->condition != IF_NE || branch->operands[1] != flow_tagged(function, 0) ||
        test->uses != 1)
        return;
    if (is_prim(test, PRIM_IS_INT)) {
        branch->condition = IF_ANY_BIT;
        set_operands(function, branch, test->operands[0], flow_constant(function, 1));
    } else if (is_prim(test, PRIM_TEST) && test->prim->prim.condition < COND_UNSIGNED_LT) {
        branch->number = test->prim->prim.condition;
        branch->condition = test->prim->prim.rep == REP_FLOAT ? IF_NE : conditions[branch->number];
        set_operands(function, branch, test->operands[0], test->operands[1]);
    }
}

static void merge_operand(Inst *inst, uint32_t index, CoreOp op, unsigned meaning) {
    if (is_prim(inst->operands[index], op) && !inst->operands[index]->prim->prim.is_mutable) {
        inst->operands[index] = inst->operands[index]->operands[0];
        inst->scale = (uint8_t)meaning;
    }
}

static void merge(FlowFunction *function, Inst *inst) {
    if (inst->op == FLOW_BRANCH) {
        merge_test(function, inst);
        if (inst->operands[0]->op == FLOW_CONSTANT && inst->condition < IF_BELOW) {
            inst->condition = flow_mirror(inst->condition);
            set_operands(function, inst, inst->operands[1], inst->operands[0]);
        }
    } else if (inst->op == FLOW_SWITCH && !inst->cases->has_default) {
        merge_operand(inst, 0, PRIM_TAG, OPERAND_IS_BLOCK);
    } else if (is_prim(inst, PRIM_CHECK_BOUND)) {
        if (is_prim(inst->operands[1], PRIM_ARRAY_LENGTH))
            merge_operand(inst, 1, PRIM_ARRAY_LENGTH, OPERAND_IS_ARRAY);
        else
            merge_operand(inst, 1, PRIM_BYTES_LENGTH, OPERAND_IS_BYTES);
    }
}

static bool is_small_constant(const Inst *value) {
    return value->op == FLOW_CONSTANT && value->number > INT32_MIN / 2 &&
           value->number < INT32_MAX / 2;
}

static bool is_literal(const Inst *value) {
    return value->op == FLOW_SYMBOL || (is_small_constant(value) && value->number >= 0);
}

static bool prim_takes(const Inst *inst, uint32_t index, const Inst *value) {
    const CorePrim *prim = &inst->prim->prim;
    bool is_tagged = prim->rep == REP_VALUE;
    switch (prim->op) {
    case PRIM_ADD:
        return index == 1 && is_small_constant(value);
    case PRIM_SUB:
        return index == !is_tagged && is_literal(value);
    case PRIM_BOX:
    case PRIM_MAKE_BLOCK:
    case PRIM_MAKE_ARRAY:
    case PRIM_C_CALL:
    case PRIM_POLY_TEST:
    case PRIM_POLY_COMPARE:
        return is_literal(value);
    case PRIM_CHECK_BOUND:
        return (index == 0 || inst->scale == OPERAND_AS_IN_FLOW) && is_literal(value);
    default:
        return index > 0 && is_literal(value);
    }
}

// Whether the floating `value` can stand at `index` among the operands.
static bool takes(const Inst *inst, uint32_t index, const Inst *value) {
    switch (inst->op) {
    case FLOW_PRIM:
        return prim_takes(inst, index, value);
    case FLOW_BRANCH:
        return index == 1 && (is_small_constant(value) || value->op == FLOW_SYMBOL);
    case FLOW_SWITCH:
        return false;
    case FLOW_OPAQUE:
    case FLOW_NEW_CELL:
    case FLOW_SET_CELL:
        return true;
    case FLOW_SET_GLOBAL:
        return index == 0 || is_literal(value);
    default:
        return is_literal(value);
    }
}

// The copy goes before a bound check, so that the check and its access stay side by side.
static void load_constants(FlowFunction *function, Inst *inst) {
    bool follows_check = inst->previous && is_prim(inst->previous, PRIM_CHECK_BOUND);
    Inst *position = follows_check ? inst->previous : inst;
    for (uint32_t i = 0; i < inst->count; i++) {
        Inst *value = inst->operands[i];
        if (!flow_is(value, FLOATING) || takes(inst, i, value))
            continue;
        const Inst *earlier = position->previous;
        if (earlier && earlier->op == FLOW_OPAQUE && earlier->operands[0] == value &&
            earlier->kind == value->kind) {
            inst->operands[i] = position->previous;
            continue;
        }
        inst->operands[i] = flow_new_inst(function, FLOW_OPAQUE, value->kind, &value, 1);
        flow_insert_before(position, inst->operands[i]);
    }
}

// Unoptimised code may go on to use the () that a write or a check gives.
static void drop_unit_results(FlowFunction *function) {
    EACH_BLOCK (block, function) {
        EACH_INST (inst, block) {
            if (inst->op == FLOW_PRIM && (core_prim_effect(&inst->prim->prim) == EFFECT_WRITES ||
                                          is_prim(inst, PRIM_CHECK_BOUND))) {
                inst->replacement = flow_tagged(function, 0);
                inst->kind = KIND_NONE;
            }
        }
    }
    flow_resolve_all(function);
}

void prepare_function(FlowFunction *function) {
    flow_tidy(function);
    drop_unit_results(function);
    flow_remove_dead_code(function);
    flow_count_uses(function);
    EACH_BLOCK (block, function)
        EACH_INST (inst, block)
            merge(function, inst);
    flow_remove_dead_code(function);
    flow_park_values(function);
    EACH_BLOCK (block, function)
        EACH_INST (inst, block)
            load_constants(function, inst);
    flow_analyse(function);
}
