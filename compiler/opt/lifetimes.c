// A block lives until the last read of it in the source, so that no finaliser or weak pointer sees
// it go early. Where the simplifier folds a read away, it leaves a KEEP. Most are needless, and
// this drops them: the block has no other use, or no collection comes between that and the KEEP.
//
// The code is cut into numbered *stretches*. A new one starts wherever a call may lie behind, and
// at the head of a loop that calls or allocates.
#include "compiler/opt/optimiser.h"

typedef struct {
    Optimiser *opt;
    Map collecting_loops;
    uint32_t collections; // places where there may be one, so far
    bool has_keeps;
} Trimmer;

static bool is_call(const Core *expr) {
    return expr->kind == CORE_APPLY ||
           (opt_is_prim(expr, PRIM_C_CALL) && !expr->prim.external->no_alloc);
}

static void survey(void *context, Core **slot) {
    Trimmer *trimmer = context;
    Core *expr = *slot;
    uint32_t before = trimmer->collections;
    core_visit_parts(expr, survey, trimmer);
    trimmer->has_keeps |= opt_is_prim(expr, PRIM_KEEP);
    trimmer->collections +=
        is_call(expr) || expr->kind == CORE_FUNCTION ||
        (expr->kind == CORE_PRIM && core_prim_effect(&expr->prim) == EFFECT_ALLOCATES);
    if (expr->kind == CORE_JOIN && expr->join.is_loop && trimmer->collections > before)
        map_put(&trimmer->opt->arena, &trimmer->collecting_loops, expr, expr);
}

static bool is_needless(Optimiser *opt, const Core *keep) {
    const VarInfo *info = opt_info(opt, keep->prim.operands.items[0]->var);
    return info->counted_in != opt->pruning_count || info->uses == 0 ||
           info->last_stretch == opt->stretch_count;
}

static void trim(void *context, Core **slot);

static void trim_let(Trimmer *trimmer, Core **slot) {
    Optimiser *opt = trimmer->opt;
    Core *expr = *slot;
    CoreBindingVec *bindings = &expr->let.bindings;
    uint32_t kept = 0;
    VEC_EACH (binding, bindings) {
        if (opt_is_prim(binding->bound, PRIM_KEEP) && is_needless(opt, binding->bound))
            continue;
        trim(trimmer, &binding->bound);
        if (binding->var)
            opt_info(opt, binding->var)->last_stretch = opt->stretch_count;
        bindings->items[kept++] = *binding;
    }
    bindings->count = kept;
    trim(trimmer, &expr->let.body);
    if (kept == 0)
        *slot = expr->let.body;
}

// A join or a handler is reached by several paths, and a use on one of them says nothing of a call
// on another.
static void trim_meeting(Trimmer *trimmer, Core **body, uint32_t first_stretch, bool collects) {
    Optimiser *opt = trimmer->opt;
    opt->stretch_count += collects || opt->stretch_count != first_stretch;
    trim(trimmer, body);
}

static void trim(void *context, Core **slot) {
    Trimmer *trimmer = context;
    Optimiser *opt = trimmer->opt;
    Core *expr = *slot;
    uint32_t first = opt->stretch_count;
    if (expr->kind == CORE_VAR) {
        opt_info(opt, expr->var)->last_stretch = first;
    } else if (expr->kind == CORE_LET) {
        trim_let(trimmer, slot);
    } else if (expr->kind == CORE_JOIN) {
        trim(trimmer, &expr->join.body);
        VEC_EACH (join, &expr->join.joins)
            trim_meeting(trimmer, &(*join)->body, first, map_get(&trimmer->collecting_loops, expr));
    } else if (expr->kind == CORE_TRY) {
        trim(trimmer, &expr->attempt.body);
        trim_meeting(trimmer, &expr->attempt.handler, first, false);
    } else {
        opt->stretch_count += expr->kind == CORE_FUNCTION;
        core_visit_parts(expr, trim, trimmer);
        opt->stretch_count += expr->kind == CORE_FUNCTION || is_call(expr);
    }
}

void lifetimes_trim(Optimiser *opt, Core **body) {
    Trimmer trimmer = {.opt = opt};
    survey(&trimmer, body);
    opt->stretch_count++;
    if (trimmer.has_keeps)
        trim(&trimmer, body);
}
