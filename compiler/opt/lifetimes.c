// A block lives until the last read of it in the source, so that no finaliser or weak pointer sees
// it go early. Where the simplifier folds a read away, it leaves a KEEP. Most are needless, and
// this drops them: a use follows, or no collection comes between the block's previous use and the
// KEEP. Of a block that no other code can have seen yet, only the parts need keeping.
//
// Each path is cut into *stretches*, numbered in the order of a walk. A new one starts after a
// call, and at the head of a loop that calls or allocates. A first walk finds those loops.
#include "compiler/opt/optimiser.h"

typedef struct {
    uint32_t stretch; // the latest in which a jump goes there
    bool collects;    // it is a loop, and a trip round it may
} Meeting;

typedef struct {
    Optimiser *opt;
    Map meetings; // by join
    uint32_t stretch, collecting_loops;
    uint32_t depth; // of the loops and functions around the code
    bool is_first_walk, has_keeps;
    bool leaves_unused; // it has dropped the last use of a variable
} Trimmer;

static void trim(void *context, Core **slot);

static void start_stretch(Trimmer *trimmer) {
    trimmer->stretch = ++trimmer->opt->stretch_count;
}

// Nothing in this function follows a return, so what that uses matters to no KEEP.
static void trim_ending(Trimmer *trimmer, Core **slot) {
    if (!core_is_atom(*slot))
        trim(trimmer, slot);
}

static void trim_from(Trimmer *trimmer, uint32_t stretch, Core **body) {
    trimmer->stretch = stretch;
    trim_ending(trimmer, body);
}

static void uncount_keep(Trimmer *trimmer, VarInfo *info) {
    if (info->keeps > 0)
        trimmer->leaves_unused |= --info->keeps == 0 && info->uses == 0;
}

static void note_use(const Trimmer *trimmer, const CoreVar *var) {
    if (!var || trimmer->is_first_walk)
        return;
    VarInfo *info = opt_info(trimmer->opt, var);
    info->last_stretch = trimmer->stretch;
    info->unseen_at = 0;
}

static void note_later_use(void *context, Core **slot) {
    Optimiser *opt = context;
    if ((*slot)->kind == CORE_VAR)
        opt_info(opt, (*slot)->var)->used_later_in = opt->let_count;
}

static void note_later_uses(Optimiser *opt, Core *expr) {
    if (expr->kind == CORE_VAR)
        note_later_use(opt, &expr);
    else if (expr->kind != CORE_FUNCTION)
        core_visit_parts(expr, note_later_use, opt);
}

static void drop_used_later(Trimmer *trimmer, CoreVec *kept) {
    uint32_t left = 0;
    VEC_EACH (atom, kept) {
        VarInfo *info = opt_info(trimmer->opt, (*atom)->var);
        if (info->used_later_in == trimmer->opt->let_count)
            uncount_keep(trimmer, info);
        else
            kept->items[left++] = *atom;
    }
    kept->count = left;
}

// Such a jump is no sure use of its arguments: the loop may do no more than pass them round.
static bool repeats_collecting_loop(const Trimmer *trimmer, const Core *ending) {
    const Meeting *meeting =
        ending->kind == CORE_JUMP ? map_get(&trimmer->meetings, ending->jump.target) : NULL;
    return meeting && meeting->collects;
}

// Drops the KEEPs that a use follows, in the same straight line.
static void drop_early_keeps(Trimmer *trimmer, Core *let) {
    Optimiser *opt = trimmer->opt;
    opt->let_count++;
    if (!repeats_collecting_loop(trimmer, let->let.body))
        note_later_uses(opt, let->let.body);
    for (uint32_t i = let->let.bindings.count; i-- > 0;) {
        Core *bound = let->let.bindings.items[i].bound;
        if (opt_is_prim(bound, PRIM_KEEP))
            drop_used_later(trimmer, &bound->prim.operands);
        note_later_uses(opt, bound);
    }
}

// Adds what still needs a KEEP, for the atom to live until here. A use with a later number than
// this stretch is in another arm, so the block lives up to the branch.
static void add_needed(Trimmer *trimmer, Core *atom, CoreVec *needed) {
    Optimiser *opt = trimmer->opt;
    VarInfo *info = opt_info(opt, atom->var);
    if (info->last_stretch >= trimmer->stretch) {
        uncount_keep(trimmer, info);
        return;
    }
    info->last_stretch = trimmer->stretch;
    CoreVec parts = {0};
    bool is_unseen = info->unseen_at == trimmer->depth && info->uses > 0;
    if (is_unseen && (!info->definition || keeps_find_parts(opt, info->definition, 0, &parts))) {
        VEC_EACH (part, &parts)
            add_needed(trimmer, *part, needed);
    } else {
        VEC_PUSH(opt->program->nodes, needed, atom);
    }
}

// Returns whether anything is left of it.
static bool trim_keep(Trimmer *trimmer, Core *keep) {
    trimmer->has_keeps |= keep->prim.operands.count > 0;
    if (!trimmer->is_first_walk) {
        CoreVec needed = {0};
        VEC_EACH (atom, &keep->prim.operands)
            add_needed(trimmer, *atom, &needed);
        keep->prim.operands = needed;
    }
    return keep->prim.operands.count > 0;
}

