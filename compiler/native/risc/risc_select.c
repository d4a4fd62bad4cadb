#include "compiler/native/passes/fold.h"
#include "compiler/native/passes/passes.h"
#include "compiler/native/risc/risc.h"

static void merge_shift(Inst *add, uint32_t index) {
    const Inst *shift = add->operands[index];
    if (!fold_matches(shift, FLOW_SHIFT_LEFT) || shift->uses > 1 || shift->block != add->block ||
        flow_is(add->operands[!index], FLOATING))
        return;
    add->op = FLOW_SUM;
    add->operands[0] = add->operands[!index];
    add->operands[1] = shift->operands[0];
    add->has_index = true;
    add->scale = (uint8_t)shift->operands[1]->number;
}

void risc_merge_shifts(FlowFunction *function) {
    flow_count_uses(function);
    EACH_BLOCK (block, function)
        EACH_INST (inst, block)
            for (uint32_t index = 0; inst->op == FLOW_ADD && index < 2; index++)
                merge_shift(inst, index);
    flow_remove_dead_code(function);
}

Constraints risc_constrain(const Inst *inst, bool (*fits_arithmetic)(int64_t number),
                           bool (*fits_logical)(int64_t number)) {
    Constraints constraints = {.result_hint = NOWHERE, .last_operand_hint = NOWHERE};
    Op op = inst->op;
    if (inst->count < 2 || !fold_is_constant(inst->operands[1]))
        return constraints;
    int64_t number = inst->operands[1]->number;
    bool compares = op == FLOW_BRANCH || op == FLOW_TEST || op == FLOW_CHECK || op == FLOW_CHOOSE;
    bool fits = op >= FLOW_SHIFT_LEFT && op <= FLOW_ROTATE_HALF;
    if ((op >= FLOW_AND && op <= FLOW_XOR) || (compares && inst->condition >= IF_ANY_BIT))
        fits = fits_logical(number);
    else if (op == FLOW_ADD || compares)
        fits = fits_arithmetic(number);
    constraints.immediates = (uint8_t)(fits << 1);
    return constraints;
}
