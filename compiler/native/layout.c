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

typedef struct {
    const bool *circles;
    uint32_t *waiting; // by order: how many edges have yet to come from earlier hot blocks
    bool *is_placed;
} Layout;

static bool leaves_loop(const Layout *layout, const Block *block) {
    return block->loop && layout->circles[block->loop->header->order] &&
           !layout->circles[block->order];
}

static uint32_t *count_hot_edges(const FlowFunction *function) {
    uint32_t *counts = ARENA_ARRAY(function->arena, uint32_t, function->blocks.count);
    EACH_BLOCK (block, function) {
        if (block->is_cold || only_jumps(block))
            continue;
        for (uint32_t i = 0; i < block->successors.count; i++) {
            uint32_t target = layout_target(block, i)->order;
            counts[target] += target > block->order;
        }
    }
    return counts;
}

// Places a hot block, and gives the first of its successors that can now follow it, or NULL.
static Block *place(Layout *layout, const Block *block) {
    layout->is_placed[block->order] = true;
    Block *next = NULL;
    for (uint32_t i = 0; i < block->successors.count; i++) {
        Block *target = layout_target(block, i);
        if (target->order > block->order && --layout->waiting[target->order] == 0 &&
            !layout->is_placed[target->order] && !target->is_cold && target->loop == block->loop &&
            leaves_loop(layout, target) == leaves_loop(layout, block) &&
            (!next || target->order < next->order))
            next = target;
    }
    return next;
}

static void append_all(Arena *arena, BlockVec *blocks, BlockVec *more) {
    VEC_EACH (block, more)
        VEC_PUSH(arena, blocks, *block);
    more->count = 0;
}

BlockVec layout_blocks(const FlowFunction *function) {
    Arena *arena = function->arena;
    Layout layout = {find_circling(function), count_hot_edges(function),
                     ARENA_ARRAY(arena, bool, function->blocks.count)};
    BlockVec blocks = {0}, leaving = {0}, cold = {0};
    EACH_BLOCK (block, function) {
        if (only_jumps(block) || layout.is_placed[block->order])
            continue;
        if (block->is_cold) {
            VEC_PUSH(arena, &cold, block);
            continue;
        }
        if (leaving.count > 0 && block->loop != leaving.items[0]->loop)
            append_all(arena, &blocks, &leaving);
        BlockVec *list = leaves_loop(&layout, block) ? &leaving : &blocks;
        for (Block *next = block; next; next = place(&layout, next))
            VEC_PUSH(arena, list, next);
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
