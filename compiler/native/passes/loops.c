#include "compiler/native/passes/loops.h"

#include "compiler/native/passes/fold.h"
#include "compiler/native/passes/passes.h"

static bool is_fixed(const Loop *loop, const Inst *inst) {
    return !inst->block || !flow_loop_has(loop, inst->block);
}

// Looks through what moves an index by as much on every trip.
static const Inst *without_offsets(const Loop *loop, const Inst *index) {
    for (;;) {
        bool is_sum = index->op == FLOW_ADD || index->op == FLOW_SUB;
        if (index->op == FLOW_UNTAG || (is_sum && is_fixed(loop, index->operands[1])))
            index = index->operands[0];
        else if (is_sum && is_fixed(loop, index->operands[0]))
            index = index->operands[1];
        else
            return index;
    }
}

// Whether each trip round the loop moves the parameter the same way.
static bool is_counter(const Block *header, const Inst *param) {
    if (param->op != FLOW_PARAM || param->block != header)
        return false;
    uint32_t index = 0;
    while (header->params.items[index] != param)
        index++;
    bool rises = false;
    bool falls = false;
    VEC_EACH (edge, &header->predecessors) {
        const Inst *next = (*edge)->arguments.items[index];
        if (!flow_goes_back(*edge))
            continue;
        if (!fold_matches(next, FLOW_ADD) || next->operands[0] != param)
            return false;
        rises |= next->operands[1]->number > 0;
        falls |= next->operands[1]->number < 0;
    }
    return rises != falls;
}

const Inst *loops_array_counter(const Edge *back) {
    const Block *header = back->to;
    if (!flow_heads_loop(header) || header->loop->has_inner || !flow_dominates(header, back->from))
        return NULL;
    for (const Block *block = back->from; block != header->dominator; block = block->dominator)
        EACH_INST (inst, block)
            if (inst->has_index &&
                is_counter(header, without_offsets(header->loop, inst->operands[1])))
                return without_offsets(header->loop, inst->operands[1]);
    return NULL;
}

// Whether the counter, but for constants, is an index on each trip: it then cannot overflow.
static bool is_index(const Edge *back, const Inst *counter) {
    for (const Block *block = back->from; block != back->to->dominator; block = block->dominator) {
        EACH_INST (inst, block) {
            const Inst *index = inst->has_index ? inst->operands[1] : inst;
            while (inst->has_index && (index->op == FLOW_UNTAG || fold_matches(index, FLOW_ADD)))
                index = index->operands[0];
            if (inst->has_index && index == counter)
                return true;
        }
    }
    return false;
}

// A `for` loop tests `i < last` and then steps, so as not to overflow. If it cannot, it may step
// and then test `i <= last`, and the test is the jump back.
static void step_before_test(const Edge *back) {
    Block *latch = back->from;
    Inst *step = latch->first;
    if (latch->predecessors.count != 1 || step->next != latch->last ||
        !fold_matches(step, FLOW_ADD))
        return;
    const Block *tester = latch->predecessors.items[0]->from;
    Inst *test = tester->last;
    const Inst *counter = step->operands[0];
    if (test->op != FLOW_BRANCH || test->operands[0] != counter || counter->kind != KIND_VALUE ||
        counter != loops_array_counter(back) || !is_index(back, counter))
        return;
    bool goes_on_if_true = flow_successor(tester, 0) == latch;
    Condition goes_on = goes_on_if_true ? test->condition : flow_opposite(test->condition);
    int64_t stride = step->operands[1]->number;
    if (!(goes_on == IF_LT && stride == 2) && !(goes_on == IF_GT && stride == -2))
        return;
    goes_on = goes_on == IF_LT ? IF_LE : IF_GE;
    flow_remove(step);
    flow_insert_before(test, step);
    test->operands[0] = step;
    test->condition = goes_on_if_true ? goes_on : flow_opposite(goes_on);
}

void flow_rotate_counters(FlowFunction *function) {
    if (function->loops.count > 0) // as the last analysis found; no pass adds a loop
        flow_analyse(function);
    VEC_EACH (loop, &function->loops)
        VEC_EACH (edge, &(*loop)->header->predecessors)
            if (flow_goes_back(*edge))
                step_before_test(*edge);
}
