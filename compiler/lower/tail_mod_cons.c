#include "compiler/lower/tail_mod_cons.h"

#include "compiler/lower/expressions.h"

// A function with the attribute.
typedef struct {
    BuilderGroup *group;
    uint32_t position; // in its group
    CoreVar *var;
    const TypedExpr *source;
    Map fillers; // from the index of the hole to a CoreVar
} Builder;

typedef struct {
    const Builder *builder;
    uint32_t index;
    CoreVar *var;
} Filler;

struct BuilderGroup {
    Lowerer *lower;
    VEC(Builder *) builders;
    VEC(Filler) fillers; // groups inside this one may ask for some too
    bool is_closed;      // it can gain no more of them
};

// The field that is waiting for a result.
typedef struct {
    Lowerer *lower;
    CoreVar *block;
    uint32_t index;
} Hole;

// ---- Finding the calls

typedef enum { CALL_NONE, CALL_PLAIN, CALL_MARKED } CallKind;

typedef struct {
    Lowerer *lower;
    CallKind best;
} CallSearch;

static Builder *called_builder(const Lowerer *lower, const Core *expr) {
    if (expr->kind != CORE_APPLY || expr->apply.callee->kind != CORE_VAR)
        return NULL;
    Builder *builder = map_get(&lower->builders, expr->apply.callee->var);
    bool is_saturated =
        builder && builder->source->function.parameters.count == expr->apply.arguments.count;
    return is_saturated ? builder : NULL;
}

static void find_call(void *context, Core **slot) {
    CallSearch *search = context;
    if (called_builder(search->lower, *slot)) {
        CallKind kind = map_get(&search->lower->tail_calls, *slot) ? CALL_MARKED : CALL_PLAIN;
        search->best = MAX(search->best, kind);
    } else if (core_is_prim(*slot, PRIM_MAKE_BLOCK)) {
        VEC_EACH (operand, &(*slot)->prim.operands)
            visit_results(operand, false, find_call, search);
    }
}

// The field of `expr` to leave for last, or -1: one that ends in a call marked [@tailcall], or else
// the last that ends in any call to a builder.
static int hole_index(Lowerer *lower, Core *expr) {
    int index = -1;
    CallKind best = CALL_PLAIN;
    for (uint32_t i = 0; core_is_prim(expr, PRIM_MAKE_BLOCK) && i < expr->prim.operands.count;
         i++) {
        CallSearch search = {lower, CALL_NONE};
        visit_results(&expr->prim.operands.items[i], false, find_call, &search);
        if (search.best >= best) {
            best = search.best;
            index = (int)i;
        }
    }
    return index;
}

// ---- Rewriting

// NULL if it is too late to make one.
static CoreVar *filler_of(Lowerer *lower, Builder *builder, uint32_t index) {
    CoreVar *var = map_get_int(&builder->fillers, index);
    if (!var && !builder->group->is_closed) {
        var = core_new_var(lower->program, builder->var->name, REP_VALUE, NULL);
        map_put_int(lower->scratch, &builder->fillers, index, var);
        VEC_PUSH(lower->scratch, &builder->group->fillers, (Filler){builder, index, var});
    }
    return var;
}

// Allocates the nest of blocks `make`, all but the field that ends in a call: that goes to `*rest`,
// and its place to `*hole`. Returns the outermost block. As in OCaml, fields go from left to right.
static CoreVar *allocate_around(Block *block, Core *make, Hole *hole, Core **rest) {
    Lowerer *lower = hole->lower;
    uint32_t index = hole_index(lower, make);
    Core **field = &make->prim.operands.items[index];
    Core *inner = *field;
    *field = emit_unit(lower);
    VEC_EACH (operand, &make->prim.operands)
        *operand = block_atom(lower, block, *operand);
    if (hole_index(lower, inner) >= 0) {
        *field = emit_var(lower, allocate_around(block, inner, hole, rest));
        return block_name(lower, block, make);
    }
    make->prim.is_mutable = true;
    *rest = inner;
    hole->index = index;
    hole->block = block_name(lower, block, make);
    return hole->block;
}

static Core *store(const Hole *hole, Core *value) {
    return emit_set_field(hole->lower, emit_var(hole->lower, hole->block), hole->index, value);
}

