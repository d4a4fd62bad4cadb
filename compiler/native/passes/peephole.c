// Rewrites of a few instructions at a time. They come last, because they hide the forms that the
// other passes look for, or pay only where a value has a single use.
#include "compiler/native/passes/fold.h"
#include "compiler/native/passes/passes.h"

enum { HALF_BITS = 32, DEEPEST_LOOK = 8 };

static void set_operand(Inst *inst, uint32_t index, Inst *operand) {
    operand->uses++;
    inst->operands[index] = operand;
}

// The same low half, without the work that only sets the high one.
static Inst *low_half(Inst *inst) {
    while (inst->op == FLOW_EXTEND || flow_clears_high_half(inst))
        inst = inst->operands[0];
    return inst;
}

// Whether the low half of the result depends only on those of the operands.
static bool keeps_to_low_half(const Inst *inst) {
    Op op = inst->op;
    return op == FLOW_ADD || op == FLOW_SUB || op == FLOW_MUL || op == FLOW_AND || op == FLOW_OR ||
           op == FLOW_XOR || op == FLOW_ROTATE_HALF || fold_matches(inst, FLOW_SHIFT_LEFT);
}

// For an instruction that reads only the low halves of its operands, or whose one user reads only
// its own: the operands need not be extended.
static void drop_extensions(Inst *inst, unsigned depth) {
    for (uint32_t i = 0; i < inst->count; i++) {
        Inst *operand = inst->operands[i];
        if (low_half(operand) != operand)
            set_operand(inst, i, low_half(operand));
        else if (operand->uses == 1 && keeps_to_low_half(operand) && depth < DEEPEST_LOOK)
            drop_extensions(operand, depth + 1);
    }
}

static bool are_complementary(const Inst *left, const Inst *right, int64_t bits) {
    return fold_matches(left, FLOW_SHIFT_LEFT) && fold_matches(right, FLOW_SHIFT_RIGHT_LOGICAL) &&
           left->operands[1]->number + right->operands[1]->number == bits;
}

// Whether the OR of the two rotates an int32.
static bool rotates_half(const Inst *left, const Inst *right) {
    return left->op == FLOW_EXTEND && are_complementary(left->operands[0], right, HALF_BITS) &&
           flow_clears_high_half(right->operands[0]) &&
           low_half(left->operands[0]->operands[0]) == low_half(right->operands[0]);
}

static void find_rotation(FlowFunction *function, Inst *inst) {
    bool is_left_first = inst->operands[1]->op == FLOW_SHIFT_RIGHT_LOGICAL;
    const Inst *left = inst->operands[!is_left_first], *right = inst->operands[is_left_first];
    if (are_complementary(left, right, 8 * (int64_t)function->word_bytes) &&
        left->operands[0] == right->operands[0]) {
        inst->op = FLOW_ROTATE;
        set_operand(inst, 0, right->operands[0]);
        set_operand(inst, 1, right->operands[1]);
    } else if (rotates_half(left, right)) {
        Inst *operands[] = {low_half(right->operands[0]), right->operands[1]};
        Inst *half =
            flow_new_inst(function, FLOW_ROTATE_HALF, KIND_WORD, operands, COUNT_OF(operands));
        operands[0]->uses++;
        flow_insert_before(inst, half);
        inst->op = FLOW_EXTEND;
        inst->cell = CELL_INT32;
        inst->count = 1;
        set_operand(inst, 0, half);
    }
}

// The tag of a product is added to an even word, so the shift loses it again.
static void skip_tag(Inst *untag) {
    const Inst *sum = untag->operands[0];
    if (fold_matches(sum, FLOW_ADD) && sum->operands[1]->number == 1 && sum->uses == 1 &&
        (sum->operands[0]->op == FLOW_MUL || sum->operands[0]->op == FLOW_SHIFT_LEFT))
        set_operand(untag, 0, sum->operands[0]);
}

// x + c = k is x = k - c.
static void move_offset(FlowFunction *function, Inst *comparison) {
    const Inst *sum = comparison->operands[0], *other = comparison->operands[1];
    if (comparison->condition > IF_NE || !fold_matches(sum, FLOW_ADD) || sum->uses > 1 ||
        sum->block != comparison->block || !fold_is_constant(other))
        return;
    uint64_t moved = (uint64_t)other->number - (uint64_t)sum->operands[1]->number;
    set_operand(comparison, 0, sum->operands[0]);
    set_operand(comparison, 1, flow_constant(function, (int64_t)moved));
}

// Counts of uses only rise here, so a count of 1 stays true.
void flow_peephole(FlowFunction *function) {
    flow_count_uses(function);
    EACH_BLOCK (block, function) {
        EACH_INST (inst, block) {
            if (inst->op == FLOW_OR)
                find_rotation(function, inst);
            else if (inst->op == FLOW_UNTAG)
                skip_tag(inst);
            else if (inst->op == FLOW_BRANCH || inst->op == FLOW_TEST || inst->op == FLOW_CHOOSE)
                move_offset(function, inst);
        }
    }
    EACH_BLOCK (block, function)
        EACH_INST (inst, block)
            if (inst->op == FLOW_EXTEND || flow_clears_high_half(inst))
                drop_extensions(inst, 0);
}
