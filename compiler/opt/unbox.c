// Unboxes the places where values meet: the parameters of joins, and mutable variables.
//
// These *cells* form a graph, with an edge wherever one is passed to another. Layouts flow
// forwards through it, and uses backwards. A cell that is worth it is replaced by its parts: each
// input is taken apart, and the value is built again for its uses. The simplifier then cancels
// the pairs.
#include "compiler/opt/optimiser.h"

enum { MOST_PARTS = 6 };

typedef enum { LAYOUT_NONE_YET, LAYOUT_KNOWN, LAYOUT_MIXED } LayoutState;

typedef struct {
    LayoutState state;
    CoreOp op; // BOX, MAKE_BLOCK or MAKE_FLOATS
    Rep rep;   // of the parts
    uint32_t tag, count;
    const Core *fresh; // an allocation that reaches the cell, which unboxing would save
    bool has_several_sites;
    bool has_old; // a block that exists anyway reaches it too
} Layout;

typedef struct Cell Cell;
struct Cell {
    CoreVar *var;
    Layout layout;
    VEC(Cell *) inputs, outputs;
    uint32_t harmless_uses; // that take it apart or pass it to a cell
    bool is_carried;        // round a loop
    bool is_read;           // of a mutable variable, so it follows that variable
    bool is_taken_apart, escapes;
    CoreVarVec parts; // if it is unboxed
};

typedef struct {
    Optimiser *opt;
    Map by_var;
    VEC(Cell *) cells;
    Map old_params; // by join
} Unboxer;

