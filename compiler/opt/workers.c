// Splits a function into a worker, which takes and returns raw numbers and the components of
// tuples, and a wrapper with the old convention. Known calls inline the wrapper.
#include "compiler/opt/optimiser.h"

enum { ALWAYS_INLINED_SIZE = 20, MOST_PARAMS = 10 };

typedef struct {
    Optimiser *opt;
    const KnownFunction *known;
    uint32_t *uses, *takings_apart; // for each parameter; passing it on to itself is neither
    uint32_t depth;                 // of the closures around the code being visited
    Rep result;
    const CorePlace *box_place;
    bool has_other_result, has_several_boxes;
} Splitter;

static int param_index(const Splitter *splitter, const Core *atom) {
    const CoreVarVec *params = &splitter->known->function->params;
    for (uint32_t i = 0; atom->kind == CORE_VAR && i < params->count; i++)
        if (params->items[i] == atom->var)
            return (int)i;
    return -1;
}

static void note_harmless_uses(Splitter *splitter, const Core *expr) {
    if (expr->kind == CORE_PRIM && (expr->prim.op == PRIM_UNBOX || expr->prim.op == PRIM_FIELD)) {
        int index = param_index(splitter, expr->prim.operands.items[0]);
        if (index >= 0)
            splitter->takings_apart[index]++;
    }
    if (expr->kind == CORE_APPLY &&
        opt_known_function(splitter->opt, expr->apply.callee) == splitter->known) {
        for (uint32_t i = 0; i < expr->apply.arguments.count; i++)
            if (param_index(splitter, expr->apply.arguments.items[i]) == (int)i)
                splitter->uses[i]--;
    }
}

// A closure cannot hold a raw number, so any use inside one needs the whole parameter.
static void count_uses(void *context, Core **slot) {
    Splitter *splitter = context;
    Core *expr = *slot;
    if (param_index(splitter, expr) >= 0)
        splitter->uses[param_index(splitter, expr)]++;
    if (splitter->depth == 0)
        note_harmless_uses(splitter, expr);
    splitter->depth += expr->kind == CORE_FUNCTION;
    core_visit_parts(expr, count_uses, splitter);
    splitter->depth -= expr->kind == CORE_FUNCTION;
}

// A tail call must stay one, so it rules out a raw result.
static void note_return(void *context, Core **slot) {
    Splitter *splitter = context;
    Rep rep = core_is_atom(*slot) ? unbox_rep_of(splitter->opt, *slot) : REP_VALUE;
    splitter->has_other_result |=
        rep == REP_VALUE || (splitter->result != REP_VALUE && rep != splitter->result);
    splitter->result = rep;
    const Core *definition = opt_definition(splitter->opt, *slot);
    if (definition && definition->prim.op == PRIM_BOX && definition->place) {
        splitter->has_several_boxes |= splitter->box_place != NULL;
        splitter->box_place = definition->place;
    }
}

static void unbox_return(void *context, Core **slot) {
    const Splitter *splitter = context;
    *slot = opt_unary(splitter->opt, (CorePrim){.op = PRIM_UNBOX, .rep = splitter->result}, *slot,
                      NULL);
}

// How many parameters take the place of this one; 0 if it stays.
static uint32_t part_count(const Splitter *splitter, uint32_t index) {
    const CoreType *type = splitter->known->function->params.items[index]->type;
    if (!type || splitter->uses[index] == 0 ||
        splitter->uses[index] != splitter->takings_apart[index])
        return 0;
    if (type->kind == CORE_TYPE_TUPLE)
        return splitter->known->function->params.count - 1 + type->count <= MOST_PARAMS
                   ? type->count
                   : 0;
    return core_type_unboxed_rep(type) != REP_VALUE;
}

typedef struct {
    CoreFunction *worker;
    CoreBindingVec wrapper_bindings;
    CoreVec arguments;
    VEC(const CoreType *) types;
} Split;

static void pass_argument(Optimiser *opt, Split *split, CoreVar *argument, CoreVar *param) {
    Arena *arena = opt->program->arena;
    VEC_PUSH(arena, &split->arguments, opt_atom(opt, argument));
    VEC_PUSH(arena, &split->types, argument->type);
    VEC_PUSH(arena, &split->worker->params, param);
}

