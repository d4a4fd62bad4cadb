// Simplifies functions. One at the top level goes through rounds of all the passes until nothing
// changes; a local one is simplified once in each round of the function around it.
#include "compiler/opt/simplify.h"

enum { MOST_ROUNDS = 6 };

KnownFunction *function_declare(Optimiser *opt, CoreVar *var, const CoreFunction *source,
                                Env *env) {
    KnownFunction *known = ARENA_NEW(opt->scratch, KnownFunction);
    *known = (KnownFunction){.var = var, .source = source, .env = env, .parent = opt->frame};
    known->written = source;
    known->written_env = env;
    known->function = arena_copy(opt->program->nodes, source, sizeof *source);
    known->function->place = env_place(opt, env, source->place);
    opt_info(opt, var)->function = known;
    if (opt->frame)
        block_add(opt, var, core_function(opt->program, known->function));
    return known;
}

// The body is a frame of its own, so its places do not gain the call that is being inlined. The
// variables of a local function can share the map of the code around it: each is met only once.
static Env *body_env(Optimiser *opt, const KnownFunction *known) {
    Env *env = env_new(opt, known->env);
    if (known->parent)
        *env = (Env){.map = known->env->map, .outer = known->env->outer};
    env->types = known->env->types;
    return env;
}

static CoreVarVec bind_params(Optimiser *opt, Env *env, const KnownFunction *known) {
    CoreVarVec params = {0};
    for (uint32_t i = 0; i < known->source->params.count; i++) {
        const CoreVar *source = known->source->params.items[i];
        if (known->fixed && known->fixed[i]) {
            env_bind(opt, env, source, known->fixed[i]);
            continue;
        }
        CoreVar *param = env_copy_var(opt, env, source);
        opt_info(opt, param)->block = opt->frame->block;
        env_bind(opt, env, source, opt_atom(opt, param));
        VEC_PUSH(opt->program->nodes, &params, param);
    }
    return params;
}

// The parameters that the function's tail calls change become the loop's, and it gets new ones.
static void close_tail_loop(Optimiser *opt, CoreFunction *function, Block *first) {
    CoreVarVec inner = function->params, outer;
    CoreVec initial;
    VEC_ALLOC(opt->program->arena, &outer, inner.count);
    VEC_ALLOC(opt->scratch, &initial, inner.count);
    for (uint32_t i = 0; i < inner.count; i++) {
        const CoreVar *param = inner.items[i];
        outer.items[i] = core_new_var(opt->program, param->name, param->rep, param->type);
        initial.items[i] = opt_atom(opt, outer.items[i]);
    }
    function->body = target_close_loop(opt, &opt->frame->restart, first, &inner, &initial);
    keeps_add_passed(opt, function->body->join.joins.items[0]);
    for (uint32_t i = 0; i < inner.count; i++) {
        if (initial.items[i])
            outer.items[i] = inner.items[i];
        // The types of a call would hold for the first trip only, so no call may be matched.
        const CoreType *type = outer.items[i]->type;
        if (opt->frame->restarts_at_other_types && type && type->has_variables)
            outer.items[i]->type = NULL;
    }
    function->params = outer;
    opt->frame->root->may_improve = true;
}

static const Frame *simplify_function(Optimiser *opt, KnownFunction *known) {
    Frame *caller = opt->frame, *frame = ARENA_NEW(opt->scratch, Frame), *parent = known->parent;
    *frame = (Frame){.parent = parent,
                     .root = parent ? parent->root : frame,
                     .self = known->var ? known : NULL,
                     .outer = known->env,
                     .result = known->source->result,
                     .nesting = parent ? parent->nesting : 0,
                     .runs_once = !known->var};
    uint32_t size_before = frame->root->size;
    opt->frame = frame;
    Block *first = block_open(opt, NULL);
    Env *env = body_env(opt, known);
    frame->params = bind_params(opt, env, known);
    simplify_into(opt, env, core_function_body(known->source), NULL);
    known->function->params = frame->params;
    known->function->body = first->let;
    if (frame->restart.arrivals.count > 0)
        close_tail_loop(opt, known->function, first);
    known->rough_size = frame->root->size - size_before;
    opt->frame = caller;
    return frame;
}

// Makes the result of one round the source of the next.
static void start_again(Optimiser *opt, KnownFunction *known) {
    known->source = arena_copy(opt->scratch, known->function, sizeof *known->function);
    known->env = env_new(opt, NULL);
    known->fixed = NULL;
}

typedef bool CalleeTest(Optimiser *opt, KnownFunction *callee);

typedef struct {
    Optimiser *opt;
    CalleeTest *test;
    bool is_found;
} Search;

static void find_call(void *context, Core **slot) {
    Search *search = context;
    const Core *expr = *slot;
    if (expr->kind == CORE_APPLY) {
        KnownFunction *known = opt_known_function(expr->apply.callee);
        search->is_found |= known && search->test(search->opt, known);
    }
    if (!search->is_found)
        core_visit_parts(*slot, find_call, search);
}

static bool calls_such_function(Optimiser *opt, Core **body, CalleeTest *test) {
    Search search = {opt, test};
    find_call(&search, body);
    return search.is_found;
}

