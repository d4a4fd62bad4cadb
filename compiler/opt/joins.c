// Simplifies joins and loops. A jump that passes a known constructor to a join that branches on it
// goes straight to the right arm, so an inlined function's `Some x` is often never built.
#include "compiler/opt/simplify.h"

enum { MOST_THREADING_WORK = 100000, MOST_INNER_JOINS = 16, MOST_THREADED_PARAMS = 12 };

static void simplify_handler(Optimiser *opt, Env *env, const CoreJoin *join, Target *arrivals,
                             Target *exit);

static Target *open_target(Optimiser *opt, Env *env, const CoreJoin *join, uint32_t try_depth) {
    Target *target = ARENA_NEW(opt->scratch, Target);
    target->try_depth = try_depth;
    map_put(opt->scratch, env->map, join, target);
    return target;
}

static void bind_params(Optimiser *opt, Env *env, const CoreVarVec *params, const CoreVec *atoms) {
    for (uint32_t i = 0; i < params->count; i++)
        env_bind(opt, env, params->items[i], atoms->items[i]);
}

static bool arrive(Optimiser *opt, Env *env, const CoreJoin *join, Target *target, CoreVec *atoms) {
    CoreVarVec models = join->params;
    if (env->types) {
        VEC_ALLOC(opt->scratch, &models, join->params.count);
        for (uint32_t i = 0; i < models.count; i++)
            models.items[i] = env_copy_var(opt, env, join->params.items[i]);
    }
    return target_arrive(opt, target, &models, atoms);
}

static void simplify_merged(Optimiser *opt, Env *env, const CoreJoin *join, Core *body,
                            Target *arrivals, Target *exit) {
    CoreVec atoms;
    if (arrive(opt, env, join, arrivals, &atoms)) {
        bind_params(opt, env, &join->params, &atoms);
        simplify_into(opt, env, body, exit);
    }
}

// Copies `body`, which neither raises nor allocates, to where one jump came from.
static void simplify_at(Optimiser *opt, Env *env, const CoreJoin *join, Core *body,
                        const Arrival *arrival, Target *exit) {
    block_enter(opt, arrival->block);
    bind_params(opt, env, &join->params, &arrival->arguments);
    simplify_into(opt, env, body, exit);
}

static bool is_trivial(const Core *body) {
    if (body->kind != CORE_JUMP)
        return core_is_atom(body);
    VEC_EACH (argument, &body->jump.arguments)
        if (!core_is_atom(*argument))
            return false;
    return true;
}

// A body that branches at once: on `x` in `if x`, `switch x` or `let t = test(x, 1) in if t`.
typedef struct {
    const Core *let;   // of `t`, or NULL
    CoreJoinVec joins; // where the arms meet again, outermost first
    const Core *branch;
} Dispatch;

static const Core *tested_operand(Optimiser *opt, const CoreBinding *binding, const Core *test) {
    const CorePrim *prim = &binding->bound->prim;
    if (test->kind != CORE_VAR || test->var != binding->var ||
        opt_info(opt, test->var)->uses != 1 || binding->bound->kind != CORE_PRIM)
        return NULL;
    bool is_simple = prim->op == PRIM_IS_INT ||
                     (prim->op == PRIM_TEST && core_is_constant(prim->operands.items[1]));
    return is_simple ? prim->operands.items[0] : NULL;
}

// Gives what the body branches on, or NULL.
static const Core *find_dispatch(Optimiser *opt, const Core *body, Dispatch *dispatch) {
    if (body->kind == CORE_LET && body->let.bindings.count == 1) {
        dispatch->let = body;
        body = body->let.body;
    }
    for (;
         body->kind == CORE_JOIN && !body->join.is_loop && dispatch->joins.count < MOST_INNER_JOINS;
         body = body->join.body) {
        VEC_EACH (join, &body->join.joins)
            VEC_PUSH(opt->scratch, &dispatch->joins, *join);
    }
    dispatch->branch = body;
    if (body->kind != CORE_IF && body->kind != CORE_SWITCH)
        return NULL;
    const Core *subject = body->kind == CORE_IF ? body->branch.test : body->select.subject;
    return dispatch->let ? tested_operand(opt, dispatch->let->let.bindings.items, subject)
                         : subject;
}

static int tested_param(Optimiser *opt, const CoreJoin *join, Dispatch *dispatch) {
    const Core *subject = find_dispatch(opt, join->body, dispatch);
    for (uint32_t i = 0; subject && subject->kind == CORE_VAR && i < join->params.count; i++)
        if (join->params.items[i] == subject->var)
            return (int)i;
    return -1;
}

static bool is_decided(Optimiser *opt, const Arrival *arrival, int param) {
    block_enter(opt, arrival->block);
    OutlineKind kind = fact_outline(opt, arrival->arguments.items[param]).kind;
    opt->frame->block = NULL;
    return kind == OUTLINE_INT || kind == OUTLINE_BLOCK;
}

// Makes a join of the arm in `slot`, with the same parameters, and leaves a jump to it there.
static void detach_arm(Optimiser *opt, const CoreJoin *join, Core **slot, CoreJoinVec *arms) {
    CoreJoin *arm = ARENA_NEW(opt->scratch, CoreJoin);
    *arm = (CoreJoin){.params = join->params, .body = *slot};
    VEC_PUSH(opt->scratch, arms, arm);
    CoreVec arguments = {0};
    VEC_EACH (param, &join->params)
        VEC_PUSH(opt->scratch, &arguments, opt_atom(opt, *param));
    *slot = core_jump(opt->program, arm, arguments);
}

