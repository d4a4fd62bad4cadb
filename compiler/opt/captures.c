// What a program can see of its closures depends on their free variables as written. One that has
// any is a new block each time, even if the simplifier finds them all to be constants. And one that
// says `ignore x` holds `x`. And a reference that any function captures, or is given, is a
// block, where another is just a variable.
#include "compiler/opt/optimiser.h"

typedef struct {
    Optimiser *opt;
    Arena arena;
    Map depths;         // by local variable: how many functions are around its binding, plus one
    Map references;     // by variable: its allocation
    uint32_t depth;     // likewise, here
    uint32_t outermost; // the least depth of a variable that the innermost function has used
} Noter;

static void note(void *context, Core **slot);

static void bind(Noter *noter, const CoreVar *var) {
    if (var)
        map_put(&noter->arena, &noter->depths, var,
                arena_copy(&noter->arena, &noter->depth, sizeof noter->depth));
}

static void bind_all(Noter *noter, const CoreVarVec *vars) {
    VEC_EACH (var, vars)
        bind(noter, *var);
}

static uint32_t depth_of(const Noter *noter, const Core *expr) {
    const uint32_t *depth = expr->kind == CORE_VAR ? map_get(&noter->depths, expr->var) : NULL;
    return depth ? *depth : UINT32_MAX;
}

// Inlining may give such a call a frame, which backtraces then leave out.
static void mark_tail_call(void *context, Core **slot) {
    const Noter *noter = context;
    Core *expr = *slot;
    if (expr->kind == CORE_APPLY && expr->place && !expr->place->is_tail_call) {
        CorePlace *place = arena_copy(noter->opt->program->arena, expr->place, sizeof *place);
        place->is_tail_call = true;
        expr->place = place;
    }
}

static void note_function(Noter *noter, CoreFunction *function) {
    uint32_t outside = noter->outermost;
    noter->outermost = ++noter->depth;
    bind_all(noter, &function->params);
    note(noter, &function->body);
    opt_visit_tails(&function->body, mark_tail_call, noter);
    function->has_identity |= noter->outermost < noter->depth--;
    noter->outermost = MIN(noter->outermost, outside);
}

// `dropped` is code whose result nothing uses: a variable, or perhaps a look at one.
static void hold_if_captured(const Noter *noter, Core **dropped) {
    if ((*dropped)->kind == CORE_PRIM && core_prim_effect(&(*dropped)->prim) <= EFFECT_READS)
        dropped = &(*dropped)->prim.operands.items[0];
    if (depth_of(noter, *dropped) < noter->depth)
        *dropped = opt_unary(noter->opt, (CorePrim){.op = PRIM_OPAQUE}, *dropped, NULL);
}

// A fresh one has been judged already, in the source.
static void note_reference(Noter *noter, const CoreBinding *binding) {
    CorePrim *make = &binding->bound->prim;
    if (binding->var && opt_is_prim(binding->bound, PRIM_MAKE_BLOCK) && make->is_mutable &&
        make->operands.count == 1 && !make->is_fresh) {
        make->is_variable = true;
        map_put(&noter->arena, &noter->references, binding->var, make);
    }
}

// Whether it reads or writes a block that a variable of this very function holds.
static bool is_direct_access(const Noter *noter, const Core *expr) {
    return (opt_is_prim(expr, PRIM_FIELD) || opt_is_prim(expr, PRIM_SET_FIELD)) &&
           depth_of(noter, expr->prim.operands.items[0]) == noter->depth;
}

// The members of a recursive group are not free in each other, but are in the closures inside them.
static void bind_inside(Noter *noter, const CoreBinding *group) {
    noter->depth++;
    for (uint32_t i = 0; i < group->recursive_count; i++)
        bind(noter, group[i].var);
    noter->depth--;
}

static void note_let(Noter *noter, Core *expr) {
    CoreBindingVec *bindings = &expr->let.bindings;
    for (uint32_t start = 0, end = 0; start < bindings->count; start = end) {
        end = start + MAX(bindings->items[start].recursive_count, 1U);
        bind_inside(noter, &bindings->items[start]);
        for (uint32_t i = start; i < end; i++) {
            CoreBinding *binding = &bindings->items[i];
            if (!binding->var)
                hold_if_captured(noter, &binding->bound);
            note_reference(noter, binding);
            note(noter, &binding->bound);
        }
        for (uint32_t i = start; i < end; i++)
            bind(noter, bindings->items[i].var);
    }
    note(noter, &expr->let.body);
}

static void note(void *context, Core **slot) {
    Noter *noter = context;
    Core *expr = *slot;
    noter->outermost = MIN(noter->outermost, depth_of(noter, expr));
    CorePrim *reference = expr->kind == CORE_VAR ? map_get(&noter->references, expr->var) : NULL;
    if (reference)
        reference->is_variable = false;
    if (expr->kind == CORE_JOIN) {
        VEC_EACH (join, &expr->join.joins)
            bind_all(noter, &(*join)->params);
    } else if (expr->kind == CORE_TRY) {
        bind(noter, expr->attempt.exception);
    }
    if (expr->kind == CORE_FUNCTION)
        note_function(noter, expr->function);
    else if (expr->kind == CORE_LET)
        note_let(noter, expr);
    else if (!is_direct_access(noter, expr))
        core_visit_parts(expr, note, noter);
    else if (expr->prim.op == PRIM_SET_FIELD)
        note(noter, &expr->prim.operands.items[1]);
}

void captures_note(Optimiser *opt, const CoreFunction *source) {
    Noter noter = {.opt = opt, .depth = 1};
    Core *body = core_function_body(source);
    bind_all(&noter, &source->params);
    note(&noter, &body);
    if (source->params.count > 0)
        opt_visit_tails(&body, mark_tail_call, &noter);
    arena_free(&noter.arena);
}
