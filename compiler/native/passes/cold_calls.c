// In `if full then grow table; ...`, a callee that is marked [@inline never] was most likely marked
// because it seldom runs. Its block becomes cold, so the usual path runs straight and keeps its
// registers.
#include "compiler/flow/program.h"
#include "compiler/native/passes/passes.h"

static bool calls_never_inlined(const Block *block) {
    EACH_INST (inst, block)
        if (inst->op == FLOW_CALL && inst->routine->source &&
            inst->routine->source->inlining == INLINE_NEVER)
            return true;
    return false;
}

// Whether a branch chooses between running the block and skipping it.
static bool is_detour(const Block *block) {
    if (block->predecessors.count != 1 || block->last->op != FLOW_JUMP)
        return false;
    const Block *fork = block->predecessors.items[0]->from;
    return fork->last->op == FLOW_BRANCH &&
           flow_successor(fork, flow_successor(fork, 0) == block) == flow_successor(block, 0);
}

void flow_find_cold_calls(FlowFunction *function) {
    EACH_BLOCK (block, function)
        block->is_cold |= is_detour(block) && calls_never_inlined(block);
}
