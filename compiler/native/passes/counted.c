#include "compiler/native/passes/counted.h"

#include "compiler/native/passes/aliasing.h"

#include <stdlib.h>

// The faster loop moves its counter by less than a word's range over 2^SPARE_BITS, and an index
// moves at most LARGEST_FACTOR times as fast. So an index that is in bounds at both ends has not
// wrapped round in between.
enum { SPARE_BITS = 9, LARGEST_FACTOR = 64 };

enum { LARGEST_STEP = 64, DEEPEST_INDEX = 6, MOST_INSTS = 250, MOST_OPERANDS = 4 };

// ---- The shape of the loop

static bool is_inside(const CountedLoop *counted, const Inst *inst) {
    return inst->block && flow_loop_has(counted->loop, inst->block);
}

static bool can_copy(const Inst *inst) {
    return flow_is(inst, PURE) || inst->op == FLOW_STORE || inst->op == FLOW_WRITE_FIELD ||
           inst->op == FLOW_CHECK || inst->op == FLOW_JUMP || inst->op == FLOW_BRANCH ||
           inst->op == FLOW_GET_CELL || inst->op == FLOW_SET_CELL;
}

// Gives the one edge that leaves the loop, or NULL.
static const Edge *gather_blocks(CountedLoop *counted) {
    FlowFunction *function = counted->function;
    const Edge *exit = NULL;
    uint32_t size = 0;
    for (uint32_t i = counted->loop->header->order;
         i < function->blocks.count && function->blocks.items[i]->loop == counted->loop; i++) {
        Block *block = function->blocks.items[i];
        VEC_PUSH(function->arena, &counted->blocks, block);
        EACH_INST (inst, block)
            if (!can_copy(inst) || ++size > MOST_INSTS)
                return NULL;
        VEC_EACH (edge, &block->successors) {
            bool leaves = (*edge)->to->loop != counted->loop;
            if (leaves ? exit != NULL : flow_goes_back(*edge) && *edge != counted->back)
                return NULL;
            exit = leaves ? *edge : exit;
        }
    }
    return VEC_LAST(&counted->blocks) == counted->back->from ? exit : NULL;
}

static bool runs_on_every_trip(const CountedLoop *counted, const Block *block) {
    return flow_dominates(block, counted->back->from);
}

// Whether the loop goes on at least while `tested` is strictly short of `limit`.
static bool find_counter(CountedLoop *counted, Condition goes_on, Inst *tested, Inst *limit) {
    const InstVec *params = &counted->loop->header->params;
    bool has_lead = fold_matches(tested, FLOW_ADD);
    counted->lead = has_lead ? tested->operands[1]->number : 0;
    counted->counter = has_lead ? tested->operands[0] : tested;
    counted->limit = limit;
    for (counted->position = 0; counted->position < params->count; counted->position++)
        if (params->items[counted->position] == counted->counter)
            break;
    if (counted->position == params->count || is_inside(counted, limit))
        return false;
    const Inst *next = counted->back->arguments.items[counted->position];
    if (!fold_matches(next, FLOW_ADD) || next->operands[0] != counted->counter)
        return false;
    int64_t step = counted->step = next->operands[1]->number;
    counted->first = counted->entry->arguments.items[counted->position];
    goes_on = step > 0 ? goes_on : flow_mirror(goes_on);
    return (goes_on == IF_LT || goes_on == IF_LE || goes_on == IF_NE) && step >= -LARGEST_STEP &&
           step <= LARGEST_STEP && (counted->lead == 0 || counted->lead == step);
}

