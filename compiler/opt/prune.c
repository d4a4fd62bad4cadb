// Drops what nothing reads. It works backwards, so one visit is enough: by the time it reaches a
// binding it has seen every use that will survive.
#include "compiler/opt/opt.h"
#include "compiler/opt/optimiser.h"

typedef struct KeepList {
    Core *keep;
    struct KeepList *next;
} KeepList;

typedef struct {
    Optimiser *opt;
    uint32_t number;
    Map keeps;       // for each block that is made here, the KEEPs that name it
    Map kept_params; // for each join that lost some, which of them stay
} Pruner;

static void prune_expr(void *context, Core **slot);

static uint32_t *uses_of(const Pruner *pruner, const CoreVar *var) {
    VarInfo *info = opt_info(pruner->opt, var);
    if (info->counted_in != pruner->number) {
        info->counted_in = pruner->number;
        info->uses = info->keeps = 0;
    }
    return &info->uses;
}

static bool is_read(const Pruner *pruner, const CoreVar *var) {
    return var && (*uses_of(pruner, var) > 0 || opt_info(pruner->opt, var)->keeps > 0);
}

// A KEEP is no reason to make a block, but it is one to hold on to a block that exists anyway.
static void count_keep(Pruner *pruner, Core *keep, const Core *kept) {
    Optimiser *opt = pruner->opt;
    uses_of(pruner, kept->var);
    if (!opt_is_made_here(kept)) {
        opt_info(opt, kept->var)->keeps++;
        return;
    }
    KeepList *list = ARENA_NEW(opt->scratch, KeepList);
    *list = (KeepList){keep, map_get(&pruner->keeps, kept->var)};
    map_put(opt->scratch, &pruner->keeps, kept->var, list);
}

static void replace_kept(Pruner *pruner, Core *keep, const CoreVar *block, const CoreVec *parts) {
    keeps_forget(keep, block);
    VEC_EACH (part, parts) {
        if (!keeps_names(&keep->prim.operands, (*part)->var)) {
            VEC_PUSH(pruner->opt->program->nodes, &keep->prim.operands, *part);
            count_keep(pruner, keep, *part);
        }
    }
}

// The KEEPs of a block that nothing uses pass to its parts. If those are too many, it is made.
static void pass_keeps_on(Pruner *pruner, const CoreBinding *block) {
    const KeepList *keeps = map_get(&pruner->keeps, block->var);
    if (!keeps)
        return;
    uint32_t count = 0, widest = 0;
    for (const KeepList *item = keeps; item; item = item->next, count++)
        widest = MAX(widest, item->keep->prim.operands.count);
    CoreVec parts;
    if (keeps_find_parts(pruner->opt, block->bound, widest - 1, &parts)) {
        for (const KeepList *item = keeps; item; item = item->next)
            replace_kept(pruner, item->keep, block->var, &parts);
    } else {
        opt_info(pruner->opt, block->var)->keeps = count;
    }
}

static bool is_value(const Pruner *pruner, const CoreVar *function) {
    return opt_info(pruner->opt, function)->function->value_in == pruner->number;
}

// Nothing can watch the closure of a function that is only called.
static void forget_if_only_called(Pruner *pruner, const CoreVar *function) {
    if (is_value(pruner, function))
        return;
    for (const KeepList *item = map_get(&pruner->keeps, function); item; item = item->next)
        keeps_forget(item->keep, function);
}

bool prune_can_drop(const Core *expr) {
    if (expr->kind != CORE_PRIM)
        return core_is_atom(expr) || expr->kind == CORE_FUNCTION;
    const CorePrim *prim = &expr->prim;
    // A number that no exception will carry need not be drawn.
    return core_prim_effect(prim) <= EFFECT_ALLOCATES ||
           (prim->op == PRIM_C_CALL && name_is(prim->external->name, "caml_fresh_oo_id"));
}

// Clears the `bound` of the functions that neither the rest nor a live one of them uses.
static void prune_group(Pruner *pruner, CoreBinding *group, uint32_t count) {
    bool *is_live = ARENA_ARRAY(pruner->opt->scratch, bool, count);
    uint32_t live_count = 0, outside_uses = *uses_of(pruner, group->var);
    const KeepList *outside_keeps = map_get(&pruner->keeps, group->var);
    // Each sweep goes the other way, so a chain of calls takes two at most.
    for (bool has_grown = true, rises = true; has_grown; rises = !rises) {
        has_grown = false;
        for (uint32_t step = 0; step < count; step++) {
            uint32_t i = rises ? step : count - 1 - step;
            if (!is_live[i] && is_read(pruner, group[i].var)) {
                is_live[i] = has_grown = true;
                live_count++;
                prune_expr(pruner, &group[i].bound);
            }
        }
    }
    const KeepList *keeps = map_get(&pruner->keeps, group->var);
    bool keeps_itself = keeps != outside_keeps && is_value(pruner, group->var);
    if (count == 1 && *uses_of(pruner, group->var) == outside_uses && !keeps_itself)
        live_count = 0; // it is not recursive after all
    for (uint32_t i = 0; i < count; i++) {
        forget_if_only_called(pruner, group[i].var);
        group[i].bound = is_live[i] ? group[i].bound : NULL;
        group[i].recursive_count = is_live[i] ? live_count : 0;
        live_count = is_live[i] ? 0 : live_count;
    }
}

