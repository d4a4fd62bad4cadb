// Block order, dominators, loops and cold blocks.
#include "compiler/flow/flow.h"

typedef struct {
    FlowFunction *function;
    bool *seen;
    bool knows_loops;
} Search;

// What the search visits first comes last in the order: so the exits of a loop follow its body,
// and a first successor follows its block.
static void search_from(Search *search, Block *block) {
    search->seen[block->id] = true;
    block->predecessors.count = 0;
    const Loop *loop =
        search->knows_loops && block->last->op != FLOW_PUSH_HANDLER ? block->loop : NULL;
    for (uint32_t i = block->successors.count; loop && i-- > 0;) {
        Block *next = flow_successor(block, i);
        if (!search->seen[next->id] && !flow_loop_has(loop, next))
            search_from(search, next);
    }
    for (uint32_t i = block->successors.count; i-- > 0;)
        if (!search->seen[flow_successor(block, i)->id])
            search_from(search, flow_successor(block, i));
    VEC_PUSH(search->function->arena, &search->function->blocks, block);
}

static void order_blocks(FlowFunction *function, bool knows_loops) {
    Search search = {function, ARENA_ARRAY(function->arena, bool, function->block_count),
                     knows_loops};
    BlockVec *blocks = &function->blocks;
    blocks->count = 0;
    search_from(&search, function->entry);
    for (uint32_t low = 0, high = blocks->count - 1; low < high; low++, high--) {
        Block *swapped = blocks->items[low];
        blocks->items[low] = blocks->items[high];
        blocks->items[high] = swapped;
    }
    uint32_t order = 0;
    EACH_BLOCK (block, function) {
        block->order = order++;
        VEC_EACH (edge, &block->successors)
            VEC_PUSH(function->arena, &(*edge)->to->predecessors, *edge);
    }
}

void flow_order(FlowFunction *function) {
    order_blocks(function, false);
}

static Block *common_dominator(Block *a, Block *b) {
    while (a != b) {
        if (a->order > b->order)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

// The latest predecessors go first, which keeps a long chain of tests with one exit linear.
static bool refine_dominator(Block *block) {
    Block *dominator = NULL;
    for (uint32_t i = block->predecessors.count; i-- > 0;) {
        Block *from = block->predecessors.items[i]->from;
        if (from->dominator || from->order == 0)
            dominator = dominator ? common_dominator(dominator, from) : from;
    }
    bool changed = dominator != block->dominator;
    block->dominator = dominator;
    return changed;
}

static void find_dominators(FlowFunction *function, bool has_cycles) {
    BlockVec *blocks = &function->blocks;
    for (bool changed = true; changed; changed &= has_cycles) {
        changed = false;
        for (uint32_t i = 1; i < blocks->count; i++)
            changed |= refine_dominator(blocks->items[i]);
    }
    // `tree_end` first holds the size of the subtree, then the next start to hand out.
    for (uint32_t i = blocks->count; i-- > 1;)
        blocks->items[i]->dominator->tree_end += blocks->items[i]->tree_end;
    EACH_BLOCK (block, function) {
        uint32_t size = block->tree_end;
        block->tree_start = block->dominator ? block->dominator->tree_end : 0;
        block->tree_end = block->tree_start + 1;
        if (block->dominator)
            block->dominator->tree_end += size;
    }
}

// Walks back from the latches. A block that is already in a loop stands for that whole loop.
static void gather_loop(FlowFunction *function, Loop *loop, BlockVec *pending) {
    while (pending->count > 0) {
        Block *block = VEC_POP(pending);
        Loop *inner = block->loop;
        while (inner && inner->outer)
            inner = inner->outer;
        if (inner == loop)
            continue;
        if (inner) {
            inner->outer = loop;
            loop->has_inner = true;
            block = inner->header;
        } else {
            block->loop = loop;
        }
        VEC_EACH (edge, &block->predecessors)
            VEC_PUSH(function->arena, pending, (*edge)->from);
    }
}

// A cycle that has several entries is no loop.
static void find_loops(FlowFunction *function) {
    BlockVec pending = {0};
    for (uint32_t i = function->blocks.count; i-- > 0;) {
        Block *header = function->blocks.items[i];
        VEC_EACH (edge, &header->predecessors)
            if (flow_dominates(header, (*edge)->from))
                VEC_PUSH(function->arena, &pending, (*edge)->from);
        if (pending.count == 0)
            continue;
        header->loop = ARENA_NEW(function->arena, Loop);
        *header->loop = (Loop){.header = header, .id = function->loops.count};
        VEC_PUSH(function->arena, &function->loops, header->loop);
        gather_loop(function, header->loop, &pending);
    }
    for (uint32_t i = function->loops.count; i-- > 0;) {
        Loop *loop = function->loops.items[i];
        loop->depth = loop->outer ? loop->outer->depth + 1 : 1;
    }
}

bool flow_loop_has(const Loop *loop, const Block *block) {
    const Loop *around = block->loop;
    while (around && around->depth > loop->depth)
        around = around->outer;
    return around == loop;
}

static bool leads_only_to_cold(const Block *block) {
    if (block->last->op == FLOW_RAISE || block->last->op == FLOW_UNREACHABLE)
        return true;
    VEC_EACH (edge, &block->successors)
        if (!(*edge)->to->is_cold || flow_goes_back(*edge))
            return false;
    return block->successors.count > 0;
}

static bool follows_only_cold(const Block *block) {
    VEC_EACH (edge, &block->predecessors)
        if (!(*edge)->from->is_cold && !flow_goes_back(*edge))
            return false;
    return block->predecessors.count > 0;
}

static void find_cold_blocks(FlowFunction *function) {
    for (uint32_t i = function->blocks.count; i-- > 1;)
        function->blocks.items[i]->is_cold |= leads_only_to_cold(function->blocks.items[i]);
    function->entry->is_cold = false;
    EACH_BLOCK (block, function)
        block->is_cold |= follows_only_cold(block);
}

static void count_exits(FlowFunction *function) {
    EACH_BLOCK (block, function)
        VEC_EACH (edge, &block->successors)
            if (block->loop && !(*edge)->to->is_cold && !flow_loop_has(block->loop, (*edge)->to))
                block->loop->exit_count++;
}

void flow_analyse(FlowFunction *function) {
    order_blocks(function, false);
    bool has_cycles = false;
    EACH_BLOCK (block, function) {
        block->dominator = NULL;
        block->loop = NULL;
        block->tree_end = 1;
        VEC_EACH (edge, &block->successors)
            has_cycles |= flow_goes_back(*edge);
    }
    find_dominators(function, has_cycles);
    find_cold_blocks(function);
    function->loops.count = 0;
    if (has_cycles) {
        find_loops(function);
        count_exits(function);
        order_blocks(function, true);
    }
}
