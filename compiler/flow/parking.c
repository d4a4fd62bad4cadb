#include "compiler/flow/parking.h"

// A function is crowded if, on average, more than CROWD values are live that live longer than LONG
// instructions.
enum { LONG = 256, CROWD = 64 };

// In the order of the blocks. It covers every path from a definition to a use.
typedef struct {
    Inst *value;
    uint32_t start, end;
} Interval;

typedef struct {
    FlowFunction *function;
    Interval *intervals; // by id
    uint32_t *loop_ends; // by id
    uint32_t length;
} Survey;

static void note_definitions(Survey *survey) {
    EACH_BLOCK (block, survey->function) {
        VEC_EACH (param, &block->params)
            survey->intervals[(*param)->id] = (Interval){*param, survey->length, survey->length};
        EACH_INST (inst, block) {
            survey->length++;
            survey->intervals[inst->id] = (Interval){inst, survey->length, survey->length};
        }
        for (const Loop *loop = block->loop; loop; loop = loop->outer)
            survey->loop_ends[loop->id] = survey->length;
    }
}

// A value that a loop uses but does not define lives to the loop's end.
static void note_use(Survey *survey, const Inst *value, const Inst *user) {
    if (flow_is(value, FLOATING))
        return;
    uint32_t end = survey->intervals[user->id].start;
    for (const Loop *loop = user->block->loop; loop && loop->header->order > value->block->order;
         loop = loop->outer)
        end = survey->loop_ends[loop->id];
    Interval *interval = &survey->intervals[value->id];
    interval->end = MAX(interval->end, end);
}

static void note_uses(Survey *survey) {
    EACH_BLOCK (block, survey->function) {
        EACH_INST (inst, block)
            for (uint32_t i = 0; i < inst->count; i++)
                note_use(survey, inst->operands[i], inst);
        VEC_EACH (edge, &block->successors)
            VEC_EACH (argument, &(*edge)->arguments)
                note_use(survey, *argument, block->last);
    }
}

// In the order of their definitions, or none if the function is not crowded.
static InstVec values_to_park(FlowFunction *function) {
    Arena *arena = function->arena;
    Survey survey = {function, ARENA_ARRAY(arena, Interval, function->inst_count),
                     ARENA_ARRAY(arena, uint32_t, function->loops.count)};
    note_definitions(&survey);
    note_uses(&survey);
    InstVec all = {0}, chosen = {0};
    EACH_BLOCK (block, function) {
        VEC_EACH (param, &block->params)
            VEC_PUSH(arena, &all, *param);
        EACH_INST (inst, block)
            VEC_PUSH(arena, &all, inst);
    }
    uint64_t total = 0;
    VEC_EACH (value, &all) {
        uint32_t length = survey.intervals[(*value)->id].end - survey.intervals[(*value)->id].start;
        if (length > LONG) {
            VEC_PUSH(arena, &chosen, *value);
            total += length;
        }
    }
    return total > (uint64_t)CROWD * survey.length ? chosen : (InstVec){0};
}

// `cells` has the cell of each parked value, by id.
static void fetch_if_parked(FlowFunction *function, Inst *const *cells, Inst **use, Inst *user) {
    Inst *cell = cells[(*use)->id];
    if (!cell || cell == user)
        return;
    *use = flow_new_inst(function, FLOW_GET_CELL, cell->kind, &cell, 1);
    flow_insert_before(user, *use);
}

static void fetch_for_uses(FlowFunction *function, Inst *const *cells) {
    EACH_BLOCK (block, function) {
        EACH_INST (inst, block)
            for (uint32_t i = 0; i < inst->count; i++)
                fetch_if_parked(function, cells, &inst->operands[i], inst);
        VEC_EACH (edge, &block->successors)
            VEC_EACH (argument, &(*edge)->arguments)
                fetch_if_parked(function, cells, argument, block->last);
    }
}

static Inst *store_in_cell(FlowFunction *function, Inst *value) {
    Inst *cell = flow_new_inst(function, FLOW_NEW_CELL, value->kind, &value, 1);
    flow_insert_before(value->op == FLOW_PARAM ? value->block->first : value->next, cell);
    return cell;
}

