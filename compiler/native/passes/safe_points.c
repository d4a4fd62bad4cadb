// Polls, stack checks and combined allocations.
#include "compiler/flow/program.h"
#include "compiler/native/passes/loops.h"
#include "compiler/native/passes/passes.h"

enum { NO_UNPOLLED_PATH = INT32_MAX };

static bool calls_unbounded(const Inst *call) {
    if (call->op == FLOW_CALL || call->op == FLOW_TAIL_CALL)
        return !call->routine->has_bounded_stack;
    return call->op == FLOW_ENTER || call->op == FLOW_APPLY || flow_is_tail_call(call);
}

static void insert_safe_point(FlowFunction *function, Op op, Inst *before) {
    Inst *inst = flow_new_inst(function, op, KIND_NONE, NULL, 0);
    const CoreFunction *source = function->routine->source;
    inst->place = before->place || !source ? before->place : source->place;
    flow_insert_before(before, inst);
}

// One check serves a frame for all its calls.
static void add_stack_checks(FlowFunction *function) {
    bool *checked_at_end = ARENA_ARRAY(function->arena, bool, function->blocks.count);
    EACH_BLOCK (block, function) {
        bool is_checked = block != function->entry;
        VEC_EACH (edge, &block->predecessors)
            is_checked &= flow_goes_back(*edge) ? flow_dominates(block, (*edge)->from)
                                                : checked_at_end[(*edge)->from->order];
        for (Inst *inst = block->first; inst != block->last && !is_checked; inst = inst->next) {
            is_checked = calls_unbounded(inst);
            if (is_checked)
                insert_safe_point(function, FLOW_CHECK_STACK, inst);
        }
        checked_at_end[block->order] = is_checked;
    }
}

static bool polls(const Block *block) {
    EACH_INST (inst, block)
        if (inst->op == FLOW_RESERVE || inst->op == FLOW_CHECK_STACK)
            return true;
    return false;
}

// By the order of their headers, the loops that make a call.
static const bool *find_calling_loops(FlowFunction *function) {
    bool *calls = ARENA_ARRAY(function->arena, bool, function->blocks.count);
    EACH_BLOCK (block, function)
        EACH_INST (inst, block)
            if (block->loop && flow_is(inst, CALLS))
                calls[block->loop->header->order] = true;
    return calls;
}

// A loop over an array ends soon enough, unless what it calls goes over one too.
void flow_add_polls(FlowFunction *function) {
    flow_analyse(function);
    add_stack_checks(function);
    // For each block, the earliest one from whose start its end can be reached without a poll.
    uint32_t *unpolled_from = ARENA_ARRAY(function->arena, uint32_t, function->blocks.count);
    const bool *calls = find_calling_loops(function);
    EdgeVec needy = {0};
    EACH_BLOCK (block, function) {
        uint32_t earliest = block->order;
        VEC_EACH (edge, &block->predecessors)
            if (!flow_goes_back(*edge))
                earliest = MIN(earliest, unpolled_from[(*edge)->from->order]);
        earliest = unpolled_from[block->order] = polls(block) ? NO_UNPOLLED_PATH : earliest;
        VEC_EACH (edge, &block->successors)
            if (flow_goes_back(*edge) && earliest <= (*edge)->to->order &&
                (calls[(*edge)->to->order] || !loops_array_counter(*edge)))
                VEC_PUSH(function->arena, &needy, *edge);
        // A routine without a source has no cycle of its own: it only passes a call on.
        if (flow_is_tail_call(block->last) && earliest == 0 && function->routine->source &&
            !(block->last->op == FLOW_TAIL_CALL && block->last->routine->is_compiled))
            insert_safe_point(function, FLOW_POLL, block->last);
    }
    VEC_EACH (edge, &needy) {
        Block *from = (*edge)->from;
        bool has_room = from->last->op == FLOW_JUMP && from->handler == (*edge)->to->handler;
        insert_safe_point(function, FLOW_POLL,
                          (has_room ? from : flow_split_edge(function, *edge))->last);
    }
    if (needy.count > 0)
        flow_order(function);
}

// The blocks reserved so far move up, to make room for the new one below them.
static void combine(FlowFunction *function, Inst *open, const InstVec *young, Inst *reserve) {
    Allocation added = reserve->blocks->items[0];
    VEC_EACH (block, young)
        (*block)->number += (int64_t)added.words * function->word_bytes;
    VEC_PUSH(function->arena, open->blocks, added);
    flow_remove(reserve);
}

void flow_combine_allocations(FlowFunction *function) {
    InstVec young = {0};
    EACH_BLOCK (block, function) {
        Inst *open = NULL;
        uint32_t words = 0;
        EACH_INST (inst, block) {
            if (inst->op == FLOW_RESERVE) {
                words += inst->blocks->items[0].words;
                if (open && words <= MAX_YOUNG_FIELDS + 1) {
                    combine(function, open, &young, inst);
                    continue;
                }
                open = inst;
                words = inst->blocks->items[0].words;
                young.count = 0;
            } else if (inst->op == FLOW_YOUNG) {
                VEC_PUSH(function->arena, &young, inst);
            } else if (flow_is(inst, SAFE_POINT) || inst->op == FLOW_C_LEAF ||
                       (inst->op == FLOW_OPAQUE && inst->number == HIDES_EVERYTHING)) {
                open = NULL;
            }
        }
    }
}
