// Which values are live at the ends of each block, and how far off their next uses are.
#include "compiler/flow/liveness.h"

typedef struct {
    FlowFunction *function;
    Liveness result;
    LiveVec set;
    uint32_t *places; // by id: one more than the index in `set`, or 0
    uint32_t counts[CLASS_COUNT];
} Analysis;

static void add_use(Analysis *analysis, Inst *value, int64_t distance) {
    if (flow_is(value, FLOATING) || value->is_parked)
        return;
    uint32_t *place = &analysis->places[value->id];
    if (*place == 0) {
        VEC_PUSH(analysis->function->arena, &analysis->set, (Live){value, NEVER, NOWHERE, false});
        *place = analysis->set.count;
        analysis->counts[register_class(value)]++;
    }
    Live *live = &analysis->set.items[*place - 1];
    live->distance = MIN(live->distance, distance);
}

static void remove_value(Analysis *analysis, const Inst *value) {
    uint32_t place = analysis->places[value->id];
    if (place == 0)
        return;
    Live last = VEC_POP(&analysis->set);
    analysis->set.items[place - 1] = last;
    analysis->places[last.value->id] = place;
    analysis->places[value->id] = 0;
    analysis->counts[register_class(value)]--;
}

static void save_set(Analysis *analysis, LiveVec *saved, int64_t origin) {
    if (saved->count != analysis->set.count)
        VEC_ALLOC(analysis->function->arena, saved, analysis->set.count);
    for (uint32_t i = 0; i < saved->count; i++) {
        saved->items[i] = analysis->set.items[i];
        saved->items[i].distance -= origin;
    }
}

static int64_t edge_length(const Analysis *analysis, const Edge *edge) {
    const Loop *loop = edge->from->loop;
    bool leaves_loop = loop && !flow_loop_has(loop, edge->to) &&
                       (flow_loop_is_tight(loop) || !analysis->result.loops[loop->id].has_call);
    bool turns_cold = edge->to->is_cold && !edge->from->is_cold;
    return leaves_loop || turns_cold || edge->to->first->op == FLOW_CATCH ? FAR : 0;
}

static void gather_successors(Analysis *analysis, const Block *block) {
    const BlockLiveness *blocks = analysis->result.blocks;
    VEC_EACH (edge, &block->successors) {
        int64_t length = edge_length(analysis, *edge);
        VEC_EACH (live, &blocks[(*edge)->to->order].in)
            add_use(analysis, liveness_source(*edge, live->value), live->distance + length);
    }
    if (block->handler)
        VEC_EACH (live, &blocks[block->handler->block->order].in)
            add_use(analysis, live->value, live->distance + 2 * FAR);
}

// Distances count from the block's end here, so those inside it are negative. Gives whether the
// set at the start has grown.
static bool analyse_block(Analysis *analysis, const Block *block) {
    BlockLiveness *liveness = &analysis->result.blocks[block->order];
    LoopUsage *usage =
        block->loop && !block->is_cold ? &analysis->result.loops[block->loop->id] : NULL;
    gather_successors(analysis, block);
    save_set(analysis, &liveness->out, 0);
    int64_t position = 0;
    for (const Inst *inst = block->last; inst; inst = inst->previous) {
        position -= flow_is(inst, CALLS) ? FAR : 1;
        remove_value(analysis, inst);
        for (uint32_t i = 0; i < inst->count; i++)
            add_use(analysis, inst->operands[i], position);
        for (unsigned class = 0; usage && class < CLASS_COUNT; class ++)
            usage->pressure[class] = MAX(usage->pressure[class], analysis->counts[class]);
    }
    bool has_grown = analysis->set.count != liveness->in.count;
    save_set(analysis, &liveness->in, position);
    while (analysis->set.count > 0)
        remove_value(analysis, VEC_LAST(&analysis->set).value);
    return has_grown;
}

static bool has_call(const Block *block) {
    EACH_INST (inst, block)
        if (flow_is(inst, CALLS))
            return true;
    return false;
}

static void find_calls(const FlowFunction *function, LoopUsage *loops) {
    // For each block, the earliest one from whose start its end can be reached without a call.
    uint32_t *quiet_from = ARENA_ARRAY(function->arena, uint32_t, function->blocks.count);
    VEC_EACH (loop, &function->loops)
        loops[(*loop)->id].always_calls = true;
    EACH_BLOCK (block, function) {
        uint32_t earliest = block->order;
        VEC_EACH (edge, &block->predecessors)
            if (!flow_goes_back(*edge))
                earliest = MIN(earliest, quiet_from[(*edge)->from->order]);
        bool calls = has_call(block);
        earliest = quiet_from[block->order] = calls ? UINT32_MAX : earliest;
        for (const Loop *loop = block->loop; loop && calls && !block->is_cold; loop = loop->outer)
            loops[loop->id].has_call = true;
        VEC_EACH (edge, &block->successors)
            if (flow_goes_back(*edge) && flow_heads_loop((*edge)->to) &&
                earliest <= (*edge)->to->order)
                loops[(*edge)->to->loop->id].always_calls = false;
    }
}

Liveness liveness_analyse(FlowFunction *function) {
    Analysis analysis = {
        .function = function,
        .result.blocks = ARENA_ARRAY(function->arena, BlockLiveness, function->blocks.count),
        .result.loops = ARENA_ARRAY(function->arena, LoopUsage, function->loops.count),
        .places = ARENA_ARRAY(function->arena, uint32_t, function->inst_count),
    };
    if (function->loops.count > 0)
        find_calls(function, analysis.result.loops);
    bool has_cycles = false;
    EACH_BLOCK (block, function) {
        for (uint32_t i = 0; i < block->params.count; i++)
            block->params.items[i]->number = i;
        VEC_EACH (edge, &block->successors)
            has_cycles |= flow_goes_back(*edge);
    }
    for (bool changed = true; changed; changed &= has_cycles) {
        changed = false;
        for (uint32_t i = function->blocks.count; i-- > 0;)
            changed |= analyse_block(&analysis, function->blocks.items[i]);
    }
    return analysis.result;
}
