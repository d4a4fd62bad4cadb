// Splits a function into a worker, which takes and returns raw numbers and the components of
// tuples, and a wrapper with the old convention. Known calls inline the wrapper.
#include "compiler/opt/simplify.h"

enum { ALWAYS_INLINED_SIZE = 20, MOST_PARAMS = 10, MOST_CONSTANT_RESULTS = 2 };

typedef struct {
    Optimiser *opt;
    const KnownFunction *known;
    uint32_t *uses,
        *takings_apart;    // for each parameter; the second includes the uses that need no box
    uint32_t *first_reads; // the takings apart that precede every branch and effect
    uint32_t depth;        // of the closures around the code being visited
    Rep result;
    const CorePlace *box_place;
    CoreVec constants; // the static boxes that it returns
    bool has_other_result, has_several_boxes;
    uint32_t calls, tail_calls; // its own, not those of its closures
} Splitter;

static int param_index(const Splitter *splitter, const Core *atom) {
    const CoreVarVec *params = &splitter->known->function->params;
    for (uint32_t i = 0; atom->kind == CORE_VAR && i < params->count; i++)
        if (params->items[i] == atom->var)
            return (int)i;
    return -1;
}

static bool is_number_param(const Splitter *splitter, const Core *atom) {
    return param_index(splitter, atom) >= 0 && core_type_unboxed_rep(atom->var->type) != REP_VALUE;
}

static void note_harmless_uses(Splitter *splitter, const Core *expr) {
    if (expr->kind == CORE_PRIM && (expr->prim.op == PRIM_UNBOX || expr->prim.op == PRIM_FIELD)) {
        int index = param_index(splitter, expr->prim.operands.items[0]);
        if (index >= 0)
            splitter->takings_apart[index]++;
    }
    if (opt_is_prim(expr, PRIM_KEEP))
        VEC_EACH (kept, &expr->prim.operands)
            if (is_number_param(splitter, *kept))
                splitter->takings_apart[param_index(splitter, *kept)]++;
    if (expr->kind == CORE_APPLY && opt_known_function(expr->apply.callee) == splitter->known) {
        for (uint32_t i = 0; i < expr->apply.arguments.count; i++) {
            const Core *argument = expr->apply.arguments.items[i];
            if (is_number_param(splitter, argument) && param_index(splitter, argument) == (int)i)
                splitter->takings_apart[i]++;
        }
    }
}

// A closure cannot hold a raw number, so any use inside one needs the whole parameter.
static void count_uses(void *context, Core **slot) {
    Splitter *splitter = context;
    Core *expr = *slot;
    if (param_index(splitter, expr) >= 0)
        splitter->uses[param_index(splitter, expr)]++;
    if (splitter->depth == 0) {
        note_harmless_uses(splitter, expr);
        splitter->calls += opt_is_call(expr);
    }
    splitter->depth += expr->kind == CORE_FUNCTION;
    core_visit_parts(expr, count_uses, splitter);
    splitter->depth -= expr->kind == CORE_FUNCTION;
}

static void count_tail_call(void *context, Core **slot) {
    Splitter *splitter = context;
    splitter->tail_calls += (*slot)->kind == CORE_APPLY;
}

static void note_first_reads(Splitter *splitter, const Core *body) {
    for (uint32_t i = 0; body->kind == CORE_LET && i < body->let.bindings.count; i++) {
        const Core *bound = body->let.bindings.items[i].bound;
        if (!prune_can_drop(bound))
            return;
        bool reads = opt_is_prim(bound, PRIM_FIELD) ||
                     (opt_is_prim(bound, PRIM_UNBOX) && !bound->prim.is_early);
        int index = reads ? param_index(splitter, bound->prim.operands.items[0]) : -1;
        if (index >= 0)
            splitter->first_reads[index]++;
    }
}

static bool note_constant_result(Splitter *splitter, Core *box) {
    if (splitter->constants.count > MOST_CONSTANT_RESULTS)
        return false;
    VEC_EACH (known, &splitter->constants)
        if (opt_same_atom(*known, box))
            return true;
    VEC_PUSH(&splitter->opt->arena, &splitter->constants, box);
    return splitter->constants.count <= MOST_CONSTANT_RESULTS;
}

// A result is raw only if the wrapper can give the very box that the function would have: a new
// one, or a constant. A tail call must stay one, so it too rules out a raw result.
static void note_return(void *context, Core **slot) {
    Splitter *splitter = context;
    Optimiser *opt = splitter->opt;
    const Core *definition = opt_definition(*slot);
    bool is_new = definition && opt_is_local(*slot) && definition->prim.op == PRIM_BOX &&
                  opt_info(opt, (*slot)->var)->uses == 1;
    bool is_constant = (*slot)->kind == CORE_DATA && note_constant_result(splitter, *slot);
    Rep rep = is_new || is_constant ? unbox_rep_of(*slot) : REP_VALUE;
    splitter->has_other_result |=
        rep == REP_VALUE || (splitter->result != REP_VALUE && rep != splitter->result);
    splitter->result = rep;
    if (is_new && definition->place) {
        splitter->has_several_boxes |= splitter->box_place != NULL;
        splitter->box_place = definition->place;
    }
}

static void unbox_return(void *context, Core **slot) {
    const Splitter *splitter = context;
    *slot = opt_unary(splitter->opt, (CorePrim){.op = PRIM_UNBOX, .rep = splitter->result}, *slot,
                      NULL);
}

static bool is_read_at_once(const Splitter *splitter, uint32_t index) {
    return splitter->first_reads[index] == splitter->uses[index];
}

