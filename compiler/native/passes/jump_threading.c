// Jump threading: a jump that brings a constant to blocks which only test it goes straight to where
// the tests lead. One that brings the result of a comparison gets a copy of the tests, which then
// compare its operands instead.
#include "compiler/native/passes/fold.h"
#include "compiler/native/passes/passes.h"

enum { MOST_COPIED_USES = 4 };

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

// What a value in the tests is, when they are entered by `entry`. It gains a use.
static Inst *as_entered(const Edge *entry, Inst *value) {
    if (is_param_of(value, entry->to))
        value = entry->arguments.items[value->number];
    value->uses++;
    return value;
}

// Makes `edge` lead where `exit` of the tests does.
static void lead_out(FlowFunction *function, const Edge *entry, const Edge *exit, Edge *edge) {
    InstVec arguments = {0};
    VEC_EACH (argument, &exit->arguments)
        VEC_PUSH(function->arena, &arguments, as_entered(entry, *argument));
    edge->to = exit->to;
    edge->arguments = arguments;
}

static Block *copy_tests(FlowFunction *function, const Edge *entry, const Block *block) {
    Block *copy = flow_new_block(function, block->handler), *sides[2];
    for (uint32_t i = 0; i < COUNT_OF(sides); i++) {
        const Edge *onward = block->successors.items[i];
        if (only_tests(onward->to, entry->to)) {
            sides[i] = copy_tests(function, entry, onward->to);
            continue;
        }
        sides[i] = flow_new_block(function, block->handler);
        Cursor side = {function, sides[i], block->first->place};
        lead_out(function, entry, onward, flow_emit_jump(&side, onward->to, NULL));
    }
    const Inst *branch = block->first;
    Comparison test = {branch->condition, as_entered(entry, branch->operands[0]),
                       branch->operands[1]};
    fold_branch(&(Cursor){function, copy, branch->place}, test, sides[0], sides[1]);
    return copy;
}

static bool thread(FlowFunction *function, Edge *entry) {
    const Edge *exit = known_exit(function, entry);
    if (exit) {
        lead_out(function, entry, exit, entry);
        return true;
    }
    const Inst *tested = entry->arguments.items[entry->to->first->operands[0]->number];
    if (!fold_is_comparison(tested) || uses_in_tests(entry->to, entry->to) > MOST_COPIED_USES)
        return false;
    entry->to = copy_tests(function, entry, entry->to);
    entry->arguments = (InstVec){0};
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