// The worker builds `inner` again from its parts, for the simplifier to remove.
static void pass_parts(Optimiser *opt, Split *split, CoreVar *outer, CoreVar *inner,
                       uint32_t count) {
    CoreProgram *program = opt->program;
    Rep rep = core_type_unboxed_rep(inner->type);
    CorePrim whole = {.op = rep == REP_VALUE ? PRIM_MAKE_BLOCK : PRIM_BOX, .rep = rep};
    for (uint32_t i = 0; i < count; i++) {
        const CoreType *type = rep == REP_VALUE ? inner->type->arguments[i] : NULL;
        CorePrim take = {.op = rep == REP_VALUE ? PRIM_FIELD : PRIM_UNBOX, .rep = rep, .index = i};
        CoreBinding part = {opt_temporary(opt, rep, type),
                            opt_unary(opt, take, opt_atom(opt, outer), NULL)};
        part.bound->type = type;
        VEC_PUSH(program->arena, &split->wrapper_bindings, part);
        pass_argument(opt, split, part.var, core_new_var(program, inner->name, rep, type));
        VEC_PUSH(program->arena, &whole.operands, opt_atom(opt, VEC_LAST(&split->worker->params)));
    }
    Core *rebuilt = core_prim(program, whole, split->worker->place);
    split->worker->body = core_let_one(program, inner, rebuilt, split->worker->body);
}

// One box serves all the worker's returns. If they were several, its site is the function.
static const CorePlace *result_place(const Splitter *splitter) {
    if (!splitter->has_several_boxes || !splitter->known->function->place)
        return splitter->box_place;
    CorePlace *place =
        arena_copy(splitter->opt->program->arena, splitter->known->function->place, sizeof *place);
    place->type = splitter->box_place->type;
    place->form = splitter->box_place->form;
    return place;
}

static Core *wrapper_body(const Splitter *splitter, Split *split, CoreVar *worker) {
    Optimiser *opt = splitter->opt;
    Core *ending = core_apply(opt->program, opt_atom(opt, worker), split->arguments, NULL);
    ending->rep = split->worker->result;
    ending->apply.types = split->types.items;
    if (ending->rep != splitter->known->function->result) {
        CoreBinding call = {opt_temporary(opt, ending->rep, NULL), ending};
        CorePrim box = {.op = PRIM_BOX, .rep = ending->rep};
        CoreBinding boxed = {opt_temporary(opt, REP_VALUE, NULL),
                             opt_unary(opt, box, opt_atom(opt, call.var), result_place(splitter))};
        VEC_PUSH(opt->program->arena, &split->wrapper_bindings, call);
        VEC_PUSH(opt->program->arena, &split->wrapper_bindings, boxed);
        ending = opt_atom(opt, boxed.var);
    }
    return core_let(opt->program, split->wrapper_bindings, ending);
}

static CoreFunction *split_function(Splitter *splitter, CoreVar *worker) {
    Optimiser *opt = splitter->opt;
    CoreFunction *function = splitter->known->function;
    Split split = {.worker = arena_copy(opt->program->arena, function, sizeof *function)};
    split.worker->params = (CoreVarVec){0};
    if (splitter->result != REP_VALUE) {
        split.worker->result = splitter->result;
        opt_visit_returns(&split.worker->body, unbox_return, splitter);
    }
    CoreVarVec outer = {0};
    for (uint32_t i = 0; i < function->params.count; i++) {
        CoreVar *inner = function->params.items[i];
        VEC_PUSH(opt->program->arena, &outer,
                 core_new_var(opt->program, inner->name, inner->rep, inner->type));
        if (part_count(splitter, i) > 0)
            pass_parts(opt, &split, outer.items[i], inner, part_count(splitter, i));
        else
            pass_argument(opt, &split, outer.items[i], inner);
    }
    function->body = wrapper_body(splitter, &split, worker);
    function->params = outer;
    function->inlining = INLINE_ALWAYS;
    return split.worker;
}

CoreFunction *worker_split(Optimiser *opt, KnownFunction *known, CoreVar *worker) {
    CoreFunction *function = known->function;
    uint32_t count = function->params.count;
    // A function that asks not to be inlined often does so to keep its allocations where they are.
    if (function->inlining != INLINE_DEFAULT || count > MOST_PARAMS ||
        (!known->is_recursive && summary_of(opt, known)->size <= ALWAYS_INLINED_SIZE))
        return NULL;
    uint32_t uses[MOST_PARAMS] = {0}, takings_apart[MOST_PARAMS] = {0};
    Splitter splitter = {opt, known, uses, takings_apart};
    count_uses(&splitter, &function->body);
    opt_visit_returns(&function->body, note_return, &splitter);
    if (splitter.has_other_result || !splitter.box_place)
        splitter.result = REP_VALUE;
    bool gains = splitter.result != REP_VALUE;
    for (uint32_t i = 0; i < count; i++)
        gains |= part_count(&splitter, i) > 0;
    return gains ? split_function(&splitter, worker) : NULL;
}
