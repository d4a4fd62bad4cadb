#include "compiler/opt/cells.h"

enum { MOST_PARTS = 6, DEEPEST_LOOP = 62 };

// ---- Layouts

Rep unbox_rep_of(const Core *atom) {
    const Core *definition = opt_definition(atom);
    if (definition && (definition->prim.op == PRIM_BOX || definition->prim.op == PRIM_OLD_BOX))
        return definition->prim.rep;
    if (atom->kind == CORE_DATA)
        return atom->data->kind == DATA_BOX ? atom->data->fields.items[0]->rep : REP_VALUE;
    return atom->kind == CORE_VAR ? core_type_unboxed_rep(atom->var->type) : REP_VALUE;
}

static Layout block_layout(CoreOp op, uint32_t tag, uint32_t count) {
    bool is_floats = op == PRIM_MAKE_FLOATS;
    return (Layout){count > 0 && count <= MOST_PARTS ? LAYOUT_KNOWN : LAYOUT_MIXED, op,
                    is_floats ? REP_FLOAT : REP_VALUE, is_floats ? 0 : tag, count};
}

static Layout layout_of_allocation(const CorePrim *prim) {
    if (prim->op == PRIM_BOX)
        return (Layout){LAYOUT_KNOWN, PRIM_BOX, prim->rep, .count = 1};
    bool is_block = prim->op == PRIM_MAKE_BLOCK || prim->op == PRIM_MAKE_FLOATS;
    return is_block && !prim->is_mutable ? block_layout(prim->op, prim->tag, prim->operands.count)
                                         : (Layout){LAYOUT_MIXED};
}

// A tuple known by its type alone may have a finaliser, so it is not taken apart ahead of calls.
static Layout layout_of_old(const Core *atom, const Cell *target) {
    const CoreType *type = atom->kind == CORE_VAR ? atom->var->type : NULL;
    const Core *definition = opt_definition(atom);
    const CoreData *data = atom->kind == CORE_DATA ? atom->data : NULL;
    Layout layout = {LAYOUT_MIXED};
    if (unbox_rep_of(atom) != REP_VALUE)
        layout = (Layout){LAYOUT_KNOWN, PRIM_BOX, unbox_rep_of(atom), .count = 1};
    else if (definition && core_prim_effect(&definition->prim) == EFFECT_ALLOCATES)
        layout = layout_of_allocation(&definition->prim);
    else if (data && data->kind <= DATA_FLOATS)
        layout = block_layout(data->kind == DATA_BLOCK ? PRIM_MAKE_BLOCK : PRIM_MAKE_FLOATS,
                              data->tag, data->fields.count);
    else if (type && type->kind == CORE_TYPE_TUPLE && target->makes_no_calls)
        layout = block_layout(PRIM_MAKE_BLOCK, 0, type->count);
    layout.has_old = true;
    layout.is_unsure = !data && !(definition && definition->prim.op == layout.op);
    return layout;
}

// Returns whether `into` changed.
static bool merge(Layout *into, const Layout *other) {
    Layout old = *into;
    if (other->state == LAYOUT_NONE_YET || old.state == LAYOUT_MIXED)
        return false;
    if (old.state == LAYOUT_NONE_YET) {
        *into = *other;
        return true;
    }
    if (other->state == LAYOUT_MIXED || old.op != other->op || old.rep != other->rep ||
        old.tag != other->tag || old.count != other->count) {
        into->state = LAYOUT_MIXED;
        return true;
    }
    into->fresh = old.fresh ? old.fresh : other->fresh;
    into->has_several_sites |=
        other->has_several_sites || (other->fresh && other->fresh != into->fresh);
    into->has_old |= other->has_old;
    into->is_unsure |= other->is_unsure;
    return into->fresh != old.fresh || into->has_several_sites != old.has_several_sites ||
           into->has_old != old.has_old || into->is_unsure != old.is_unsure;
}

// ---- The graph
//
// The walk goes from the end of a body to its start. Each step gives the loops that may go round
// again once the code has begun, as CellUse has them.

typedef struct {
    Cells cells;
    Map after_jump; // by join: the loops that a jump to it leads to
    uint32_t function_depth, loop_depth, calls;
    uint64_t after_raise;
    uint64_t after; // the code in hand
} Collector;

static uint64_t collect_body(Collector *collector, Core **slot);

static Cell *cell_of(const Collector *collector, const Core *atom) {
    return atom->kind == CORE_VAR ? map_get(&collector->cells.by_var, atom->var) : NULL;
}

