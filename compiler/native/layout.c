#include "compiler/native/layout.h"

enum { LONGEST_COPIED_HEADER = 5, LONGEST_COPIED_RETURN = 4 };

// Every cycle has a poll or an access in it, so a chain of these ends.
static bool only_jumps(const Block *block) {
    return block->first->op == FLOW_JUMP && block->order > 0;
}

// By order, the blocks from which a jump back can be reached by a path that is not cold.
static const bool *find_circling(const FlowFunction *function) {
    bool *circles = ARENA_ARRAY(function->arena, bool, function->blocks.count);
    for (uint32_t order = function->blocks.count; order-- > 0;) {
        const Block *block = function->blocks.items[order];
        VEC_EACH (edge, &block->successors)
            if (block->loop && !block->is_cold && flow_loop_has(block->loop, (*edge)->to))
                circles[order] |= flow_goes_back(*edge) || circles[(*edge)->to->order];
    }
    return circles;
}

static void append_all(Arena *arena, BlockVec *blocks, BlockVec *more) {
    VEC_EACH (block, more)
        VEC_PUSH(arena, blocks, *block);
    more->count = 0;
}

BlockVec layout_blocks(const FlowFunction *function) {
    Arena *arena = function->arena;
    const bool *circles = find_circling(function);
    BlockVec blocks = {0}, leaving = {0}, cold = {0};
    EACH_BLOCK (block, function) {
        if (only_jumps(block))
            continue;
        if (leaving.count > 0 && !block->is_cold && block->loop != leaving.items[0]->loop)
            append_all(arena, &blocks, &leaving);
        bool leaves = block->loop && circles[block->loop->header->order] && !circles[block->order];
        BlockVec *list = block->is_cold ? &cold : leaves ? &leaving : &blocks;
        VEC_PUSH(arena, list, block);
    }
    append_all(arena, &blocks, &leaving);
    append_all(arena, &blocks, &cold);
    return blocks;
}

Block *layout_target(const Block *block, uint32_t index) {
    Block *target = flow_successor(block, index);
    while (only_jumps(target))
        target = flow_successor(target, 0);
    return target;
}

static bool is_short(const Block *block, uint32_t longest, unsigned barred_traits) {
    uint32_t count = 0;
    EACH_INST (inst, block)
        if (flow_is(inst, barred_traits) || ++count > longest)
            return false;
    return true;
}

bool layout_copies(const Block *from, const Block *target) {
    Op end = target->last->op;
    if (from->is_cold)
        return false;
    if (end == FLOW_RETURN)
        return is_short(target, LONGEST_COPIED_RETURN, SAFE_POINT);
    return flow_heads_loop(target) && from->order > target->order &&
           (end == FLOW_BRANCH || end == FLOW_TABLE) &&
           is_short(target, LONGEST_COPIED_HEADER, CALLS);
}
