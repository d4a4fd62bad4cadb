#include "compiler/opt/simplify.h"

Block *block_open(Optimiser *opt, Block *parent) {
    Block *block = ARENA_NEW(opt->scratch, Block);
    *block = (Block){.let = core_new(opt->program, CORE_LET, opt->frame->result),
                     .parent = parent,
                     .frame = opt->frame,
                     .depth = parent ? parent->depth + 1 : 0,
                     .try_depth = parent ? parent->try_depth : 0};
    block_enter(opt, block);
    return block;
}

static bool is_on_path(const Block *block) {
    const Frame *frame = block->frame;
    return block->depth < frame->path.count && frame->path.items[block->depth] == block;
}

void block_enter(Optimiser *opt, Block *block) {
    Frame *frame = opt->frame;
    while (frame->path.count <= block->depth)
        VEC_PUSH(opt->scratch, &frame->path, NULL);
    frame->path.count = block->depth + 1;
    for (Block *step = block; step && !is_on_path(step); step = step->parent)
        frame->path.items[step->depth] = step;
    frame->block = block;
}

void block_end(Optimiser *opt, Core *ending) {
    opt->frame->block->let->let.body = ending;
    opt->frame->block = NULL;
    opt->frame->root->size++;
}

void block_add(Optimiser *opt, CoreVar *var, Core *bound) {
    Block *block = opt->frame->block;
    VEC_PUSH(opt->program->nodes, &block->let->let.bindings, (CoreBinding){var, bound});
    Frame *root = opt->frame->root;
    root->size++;
    root->has_functions |= bound->kind == CORE_FUNCTION;
    root->has_mutable_blocks |=
        (opt_is_prim(bound, PRIM_MAKE_BLOCK) || opt_is_prim(bound, PRIM_MAKE_FLOATS)) &&
        bound->prim.is_mutable;
    if (var)
        opt_info(opt, var)->block = block;
}

Core *block_add_result(Optimiser *opt, Core *bound) {
    CoreVar *var = opt_temporary(opt, bound->rep, bound->type);
    block_add(opt, var, bound);
    if (bound->kind == CORE_PRIM)
        opt_info(opt, var)->definition = bound;
    return opt_atom(opt, var);
}

bool block_sees(Optimiser *opt, const Core *atom) {
    const Block *home = atom->kind == CORE_VAR ? opt_info(opt, atom->var)->block : NULL;
    if (!home)
        return true;
    const Frame *frame = opt->frame;
    while (frame && frame != home->frame)
        frame = frame->parent;
    return frame && is_on_path(home);
}

Target target_here(const Optimiser *opt) {
    return (Target){.try_depth = opt->frame->block->try_depth};
}

void target_jump(Optimiser *opt, Target *target, CoreVec arguments) {
    if (!target) {
        block_end(opt, arguments.items[0]);
        return;
    }
    VEC_PUSH(opt->scratch, &target->arrivals, (Arrival){opt->frame->block, arguments});
    opt->frame->block = NULL;
}

void target_give(Optimiser *opt, Target *target, Core *atom) {
    if (!atom)
        return;
    Core **arguments = arena_copy(opt->scratch, &atom, sizeof atom);
    target_jump(opt, target, (CoreVec){arguments, 1, 1});
}

// The last block that all arrivals pass through, outside any `try` that they leave. Neighbouring
// arrivals are close in the tree, so going from one to the next is linear overall.
static Block *meeting_block(Optimiser *opt, const Target *target) {
    Block *meeting = target->arrivals.items[0].block;
    VEC_EACH (arrival, &target->arrivals) {
        block_enter(opt, arrival->block);
        while (!is_on_path(meeting) || meeting->try_depth > target->try_depth)
            meeting = meeting->parent;
    }
    return meeting;
}