static Cell *add_cell(Collector *collector, CoreVar *var, Holder kind) {
    if (var->rep != REP_VALUE || core_type_is_int(var->type))
        return NULL;
    Arena *arena = collector->cells.opt->scratch;
    Cell *cell = ARENA_NEW(arena, Cell);
    *cell = (Cell){.var = var,
                   .kind = kind,
                   .function_depth = collector->function_depth,
                   .loop_depth = MIN(collector->loop_depth, DEEPEST_LOOP - 1U),
                   .is_carried = kind == HOLDER_VARIABLE};
    map_put(arena, &collector->cells.by_var, var, cell);
    VEC_PUSH(arena, &collector->cells.all, cell);
    return cell;
}

static void add_use(Collector *collector, CellUse use) {
    Optimiser *opt = collector->cells.opt;
    Cell *cell = cell_of(collector, *use.slot), *target = use.target;
    bool is_captured = cell && cell->function_depth != collector->function_depth;
    if (target && cell && !is_captured) {
        VEC_PUSH(opt->scratch, &target->inputs, cell);
        map_put(opt->scratch, &collector->cells.passed, use.slot, cell);
    } else if (target) {
        Layout layout = layout_of_old(*use.slot, target);
        merge(&target->layout, &layout);
    }
    use.loops = collector->after | collector->after_raise;
    if (is_captured)
        use = (CellUse){use.slot, .loops = UINT64_MAX};
    if (cell)
        VEC_PUSH(opt->scratch, &cell->uses, use);
}

static void pass_to(Collector *collector, const CoreVar *var, Core **slot) {
    add_use(collector, (CellUse){slot, map_get(&collector->cells.by_var, var)});
}

static void collect_operand(void *collector, Core **slot) {
    add_use(collector, (CellUse){slot});
}

static void take_apart(const Collector *collector, const Core *atom) {
    Cell *cell = cell_of(collector, atom);
    if (cell)
        cell->is_taken_apart = true;
}

static void collect_inspection(Collector *collector, Core **slot) {
    add_use(collector, (CellUse){slot, .is_inspection = true});
    take_apart(collector, *slot);
}

static void collect_function(Collector *collector, CoreFunction *function) {
    uint64_t after = collector->after, after_raise = collector->after_raise;
    collector->function_depth++;
    collector->after_raise = 0;
    collect_body(collector, &function->body);
    collector->function_depth--;
    collector->after = after;
    collector->after_raise = after_raise;
}

static void collect_binding(Collector *collector, CoreBinding *binding) {
    Core *bound = binding->bound;
    CoreOp op = bound->kind == CORE_PRIM ? bound->prim.op : PRIM_OPAQUE;
    collector->calls += opt_is_call(bound);
    if (core_is_atom(bound))
        pass_to(collector, binding->var, &binding->bound);
    else if (bound->kind == CORE_ASSIGN)
        pass_to(collector, bound->assign.var, &bound->assign.value);
    else if (bound->kind == CORE_FUNCTION)
        collect_function(collector, bound->function);
    else if (op == PRIM_UNBOX || op == PRIM_FIELD || op == PRIM_FLOAT_FIELD)
        take_apart(collector, bound->prim.operands.items[0]);
    else if (op == PRIM_IS_INT || op == PRIM_TAG || op == PRIM_ARRAY_LENGTH)
        collect_inspection(collector, &bound->prim.operands.items[0]);
    else if (op != PRIM_KEEP)
        core_visit_parts(bound, collect_operand, collector);
}

static void declare(Collector *collector, const CoreBinding *binding) {
    const Core *bound = binding->bound;
    if (binding->var->is_mutable || bound->kind == CORE_VAR) {
        add_cell(collector, binding->var, binding->var->is_mutable ? HOLDER_VARIABLE : HOLDER_READ);
        return;
    }
    Layout layout = bound->kind == CORE_PRIM ? layout_of_allocation(&bound->prim) : (Layout){0};
    bool is_saved =
        layout.op == PRIM_BOX || opt_info(collector->cells.opt, binding->var)->uses == 1;
    Cell *cell = layout.state == LAYOUT_KNOWN && is_saved
                     ? add_cell(collector, binding->var, HOLDER_ALLOCATION)
                     : NULL;
    if (cell) {
        cell->layout = layout;
        cell->layout.fresh = bound;
    }
}

static uint64_t collect_let(Collector *collector, Core *expr) {
    VEC_EACH (binding, &expr->let.bindings)
        if (binding->var)
            declare(collector, binding);
    uint64_t after = collector->after = collect_body(collector, &expr->let.body);
    VEC_EACH (binding, &expr->let.bindings)
        collect_binding(collector, binding);
    return after;
}