// Whether it is a boxed integer, which may have a finaliser, and may be read after a collection.
static bool must_outlive_calls(const Splitter *splitter, uint32_t index) {
    Rep rep = core_type_unboxed_rep(splitter->known->function->params.items[index]->type);
    return rep != REP_VALUE && rep != REP_FLOAT && splitter->calls > splitter->tail_calls &&
           !is_read_at_once(splitter, index);
}

// How many parameters take the place of this one; 0 if it stays. A tuple must be read at once and
// no more: otherwise it may be a placeholder, or have a finaliser that would run too early. The
// wrapper can hold a box until the worker returns, but that would spoil a tail call.
static uint32_t part_count(const Splitter *splitter, uint32_t index) {
    const CoreType *type = splitter->known->function->params.items[index]->type;
    if (!type || splitter->uses[index] == 0 ||
        splitter->uses[index] != splitter->takings_apart[index])
        return 0;
    if (core_type_unboxed_rep(type) != REP_VALUE)
        return !must_outlive_calls(splitter, index) || splitter->tail_calls == 0;
    bool fits = splitter->known->function->params.count - 1 + type->count <= MOST_PARAMS;
    return type->kind == CORE_TYPE_TUPLE && fits && is_read_at_once(splitter, index) ? type->count
                                                                                     : 0;
}

typedef struct {
    CoreFunction *worker;
    CoreBindingVec wrapper_bindings;
    CoreVec arguments;
    VEC(const CoreType *) types;
    CoreVec held; // the boxes that the wrapper keeps alive
} Split;

static void pass_argument(Optimiser *opt, Split *split, CoreVar *argument, CoreVar *param) {
    Arena *arena = opt->program->arena;
    VEC_PUSH(arena, &split->arguments, opt_atom(opt, argument));
    VEC_PUSH(arena, &split->types, argument->type);
    VEC_PUSH(arena, &split->worker->params, param);
}

// The worker builds `inner` again from its parts, for the simplifier to remove.
static void pass_parts(Optimiser *opt, Split *split, CoreVar *outer, CoreVar *inner, uint32_t count,
                       bool is_early) {
    CoreProgram *program = opt->program;
    Rep rep = core_type_unboxed_rep(inner->type);
    CorePrim whole = {.op = rep == REP_VALUE ? PRIM_MAKE_BLOCK : PRIM_BOX, .rep = rep};
    for (uint32_t i = 0; i < count; i++) {
        const CoreType *type =
            rep == REP_VALUE ? types_presume(opt, inner->type->arguments[i]) : NULL;
        CorePrim take = {.op = rep == REP_VALUE ? PRIM_FIELD : PRIM_UNBOX,
                         .rep = rep,
                         .index = i,
                         .is_early = is_early};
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

static Core *bits_of(Optimiser *opt, Core *number) {
    CorePrim reinterpret = {.op = PRIM_REINTERPRET, .rep = REP_FLOAT};
    return number->rep == REP_FLOAT ? opt_unary(opt, reinterpret, number, NULL) : number;
}

// The constant that has this number, or else a new box.
static Core *box_result(const Splitter *splitter, Core *number) {
    Optimiser *opt = splitter->opt;
    CoreVar *boxed = opt_temporary(opt, REP_VALUE, NULL);
    CorePrim box = {.op = PRIM_BOX, .rep = number->rep};
    Core *result =
        core_let_one(opt->program, boxed, opt_unary(opt, box, number, result_place(splitter)),
                     opt_atom(opt, boxed));
    VEC_EACH (constant, &splitter->constants) {
        Core *bits = bits_of(opt, number);
        CorePrim test = {.op = PRIM_TEST, .rep = bits->rep, .condition = COND_EQ};
        test.operands =
            CORE_VEC(opt->program, bits, bits_of(opt, (*constant)->data->fields.items[0]));
        result = core_if(opt->program, core_prim(opt->program, test, NULL), *constant, result);
    }
    return result;
}

static Core *wrapper_body(const Splitter *splitter, Split *split, CoreVar *worker) {
    Optimiser *opt = splitter->opt;
    Core *ending = core_apply(opt->program, opt_atom(opt, worker), split->arguments, NULL);
    ending->rep = split->worker->result;
    ending->apply.types = split->types.items;
    bool is_raw = ending->rep != splitter->known->function->result;
    if (is_raw || split->held.count > 0) {
        CoreBinding call = {opt_temporary(opt, ending->rep, NULL), ending};
        VEC_PUSH(opt->program->arena, &split->wrapper_bindings, call);
        VEC_EACH (box, &split->held)
            VEC_PUSH(opt->program->arena, &split->wrapper_bindings,
                     (CoreBinding){NULL, keeps_new(opt, *box)});
        ending = is_raw ? box_result(splitter, opt_atom(opt, call.var)) : opt_atom(opt, call.var);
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
        uint32_t count = part_count(splitter, i);
        if (count > 0)
            pass_parts(opt, &split, outer.items[i], inner, count, splitter->first_reads[i] == 0);
        else
            pass_argument(opt, &split, outer.items[i], inner);
        if (count > 0 && must_outlive_calls(splitter, i))
            VEC_PUSH(opt->program->arena, &split.held, opt_atom(opt, outer.items[i]));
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
    uint32_t first_reads[MOST_PARAMS] = {0};
    Splitter splitter = {opt, known, uses, takings_apart, first_reads};
    note_first_reads(&splitter, function->body);
    count_uses(&splitter, &function->body);
    opt_visit_tails(&function->body, count_tail_call, &splitter);
    opt_visit_returns(&function->body, note_return, &splitter);
    if (splitter.has_other_result || !splitter.box_place)
        splitter.result = REP_VALUE;
    bool gains = splitter.result != REP_VALUE;
    for (uint32_t i = 0; i < count; i++)
        gains |= part_count(&splitter, i) > 0;
    return gains ? split_function(&splitter, worker) : NULL;
}
