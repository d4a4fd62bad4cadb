// Jump threading: a jump that brings a constant to blocks which only test it goes straight to where
// the tests lead.
#include "compiler/native/passes/fold.h"
#include "compiler/native/passes/passes.h"

// Whether the block does nothing but compare a parameter of `start` with a constant.
static bool only_tests(const Block *block, const Block *start) {
    const Inst *branch = block->first;
    return branch->op == FLOW_BRANCH && branch->operands[0]->op == FLOW_PARAM &&
           branch->operands[0]->block == start && fold_is_constant(branch->operands[1]) &&
           (block == start || block->predecessors.count == 1);
}

static bool is_param_of(const Inst *value, const Block *block) {
    return value->op == FLOW_PARAM && value->block == block;
}

// How often the tests from `block` on, and their edges, use the parameters of `start`.
static uint32_t uses_in_tests(const Block *block, const Block *start) {
    uint32_t uses = 1;
    VEC_EACH (edge, &block->successors) {
        VEC_EACH (argument, &(*edge)->arguments)
            uses += is_param_of(*argument, start);
        if (only_tests((*edge)->to, start))
            uses += uses_in_tests((*edge)->to, start);
    }
    return uses;
}

// Nothing after the tests may use the parameters, since they will not be defined on every path.
static bool can_be_skipped(Block *block) {
    if (!only_tests(block, block))
        return false;
    VEC_EACH (edge, &block->predecessors)
        if (flow_goes_back(*edge))
            return false;
    uint32_t uses = 0;
    for (uint32_t i = 0; i < block->params.count; i++) {
        block->params.items[i]->number = i;
        uses += block->params.items[i]->uses;
    }
    return uses == uses_in_tests(block, block);
}

// The edge by which the tests are left after `entry`, or NULL if that is not known.
static const Edge *known_exit(FlowFunction *function, const Edge *entry) {
    const Edge *edge = entry;
    do {
        const Inst *branch = edge->to->first;
        Comparison test = {branch->condition, entry->arguments.items[branch->operands[0]->number],
                           branch->operands[1]};
        if (!fold_is_constant(test.a))
            return NULL;
        Cursor cursor = {function, NULL, NULL}; // constants need no instruction
        edge = edge->to->successors.items[!fold_comparison(&cursor, &test)];
    } while (only_tests(edge->to, entry->to));
    return edge;
}

static bool thread(FlowFunction *function, Edge *entry) {
    const Edge *exit = known_exit(function, entry);
    if (!exit)
        return false;
    InstVec arguments = {0};
    VEC_EACH (argument, &exit->arguments) {
        Inst *value = is_param_of(*argument, entry->to)
                          ? entry->arguments.items[(*argument)->number]
                          : *argument;
        value->uses++;
        VEC_PUSH(function->arena, &arguments, value);
    }
    entry->to = exit->to;
    entry->arguments = arguments;
    return true;
}

void flow_thread_jumps(FlowFunction *function) {
    flow_count_uses(function);
    bool changed = false;
    EACH_BLOCK (block, function)
        if (block != function->entry && can_be_skipped(block))
            VEC_EACH (edge, &block->predecessors)
                changed |= thread(function, *edge);
    if (changed)
        flow_tidy(function);
}
