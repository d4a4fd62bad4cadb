// A branch whose two sides compute little and meet at once becomes a conditional move.
#include "compiler/native/passes/passes.h"

enum { MOST_SIDE_INSTS = 2, MOST_CHOICES = 2 };

static bool is_cheap(const Inst *inst) {
    return flow_is(inst, PURE) && !flow_is(inst, GUARDED) && inst->kind == KIND_WORD &&
           inst->op != FLOW_MUL && inst->op != FLOW_MUL_HIGH && inst->op != FLOW_CHOOSE;
}

// The edge by which this side reaches the meeting point: itself, or the one that leaves the short
// block that it leads to. NULL if it does too much.
static Edge *side_exit(Edge *edge) {
    const Block *side = edge->to;
    if (side->predecessors.count > 1)
        return edge;
    uint32_t count = 0;
    for (const Inst *inst = side->first; inst != side->last; inst = inst->next)
        if (!is_cheap(inst) || ++count > MOST_SIDE_INSTS)
            return NULL;
    return side->last->op == FLOW_JUMP && !side->is_cold ? side->successors.items[0] : NULL;
}

static bool can_choose(const Edge *if_true, const Edge *if_false) {
    uint32_t choices = 0;
    for (uint32_t i = 0; i < if_true->arguments.count; i++) {
        if (if_true->arguments.items[i] == if_false->arguments.items[i])
            continue;
        if (if_true->to->params.items[i]->kind == KIND_FLOAT || ++choices > MOST_CHOICES)
            return false;
    }
    return true;
}

static void run_side_first(Block *side, Inst *branch) {
    while (side != branch->block && side->first != side->last) {
        Inst *inst = side->first;
        flow_remove(inst);
        flow_insert_before(branch, inst);
    }
}

static bool convert(FlowFunction *function, Block *block) {
    Inst *branch = block->last;
    if (branch->op != FLOW_BRANCH || branch->operands[0]->kind == KIND_FLOAT)
        return false;
    Edge *if_true = side_exit(block->successors.items[0]);
    Edge *if_false = side_exit(block->successors.items[1]);
    // A choice of what the next iteration works on would hold that back; a branch is predicted.
    if (!if_true || !if_false || if_true->to != if_false->to || flow_goes_back(if_true) ||
        !can_choose(if_true, if_false))
        return false;
    run_side_first(if_true->from, branch);
    run_side_first(if_false->from, branch);
    for (uint32_t i = 0; i < if_true->arguments.count; i++) {
        Inst *operands[] = {branch->operands[0], branch->operands[1], if_true->arguments.items[i],
                            if_false->arguments.items[i]};
        if (operands[2] == operands[3])
            continue;
        Inst *choice = flow_new_inst(function, FLOW_CHOOSE, if_true->to->params.items[i]->kind,
                                     operands, COUNT_OF(operands));
        choice->condition = branch->condition;
        flow_insert_before(branch, choice);
        if_true->arguments.items[i] = choice;
    }
    flow_keep_successor(block, 0);
    return true;
}

void flow_convert_branches(FlowFunction *function) {
    bool changed = false;
    EACH_BLOCK (block, function)
        changed |= convert(function, block);
    if (changed)
        flow_tidy(function);
}