static void collect_target(Collector *collector, CoreJoin *join, bool is_loop) {
    Arena *arena = collector->cells.opt->scratch;
    uint32_t first = collector->cells.all.count, calls = collector->calls;
    VEC_EACH (param, &join->params)
        add_cell(collector, *param, HOLDER_PARAMETER);
    uint32_t end = collector->cells.all.count;
    collector->loop_depth += is_loop;
    uint64_t own = is_loop ? (uint64_t)1 << MIN(collector->loop_depth, DEEPEST_LOOP + 0U) : 0;
    uint64_t *after = arena_copy(arena, &own, sizeof own);
    map_put(arena, &collector->after_jump, join, after);
    *after = collect_body(collector, &join->body);
    if (collector->loop_depth < DEEPEST_LOOP)
        *after &= ~own;
    collector->loop_depth -= is_loop;
    for (uint32_t i = first; i < end; i++) {
        collector->cells.all.items[i]->is_carried = is_loop;
        collector->cells.all.items[i]->makes_no_calls = is_loop && collector->calls == calls;
    }
}

static uint64_t collect_join(Collector *collector, Core *expr) {
    VEC_EACH (join, &expr->join.joins)
        collect_target(collector, *join, expr->join.is_loop);
    return collect_body(collector, &expr->join.body);
}

static uint64_t collect_jump(Collector *collector, Core *expr) {
    collector->after = *(const uint64_t *)map_get(&collector->after_jump, expr->jump.target);
    for (uint32_t i = 0; i < expr->jump.arguments.count; i++)
        pass_to(collector, expr->jump.target->params.items[i], &expr->jump.arguments.items[i]);
    return collector->after;
}

static uint64_t collect_if(Collector *collector, Core *expr) {
    uint64_t after = collect_body(collector, &expr->branch.if_true);
    collector->after = after |= collect_body(collector, &expr->branch.if_false);
    collect_operand(collector, &expr->branch.test);
    return after;
}

static uint64_t collect_switch(Collector *collector, Core *expr) {
    uint64_t after = expr->select.otherwise ? collect_body(collector, &expr->select.otherwise) : 0;
    VEC_EACH (item, &expr->select.cases)
        after |= collect_body(collector, &item->body);
    collector->after = after;
    collect_inspection(collector, &expr->select.subject);
    return after;
}

static uint64_t collect_try(Collector *collector, Core *expr) {
    uint64_t outer = collector->after_raise;
    uint64_t after = collect_body(collector, &expr->attempt.handler);
    collector->after_raise |= after;
    after |= collect_body(collector, &expr->attempt.body);
    collector->after_raise = outer;
    return after;
}

static uint64_t collect_body(Collector *collector, Core **slot) {
    Core *expr = *slot;
    switch (expr->kind) {
    case CORE_LET:
        return collect_let(collector, expr);
    case CORE_JOIN:
        return collect_join(collector, expr);
    case CORE_JUMP:
        return collect_jump(collector, expr);
    case CORE_IF:
        return collect_if(collector, expr);
    case CORE_SWITCH:
        return collect_switch(collector, expr);
    case CORE_TRY:
        return collect_try(collector, expr);
    default:
        collector->after = 0;
        add_use(collector, (CellUse){slot, .is_return = true});
        core_visit_parts(expr, collect_operand, collector);
        return 0;
    }
}

// ---- The verdict

static void spread_layout(const Cell *cell) {
    VEC_EACH (use, &cell->uses)
        if (use->target && merge(&use->target->layout, &cell->layout))
            spread_layout(use->target);
}

static void spread_uses(const Cell *cell) {
    bool escapes = cell->escapes || cell->layout.state != LAYOUT_KNOWN;
    VEC_EACH (slot, &cell->inputs) {
        Cell *input = *slot;
        if ((escapes && !input->escapes) || (cell->is_taken_apart && !input->is_taken_apart)) {
            input->escapes |= escapes;
            input->is_taken_apart |= cell->is_taken_apart;
            spread_uses(input);
        }
    }
}

bool cells_use_escapes(const Cell *cell, const CellUse *use) {
    if (use->is_inspection) // it may be looking for a placeholder
        return cell->layout.is_unsure;
    const Cell *target = use->target;
    return !target || target->layout.state != LAYOUT_KNOWN ||
           (target->escapes && !target->is_unboxed);
}

bool cells_is_number_reference(const Cell *cell) {
    const CoreType *type = cell->var->type;
    return cell->kind == HOLDER_VARIABLE && core_type_unboxed_rep(type) != REP_VALUE &&
           !type->is_presumed;
}

// Building a block again must not add allocations, or move them to another site. A loop is worth
// one box at its end, though.
static bool is_worth_unboxing(const Cell *cell) {
    const Layout *layout = &cell->layout;
    if (layout->state != LAYOUT_KNOWN || !layout->fresh || !cell->is_taken_apart)
        return false;
    if (!cell->escapes || cell->kind == HOLDER_ALLOCATION)
        return true;
    return layout->op == PRIM_BOX ? cell->is_carried || !layout->has_old
                                  : cell->is_carried && !layout->has_several_sites;
}

static bool has_unboxed_variable(const Cell *read) {
    const Cell *variable = read->inputs.count == 1 ? read->inputs.items[0] : NULL;
    return variable && variable->kind == HOLDER_VARIABLE && variable->is_unboxed &&
           !(variable->remembers && read->escapes);
}