bool counted_recognise(CountedLoop *counted, FlowFunction *function, const Loop *loop) {
    const EdgeVec *ways_in = &loop->header->predecessors;
    if (loop->has_inner || loop->header->is_cold || ways_in->count != 2)
        return false;
    *counted = (CountedLoop){function, loop, .entry = ways_in->items[0], .back = ways_in->items[1]};
    counted->initial = counted->entry->arguments;
    const Edge *exit = flow_goes_back(counted->entry) ? NULL : gather_blocks(counted);
    if (!exit || exit->from->last->op != FLOW_BRANCH || !runs_on_every_trip(counted, exit->from))
        return false;
    const Inst *test = exit->from->last;
    bool goes_on_if_true = exit == exit->from->successors.items[1];
    Condition goes_on = goes_on_if_true ? test->condition : flow_opposite(test->condition);
    counted->onward = exit->from->successors.items[goes_on_if_true ? 0 : 1];
    return find_counter(counted, goes_on, test->operands[0], test->operands[1]) ||
           find_counter(counted, flow_mirror(goes_on), test->operands[1], test->operands[0]);
}

// ---- Trends

Trend *counted_trend(const CountedLoop *counted, const Inst *inst) {
    Trend *trend = map_get(&counted->trends, inst);
    if (trend)
        return trend;
    trend = ARENA_NEW(counted->function->arena, Trend);
    if (!is_inside(counted, inst))
        *trend = (Trend){TREND_FIXED, .ahead = (Inst *)inst};
    return trend;
}

static Trend linear_trend(const CountedLoop *counted, const Inst *inst) {
    const Trend *a = counted_trend(counted, inst->operands[0]);
    const Trend *b = counted_trend(counted, inst->operands[inst->count - 1]);
    if (a->kind == TREND_VARIES || a->kind == TREND_UNTAGGED || b->kind == TREND_VARIES ||
        b->kind == TREND_UNTAGGED)
        return (Trend){TREND_VARIES};
    if (inst->op == FLOW_UNTAG && a->stride % 2 == 0)
        return (Trend){TREND_UNTAGGED, a->stride / 2,
                       .is_index = inst->operands[0] == counted->counter};
    int64_t factor = inst->operands[inst->count - 1]->number, stride = 0;
    if (inst->op == FLOW_ADD || inst->op == FLOW_SUB)
        stride = inst->op == FLOW_ADD ? a->stride + b->stride : a->stride - b->stride;
    else if (fold_matches(inst, FLOW_MUL) && factor >= -LARGEST_FACTOR && factor <= LARGEST_FACTOR)
        stride = a->stride * factor;
    else if (fold_matches(inst, FLOW_SHIFT_LEFT) && factor < SPARE_BITS)
        stride = a->stride * (1 << factor);
    bool is_slow = llabs(stride) <= LARGEST_FACTOR * llabs(counted->step);
    uint32_t depth = MAX(a->depth, b->depth) + 1;
    bool is_linear = stride != 0 && is_slow && depth <= DEEPEST_INDEX;
    return (Trend){is_linear ? TREND_LINEAR : TREND_VARIES, stride, depth};
}

typedef struct {
    CountedLoop *counted;
    RegionSet writes;
    bool is_hopeful;
    bool may_load; // no check that stays in the loop may be what guards a fixed load
} Classifier;

static bool has_fixed_operands(const CountedLoop *counted, const Inst *inst) {
    for (uint32_t i = 0; i < inst->count; i++)
        if (counted_trend(counted, inst->operands[i])->kind != TREND_FIXED)
            return false;
    return true;
}

// Whether a length is read from a block that differs from trip to trip.
static bool is_of_varying_block(const CountedLoop *counted, const Inst *length) {
    while (length->op != FLOW_LOAD && flow_is(length, PURE) && is_inside(counted, length))
        length = length->operands[0];
    return length->op == FLOW_LOAD &&
           counted_trend(counted, length->operands[0])->kind != TREND_FIXED;
}

static Trend classify_check(Classifier *classifier, const Inst *check) {
    CountedLoop *counted = classifier->counted;
    TrendKind index = counted_trend(counted, check->operands[0])->kind;
    if (index != TREND_VARIES && counted_trend(counted, check->operands[1])->kind == TREND_FIXED) {
        counted->spared_checks++;
        return (Trend){index == TREND_FIXED ? TREND_FIXED : TREND_LINEAR};
    }
    classifier->may_load &=
        index != TREND_FIXED || is_of_varying_block(counted, check->operands[1]);
    counted->kept_checks++;
    return (Trend){TREND_VARIES};
}

