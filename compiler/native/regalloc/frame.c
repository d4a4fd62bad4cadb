// The frame: its slots, and the paths on which it exists.
#include "compiler/native/regalloc/registers.h"

#include <stdlib.h>

typedef struct {
    uint32_t moment;
    const Inst *value;
} Release;

static int compare_releases(const void *left, const void *right) {
    const Release *a = left;
    const Release *b = right;
    if (a->moment != b->moment)
        return a->moment < b->moment ? -1 : 1;
    return (a->value->id > b->value->id) - (a->value->id < b->value->id);
}

static Release *sorted_releases(const Allocator *allocator) {
    const InstVec *users = &allocator->slot_users;
    Release *releases = ARENA_ARRAY(allocator->function->arena, Release, users->count);
    for (uint32_t i = 0; i < users->count; i++)
        releases[i] =
            (Release){registers_state(allocator, users->items[i])->last_moment, users->items[i]};
    qsort(releases, users->count, sizeof *releases, compare_releases);
    return releases;
}

static uint32_t new_slot(const FlowFunction *function, const Inst *value, uint32_t *words) {
    uint32_t slot = *words;
    *words += value->kind == KIND_FLOAT ? sizeof(double) / function->word_bytes : 1;
    return slot;
}

void frame_assign_slots(Allocator *allocator) {
    FlowFunction *function = allocator->function;
    EACH_BLOCK (block, function)
        if (block->handler)
            function->handler_count = MAX(function->handler_count, block->handler->depth + 1);
    function->c_argument_words += function->c_argument_words % 2; // keeps the records aligned
    uint32_t words = function->c_argument_words + 2 * function->handler_count;
    const Release *release = sorted_releases(allocator);
    IndexVec free_slots[CLASS_COUNT] = {{0}};
    VEC_EACH (user, &allocator->slot_users) {
        for (; release->moment < registers_state(allocator, *user)->first_moment; release++)
            VEC_PUSH(function->arena, &free_slots[register_class(release->value)],
                     release->value->slot);
        IndexVec *slots = &free_slots[register_class(*user)];
        (*user)->slot = slots->count > 0 ? VEC_POP(slots) : new_slot(function, *user, &words);
    }
    VEC_EACH (cell, &function->parked)
        (*cell)->slot = new_slot(function, *cell, &words);
    // With the return address above it, the frame keeps the stack aligned.
    uint32_t unit = allocator->target->stack_alignment / function->word_bytes;
    function->frame_words = (words + unit) / unit * unit - 1;
}

static bool uses_frame(const Inst *inst) {
    if (inst->op == FLOW_MOVE)
        return inst->move->from.location == IN_SLOT || inst->move->to.location == IN_SLOT;
    return flow_is(inst, CALLS) || inst->op == FLOW_C_LEAF || inst->op == FLOW_SET_C_ARGUMENT ||
           inst->op == FLOW_PUSH_HANDLER || inst->op == FLOW_NEW_CELL;
}

// NULL if there is none.
static Inst *first_frame_user(const Block *block) {
    EACH_INST (inst, block)
        if (uses_frame(inst))
            return inst;
    return NULL;
}

static bool enters_with_frame(const Allocator *allocator, const Block *block,
                              const bool *ends_with_frame) {
    if (block->predecessors.count == 1)
        return ends_with_frame[block->predecessors.items[0]->from->order];
    if (block->handler || (allocator->function->parked.count > 0 && block->order > 0))
        return true;
    VEC_EACH (live, &allocator->liveness.blocks[block->order].in)
        if (live->in_slot)
            return true;
    VEC_EACH (edge, &block->predecessors)
        if (!flow_goes_back(*edge) && ends_with_frame[(*edge)->from->order] &&
            (!(*edge)->from->is_cold || block->is_cold))
            return true;
    // A loop opens it once rather than on each trip, unless it may well be left before any call.
    return flow_heads_loop(block) && allocator->liveness.loops[block->loop->id].has_call &&
           (flow_loop_is_tight(block->loop) || first_frame_user(block));
}

static void insert_frame_op(FlowFunction *function, Op op, Inst *before) {
    flow_insert_before(before, flow_new_inst(function, op, KIND_NONE, NULL, 0));
}

void frame_place(Allocator *allocator) {
    FlowFunction *function = allocator->function;
    bool *ends_with_frame = ARENA_ARRAY(function->arena, bool, function->blocks.count);
    EACH_BLOCK (block, function) {
        block->enters_with_frame = enters_with_frame(allocator, block, ends_with_frame);
        Inst *user = block->enters_with_frame ? NULL : first_frame_user(block);
        if (user)
            insert_frame_op(function, FLOW_OPEN_FRAME, user);
        ends_with_frame[block->order] = block->enters_with_frame || user;
    }
    EACH_BLOCK (block, function) {
        Inst *last = block->last;
        bool is_open = ends_with_frame[block->order];
        bool must_be_open = is_open;
        if (last->op == FLOW_JUMP)
            must_be_open = flow_successor(block, 0)->enters_with_frame;
        else if (last->op == FLOW_RETURN || flow_is_tail_call(last))
            must_be_open = false;
        if (must_be_open != is_open)
            insert_frame_op(function, is_open ? FLOW_CLOSE_FRAME : FLOW_OPEN_FRAME, last);
    }
}