static void fill_hole(void *context, Core **slot);

static Core *filling(Hole *hole, Core *code) {
    replace_results(&code, false, fill_hole, hole);
    return code;
}

static void fill_hole(void *context, Core **slot) {
    const Hole *hole = context;
    Lowerer *lower = hole->lower;
    Core *result = *slot;
    Builder *builder = called_builder(lower, result);
    CoreVar *filler = builder ? filler_of(lower, builder, hole->index) : NULL;
    if (filler) {
        result->apply.callee = emit_var(lower, filler);
        VEC_PUSH(lower->arena, &result->apply.arguments, emit_var(lower, hole->block));
        result->type = NULL;
    } else if (hole_index(lower, result) >= 0) {
        Block block = {0};
        Hole next = {.lower = lower};
        Core *rest = NULL;
        CoreVar *made = allocate_around(&block, result, &next, &rest);
        block_run(lower, &block, store(hole, emit_var(lower, made)));
        *slot = block_finish(lower, &block, filling(&next, rest));
    } else {
        *slot = store(hole, result);
    }
}

static void find_bare_call(void *context, Core **slot) {
    CallSearch *search = context;
    if (called_builder(search->lower, *slot))
        search->best = CALL_PLAIN;
}

// In the function itself, only the block right around a call has a hole, and the order of
// evaluation is otherwise the usual one.
static void start_building(void *context, Core **slot) {
    Lowerer *lower = context;
    int index = hole_index(lower, *slot);
    if (index < 0)
        return;
    CoreVec fields = (*slot)->prim.operands;
    CallSearch search = {lower, CALL_NONE};
    visit_results(&fields.items[index], false, find_bare_call, &search);
    if (search.best == CALL_NONE) {
        visit_results(&fields.items[index], false, start_building, lower);
        return;
    }
    Block block = {0};
    for (uint32_t i = fields.count; i-- > 0;)
        if (i != (uint32_t)index)
            fields.items[i] = block_atom(lower, &block, fields.items[i]);
    Hole hole = {.lower = lower};
    Core *rest = NULL;
    CoreVar *made = allocate_around(&block, *slot, &hole, &rest);
    block_run(lower, &block, filling(&hole, rest));
    *slot = block_finish(lower, &block, emit_var(lower, made));
}

// The block is the filler's last parameter.
static Core *lower_filler(Lowerer *lower, Filler filler) {
    Scope outer = lower_enter_scope(lower, filler.builder->var->name);
    Core *code = lower_function(lower, filler.builder->source);
    lower->scope = outer;
    Hole hole = {lower, emit_temporary(lower, NULL), filler.index};
    VEC_PUSH(lower->arena, &code->function->params, hole.block);
    code->function->body = filling(&hole, code->function->body);
    code->type = NULL;
    return code;
}

BuilderGroup *tail_mod_cons_open(Lowerer *lower, const TypedBindings *bindings,
                                 CoreBindingVec lowered) {
    BuilderGroup *group = NULL;
    for (uint32_t i = 0; i < lowered.count; i++) {
        const TypedExpr *value = bindings->bindings.items[i].value;
        if (value->kind != TEXP_FUNCTION || !value->function.tail_mod_cons)
            continue;
        if (!group)
            group = arena_copy(lower->scratch, &(BuilderGroup){.lower = lower}, sizeof *group);
        Builder *builder = ARENA_NEW(lower->scratch, Builder);
        *builder =
            (Builder){.group = group, .position = i, .var = lowered.items[i].var, .source = value};
        VEC_PUSH(lower->scratch, &group->builders, builder);
        map_put(lower->scratch, &lower->builders, builder->var, builder);
    }
    return group;
}

void tail_mod_cons_close(BuilderGroup *group, CoreBindingVec *lowered) {
    Lowerer *lower = group->lower;
    VEC_EACH (builder, &group->builders)
        visit_results(&lowered->items[(*builder)->position].bound->function->body, false,
                      start_building, lower);
    // Making one filler may call for others.
    for (uint32_t i = 0; i < group->fillers.count; i++) {
        Filler filler = group->fillers.items[i];
        VEC_PUSH(lower->arena, lowered,
                 (CoreBinding){.var = filler.var, .bound = lower_filler(lower, filler)});
    }
    group->is_closed = true;
}