static Trend classify_pure(Classifier *classifier, Inst *inst) {
    CountedLoop *counted = classifier->counted;
    if (!has_fixed_operands(counted, inst))
        return linear_trend(counted, inst);
    if (!flow_is(inst, GUARDED))
        return (Trend){TREND_FIXED};
    bool is_written = classifier->writes >> memory_region(counted->function, inst) & 1;
    if (!classifier->may_load || !runs_on_every_trip(counted, inst->block) ||
        (is_written && !classifier->is_hopeful))
        return (Trend){TREND_VARIES};
    if (is_written)
        VEC_PUSH(counted->function->arena, &counted->doubtful_loads, inst);
    return (Trend){TREND_FIXED};
}

static void set_trend(CountedLoop *counted, const Inst *inst, Trend trend) {
    Arena *arena = counted->function->arena;
    map_put(arena, &counted->trends, inst, arena_copy(arena, &trend, sizeof trend));
}

void counted_classify(CountedLoop *counted, bool is_hopeful) {
    Classifier classifier = {counted, .is_hopeful = is_hopeful, .may_load = true};
    VEC_EACH (block, &counted->blocks)
        EACH_INST (inst, *block)
            classifier.writes |= memory_writes(counted->function, inst);
    counted->trends = (Map){0};
    counted->doubtful_loads = (InstVec){0};
    counted->size = counted->spared_checks = counted->kept_checks = 0;
    set_trend(counted, counted->counter, (Trend){TREND_LINEAR, counted->step});
    VEC_EACH (block, &counted->blocks) {
        EACH_INST (inst, *block) {
            Trend trend = inst->op == FLOW_CHECK ? classify_check(&classifier, inst)
                          : flow_is(inst, PURE)  ? classify_pure(&classifier, inst)
                                                 : (Trend){TREND_VARIES};
            set_trend(counted, inst, trend);
            counted->size += trend.kind == TREND_VARIES && inst->op != FLOW_JUMP;
            if (inst->has_index && runs_on_every_trip(counted, *block))
                counted_trend(counted, inst->operands[1])->is_index = true;
        }
    }
}

// ---- The code in front

static Inst *copy_access(Cursor *cursor, const Inst *inst, Inst **operands) {
    Address address = {operands[0], inst->has_index ? operands[1] : NULL, inst->scale,
                       inst->number};
    if (inst->op == FLOW_LOAD)
        return fold_load(cursor, address, inst->cell, inst->memory, inst->kind);
    fold_store(cursor, inst->op, address, inst->cell, inst->memory, operands[inst->count - 1]);
    return NULL;
}

Inst *counted_copy(Cursor *cursor, const Inst *inst, Inst **operands) {
    cursor->place = inst->place;
    if (inst->op == FLOW_LOAD || inst->op == FLOW_STORE || inst->op == FLOW_WRITE_FIELD)
        return copy_access(cursor, inst, operands);
    if (inst->op == FLOW_ADD || (inst->op == FLOW_SUB && inst->number == 0))
        return (inst->op == FLOW_ADD ? fold_add : fold_sub)(cursor, operands[0], operands[1]);
    if (inst->op == FLOW_MUL)
        return fold_mul(cursor, operands[0], operands[1]);
    if (inst->op == FLOW_UNTAG)
        return fold_untag(cursor, operands[0]);
    if (fold_matches(inst, FLOW_SHIFT_LEFT))
        return fold_shift(cursor, inst->op, operands[0], operands[1]);
    Inst *copy = flow_emit(cursor, inst->op, inst->kind, operands, inst->count);
    copy->number = inst->number;
    copy->condition = inst->condition;
    copy->cell = inst->cell;
    copy->is_tagged = inst->is_tagged;
    return copy;
}

Inst *counted_value_at(CountedLoop *counted, Inst *inst, Inst *at) {
    Inst *known = inst == counted->counter ? at : counted_trend(counted, inst)->ahead;
    if (known)
        return known;
    Inst *operands[MOST_OPERANDS];
    ASSERT(inst->count <= MOST_OPERANDS);
    for (uint32_t i = 0; i < inst->count; i++)
        operands[i] = counted_value_at(counted, inst->operands[i], at);
    return counted_copy(&counted->cursor, inst, operands);
}