// Returns whether it stays. A read of a mutable variable that only a KEEP uses is no use of that
// variable by itself.
static bool trim_binding(Trimmer *trimmer, CoreBinding *binding) {
    Optimiser *opt = trimmer->opt;
    if (opt_is_prim(binding->bound, PRIM_KEEP))
        return trim_keep(trimmer, binding->bound);
    if (binding->bound->kind == CORE_VAR && opt_info(opt, binding->var)->uses == 0) {
        opt_info(opt, binding->var)->last_stretch =
            opt_info(opt, binding->bound->var)->last_stretch;
        return true;
    }
    trim(trimmer, &binding->bound);
    note_use(trimmer, binding->var);
    if (binding->var && !binding->var->is_mutable && opt_is_made_here(opt_atom(opt, binding->var)))
        opt_info(opt, binding->var)->unseen_at = trimmer->depth;
    return true;
}

static void trim_let(Trimmer *trimmer, Core **slot) {
    Core *expr = *slot;
    CoreBindingVec *bindings = &expr->let.bindings;
    if (!trimmer->is_first_walk)
        drop_early_keeps(trimmer, expr);
    uint32_t kept = 0;
    VEC_EACH (binding, bindings)
        if (trim_binding(trimmer, binding))
            bindings->items[kept++] = *binding;
    bindings->count = kept;
    trim_ending(trimmer, &expr->let.body);
    if (kept == 0)
        *slot = expr->let.body;
}

static void trim_target(Trimmer *trimmer, CoreJoin *join, uint32_t first) {
    Meeting *meeting = map_get(&trimmer->meetings, join);
    trimmer->stretch = first;
    if (meeting->stretch > first || meeting->collects)
        start_stretch(trimmer);
    uint32_t head = trimmer->stretch, inner_loops = trimmer->collecting_loops;
    VEC_EACH (param, &join->params)
        note_use(trimmer, *param);
    trim(trimmer, &join->body);
    meeting->collects = meeting->stretch > head || trimmer->collecting_loops > inner_loops;
}

static void trim_join(Trimmer *trimmer, Core *expr) {
    Arena *arena = trimmer->opt->scratch;
    uint32_t first = trimmer->stretch;
    VEC_EACH (join, &expr->join.joins)
        if (trimmer->is_first_walk)
            map_put(arena, &trimmer->meetings, *join, ARENA_NEW(arena, Meeting));
    trim(trimmer, &expr->join.body);
    VEC_EACH (join, &expr->join.joins) {
        trimmer->depth += expr->join.is_loop;
        trim_target(trimmer, *join, first);
        trimmer->depth -= expr->join.is_loop;
        Meeting *meeting = map_get(&trimmer->meetings, *join);
        meeting->collects &= expr->join.is_loop;
        trimmer->collecting_loops += meeting->collects;
    }
}

static void trim_branch(Trimmer *trimmer, Core *expr) {
    uint32_t first = trimmer->stretch;
    if (expr->kind == CORE_IF) {
        trim(trimmer, &expr->branch.test);
        trim_from(trimmer, first, &expr->branch.if_true);
        trim_from(trimmer, first, &expr->branch.if_false);
        return;
    }
    trim(trimmer, &expr->select.subject);
    VEC_EACH (item, &expr->select.cases)
        trim_from(trimmer, first, &item->body);
    if (expr->select.otherwise)
        trim_from(trimmer, first, &expr->select.otherwise);
}

static bool may_collect(const Trimmer *trimmer, const Core *expr) {
    bool allocates = expr->kind == CORE_PRIM && core_prim_effect(&expr->prim) == EFFECT_ALLOCATES;
    return opt_is_call(expr) || (allocates && trimmer->is_first_walk);
}

static void trim(void *context, Core **slot) {
    Trimmer *trimmer = context;
    Core *expr = *slot;
    uint32_t first = trimmer->stretch;
    switch (expr->kind) {
    case CORE_VAR:
        note_use(trimmer, expr->var);
        return;
    case CORE_ASSIGN:
        note_use(trimmer, expr->assign.var);
        break;
    case CORE_LET:
        trim_let(trimmer, slot);
        return;
    case CORE_JOIN:
        trim_join(trimmer, expr);
        return;
    case CORE_IF:
    case CORE_SWITCH:
        trim_branch(trimmer, expr);
        return;
    case CORE_TRY:
        trim(trimmer, &expr->attempt.body);
        start_stretch(trimmer);
        trim(trimmer, &expr->attempt.handler);
        return;
    case CORE_FUNCTION:
        start_stretch(trimmer);
        trimmer->depth++;
        trim(trimmer, &expr->function->body);
        trimmer->depth--;
        start_stretch(trimmer);
        return;
    case CORE_JUMP: {
        Meeting *meeting = map_get(&trimmer->meetings, expr->jump.target);
        meeting->stretch = MAX(meeting->stretch, first);
        break;
    }
    default:
        break;
    }
    core_visit_parts(expr, trim, trimmer);
    if (may_collect(trimmer, expr))
        start_stretch(trimmer);
}

bool lifetimes_trim(Optimiser *opt, Core **body) {
    Trimmer trimmer = {.opt = opt, .depth = 1, .is_first_walk = true};
    start_stretch(&trimmer);
    trim(&trimmer, body);
    trimmer.is_first_walk = false;
    start_stretch(&trimmer);
    if (trimmer.has_keeps)
        trim(&trimmer, body);
    return trimmer.leaves_unused;
}
