#include "compiler/native/layout.h"

enum { LONGEST_COPIED_HEADER = 5 };

// Every cycle has a poll or an access in it, so a chain of these ends.
static bool only_jumps(const Block *block) {
    return block->first->op == FLOW_JUMP && block->order > 0;
}

BlockVec layout_blocks(const FlowFunction *function) {
    BlockVec blocks = {0};
    for (unsigned round = 0; round < 2; round++)
        EACH_BLOCK (block, function)
            if (block->is_cold == (round == 1) && !only_jumps(block))
                VEC_PUSH(function->arena, &blocks, block);
    return blocks;
}

Block *layout_target(const Block *block, uint32_t index) {
    Block *target = flow_successor(block, index);
    while (only_jumps(target))
        target = flow_successor(target, 0);
    return target;
}

bool layout_copies_header(const Block *from, const Block *header) {
    if (!flow_heads_loop(header) || from->order <= header->order || from->is_cold ||
        (header->last->op != FLOW_BRANCH && header->last->op != FLOW_TABLE))
        return false;
    uint32_t count = 0;
    EACH_INST (inst, header)
        if (flow_is(inst, CALLS) || ++count > LONGEST_COPIED_HEADER)
            return false;
    return true;
}
