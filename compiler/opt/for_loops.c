// What is known of `for` loops: they are recognised as lower/ writes them, so only in the first
// round. lower/ enters one only if it makes a trip, so its index lies between its bounds.
#include "compiler/opt/simplify.h"

enum {
    MOST_TRIPS = 4,
    MOST_NODES = 700, // of the source, in all the copies
    CALL_NODES = 25,
    LARGEST_NUMBER = 1 << 24, // sums of a few of these and a length overflow on no target
    DEEPEST_LOOK = 8,
};

typedef struct {
    Core *last;
    int64_t step;
} ForLoop;

// Its `last` is NULL if it is none.
static ForLoop as_for_loop(const CoreJoin *loop) {
    const Core *ending = loop->body->kind == CORE_LET ? loop->body->let.body : loop->body;
    if (loop->params.count != 1 || ending->kind != CORE_IF ||
        !opt_is_prim(ending->branch.test, PRIM_TEST))
        return (ForLoop){0};
    const CorePrim *test = &ending->branch.test->prim;
    return (ForLoop){test->operands.items[1], test->condition == COND_LT ? 1 : -1};
}

static Core *bound_of(Optimiser *opt, const Env *env, Core *atom) {
    return atom->kind == CORE_VAR ? env_find(opt, env, atom->var) : atom;
}

// ---- Unrolling

static void weigh(void *context, Core **slot) {
    uint32_t *nodes = context, before = *nodes;
    Core *expr = *slot;
    *nodes += expr->kind == CORE_APPLY                                ? CALL_NODES
              : expr->kind == CORE_FUNCTION || expr->kind == CORE_TRY ? MOST_NODES
                                                                      : 1;
    if (*nodes <= MOST_NODES)
        core_visit_parts(expr, weigh, nodes);
    if (expr->kind == CORE_JOIN && expr->join.is_loop) // it may be unrolled too
        *nodes = MIN(before + (*nodes - before) * (MOST_TRIPS - 1), MOST_NODES + 1U);
}

bool for_loop_unroll(Optimiser *opt, Env *env, const CoreJoin *loop, const CoreVec *initial,
                     Target *exit) {
    ForLoop shape = as_for_loop(loop);
    if (!shape.last || loop->body->kind != CORE_LET ||
        (opt->frame->runs_once && opt->frame->loop_depth == 0))
        return false;
    const Core *first = initial->items[0], *last = bound_of(opt, env, shape.last);
    if (first->kind != CORE_INT || last->kind != CORE_INT)
        return false;
    int64_t distance = (last->integer - first->integer) * shape.step;
    if (distance >= MOST_TRIPS)
        return false;
    int64_t trips = distance + 1;
    Core **body = &loop->body->let.bindings.items[0].bound;
    uint32_t nodes = 0;
    weigh(&nodes, body);
    if (nodes * trips > MOST_NODES)
        return false;
    opt->frame->loop_depth++;
    bool returns = true;
    for (int64_t trip = 0; trip < trips && returns; trip++) {
        env_bind(opt, env, loop->params.items[0],
                 core_int(opt->program, first->integer + trip * shape.step));
        returns = simplify_value(opt, env, *body);
    }
    opt->frame->loop_depth--;
    if (returns)
        target_give(opt, exit, core_int(opt->program, 0));
    return true;
}

// ---- Bounds

void for_loop_note_bounds(Optimiser *opt, Env *env, const CoreJoin *loop, const CoreVec *initial) {
    ForLoop shape = as_for_loop(loop);
    if (!shape.last)
        return;
    VarInfo *index = opt_info(opt, env_find(opt, env, loop->params.items[0])->var);
    const Core *first = initial->items[0], *last = bound_of(opt, env, shape.last);
    index->least = shape.step > 0 ? first : last;
    index->greatest = shape.step > 0 ? last : first;
}

// From `low` to `high` plus the length of a block.
typedef struct {
    bool is_known;
    int64_t low, high;
    const CorePrim *length; // or NULL
} Bounds;

static bool is_small(const Core *atom) {
    return atom->kind == CORE_INT && atom->integer > -LARGEST_NUMBER &&
           atom->integer < LARGEST_NUMBER;
}

static Bounds bounds_of(Optimiser *opt, const Core *atom, unsigned depth) {
    if (atom->kind != CORE_VAR || depth == DEEPEST_LOOK)
        return is_small(atom) ? (Bounds){true, atom->integer, atom->integer} : (Bounds){0};
    const VarInfo *info = opt_info(opt, atom->var);
    if (info->least) {
        Bounds least = bounds_of(opt, info->least, depth + 1);
        Bounds greatest = bounds_of(opt, info->greatest, depth + 1);
        return (Bounds){least.is_known && greatest.is_known, least.low, greatest.high,
                        greatest.length};
    }
    const CorePrim *prim = info->definition ? &info->definition->prim : NULL;
    if (prim && (prim->op == PRIM_ARRAY_LENGTH || prim->op == PRIM_BYTES_LENGTH))
        return (Bounds){true, .length = prim};
    if (!prim || prim->op != PRIM_ADD || prim->rep != REP_VALUE ||
        !is_small(prim->operands.items[1]))
        return (Bounds){0};
    Bounds sum = bounds_of(opt, prim->operands.items[0], depth + 1);
    sum.low += prim->operands.items[1]->integer;
    sum.high += prim->operands.items[1]->integer;
    return sum;
}

bool for_loop_proves_check(Optimiser *opt, const Core *index, const Core *length) {
    Bounds bounds = bounds_of(opt, index, 0);
    if (!bounds.is_known || bounds.low < 0)
        return false;
    if (!bounds.length)
        return length->kind == CORE_INT && bounds.high < length->integer;
    const Core *definition = opt_definition(length);
    return bounds.high < 0 && definition && definition->prim.op == bounds.length->op &&
           opt_same_atom(definition->prim.operands.items[0], bounds.length->operands.items[0]);
}