// A copy of the join's branch in which each arm is a jump. The original may be copied again later.
static Core *detach_arms(Optimiser *opt, const CoreJoin *join, const Dispatch *dispatch,
                         CoreJoinVec *arms) {
    Core *copy = arena_copy(opt->scratch, dispatch->branch, sizeof *copy);
    if (copy->kind == CORE_IF) {
        detach_arm(opt, join, &copy->branch.if_true, arms);
        detach_arm(opt, join, &copy->branch.if_false, arms);
    } else {
        CoreCaseVec *cases = &copy->select.cases;
        cases->items = arena_copy(opt->scratch, cases->items, cases->count * sizeof(CoreCase));
        VEC_EACH (item, cases)
            detach_arm(opt, join, &item->body, arms);
        if (copy->select.otherwise)
            detach_arm(opt, join, &copy->select.otherwise, arms);
    }
    return dispatch->let ? core_let(opt->program, dispatch->let->let.bindings, copy) : copy;
}

// The joins where the arms meet may use the parameters too, so each jump to them carries those.
static void simplify_arms(Optimiser *opt, Env *env, const CoreJoin *join, const Dispatch *dispatch,
                          const CoreJoinVec *arms, uint32_t try_depth, Target *exit) {
    VEC_EACH (inner, &dispatch->joins)
        open_target(opt, env, *inner, try_depth)->carried = join->params;
    VEC_EACH (arm, arms)
        simplify_handler(opt, env, *arm, map_get(env->map, *arm), exit);
    for (uint32_t i = dispatch->joins.count; i-- > 0;) {
        CoreJoin wider = *dispatch->joins.items[i];
        wider.params.capacity = 0;
        VEC_EACH (param, &join->params)
            VEC_PUSH(opt->scratch, &wider.params, *param);
        simplify_handler(opt, env, &wider, map_get(env->map, dispatch->joins.items[i]), exit);
    }
}

static bool thread_jumps(Optimiser *opt, Env *env, const CoreJoin *join, Target *arrivals,
                         Target *exit) {
    Dispatch dispatch = {0};
    int param = tested_param(opt, join, &dispatch);
    uint64_t width = dispatch.branch->kind == CORE_SWITCH ? dispatch.branch->select.cases.count : 2;
    if (param < 0 || width * arrivals->arrivals.count > MOST_THREADING_WORK ||
        join->params.count > MOST_THREADED_PARAMS)
        return false;
    Target decided = {0}, undecided = {.try_depth = arrivals->try_depth};
    VEC_EACH (arrival, &arrivals->arrivals) {
        Target *side = is_decided(opt, arrival, param) ? &decided : &undecided;
        VEC_PUSH(opt->scratch, &side->arrivals, *arrival);
    }
    if (decided.arrivals.count == 0)
        return false;

    CoreJoinVec arms = {0};
    Core *branch = detach_arms(opt, join, &dispatch, &arms);
    VEC_EACH (arm, &arms)
        open_target(opt, env, *arm, arrivals->try_depth);
    VEC_EACH (arrival, &decided.arrivals)
        simplify_at(opt, env, join, branch, arrival, exit);
    simplify_merged(opt, env, join, branch, &undecided, exit);
    simplify_arms(opt, env, join, &dispatch, &arms, arrivals->try_depth, exit);
    return true;
}

static void simplify_handler(Optimiser *opt, Env *env, const CoreJoin *join, Target *arrivals,
                             Target *exit) {
    if (is_trivial(join->body)) {
        VEC_EACH (arrival, &arrivals->arrivals)
            simplify_at(opt, env, join, join->body, arrival, exit);
    } else if (arrivals->arrivals.count < 2 || !thread_jumps(opt, env, join, arrivals, exit)) {
        simplify_merged(opt, env, join, join->body, arrivals, exit);
    }
}

static void simplify_loop(Optimiser *opt, Env *env, const CoreJoin *join, Target *entries,
                          Target *exit) {
    CoreVec initial;
    if (!arrive(opt, env, join, entries, &initial) ||
        for_loop_unroll(opt, env, join, &initial, exit))
        return;
    VEC_EACH (atom, &initial)
        fact_expose(opt, *atom);
    Block *before = opt->frame->block, *first = block_open(opt, before);
    CoreVarVec params = {0};
    VEC_EACH (source, &join->params) {
        VEC_PUSH(opt->scratch, &params, env_copy_var(opt, env, *source));
        opt_info(opt, VEC_LAST(&params))->block = first;
        env_bind(opt, env, *source, opt_atom(opt, VEC_LAST(&params)));
    }
    for_loop_note_bounds(opt, env, join, &initial);
    Target *again = open_target(opt, env, join, entries->try_depth);
    opt->frame->loop_depth++;
    simplify_into(opt, env, join->body, exit);
    opt->frame->loop_depth--;

    Core *loop = target_close_loop(opt, again, first, &params, &initial);
    block_enter(opt, before);
    for (uint32_t i = 0; i < params.count; i++) {
        if (initial.items[i]) {
            block_add(opt, params.items[i], initial.items[i]);
            opt->frame->root->may_improve = true;
        }
    }
    block_end(opt, loop);
}

void simplify_join(Optimiser *opt, Env *env, Core *expr, Target *target) {
    VEC_EACH (join, &expr->join.joins)
        open_target(opt, env, *join, opt->frame->block->try_depth);
    simplify_into(opt, env, expr->join.body, target);
    VEC_EACH (join, &expr->join.joins) {
        Target *arrivals = map_get(env->map, *join);
        if (expr->join.is_loop)
            simplify_loop(opt, env, *join, arrivals, target);
        else
            simplify_handler(opt, env, *join, arrivals, target);
    }
}