void flow_park_values(FlowFunction *function) {
    if (function->inst_count < LONG + CROWD)
        return;
    flow_analyse(function);
    InstVec values = values_to_park(function);
    if (values.count == 0)
        return;
    Inst **cells = ARENA_ARRAY(function->arena, Inst *, function->inst_count);
    VEC_EACH (value, &values)
        if ((*value)->op != FLOW_NEW_CELL)
            *value = cells[(*value)->id] = store_in_cell(function, *value);
    fetch_for_uses(function, cells);
    for (Kind kind = KIND_VALUE; kind <= KIND_FLOAT; kind++) {
        VEC_EACH (cell, &values) {
            if ((*cell)->kind == kind) {
                (*cell)->is_parked = true;
                (*cell)->number = function->parked.count;
                VEC_PUSH(function->arena, &function->parked, *cell);
            }
        }
    }
}

// Roots. A set of runs is rising, has no two that touch, and is never changed once it is made.

static uint32_t end_of(SlotRun run) {
    return run.first + run.count;
}

static uint32_t size_of(SlotRunVec set) {
    uint32_t size = 0;
    VEC_EACH (run, &set)
        size += run->count;
    return size;
}

static SlotRunVec empty_set(Arena *arena, uint32_t capacity) {
    return (SlotRunVec){ARENA_ARRAY(arena, SlotRun, capacity), 0, capacity};
}

static void append(SlotRunVec *set, SlotRun run) {
    SlotRun *last = set->count > 0 ? &VEC_LAST(set) : NULL;
    if (last && run.first <= end_of(*last))
        last->count = MAX(end_of(*last), end_of(run)) - last->first;
    else if (run.count > 0)
        set->items[set->count++] = run;
}

static SlotRunVec united(Arena *arena, SlotRunVec a, SlotRunVec b) {
    if (a.count == 0 || b.count == 0 || a.items == b.items)
        return a.count > 0 ? a : b;
    SlotRunVec set = empty_set(arena, a.count + b.count);
    for (uint32_t i = 0, k = 0; i < a.count || k < b.count;) {
        bool takes_a = k == b.count || (i < a.count && a.items[i].first < b.items[k].first);
        append(&set, takes_a ? a.items[i++] : b.items[k++]);
    }
    return set;
}

static SlotRunVec with(Arena *arena, SlotRunVec set, uint32_t index) {
    VEC_EACH (run, &set)
        if (run->first <= index && index < end_of(*run))
            return set;
    SlotRunVec single = empty_set(arena, 1);
    append(&single, (SlotRun){index, 1});
    return united(arena, set, single);
}

static SlotRunVec without(Arena *arena, SlotRunVec set, uint32_t index) {
    SlotRunVec rest = empty_set(arena, set.count + 1);
    VEC_EACH (run, &set) {
        if (index < run->first || index >= end_of(*run)) {
            append(&rest, *run);
        } else {
            append(&rest, (SlotRun){run->first, index - run->first});
            append(&rest, (SlotRun){index + 1, end_of(*run) - index - 1});
        }
    }
    return rest;
}

static bool is_parked_root(const Inst *cell) {
    return cell->is_parked && cell->kind == KIND_VALUE;
}

// Gives whether the set at the start has grown.
static bool find_in_block(Arena *arena, SlotRunVec *before, const Block *block) {
    uint32_t old_size = size_of(before[block->first->id]);
    SlotRunVec live = block->handler ? before[block->handler->block->first->id] : (SlotRunVec){0};
    VEC_EACH (edge, &block->successors)
        live = united(arena, live, before[(*edge)->to->first->id]);
    for (const Inst *inst = block->last; inst; inst = inst->previous) {
        if (is_parked_root(inst))
            live = without(arena, live, (uint32_t)inst->number);
        else if (inst->count > 0 && is_parked_root(inst->operands[0]))
            live = with(arena, live, (uint32_t)inst->operands[0]->number);
        before[inst->id] = live;
    }
    return size_of(live) > old_size;
}

const SlotRunVec *parking_find_roots(const FlowFunction *function) {
    if (function->parked.count == 0)
        return NULL;
    SlotRunVec *before = ARENA_ARRAY(function->arena, SlotRunVec, function->inst_count);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t i = function->blocks.count; i-- > 0;)
            has_grown |= find_in_block(function->arena, before, function->blocks.items[i]);
    }
    return before;
}
