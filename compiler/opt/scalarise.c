// A mutable block whose fields are only read and written, in the function that makes it, becomes
// one mutable variable a field. Most are the `ref`s of loops.
#include "compiler/opt/optimiser.h"

enum { MOST_FIELDS = 12 };

typedef struct {
    const CoreVar *var;
    const Core *make;
    uint32_t depth;           // of the functions around it
    uint32_t field_uses;      // it does not escape if these are all its uses
    const CoreType *written;  // the boxed number that the source says a reference holds, or NULL
    uint32_t assigned;        // a bit for each field that is
    uint32_t assigned_blocks; // likewise, with what may be a block
    CoreVar *fields[MOST_FIELDS];
} Candidate;

typedef struct {
    Optimiser *opt;
    Map candidates; // by variable
    uint32_t depth;
} Scalariser;

static bool is_candidate(const CoreBinding *binding) {
    const CorePrim *prim = &binding->bound->prim;
    return binding->var && binding->bound->kind == CORE_PRIM &&
           (prim->op == PRIM_MAKE_BLOCK || prim->op == PRIM_MAKE_FLOATS) && prim->is_mutable &&
           prim->operands.count <= MOST_FIELDS;
}

// The candidate whose field a primitive reads or writes, or NULL.
static Candidate *accessed(const Scalariser *scalariser, const Core *expr) {
    const CorePrim *prim = &expr->prim;
    if (expr->kind != CORE_PRIM || prim->op < PRIM_FIELD || prim->op > PRIM_SET_FLOAT_FIELD ||
        prim->operands.items[0]->kind != CORE_VAR)
        return NULL;
    Candidate *candidate = map_get(&scalariser->candidates, prim->operands.items[0]->var);
    if (!candidate || prim->index >= candidate->make->prim.operands.count)
        return NULL;
    Rep rep = prim->operands.count == 2 ? prim->operands.items[1]->rep : expr->rep;
    return rep == candidate->make->prim.operands.items[prim->index]->rep ? candidate : NULL;
}

static void note_store(Candidate *candidate, const CorePrim *store) {
    const CoreType *type = store->subject;
    bool is_number = core_type_unboxed_rep(type) != REP_VALUE;
    candidate->assigned |= 1U << store->index;
    if (!is_number && keeps_type_may_matter(type) && keeps_may_matter(store->operands.items[1]))
        candidate->assigned_blocks |= 1U << store->index;
    if (is_number && !type->is_presumed && candidate->make->prim.is_variable)
        candidate->written = type;
}

static void count_field_uses(void *context, Core **slot) {
    Scalariser *scalariser = context;
    Arena *arena = scalariser->opt->scratch;
    Core *expr = *slot;
    if (expr->kind == CORE_LET) {
        VEC_EACH (binding, &expr->let.bindings) {
            if (is_candidate(binding)) {
                Candidate candidate = {binding->var, binding->bound, scalariser->depth};
                map_put(arena, &scalariser->candidates, binding->var,
                        arena_copy(arena, &candidate, sizeof candidate));
            }
        }
    }
    Candidate *candidate = accessed(scalariser, expr);
    if (candidate && candidate->depth == scalariser->depth)
        candidate->field_uses++;
    if (candidate && expr->prim.operands.count == 2)
        note_store(candidate, &expr->prim);
    scalariser->depth += expr->kind == CORE_FUNCTION;
    core_visit_parts(expr, count_field_uses, scalariser);
    scalariser->depth -= expr->kind == CORE_FUNCTION;
}

static void declare_fields(Optimiser *opt, const CoreVar *block, Candidate *candidate,
                           CoreBindingVec *bindings) {
    const CoreVec *initial = &candidate->make->prim.operands;
    for (uint32_t i = 0; i < initial->count; i++) {
        CoreVar *field = core_new_var(opt->program, block->name, initial->items[i]->rep, NULL);
        field->is_mutable = true;
        field->type = field->rep == REP_VALUE ? candidate->written : NULL;
        candidate->fields[i] = field;
        VEC_PUSH(opt->program->nodes, bindings, (CoreBinding){field, initial->items[i]});
    }
}

