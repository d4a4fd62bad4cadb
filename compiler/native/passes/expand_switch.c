// Switches: a test for each case if they are few, a jump table where they are dense, and a binary
// search elsewhere.
#include "compiler/native/passes/expand.h"
#include "compiler/native/passes/range.h"

enum {
    FEWEST_TABLE_RANGES = 5,
    MOST_ENTRIES_PER_RANGE = 12,
    SHORTEST_BYTE_TABLE = 32,
    MOST_EXCEPTIONS = 3
};

// The ranges cover all that the subject can be, and neighbours lead to different blocks.
typedef struct {
    Cursor *cursor;
    Inst *subject;
    bool is_tagged;
    const BlockVec *targets;
    VEC(SwitchCase) ranges;
} Switch;

static void add_range(Switch *plan, int64_t low, int64_t high, uint32_t successor) {
    if (low > high)
        return;
    if (plan->ranges.count > 0 &&
        plan->targets->items[VEC_LAST(&plan->ranges).successor] == plan->targets->items[successor])
        VEC_LAST(&plan->ranges).high = high;
    else
        VEC_PUSH(plan->cursor->function->arena, &plan->ranges, (SwitchCase){low, high, successor});
}

// Without a default, a gap cannot be met, and joins the case before it.
static void cover(Switch *plan, const SwitchCases *cases, Range possible) {
    uint32_t otherwise = plan->targets->count - 1;
    int64_t next = possible.low;
    VEC_EACH (range, &cases->ranges) {
        if (cases->has_default)
            add_range(plan, next, MIN(range->low - 1, possible.high), otherwise);
        else if (plan->ranges.count > 0)
            VEC_LAST(&plan->ranges).high = MIN(range->low - 1, possible.high);
        add_range(plan, MAX(range->low, possible.low), MIN(range->high, possible.high),
                  range->successor);
        next = MAX(range->high + 1, possible.low);
    }
    if (cases->has_default)
        add_range(plan, next, possible.high, otherwise);
}

static Inst *key(const Switch *plan, int64_t integer) {
    FlowFunction *function = plan->cursor->function;
    return plan->is_tagged ? flow_tagged(function, integer) : flow_constant(function, integer);
}

static Block *new_block(const Switch *plan) {
    return flow_new_block(plan->cursor->function, plan->cursor->block->handler);
}

static Block *target_of(const Switch *plan, const SwitchCase *range) {
    return plan->targets->items[range->successor];
}

static bool is_dense(const SwitchCase *first, const SwitchCase *last) {
    uint64_t count = (uint64_t)(last - first) + 1;
    return last - first + 1 >= FEWEST_TABLE_RANGES &&
           (uint64_t)last->high - (uint64_t)first->low < count * MOST_ENTRIES_PER_RANGE &&
           first->low > -(1 << 24) && last->high < 1 << 24;
}

// A long table with few successors is read in two steps, the first through a table of bytes.
static void compress_table(const Switch *plan, Inst *jump, int64_t lowest) {
    Cursor *cursor = plan->cursor;
    uint32_t successors = cursor->block->successors.count;
    if (jump->table->count < SHORTEST_BYTE_TABLE || jump->table->count < 3 * successors ||
        successors > UINT8_MAX)
        return;
    Buffer bytes = {0};
    VEC_EACH (successor, jump->table)
        buffer_add_char(&bytes, (char)*successor);
    Symbol *symbol = program_byte_table(cursor->function->program, &bytes);
    buffer_free(&bytes);
    flow_remove(jump);
    Inst *index = plan->is_tagged ? fold_untag(cursor, plan->subject) : plan->subject;
    Address entry = {flow_symbol(cursor->function, symbol), index, 0, -lowest};
    jump->operands[0] = fold_load(cursor, entry, CELL_UINT8, MEMORY_FIXED, KIND_WORD);
    jump->number = jump->scale = 0;
    jump->table->count = successors;
    for (uint32_t i = 0; i < successors; i++)
        jump->table->items[i] = i;
    flow_append(cursor->block, jump);
}

