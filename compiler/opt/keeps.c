// What a KEEP names. lifetimes.c says what KEEPs are for.
#include "compiler/opt/simplify.h"

enum { MOST_KEPT = 32 }; // by one KEEP

bool keeps_type_may_matter(const CoreType *type) {
    return !type || (type->kind != CORE_TYPE_INT && type->kind != CORE_TYPE_FLOAT);
}

bool keeps_may_matter(const Core *atom) {
    if (!opt_is_local(atom) || atom->rep != REP_VALUE)
        return false;
    const KnownFunction *known = opt_known_function(atom);
    return known ? known->function->has_identity : keeps_type_may_matter(atom->var->type);
}

Core *keeps_new(Optimiser *opt, Core *atom) {
    return opt_unary(opt, (CorePrim){.op = PRIM_KEEP}, atom, NULL);
}

bool keeps_names(const CoreVec *atoms, const CoreVar *var) {
    VEC_EACH (atom, atoms)
        if ((*atom)->var == var)
            return true;
    return false;
}

void keeps_forget(Core *keep, const CoreVar *var) {
    CoreVec *atoms = &keep->prim.operands;
    uint32_t left = 0;
    VEC_EACH (atom, atoms)
        if ((*atom)->var != var)
            atoms->items[left++] = *atom;
    atoms->count = left;
}

// ---- The parts of a block

typedef struct {
    Optimiser *opt;
    CoreVec *parts;
    const Frame *maker; // of the closure whose body is in hand
} Gatherer;

static void add_part(Gatherer *gatherer, Core *atom) {
    CoreVec *parts = gatherer->parts;
    if (parts->count <= MOST_KEPT && keeps_may_matter(atom) && !keeps_names(parts, atom->var))
        VEC_PUSH(gatherer->opt->scratch, parts, atom);
}

static void add_captures(void *context, Core **slot) {
    Gatherer *gatherer = context;
    if (opt_is_local(*slot)) {
        const Frame *home = opt_info(gatherer->opt, (*slot)->var)->block->frame;
        for (const Frame *frame = gatherer->maker; frame; frame = frame->parent)
            if (frame == home)
                add_part(gatherer, *slot);
    }
    core_visit_parts(*slot, add_captures, gatherer);
}

// A closure among them may never be made either, so its captures come too.
bool keeps_find_parts(Optimiser *opt, const Core *make, uint32_t others, CoreVec *parts) {
    Gatherer gatherer = {opt, parts};
    *parts = (CoreVec){0};
    if (opt_is_prim(make, PRIM_MAKE_BLOCK) || opt_is_prim(make, PRIM_MAKE_ARRAY))
        VEC_EACH (part, &make->prim.operands)
            add_part(&gatherer, *part);
    for (uint32_t i = 0; i < parts->count && parts->count <= MOST_KEPT; i++) {
        const KnownFunction *known = opt_known_function(parts->items[i]);
        if (known && known->state == FUNCTION_DONE) {
            gatherer.maker = known->parent;
            add_captures(&gatherer, &known->function->body);
        }
    }
    return parts->count == 0 || others + parts->count <= MOST_KEPT;
}

// ---- Parameters that are only passed along

typedef struct {
    const CoreJoin *loop;
    const CoreVarVec *params;
    bool *is_used; // for each
} ParamSearch;

static void find_used_params(void *context, Core **slot) {
    ParamSearch *search = context;
    Core *expr = *slot;
    for (uint32_t i = 0; expr->kind == CORE_VAR && i < search->params->count; i++)
        search->is_used[i] |= search->params->items[i] == expr->var;
    if (expr->kind != CORE_JUMP || expr->jump.target != search->loop)
        core_visit_parts(expr, find_used_params, search);
}

void keeps_add_passed(Optimiser *opt, CoreJoin *loop) {
    const CoreVarVec *params = &opt->frame->params;
    ParamSearch search = {loop, params, ARENA_ARRAY(opt->scratch, bool, params->count)};
    find_used_params(&search, &loop->body);
    VEC_EACH (call, &opt->frame->restart.arrivals)
        for (uint32_t i = 0; i < params->count; i++)
            if (!search.is_used[i] && keeps_may_matter(call->arguments.items[i]))
                VEC_PUSH(opt->program->nodes, &call->block->let->let.bindings,
                         (CoreBinding){NULL, keeps_new(opt, call->arguments.items[i])});
}