static void rewrite_access(Optimiser *opt, CoreBinding *binding, const Candidate *candidate) {
    const CorePrim *prim = &binding->bound->prim;
    CoreVar *field = candidate->fields[prim->index];
    if (prim->operands.count == 1) {
        opt_info(opt, binding->var)->definition = NULL;
        binding->bound = opt_atom(opt, field);
        return;
    }
    binding->bound = core_new(opt->program, CORE_ASSIGN, REP_VALUE);
    binding->bound->assign.var = field;
    binding->bound->assign.value = prim->operands.items[1];
}

// What a field holds now, if that may need keeping alive; otherwise NULL.
static Core *held_block(Optimiser *opt, const Candidate *candidate, uint32_t index,
                        CoreBindingVec *bindings) {
    Core *initial = candidate->make->prim.operands.items[index];
    if (!(candidate->assigned >> index & 1))
        return keeps_may_matter(initial) ? initial : NULL;
    if (!(candidate->assigned_blocks >> index & 1))
        return NULL;
    CoreBinding read = {opt_temporary(opt, REP_VALUE, NULL),
                        opt_atom(opt, candidate->fields[index])};
    VEC_PUSH(opt->program->nodes, bindings, read);
    return opt_atom(opt, read.var);
}

// Each access shows that the block lives, and with it what it holds. A plain variable is no block.
static void keep_fields(Optimiser *opt, const Candidate *candidate, CoreBindingVec *bindings) {
    const CorePrim *make = &candidate->make->prim;
    for (uint32_t i = 0; i < make->operands.count && !make->is_variable; i++) {
        Core *held = held_block(opt, candidate, i, bindings);
        if (held)
            VEC_PUSH(opt->program->nodes, bindings, (CoreBinding){NULL, keeps_new(opt, held)});
    }
}

// A closure cannot name the variables that replace a block, so there the block is just forgotten.
static void rewrite_keep(const Scalariser *scalariser, Core *keep, CoreBindingVec *bindings) {
    for (uint32_t i = keep->prim.operands.count; i-- > 0;) {
        const Candidate *kept = map_get(&scalariser->candidates, keep->prim.operands.items[i]->var);
        if (!kept || !kept->fields[0])
            continue;
        keeps_forget(keep, kept->var);
        if (kept->depth == scalariser->depth)
            keep_fields(scalariser->opt, kept, bindings);
    }
}

static bool stays_inside(Optimiser *opt, const Candidate *candidate) {
    return candidate->field_uses == opt_info(opt, candidate->var)->uses;
}

static void rewrite_bindings(Scalariser *scalariser, CoreBindingVec *bindings) {
    Optimiser *opt = scalariser->opt;
    CoreBindingVec rewritten = {0};
    VEC_EACH (binding, bindings) {
        Candidate *made = map_get(&scalariser->candidates, binding->var);
        if (made && stays_inside(opt, made)) {
            declare_fields(opt, binding->var, made, &rewritten);
            continue;
        }
        const Candidate *used = accessed(scalariser, binding->bound);
        if (used && used->fields[0]) {
            keep_fields(opt, used, &rewritten);
            rewrite_access(opt, binding, used);
        } else if (opt_is_prim(binding->bound, PRIM_KEEP)) {
            rewrite_keep(scalariser, binding->bound, &rewritten);
        }
        VEC_PUSH(opt->program->nodes, &rewritten, *binding);
    }
    *bindings = rewritten;
}

static void rewrite(void *context, Core **slot) {
    Scalariser *scalariser = context;
    Core *expr = *slot;
    if (expr->kind == CORE_LET)
        rewrite_bindings(scalariser, &expr->let.bindings);
    scalariser->depth += expr->kind == CORE_FUNCTION;
    core_visit_parts(expr, rewrite, scalariser);
    scalariser->depth -= expr->kind == CORE_FUNCTION;
}

bool scalarise(Optimiser *opt, Core **body) {
    Scalariser scalariser = {.opt = opt};
    count_field_uses(&scalariser, body);
    MAP_EACH (entry, &scalariser.candidates) {
        if (stays_inside(opt, entry->value)) {
            rewrite(&scalariser, body);
            return true;
        }
    }
    return false;
}