// Whether it turns out to have one use, which the next round can inline.
static bool is_newly_lone(Optimiser *opt, KnownFunction *callee) {
    return callee->parent && !callee->is_recursive && !callee->is_used_once &&
           opt_info(opt, callee->var)->uses == 1;
}

static void prune_whole(Optimiser *opt, Core **body) {
    do
        prune(opt, body);
    while (lifetimes_trim(opt, body));
}

// Returns whether it needs another.
static bool run_round(Optimiser *opt, KnownFunction *known, bool is_last) {
    Core **body = &known->function->body;
    const Frame *frame = simplify_function(opt, known);
    prune_whole(opt, body);
    if (is_last)
        return false;
    bool may_improve = frame->may_improve ||
                       (frame->has_functions && calls_such_function(opt, body, is_newly_lone));
    if (frame->has_mutable_blocks && scalarise(opt, body)) {
        may_improve = true;
        prune_whole(opt, body);
    }
    return unbox(opt, body) || may_improve;
}

static void run_rounds(Optimiser *opt, KnownFunction *known) {
    Arena round, previous = {0};
    bool goes_on = true;
    for (unsigned number = 1; goes_on; number++) {
        RoundMemory outer = round_begin(opt, &round);
        goes_on = run_round(opt, known, number == MOST_ROUNDS);
        if (goes_on)
            start_again(opt, known);
        else
            settle(opt, known);
        round_enter(opt, outer);
        round_discard(opt, &previous);
        previous = round;
    }
    round_discard(opt, &previous);
}

static void split_off_worker(Optimiser *opt, KnownFunction *known) {
    CoreVar *var = core_new_var(opt->program, known->var->name, REP_VALUE, NULL);
    const CoreFunction *source = worker_split(opt, known, var);
    if (!source)
        return;
    known->is_recursive = false;
    known->summary = NULL;
    known->rough_size = 0;
    Frame *frame = opt->frame;
    opt->frame = NULL;
    KnownFunction *worker = function_declare(opt, var, source, env_new(opt, NULL));
    opt->frame = frame;
    function_force(opt, worker);
}

static void inline_into_itself(Optimiser *opt, KnownFunction *known) {
    KnownFunction before = *known;
    before.function = arena_copy(opt->scratch, known->function, sizeof *known->function);
    start_again(opt, known);
    known->function->is_unrolled = true;
    known->before_unrolling = &before;
    known->state = FUNCTION_RUNNING;
    simplify_function(opt, known);
    known->before_unrolling = NULL;
}

// Inlines a recursive function into itself, once. That halves its calls, and spares it the frames
// of its base cases.
static void unroll(Optimiser *opt, KnownFunction *known) {
    if (known->parent) {
        inline_into_itself(opt, known);
    } else {
        Arena round;
        RoundMemory outer = round_begin(opt, &round);
        inline_into_itself(opt, known);
        prune_whole(opt, &known->function->body);
        start_again(opt, known);
        round_enter(opt, outer);
        run_rounds(opt, known);
        round_discard(opt, &round);
    }
    known->state = FUNCTION_DONE;
    known->summary = NULL;
}

bool function_force(Optimiser *opt, KnownFunction *known) {
    if (known->state != FUNCTION_PENDING)
        return known->state == FUNCTION_DONE;
    RoundMemory outer = known->parent ? (RoundMemory){0} : round_suspend(opt);
    known->state = FUNCTION_RUNNING;
    if (known->parent) {
        simplify_function(opt, known);
    } else {
        captures_note(opt, known->source);
        run_rounds(opt, known);
    }
    known->state = FUNCTION_DONE;
    if (!known->parent)
        split_off_worker(opt, known);
    if (opt->unrolls && unrolling_pays(opt, known))
        unroll(opt, known);
    if (!known->parent)
        round_enter(opt, outer);
    return true;
}

Core *function_optimise_initialiser(Optimiser *opt, Env *env, Core *expr) {
    CoreFunction source = {.body = expr}, result = source;
    captures_note(opt, &source);
    run_rounds(opt, &(KnownFunction){.function = &result, .source = &source, .env = env});
    return result.body;
}

static void simplify_again(Optimiser *opt, KnownFunction *known) {
    start_again(opt, known);
    known->state = FUNCTION_RUNNING;
    run_rounds(opt, known);
    known->state = FUNCTION_DONE;
    known->summary = NULL;
}

void function_shorten_exceptions(Optimiser *opt, KnownFunction *known) {
    if (!local_exceptions_shorten(opt, &known->function->body))
        return;
    simplify_again(opt, known);
    known->has_lost_try = !summary_of(opt, known)->has_try;
}

static bool is_worth_another_look(Optimiser *opt, KnownFunction *callee) {
    return callee->parent ? unrolling_pays(opt, callee) : callee->has_lost_try;
}

void function_unroll(Optimiser *opt, KnownFunction *known) {
    if (calls_such_function(opt, &known->function->body, is_worth_another_look))
        simplify_again(opt, known);
    if (unrolling_pays(opt, known))
        unroll(opt, known);
}

void function_finish_initialiser(Optimiser *opt, Core **body) {
    if (local_exceptions_shorten(opt, body) ||
        calls_such_function(opt, body, is_worth_another_look))
        *body = function_optimise_initialiser(opt, env_new(opt, NULL), *body);
}