static void emit_table(const Switch *plan, const SwitchCase *first, const SwitchCase *last) {
    Cursor *cursor = plan->cursor;
    Arena *arena = cursor->function->arena;
    Inst *jump = FLOW_EMIT(cursor, FLOW_TABLE, KIND_NONE, plan->subject);
    jump->number = key(plan, first->low)->number;
    jump->scale = plan->is_tagged;
    jump->table = ARENA_NEW(arena, IndexVec);
    Map edges = {0};
    for (const SwitchCase *range = first; range <= last; range++) {
        uint32_t *index = map_get(&edges, target_of(plan, range));
        if (!index) {
            index = arena_copy(arena, &cursor->block->successors.count, sizeof *index);
            map_put(arena, &edges, target_of(plan, range), index);
            flow_add_edge(cursor->function, cursor->block, target_of(plan, range));
        }
        for (int64_t integer = range->low; integer <= range->high; integer++)
            VEC_PUSH(arena, jump->table, *index);
    }
    compress_table(plan, jump, first->low);
}

static Comparison lies_in(const Switch *plan, int64_t low, int64_t high) {
    if (low == high)
        return (Comparison){IF_EQ, plan->subject, key(plan, low)};
    Inst *start = key(plan, low);
    return (Comparison){IF_NOT_ABOVE, fold_sub(plan->cursor, plan->subject, start),
                        fold_sub(plan->cursor, key(plan, high), start)};
}

// The block that all but a few of the ranges lead to, of which the first or the second and at
// least one more; or NULL.
static Block *usual_target(const Switch *plan, const SwitchCase *first, const SwitchCase *last) {
    for (const SwitchCase *usual = first; usual <= first + 1; usual++) {
        ptrdiff_t exceptions = 0;
        for (const SwitchCase *range = first; range <= last && exceptions <= MOST_EXCEPTIONS;
             range++)
            exceptions += target_of(plan, range) != target_of(plan, usual);
        if (exceptions <= MOST_EXCEPTIONS && exceptions < last - first)
            return target_of(plan, usual);
    }
    return NULL;
}

// Tests that seldom hold are easier to predict than those of a search, which split the usual case.
static void test_exceptions(const Switch *plan, const SwitchCase *first, const SwitchCase *last,
                            Block *usual) {
    for (const SwitchCase *range = first; range <= last; range++) {
        if (target_of(plan, range) == usual)
            continue;
        Comparison is_other = lies_in(plan, range->low, range->high);
        is_other.condition = flow_opposite(is_other.condition);
        Block *next = new_block(plan);
        fold_branch(plan->cursor, is_other, next, target_of(plan, range));
        plan->cursor->block = next;
    }
    flow_emit_jump(plan->cursor, usual, NULL);
}

static void dispatch(const Switch *plan, const SwitchCase *first, const SwitchCase *last) {
    Cursor *cursor = plan->cursor;
    if (first == last) {
        flow_emit_jump(cursor, target_of(plan, first), NULL);
        return;
    }
    Block *usual = usual_target(plan, first, last);
    if (usual) {
        test_exceptions(plan, first, last, usual);
        return;
    }
    if (is_dense(first, last)) {
        emit_table(plan, first, last);
        return;
    }
    Block *near = new_block(plan);
    if (target_of(plan, first) == target_of(plan, last) && is_dense(first + 1, last - 1)) {
        fold_branch(cursor, lies_in(plan, first[1].low, last[-1].high), near,
                    target_of(plan, first));
        cursor->block = near;
        dispatch(plan, first + 1, last - 1);
        return;
    }
    const SwitchCase *middle = first + (last - first + 1) / 2;
    if (is_dense(first + 1, last) || is_dense(first + 1, last - 1))
        middle = first + 1;
    else if (is_dense(first, last - 1))
        middle = last;
    Block *far = new_block(plan);
    // Equality tells later tests of the same subject more than order does.
    Comparison is_near = {IF_LT, plan->subject, key(plan, middle->low)};
    if (middle == first + 1 && first->low == first->high)
        is_near = lies_in(plan, first->low, first->low);
    fold_branch(cursor, is_near, near, far);
    cursor->block = near;
    dispatch(plan, first, middle - 1);
    cursor->block = far;
    dispatch(plan, middle, last);
}

void expand_switch(Cursor *cursor, const Inst *inst, const BlockVec *targets) {
    Switch plan = {cursor, inst->operands[0], true, targets, {0}};
    Range tagged = range_of(cursor->function, plan.subject);
    Inst *untagged = fold_untag(cursor, plan.subject);
    if (untagged->op != FLOW_UNTAG && untagged->id < plan.subject->id) {
        plan.subject = untagged;
        plan.is_tagged = false;
    }
    cover(&plan, inst->cases, (Range){tagged.low >> 1, tagged.high >> 1});
    if (plan.ranges.count == 0)
        flow_emit(cursor, FLOW_UNREACHABLE, KIND_NONE, NULL, 0);
    else
        dispatch(&plan, plan.ranges.items, &VEC_LAST(&plan.ranges));
}