Rep unbox_rep_of(Optimiser *opt, const Core *atom) {
    const Core *definition = opt_definition(opt, atom);
    if (definition && definition->prim.op == PRIM_BOX)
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

static Layout layout_of(Optimiser *opt, const Core *atom) {
    const Core *definition = opt_definition(opt, atom);
    const CorePrim *prim = definition ? &definition->prim : &(CorePrim){.op = PRIM_OPAQUE};
    const CoreData *data = atom->kind == CORE_DATA ? atom->data : NULL;
    const CoreType *type = atom->kind == CORE_VAR ? atom->var->type : NULL;
    Layout layout = {LAYOUT_MIXED};
    if (unbox_rep_of(opt, atom) != REP_VALUE)
        layout = (Layout){LAYOUT_KNOWN, PRIM_BOX, unbox_rep_of(opt, atom), .count = 1};
    else if ((prim->op == PRIM_MAKE_BLOCK || prim->op == PRIM_MAKE_FLOATS) && !prim->is_mutable)
        layout = block_layout(prim->op, prim->tag, prim->operands.count);
    else if (data && data->kind <= DATA_FLOATS)
        layout = block_layout(data->kind == DATA_BLOCK ? PRIM_MAKE_BLOCK : PRIM_MAKE_FLOATS,
                              data->tag, data->fields.count);
    else if (type && type->kind == CORE_TYPE_TUPLE)
        layout = block_layout(PRIM_MAKE_BLOCK, 0, type->count);
    const VarInfo *info = definition ? opt_info(opt, atom->var) : NULL;
    if (info && info->block && prim->op == layout.op && (layout.op == PRIM_BOX || info->uses == 1))
        layout.fresh = definition;
    else
        layout.has_old = true;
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
    return into->fresh != old.fresh || into->has_several_sites != old.has_several_sites ||
           into->has_old != old.has_old;
}

static Cell *cell_of(const Unboxer *unboxer, const Core *atom) {
    return atom->kind == CORE_VAR ? map_get(&unboxer->by_var, atom->var) : NULL;
}

static Cell *add_cell(Unboxer *unboxer, CoreVar *var, bool is_carried) {
    if (var->rep != REP_VALUE || core_type_is_int(var->type))
        return NULL;
    Arena *arena = &unboxer->opt->arena;
    Cell *cell = ARENA_NEW(arena, Cell);
    *cell = (Cell){.var = var, .is_carried = is_carried};
    map_put(arena, &unboxer->by_var, var, cell);
    VEC_PUSH(arena, &unboxer->cells, cell);
    return cell;
}

static void add_input(Unboxer *unboxer, Cell *cell, const Core *atom) {
    Cell *source = cell_of(unboxer, atom);
    if (cell && source) {
        source->harmless_uses++;
        VEC_PUSH(&unboxer->opt->arena, &source->outputs, cell);
        VEC_PUSH(&unboxer->opt->arena, &cell->inputs, source);
    } else if (cell) {
        Layout layout = layout_of(unboxer->opt, atom);
        merge(&cell->layout, &layout);
    }
}

static void note_taken_apart(Unboxer *unboxer, const Core *atom) {
    Cell *cell = cell_of(unboxer, atom);
    if (cell) {
        cell->harmless_uses++;
        cell->is_taken_apart = true;
    }
}

static void collect(void *context, Core **slot);

// A read of a mutable variable is a cell too, so that uses and layouts pass through it.
static void collect_let(Unboxer *unboxer, Core *expr) {
    VEC_EACH (binding, &expr->let.bindings) {
        const Core *bound = binding->bound;
        bool is_cell = binding->var && (binding->var->is_mutable || bound->kind == CORE_VAR);
        Cell *cell = is_cell ? add_cell(unboxer, binding->var, true) : NULL;
        add_input(unboxer, cell, bound);
        if (cell)
            cell->is_read = !binding->var->is_mutable;
        collect(unboxer, &binding->bound);
    }
    collect(unboxer, &expr->let.body);
}

static void collect(void *context, Core **slot) {
    Unboxer *unboxer = context;
    Core *expr = *slot;
    if (expr->kind == CORE_LET) {
        collect_let(unboxer, expr);
        return;
    }
    if (expr->kind == CORE_JOIN) {
        VEC_EACH (join, &expr->join.joins)
            VEC_EACH (param, &(*join)->params)
                add_cell(unboxer, *param, expr->join.is_loop);
    } else if (expr->kind == CORE_JUMP) {
        for (uint32_t i = 0; i < expr->jump.arguments.count; i++)
            add_input(unboxer, map_get(&unboxer->by_var, expr->jump.target->params.items[i]),
                      expr->jump.arguments.items[i]);
    } else if (expr->kind == CORE_ASSIGN) {
        Cell *cell = map_get(&unboxer->by_var, expr->assign.var);
        add_input(unboxer, cell, expr->assign.value);
        if (cell)
            cell->harmless_uses++;
    } else if (expr->kind == CORE_SWITCH) {
        note_taken_apart(unboxer, expr->select.subject);
    } else if (expr->kind == CORE_PRIM) {
        CoreOp op = expr->prim.op;
        if (op == PRIM_UNBOX || op == PRIM_FIELD || op == PRIM_FLOAT_FIELD || op == PRIM_IS_INT)
            note_taken_apart(unboxer, expr->prim.operands.items[0]);
    }
    core_visit_parts(expr, collect, unboxer);
}

static void spread_layout(const Cell *cell) {
    VEC_EACH (output, &cell->outputs)
        if (merge(&(*output)->layout, &cell->layout))
            spread_layout(*output);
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

// Building a block again must not add allocations, move them to another site, or show through ==.
// A loop is worth one box at its end, though, and a tuple or a float record has no identity.
static bool is_worth_unboxing(const Cell *cell) {
    const Layout *layout = &cell->layout;
    if (layout->state != LAYOUT_KNOWN || !layout->fresh || !cell->is_taken_apart || cell->is_read)
        return false;
    if (layout->op == PRIM_BOX)
        return !cell->escapes || cell->is_carried || !layout->has_old;
    if (!cell->escapes)
        return true;
    const CoreType *type = layout->fresh->type;
    bool is_plain = layout->op == PRIM_MAKE_FLOATS || (type && type->kind == CORE_TYPE_TUPLE);
    return cell->is_carried && is_plain && !layout->has_several_sites;
}

static void make_parts(Optimiser *opt, Cell *cell) {
    for (uint32_t i = 0; i < cell->layout.count; i++) {
        CoreVar *part = core_new_var(opt->program, cell->var->name, cell->layout.rep, NULL);
        part->is_mutable = cell->var->is_mutable;
        VEC_PUSH(opt->program->arena, &cell->parts, part);
    }
}

static Core *take_part(Optimiser *opt, const Layout *layout, Core *atom, uint32_t index) {
    CorePrim prim = {.op = layout->op == PRIM_MAKE_BLOCK ? PRIM_FIELD : PRIM_FLOAT_FIELD,
                     .index = index};
    if (layout->op == PRIM_BOX)
        prim = (CorePrim){.op = PRIM_UNBOX, .rep = layout->rep};
    return opt_unary(opt, prim, atom, NULL);
}

static Core *rebuild(Optimiser *opt, const Cell *cell) {
    Core *expr = arena_copy(opt->program->arena, cell->layout.fresh, sizeof *expr);
    expr->prim.operands = (CoreVec){0};
    VEC_EACH (part, &cell->parts)
        VEC_PUSH(opt->program->arena, &expr->prim.operands, opt_atom(opt, *part));
    return expr;
}

static const Cell *unboxed(const Unboxer *unboxer, const CoreVar *var) {
    const Cell *cell = map_get(&unboxer->by_var, var);
    return cell && cell->parts.count > 0 ? cell : NULL;
}

static void rewrite_join(Unboxer *unboxer, CoreJoin *join) {
    Optimiser *opt = unboxer->opt;
    CoreVarVec *old = arena_copy(&opt->arena, &join->params, sizeof join->params);
    map_put(&opt->arena, &unboxer->old_params, join, old);
    join->params = (CoreVarVec){0};
    VEC_EACH (param, old) {
        const Cell *cell = unboxed(unboxer, *param);
        const CoreVarVec *params = cell ? &cell->parts : &(CoreVarVec){param, 1};
        VEC_EACH (part, params)
            VEC_PUSH(opt->program->arena, &join->params, *part);
        if (cell)
            join->body = core_let_one(opt->program, *param, rebuild(opt, cell), join->body);
    }
}

static void rewrite_jump(Unboxer *unboxer, Core *jump) {
    Optimiser *opt = unboxer->opt;
    const CoreVarVec *old = map_get(&unboxer->old_params, jump->jump.target);
    CoreVec arguments = {0};
    for (uint32_t i = 0; i < old->count; i++) {
        const Cell *cell = unboxed(unboxer, old->items[i]);
        Core *argument = jump->jump.arguments.items[i];
        for (uint32_t part = 0; part < (cell ? cell->parts.count : 1); part++)
            VEC_PUSH(opt->program->arena, &arguments,
                     cell ? take_part(opt, &cell->layout, argument, part) : argument);
    }
    jump->jump.arguments = arguments;
}

// Adds what replaces a binding that declares or assigns an unboxed mutable variable.
static void store_parts(Optimiser *opt, const Cell *cell, const CoreBinding *binding,
                        CoreBindingVec *out) {
    bool is_assignment = binding->bound->kind == CORE_ASSIGN;
    Core *value = is_assignment ? binding->bound->assign.value : binding->bound;
    for (uint32_t i = 0; i < cell->parts.count; i++) {
        CoreBinding store = {cell->parts.items[i], take_part(opt, &cell->layout, value, i)};
        if (is_assignment) {
            Core *assign = core_new(opt->program, CORE_ASSIGN, REP_VALUE);
            assign->assign.var = store.var;
            assign->assign.value = store.bound;
            store = (CoreBinding){NULL, assign};
        }
        VEC_PUSH(opt->program->arena, out, store);
    }
}

static void rewrite_bindings(Unboxer *unboxer, CoreBindingVec *bindings) {
    Optimiser *opt = unboxer->opt;
    CoreBindingVec rewritten = {0};
    VEC_EACH (binding, bindings) {
        const Core *bound = binding->bound;
        const CoreVar *stored = bound->kind == CORE_ASSIGN ? bound->assign.var : binding->var;
        if (stored && stored->is_mutable && unboxed(unboxer, stored)) {
            store_parts(opt, unboxed(unboxer, stored), binding, &rewritten);
            continue;
        }
        if (bound->kind == CORE_VAR && bound->var->is_mutable && unboxed(unboxer, bound->var))
            binding->bound = rebuild(opt, unboxed(unboxer, bound->var));
        VEC_PUSH(opt->program->arena, &rewritten, *binding);
    }
    *bindings = rewritten;
}

static void rewrite(void *context, Core **slot) {
    Core *expr = *slot;
    if (expr->kind == CORE_JOIN) {
        VEC_EACH (join, &expr->join.joins)
            rewrite_join(context, *join);
    } else if (expr->kind == CORE_JUMP) {
        rewrite_jump(context, expr);
    } else if (expr->kind == CORE_LET) {
        rewrite_bindings(context, &expr->let.bindings);
    }
    core_visit_parts(expr, rewrite, context);
}

bool unbox(Optimiser *opt, Core **body) {
    Unboxer unboxer = {.opt = opt};
    collect(&unboxer, body);
    VEC_EACH (cell, &unboxer.cells) {
        (*cell)->escapes = (*cell)->harmless_uses < opt_info(opt, (*cell)->var)->uses;
        spread_layout(*cell);
    }
    VEC_EACH (cell, &unboxer.cells)
        spread_uses(*cell);
    bool has_changed = false;
    VEC_EACH (cell, &unboxer.cells) {
        if (is_worth_unboxing(*cell)) {
            make_parts(opt, *cell);
            has_changed = true;
        }
    }
    if (has_changed)
        rewrite(&unboxer, body);
    return has_changed;
}