// The atom that every arrival passes at `index`, if the join can see it.
static Core *common_argument(Optimiser *opt, const Target *target, uint32_t index) {
    Core *common = target->arrivals.items[0].arguments.items[index];
    VEC_EACH (arrival, &target->arrivals)
        if (!opt_same_atom(arrival->arguments.items[index], common))
            return NULL;
    return block_sees(opt, common) ? common : NULL;
}

static bool passes_integers(const Target *target, uint32_t index) {
    VEC_EACH (arrival, &target->arrivals)
        if (!opt_is_integer(arrival->arguments.items[index]))
            return false;
    return true;
}

static CoreVec passed_arguments(Optimiser *opt, const CoreVec *arguments, const bool *is_passed) {
    CoreVec passed = {0};
    for (uint32_t i = 0; i < arguments->count; i++)
        if (is_passed[i])
            VEC_PUSH(opt->program->nodes, &passed, arguments->items[i]);
    return passed;
}

static void end_arrivals(Optimiser *opt, const Target *target, CoreJoin *join,
                         const bool *is_passed) {
    VEC_EACH (arrival, &target->arrivals) {
        CoreVec passed = passed_arguments(opt, &arrival->arguments, is_passed);
        arrival->block->let->let.body = core_jump(opt->program, join, passed);
        opt->frame->root->size++;
    }
}

static Core *join_node(Optimiser *opt, CoreJoin *join, Core *body, bool is_loop) {
    Core *node = core_join(opt->program, join, body, is_loop);
    node->rep = opt->frame->result;
    return node;
}

bool target_arrive(Optimiser *opt, Target *target, const CoreVarVec *params, CoreVec *atoms) {
    if (target->arrivals.count == 0)
        return false;
    const Arrival *first = &target->arrivals.items[0];
    if (target->arrivals.count == 1 && first->block->try_depth == target->try_depth) {
        block_enter(opt, first->block);
        *atoms = first->arguments;
        return true;
    }
    Block *meeting = meeting_block(opt, target), *block = block_open(opt, meeting);
    CoreJoin *join = core_new_join(opt->program);
    join->body = block->let;
    bool *is_passed = ARENA_ARRAY(opt->scratch, bool, params->count);
    VEC_ALLOC(opt->scratch, atoms, params->count);
    for (uint32_t i = 0; i < params->count; i++) {
        atoms->items[i] = common_argument(opt, target, i);
        is_passed[i] = !atoms->items[i];
        if (is_passed[i]) {
            const CoreVar *model = params->items[i];
            Rep rep = first->arguments.items[i]->rep;
            const CoreType *type = rep == REP_VALUE && passes_integers(target, i)
                                       ? core_simple_type(CORE_TYPE_INT)
                                       : model->type;
            CoreVar *param = core_new_var(opt->program, model->name, rep, type);
            VEC_PUSH(opt->program->nodes, &join->params, param);
            opt_info(opt, param)->block = block;
            atoms->items[i] = opt_atom(opt, param);
        }
    }
    end_arrivals(opt, target, join, is_passed);
    meeting->let->let.body = join_node(opt, join, meeting->let->let.body, false);
    return true;
}

Core *target_close_loop(Optimiser *opt, Target *again, Block *first, const CoreVarVec *params,
                        CoreVec *initial) {
    CoreJoin *join = core_new_join(opt->program);
    join->body = first->let;
    bool *varies = ARENA_ARRAY(opt->scratch, bool, params->count);
    for (uint32_t i = 0; i < params->count; i++) {
        const Core *param = opt_atom(opt, params->items[i]);
        VEC_EACH (arrival, &again->arrivals)
            varies[i] |= !opt_same_atom(arrival->arguments.items[i], param);
        if (varies[i])
            VEC_PUSH(opt->program->nodes, &join->params, params->items[i]);
    }
    end_arrivals(opt, again, join, varies);
    Core *entry = core_jump(opt->program, join, passed_arguments(opt, initial, varies));
    for (uint32_t i = 0; i < params->count; i++)
        if (varies[i])
            initial->items[i] = NULL;
    return join_node(opt, join, entry, again->arrivals.count > 0);
}