void counted_require(CountedLoop *counted, Condition condition, Inst *a, Inst *b) {
    Block *next = flow_new_block(counted->function, counted->loop->header->handler);
    fold_branch(&counted->cursor, (Comparison){condition, a, b}, next, counted->give_up);
    counted->cursor.block = next;
}

static void require_trips(CountedLoop *counted, uint32_t least_trips) {
    Cursor *cursor = &counted->cursor;
    FlowFunction *function = counted->function;
    Inst *low = counted->step > 0 ? counted->first : counted->limit;
    Inst *high = counted->step > 0 ? counted->limit : counted->first;
    int64_t stride = llabs(counted->step), lead = llabs(counted->lead);
    int64_t longest = INT64_C(1) << (8 * function->word_bytes - SPARE_BITS);
    counted->reach = fold_offset(cursor, fold_sub(cursor, high, low), -lead);
    counted_require(counted, IF_GE, counted->reach, flow_constant(function, stride * least_trips));
    counted_require(counted, IF_LT, low, high);
    counted_require(counted, IF_LT, counted->reach, flow_constant(function, longest));
}

InstVec counted_initial(const CountedLoop *counted) {
    InstVec copy = {0};
    VEC_EACH (argument, &counted->initial)
        VEC_PUSH(counted->function->arena, &copy, *argument);
    return copy;
}

// The copies keep the registers of the two loops apart, and give all the failed tests one exit.
static void jump_with_copies(Cursor *cursor, Block *meeting, InstVec arguments) {
    for (uint32_t i = 0; i < arguments.count; i++) {
        Inst *copy =
            FLOW_EMIT(cursor, FLOW_OPAQUE, meeting->params.items[i]->kind, arguments.items[i]);
        copy->number = HIDES_OPERAND;
        arguments.items[i] = copy;
    }
    flow_emit_jump(cursor, meeting, NULL)->arguments = arguments;
}

// The loop gets a block in front of it, where the faster loop and those that give up meet.
static void divert_entry(CountedLoop *counted) {
    FlowFunction *function = counted->function;
    Block *header = counted->loop->header;
    Cursor meeting = {function, flow_new_block(function, header->handler)};
    InstVec params = {0};
    VEC_EACH (param, &header->params)
        VEC_PUSH(function->arena, &params, flow_add_param(function, meeting.block, (*param)->kind));
    flow_emit_jump(&meeting, header, NULL)->arguments = params;
    Cursor give_up = {function, counted->give_up = flow_new_block(function, header->handler)};
    jump_with_copies(&give_up, meeting.block, counted_initial(counted));
    counted->cursor = (Cursor){function, flow_new_block(function, header->handler)};
    *counted->entry = (Edge){counted->entry->from, counted->cursor.block};
}

void counted_enter(CountedLoop *counted, uint32_t least_trips) {
    divert_entry(counted);
    require_trips(counted, least_trips);
    Inst *last = fold_offset(&counted->cursor, counted->limit, -counted->lead - counted->step);
    VEC_EACH (block, &counted->blocks) {
        EACH_INST (inst, *block) {
            Trend *trend = counted_trend(counted, inst);
            if (inst->op != FLOW_CHECK && trend->kind == TREND_FIXED)
                trend->ahead = counted_value_at(counted, inst, NULL);
            if (inst->op != FLOW_CHECK || trend->kind == TREND_VARIES)
                continue;
            Inst *index = inst->operands[0];
            Inst *length = counted_value_at(counted, inst->operands[1], NULL);
            counted_require(counted, IF_BELOW, counted_value_at(counted, index, counted->first),
                            length);
            if (trend->kind == TREND_LINEAR)
                counted_require(counted, IF_BELOW, counted_value_at(counted, index, last), length);
        }
    }
}

void counted_resume(CountedLoop *counted, InstVec arguments) {
    jump_with_copies(&counted->cursor, flow_successor(counted->give_up, 0), arguments);
}
