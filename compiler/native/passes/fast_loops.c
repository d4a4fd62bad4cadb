// Puts a faster loop in front of a counted one: a vector loop, or else one that makes several trips
// at a time, without the bounds checks that tests made beforehand can stand for.
//
// The faster loop makes only trips that are sure to go round again, and leaves the rest to the loop
// as it was. So it has no exits, and if one of those tests fails, the program raises exactly where
// and when it would have.
#include "compiler/flow/program.h"
#include "compiler/native/passes/passes.h"
#include "compiler/native/passes/vectorise.h"

enum {
    FOUR_AT_A_TIME = 10, // the largest trips, in instructions
    TWO_AT_A_TIME = 24,
    SIZE_PER_CHECK = 12, // a larger trip is copied only if it loses a check for each so many
    LEAST_TRIPS = 4,
};

typedef struct {
    CountedLoop *counted;
    Map copies; // of the values and blocks, in the trip being copied
    Map first_copies;
    uint32_t trip;
} Unroller;

static Inst *copy_of(const Unroller *unroller, Inst *inst) {
    Inst *ahead = counted_trend(unroller->counted, inst)->ahead;
    return ahead ? ahead : map_get(&unroller->copies, inst);
}

static void copy_inst(Unroller *unroller, Inst *inst) {
    CountedLoop *counted = unroller->counted;
    Arena *arena = counted->function->arena;
    const Trend *trend = counted_trend(counted, inst);
    if (trend->kind == TREND_FIXED || (inst->op == FLOW_CHECK && trend->kind != TREND_VARIES))
        return;
    Inst **operands = ARENA_ARRAY(arena, Inst *, inst->count);
    for (uint32_t i = 0; i < inst->count; i++)
        operands[i] = copy_of(unroller, inst->operands[i]);
    bool follows_first = unroller->trip > 0 && trend->kind == TREND_UNTAGGED && trend->is_index &&
                         flow_dominates(inst->block, counted->back->from);
    Inst *copy = follows_first
                     ? fold_offset(&counted->cursor, map_get(&unroller->first_copies, inst),
                                   unroller->trip * trend->stride)
                     : counted_copy(&counted->cursor, inst, operands);
    map_put(arena, &unroller->copies, inst, copy);
}

// A new block with the parameters of `model`, which is what jumps to that will reach.
static Block *copy_block(Unroller *unroller, const Block *model) {
    FlowFunction *function = unroller->counted->function;
    Block *block = flow_new_block(function, model->handler);
    block->is_cold = model->is_cold;
    VEC_EACH (param, &model->params)
        flow_add_param(function, block, (*param)->kind);
    map_put(function->arena, &unroller->copies, model, block);
    return block;
}

static void copy_ending(Unroller *unroller, const Block *block) {
    CountedLoop *counted = unroller->counted;
    FlowFunction *function = counted->function;
    bool is_test = block == counted->onward->from;
    if (is_test)
        flow_emit(&counted->cursor, FLOW_JUMP, KIND_NONE, NULL, 0);
    else
        copy_inst(unroller, block->last);
    VEC_EACH (edge, &block->successors) {
        if (is_test && *edge != counted->onward)
            continue;
        Edge *copy =
            flow_add_edge(function, counted->cursor.block, map_get(&unroller->copies, (*edge)->to));
        VEC_EACH (argument, &(*edge)->arguments)
            VEC_PUSH(function->arena, &copy->arguments, copy_of(unroller, *argument));
    }
}

// Carries on from the cursor's block, whose parameters are the header's, to another such.
static void copy_trip(Unroller *unroller, Inst *counter) {
    CountedLoop *counted = unroller->counted;
    Arena *arena = counted->function->arena;
    unroller->copies = (Map){0};
    VEC_EACH (block, &counted->blocks)
        copy_block(unroller, *block);
    VEC_EACH (slot, &counted->blocks) {
        const Block *block = *slot;
        if (block != counted->loop->header)
            counted->cursor.block = map_get(&unroller->copies, block);
        for (uint32_t i = 0; i < block->params.count; i++) {
            const Inst *param = block->params.items[i];
            map_put(arena, &unroller->copies, param,
                    param == counted->counter ? counter : counted->cursor.block->params.items[i]);
        }
        for (Inst *inst = block->first; inst != block->last; inst = inst->next)
            copy_inst(unroller, inst);
        copy_ending(unroller, block);
    }
    counted->cursor.block = map_get(&unroller->copies, counted->loop->header);
}

static InstVec arguments_with(const CountedLoop *counted, const InstVec *params, Inst *counter) {
    InstVec arguments = counted_initial(counted);
    for (uint32_t i = 0; i < arguments.count; i++)
        arguments.items[i] = i == counted->position ? counter : params->items[i];
    return arguments;
}

static void unroll(CountedLoop *counted, uint32_t trips) {
    Cursor *cursor = &counted->cursor;
    Unroller unroller = {counted};
    counted_enter(counted, MAX(trips, (uint32_t)LEAST_TRIPS));
    Inst *stop = fold_offset(cursor, counted->limit, -counted->lead - trips * counted->step);
    Block *header = copy_block(&unroller, counted->loop->header);
    flow_emit_jump(cursor, header, NULL)->arguments = counted_initial(counted);
    cursor->block = header;
    Inst *counter = header->params.items[counted->position];
    for (; unroller.trip < trips; unroller.trip++) {
        copy_trip(&unroller, fold_offset(cursor, counter, unroller.trip * counted->step));
        if (unroller.trip == 0)
            unroller.first_copies = unroller.copies;
    }
    Inst *next = fold_offset(cursor, counter, trips * counted->step);
    Block *latch = cursor->block, *after = flow_new_block(counted->function, header->handler);
    flow_emit_branch(cursor, counted->step > 0 ? IF_LE : IF_GE, next, stop, header, after);
    latch->successors.items[0]->arguments = arguments_with(counted, &latch->params, next);
    cursor->block = after;
    counted_resume(counted, arguments_with(counted, &latch->params, next));
}

// Returns whether it did anything.
static bool speed_up(CountedLoop *counted) {
    const FlowFunction *function = counted->function;
    if (function->has_vectors && !function->program->needs_fences && vectorise(counted))
        return true;
    counted_classify(counted, false);
    uint32_t trips = counted->size <= FOUR_AT_A_TIME ? 4 : counted->size <= TWO_AT_A_TIME ? 2 : 1;
    if (trips == 1 && counted->spared_checks * SIZE_PER_CHECK < counted->size)
        return false;
    unroll(counted, trips);
    return true;
}

// All are recognised first, since the analysis knows nothing of the new blocks.
void flow_add_fast_loops(FlowFunction *function) {
    if (function->loops.count == 0) // as the last analysis found
        return;
    flow_analyse(function);
    VEC(CountedLoop) found = {0};
    VEC_EACH (loop, &function->loops) {
        CountedLoop counted;
        if (counted_recognise(&counted, function, *loop))
            VEC_PUSH(function->arena, &found, counted);
    }
    bool has_changed = false;
    VEC_EACH (counted, &found)
        has_changed |= speed_up(counted);
    if (!has_changed)
        return;
    flow_tidy(function);
    flow_number_values(function);
    flow_remove_dead_code(function);
}
