// Replaces the cells that cells.c picks by their parts: each input is taken apart, and the value is
// built again for its uses. The simplifier then cancels the pairs.
//
// A block that exists anyway must come out as itself. So a cell that lets one escape, or must keep
// it alive, has one more part. That holds the block, or NO_OLD_BLOCK if the value is a new one.
#include "compiler/opt/cells.h"

enum { NO_OLD_BLOCK = -0x2B992DDF }; // an integer that nobody picks for a placeholder

typedef struct {
    Optimiser *opt;
    Cells cells;
    Map old_params; // by join
} Unboxer;

static bool has_parts(const Cell *cell) {
    return cell && cell->is_unboxed && cell->kind <= HOLDER_VARIABLE;
}

static const Cell *unboxed(const Unboxer *unboxer, const CoreVar *var) {
    const Cell *cell = map_get(&unboxer->cells.by_var, var);
    return has_parts(cell) ? cell : NULL;
}

static CoreVar *new_part(Optimiser *opt, const Cell *cell, Rep rep) {
    CoreVar *part = core_new_var(opt->program, cell->var->name, rep, NULL);
    part->is_mutable = cell->var->is_mutable;
    return part;
}

static void make_parts(Optimiser *opt, Cell *cell) {
    if (cell->keeps_old)
        cell->old = new_part(opt, cell, REP_VALUE);
    if (!has_parts(cell))
        return;
    for (uint32_t i = 0; i < cell->layout.count; i++)
        VEC_PUSH(opt->program->nodes, &cell->parts, new_part(opt, cell, cell->layout.rep));
    if (cell->old)
        VEC_PUSH(opt->program->nodes, &cell->parts, cell->old);
}

static Core *assignment(CoreProgram *program, CoreVar *var, Core *value) {
    Core *assign = core_new(program, CORE_ASSIGN, REP_VALUE);
    assign->assign.var = var;
    assign->assign.value = value;
    return assign;
}

static Core *old_or_new(Optimiser *opt, const Cell *cell, Core *if_old, Core *if_new) {
    CoreProgram *program = opt->program;
    Core *old = opt_atom(opt, cell->old);
    CorePrim is_new = {.op = PRIM_TEST,
                       .condition = COND_EQ,
                       .operands = CORE_VEC(program, old, core_int(program, NO_OLD_BLOCK))};
    return core_if(program, core_prim(program, is_new, NULL), if_new, if_old);
}

// Once this is inlined, its user may want only the number after all, and then needs neither box.
static Core *whole_value(Optimiser *opt, const Cell *cell) {
    Core *old = opt_atom(opt, cell->old), *built = opt_atom(opt, cell->var);
    if (cell->layout.op == PRIM_BOX) {
        Rep rep = cell->layout.rep;
        Core *number = opt_unary(opt, (CorePrim){.op = PRIM_UNBOX, .rep = rep}, built, NULL);
        CorePrim box = {
            .op = PRIM_OLD_BOX, .rep = rep, .operands = CORE_VEC(opt->program, old, number)};
        old = core_prim(opt->program, box, NULL);
    }
    return old_or_new(opt, cell, old, built);
}

// What goes into one part of `cell`, of the value in `slot`. Its fields are read from `block`.
static Core *take_part(const Unboxer *unboxer, const Cell *cell, Core **slot, Core *block,
                       uint32_t index) {
    Optimiser *opt = unboxer->opt;
    const Layout *layout = &cell->layout;
    const Cell *source = map_get(&unboxer->cells.passed, slot);
    if (index == layout->count) {
        if (!source || !source->is_unboxed)
            return *slot;
        return source->old ? opt_atom(opt, source->old) : core_int(opt->program, NO_OLD_BLOCK);
    }
    CorePrim prim = {.op = layout->op == PRIM_MAKE_BLOCK ? PRIM_FIELD : PRIM_FLOAT_FIELD,
                     .index = index};
    if (layout->op == PRIM_BOX)
        prim = (CorePrim){
            .op = PRIM_UNBOX, .rep = layout->rep, .is_early = !cells_is_number_reference(cell)};
    return opt_unary(opt, prim, block, NULL);
}

static Core *rebuild(Optimiser *opt, const Cell *cell) {
    Core *expr = arena_copy(opt->program->nodes, cell->layout.fresh, sizeof *expr);
    expr->prim.operands = (CoreVec){0};
    for (uint32_t i = 0; i < cell->layout.count; i++)
        VEC_PUSH(opt->program->nodes, &expr->prim.operands, opt_atom(opt, cell->parts.items[i]));
    return expr;
}

// The block of a variable, which from now on is an old one.
static Core *remembered(Optimiser *opt, const Cell *variable) {
    Core *build = assignment(opt->program, variable->old, rebuild(opt, variable));
    Core *old = opt_atom(opt, variable->old);
    return old_or_new(opt, variable, old, core_let_one(opt->program, NULL, build, old));
}

static void rewrite_join(Unboxer *unboxer, CoreJoin *join) {
    Optimiser *opt = unboxer->opt;
    CoreVarVec *old = arena_copy(opt->scratch, &join->params, sizeof join->params);
    map_put(opt->scratch, &unboxer->old_params, join, old);
    join->params = (CoreVarVec){0};
    VEC_EACH (param, old) {
        const Cell *cell = unboxed(unboxer, *param);
        const CoreVarVec *params = cell ? &cell->parts : &(CoreVarVec){param, 1};
        VEC_EACH (part, params)
            VEC_PUSH(opt->program->nodes, &join->params, *part);
        if (cell)
            join->body = core_let_one(opt->program, *param, rebuild(opt, cell), join->body);
    }
}