static void follow_variables(const Cells *cells) {
    VEC_EACH (cell, &cells->all)
        if ((*cell)->kind == HOLDER_READ)
            (*cell)->is_unboxed = has_unboxed_variable(*cell);
}

// Unboxed cells that pass values to each other which then escape.
typedef struct {
    VEC(Cell *) members;
    uint32_t loop_depth;     // the least of theirs: a value outlives no trip of a loop that deep
    uint32_t escaping_count; // of members
    uint64_t loops;          // after any escape
    bool only_returns, has_number_reference;
} Family;

static void add_member(Arena *arena, Family *family, Cell *cell) {
    if (cell && cell->is_unboxed && cell->escapes && !cell->has_family && !cell->remembers) {
        cell->has_family = true;
        VEC_PUSH(arena, &family->members, cell);
    }
}

static Family gather_family(Arena *arena, Cell *first) {
    Family family = {.loop_depth = DEEPEST_LOOP, .only_returns = true};
    add_member(arena, &family, first);
    for (uint32_t i = 0; i < family.members.count; i++) {
        const Cell *cell = family.members.items[i];
        bool is_escaping = false;
        VEC_EACH (input, &cell->inputs)
            add_member(arena, &family, *input);
        VEC_EACH (use, &cell->uses) {
            add_member(arena, &family, use->target);
            bool is_built_there = use->target && use->target->remembers;
            family.escaping_count += is_built_there;
            if (is_built_there || cells_use_escapes(cell, use)) {
                is_escaping |= !is_built_there;
                family.only_returns &= use->is_return;
                family.loops |= use->loops;
            }
        }
        family.escaping_count += is_escaping;
        family.loop_depth = MIN(family.loop_depth, cell->loop_depth);
        family.has_number_reference |= cells_is_number_reference(cell);
    }
    return family;
}

// `==` must not find two blocks where the source has one, so no value may be built twice: it
// escapes from one cell, and no loop that it lives through goes round again.
static bool is_built_once(const Family *family) {
    return family->only_returns ||
           (family->escaping_count == 1 && family->loops >> (family->loop_depth + 1) == 0);
}

// A variable can do without that, by remembering the block. That cuts its family apart.
static void choose_remembering(Arena *arena, Cell *first) {
    Family family = gather_family(arena, first);
    if (!is_built_once(&family) && !family.has_number_reference)
        VEC_EACH (member, &family.members)
            (*member)->remembers = (*member)->keeps_old = (*member)->kind == HOLDER_VARIABLE;
}

static void keep_identity(Arena *arena, Cell *first) {
    Family family = gather_family(arena, first);
    VEC_EACH (slot, &family.members) {
        Cell *member = *slot;
        member->is_unboxed = is_built_once(&family) || family.has_number_reference;
        member->keeps_old =
            member->is_unboxed && member->layout.has_old && !family.has_number_reference;
    }
}

static void judge_families(const Cells *cells, void (*judge)(Arena *arena, Cell *first)) {
    follow_variables(cells);
    VEC_EACH (cell, &cells->all) {
        (*cell)->has_family = false;
        (*cell)->layout.has_old |= !(*cell)->is_unboxed; // what it holds is built anyway
        spread_layout(*cell);
    }
    VEC_EACH (cell, &cells->all)
        if (!(*cell)->has_family)
            judge(cells->opt->scratch, *cell);
}

// A boxed integer from elsewhere may have a finaliser, so it lives until the loop has read it.
static bool must_hold_old(const Cell *cell) {
    const Layout *layout = &cell->layout;
    return cell->is_unboxed && cell->kind == HOLDER_PARAMETER && cell->is_carried &&
           !cell->makes_no_calls && !cell->escapes && layout->op == PRIM_BOX &&
           layout->rep != REP_FLOAT && layout->is_unsure;
}

Cells cells_analyse(Optimiser *opt, Core **body) {
    Collector collector = {.cells.opt = opt};
    collect_body(&collector, body);
    const Cells *cells = &collector.cells;
    VEC_EACH (cell, &cells->all)
        spread_layout(*cell);
    VEC_EACH (cell, &cells->all)
        VEC_EACH (use, &(*cell)->uses)
            (*cell)->escapes |= !use->target && cells_use_escapes(*cell, use);
    VEC_EACH (cell, &cells->all)
        spread_uses(*cell);
    VEC_EACH (cell, &cells->all)
        (*cell)->is_unboxed = is_worth_unboxing(*cell);
    judge_families(cells, choose_remembering);
    judge_families(cells, keep_identity);
    follow_variables(cells);
    VEC_EACH (cell, &cells->all)
        (*cell)->keeps_old |= must_hold_old(*cell);
    return *cells;
}