static void prune_binding(Pruner *pruner, CoreBinding *binding) {
    if (binding->bound->kind == CORE_FUNCTION)
        forget_if_only_called(pruner, binding->var);
    else if (binding->var && !is_read(pruner, binding->var))
        pass_keeps_on(pruner, binding);
    bool is_tracked =
        binding->var && pruner->opt->program->tracks_access && opt_is_load(binding->bound);
    if (!is_read(pruner, binding->var) && !is_tracked) {
        binding->var = NULL;
        if (prune_can_drop(binding->bound)) {
            binding->bound = NULL;
            return;
        }
    }
    prune_expr(pruner, &binding->bound);
}

// The index of the first binding of the recursive group that ends at `last`, or `last` + 1.
static uint32_t group_start(const CoreBindingVec *bindings, uint32_t last, uint32_t *run_start) {
    if (last < *run_start) {
        uint32_t i = last + 1;
        while (i > 0 && bindings->items[i - 1].recursive_count == 0)
            i--;
        *run_start = i > 0 ? i - 1 : 0;
    }
    bool is_inside = *run_start + bindings->items[*run_start].recursive_count > last;
    return is_inside ? *run_start : last + 1;
}

static void prune_let(Pruner *pruner, Core **slot) {
    Core *expr = *slot;
    CoreBindingVec *bindings = &expr->let.bindings;
    prune_expr(pruner, &expr->let.body);
    uint32_t nearest_group = bindings->count;
    for (uint32_t end = bindings->count; end > 0;) {
        uint32_t start = group_start(bindings, end - 1, &nearest_group);
        if (start < end) {
            prune_group(pruner, &bindings->items[start], end - start);
            end = start;
        } else {
            prune_binding(pruner, &bindings->items[--end]);
        }
    }
    uint32_t kept = 0;
    VEC_EACH (binding, bindings) {
        if (binding->bound && binding->bound->kind == CORE_FUNCTION)
            opt_info(pruner->opt, binding->var)->function->is_pruned = true;
        if (binding->bound)
            bindings->items[kept++] = *binding;
    }
    bindings->count = kept;
    if (kept == 0)
        *slot = expr->let.body;
}

static void prune_params(Pruner *pruner, CoreJoin *join) {
    CoreVarVec *params = &join->params;
    bool *is_kept = ARENA_ARRAY(pruner->opt->scratch, bool, params->count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < params->count; i++) {
        is_kept[i] = is_read(pruner, params->items[i]);
        if (is_kept[i])
            params->items[kept++] = params->items[i];
    }
    if (kept < params->count)
        map_put(pruner->opt->scratch, &pruner->kept_params, join, is_kept);
    params->count = kept;
}

static void prune_arguments(const Pruner *pruner, Core *jump) {
    const bool *is_kept = map_get(&pruner->kept_params, jump->jump.target);
    CoreVec *arguments = &jump->jump.arguments;
    if (!is_kept)
        return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < arguments->count; i++)
        if (is_kept[i])
            arguments->items[kept++] = arguments->items[i];
    arguments->count = kept;
}

static void count_use(const Pruner *pruner, const CoreVar *var) {
    ++*uses_of(pruner, var);
    KnownFunction *known = opt_info(pruner->opt, var)->function;
    if (known)
        known->value_in = pruner->number;
}

static void prune_call(Pruner *pruner, Core *call) {
    if (call->apply.callee->kind == CORE_VAR)
        ++*uses_of(pruner, call->apply.callee->var);
    VEC_EACH (argument, &call->apply.arguments)
        prune_expr(pruner, argument);
}

static void prune_expr(void *context, Core **slot) {
    Pruner *pruner = context;
    Core *expr = *slot;
    switch (expr->kind) {
    case CORE_VAR:
        count_use(pruner, expr->var);
        return;
    case CORE_APPLY:
        prune_call(pruner, expr);
        return;
    case CORE_LET:
        prune_let(pruner, slot);
        return;
    case CORE_JOIN:
        VEC_EACH (join, &expr->join.joins) {
            prune_expr(pruner, &(*join)->body);
            if (!expr->join.is_loop)
                prune_params(pruner, *join);
        }
        prune_expr(pruner, &expr->join.body);
        return;
    case CORE_PRIM:
        if (expr->prim.op == PRIM_KEEP) {
            VEC_EACH (kept, &expr->prim.operands)
                count_keep(pruner, expr, *kept);
            return;
        }
        break;
    case CORE_JUMP:
        prune_arguments(pruner, expr);
        break;
    case CORE_ASSIGN:
        ++*uses_of(pruner, expr->assign.var);
        break;
    default:
        break;
    }
    core_visit_parts(expr, prune_expr, pruner);
}

void prune(Optimiser *opt, Core **body) {
    prune_expr(&(Pruner){opt, ++opt->pruning_count}, body);
}