// Gives the jump, after the guards of the tuples that may be placeholders.
static Core *rewrite_jump(Unboxer *unboxer, Core *jump) {
    Optimiser *opt = unboxer->opt;
    const CoreVarVec *old = map_get(&unboxer->old_params, jump->jump.target);
    CoreBindingVec guards = {0};
    CoreVec arguments = {0};
    for (uint32_t i = 0; i < old->count; i++) {
        const Cell *cell = unboxed(unboxer, old->items[i]);
        Core **argument = &jump->jump.arguments.items[i], *block = *argument;
        if (cell && cell->layout.is_unsure && cell->layout.op == PRIM_MAKE_BLOCK) {
            CoreVar *tuple = opt_temporary(opt, REP_VALUE, NULL);
            VEC_PUSH(opt->program->nodes, &guards,
                     (CoreBinding){tuple, guard_tuple(opt, block, cell->layout.count)});
            block = opt_atom(opt, tuple);
        }
        for (uint32_t part = 0; part < (cell ? cell->parts.count : 1); part++)
            VEC_PUSH(opt->program->nodes, &arguments,
                     cell ? take_part(unboxer, cell, argument, block, part) : block);
    }
    jump->jump.arguments = arguments;
    return core_let(opt->program, guards, jump);
}

// Adds what replaces a binding that declares or assigns an unboxed mutable variable.
static void store_parts(const Unboxer *unboxer, const Cell *cell, CoreBinding *binding,
                        CoreBindingVec *out) {
    CoreProgram *program = unboxer->opt->program;
    bool is_assignment = binding->bound->kind == CORE_ASSIGN;
    Core **value = is_assignment ? &binding->bound->assign.value : &binding->bound;
    for (uint32_t i = 0; i < cell->parts.count; i++) {
        CoreBinding store = {cell->parts.items[i], take_part(unboxer, cell, value, *value, i)};
        if (is_assignment)
            store = (CoreBinding){NULL, assignment(program, store.var, store.bound)};
        VEC_PUSH(program->nodes, out, store);
    }
}

// `binding` reads an unboxed mutable variable.
static void rewrite_read(const Unboxer *unboxer, CoreBinding *binding, CoreBindingVec *out) {
    Optimiser *opt = unboxer->opt;
    const Cell *variable = unboxed(unboxer, binding->bound->var);
    const Cell *read = map_get(&unboxer->cells.by_var, binding->var);
    bool needs_block = read && !read->is_unboxed && variable->remembers;
    binding->bound = needs_block ? remembered(opt, variable) : rebuild(opt, variable);
    if (read && read->old)
        VEC_PUSH(opt->program->nodes, out, (CoreBinding){read->old, opt_atom(opt, variable->old)});
}

// A look at a parameter that has been taken apart is one at the old block, if it has one.
static void keep_old_blocks(const Unboxer *unboxer, const Core *look, CoreBindingVec *out) {
    Optimiser *opt = unboxer->opt;
    VEC_EACH (atom, &look->prim.operands) {
        const Cell *cell = (*atom)->kind == CORE_VAR ? unboxed(unboxer, (*atom)->var) : NULL;
        if (cell && cell->old && !cell->escapes)
            VEC_PUSH(opt->program->nodes, out,
                     (CoreBinding){NULL, keeps_new(opt, opt_atom(opt, cell->old))});
    }
}

static void rewrite_bindings(Unboxer *unboxer, CoreBindingVec *bindings) {
    Optimiser *opt = unboxer->opt;
    CoreBindingVec rewritten = {0};
    VEC_EACH (binding, bindings) {
        const Core *bound = binding->bound;
        const CoreVar *stored = bound->kind == CORE_ASSIGN ? bound->assign.var : binding->var;
        if (stored && stored->is_mutable && unboxed(unboxer, stored)) {
            store_parts(unboxer, unboxed(unboxer, stored), binding, &rewritten);
            continue;
        }
        if (bound->kind == CORE_VAR && bound->var->is_mutable && unboxed(unboxer, bound->var))
            rewrite_read(unboxer, binding, &rewritten);
        else if (opt_is_prim(bound, PRIM_UNBOX) || opt_is_prim(bound, PRIM_KEEP))
            keep_old_blocks(unboxer, bound, &rewritten);
        VEC_PUSH(opt->program->nodes, &rewritten, *binding);
    }
    *bindings = rewritten;
}

static void rewrite(void *context, Core **slot) {
    Core *expr = *slot;
    if (expr->kind == CORE_JOIN) {
        VEC_EACH (join, &expr->join.joins)
            rewrite_join(context, *join);
    } else if (expr->kind == CORE_JUMP) {
        *slot = rewrite_jump(context, expr);
        return;
    } else if (expr->kind == CORE_LET) {
        rewrite_bindings(context, &expr->let.bindings);
    }
    core_visit_parts(expr, rewrite, context);
}

bool unbox(Optimiser *opt, Core **body) {
    Unboxer unboxer = {opt, cells_analyse(opt, body)};
    bool has_changed = false;
    VEC_EACH (slot, &unboxer.cells.all) {
        Cell *cell = *slot;
        make_parts(opt, cell);
        has_changed |= has_parts(cell);
        VEC_EACH (use, &cell->uses)
            if (cell->old && cell->kind != HOLDER_VARIABLE && cells_use_escapes(cell, use))
                *use->slot = whole_value(opt, cell);
    }
    if (has_changed)
        rewrite(&unboxer, body);
    return has_changed;
}
