// Moves an allocation into the one arm of a branch that uses it, so that the others do not pay.
// Only a box, which is the compiler's own, may move past a call or an access to mutable memory.
//
// Nodes are numbered in the order of a walk, so an arm is a range of numbers, and it holds all of a
// variable's uses if it holds the first and the last.
#include "compiler/opt/optimiser.h"

enum { MOST_MOVING = 32 }; // keeps the pass linear

typedef struct {
    uint32_t first, last;
} Range;

typedef struct {
    Arena arena;
    CoreProgram *program;
    Map uses;  // by variable, of those that may move
    Map spans; // of the arms, by their slot
    uint32_t count, latest_use;
} Sinker;

static bool is_box(const Core *expr) {
    return expr->kind == CORE_PRIM && expr->prim.op == PRIM_BOX;
}

static bool is_movable(const CoreBinding *binding) {
    const Core *bound = binding->bound;
    if (!binding->var || bound->kind != CORE_PRIM)
        return binding->var && bound->kind == CORE_FUNCTION;
    return is_box(bound) || bound->prim.op == PRIM_MAKE_BLOCK || bound->prim.op == PRIM_MAKE_FLOATS;
}

static void number(void *context, Core **slot);

static void number_arm(void *context, Core **slot) {
    Sinker *sinker = context;
    uint32_t first = sinker->count + 1;
    number(sinker, slot);
    if (sinker->latest_use >= first) // or else nothing will move there
        map_put(&sinker->arena, &sinker->spans, slot,
                arena_copy(&sinker->arena, &(Range){first, sinker->count}, sizeof(Range)));
}

static void number(void *context, Core **slot) {
    Sinker *sinker = context;
    Core *expr = *slot;
    uint32_t here = ++sinker->count;
    if (expr->kind == CORE_LET) {
        VEC_EACH (binding, &expr->let.bindings)
            if (is_movable(binding) && !binding->var->is_mutable && prune_can_drop(binding->bound))
                map_put(&sinker->arena, &sinker->uses, binding->var,
                        ARENA_NEW(&sinker->arena, Range));
    }
    Range *uses = expr->kind == CORE_VAR ? map_get(&sinker->uses, expr->var) : NULL;
    if (uses) {
        *uses = (Range){uses->first ? uses->first : here, here};
        sinker->latest_use = here;
    }
    bool has_arms = expr->kind == CORE_IF || expr->kind == CORE_SWITCH || expr->kind == CORE_JOIN;
    core_visit_parts(expr, has_arms ? number_arm : number, sinker);
}

// An allocation may switch threads or run a signal handler, so one must not come between the read
// and the write of `let next = x :: old in if !top == old then top := next`.
static bool stops_blocks(const Core *expr) {
    if (expr->kind != CORE_PRIM)
        return expr->kind == CORE_APPLY;
    const CorePrim *prim = &expr->prim;
    return core_prim_effect(prim) >= EFFECT_WRITES || prim->op == PRIM_ARRAY_GET ||
           (core_prim_effect(prim) == EFFECT_READS && prim->is_mutable);
}

typedef struct {
    Sinker *sinker;
    Range wanted;
    Core **found;
} ArmSearch;

static void consider_arm(void *context, Core **slot) {
    ArmSearch *search = context;
    const Range *span = map_get(&search->sinker->spans, slot);
    if (span && span->first <= search->wanted.first && search->wanted.last <= span->last)
        search->found = slot;
}

// The arm of `ending` that holds all these uses and runs at most once, or NULL.
static Core **arm_holding(Sinker *sinker, Core *ending, Range uses, bool may_pass_calls) {
    ArmSearch search = {sinker, uses};
    if (ending->kind == CORE_IF || ending->kind == CORE_SWITCH) {
        core_visit_parts(ending, consider_arm, &search);
        bool is_subject =
            search.found == &ending->branch.test || search.found == &ending->select.subject;
        return is_subject ? NULL : search.found;
    }
    if (ending->kind != CORE_JOIN || ending->join.is_loop)
        return NULL;
    consider_arm(&search, &ending->join.body);
    if (may_pass_calls)
        core_visit_parts(ending, consider_arm, &search);
    return search.found;
}

typedef struct {
    Sinker *sinker;
    uint32_t to;
} UseMove;

// What a moved binding uses is now used in its new arm, and may follow it there.
static void move_uses(void *context, Core **slot) {
    const UseMove *move = context;
    Range *uses = (*slot)->kind == CORE_VAR ? map_get(&move->sinker->uses, (*slot)->var) : NULL;
    if (uses && uses->first == uses->last)
        *uses = (Range){move->to, move->to};
    else if (uses)
        uses->last = MAX(uses->last, move->to);
    core_visit_parts(*slot, move_uses, context);
}

static void move_into(Sinker *sinker, CoreBinding *binding, Core **arm) {
    const Range *span = map_get(&sinker->spans, arm);
    move_uses(&(UseMove){sinker, .to = span->first}, &binding->bound);
    CoreBindingVec bindings = {0};
    VEC_PUSH(sinker->program->arena, &bindings, *binding);
    Core *inner = *arm;
    if (inner->kind == CORE_LET) {
        VEC_EACH (later, &inner->let.bindings)
            VEC_PUSH(sinker->program->arena, &bindings, *later);
        inner->let.bindings = bindings;
    } else {
        *arm = core_let(sinker->program, bindings, inner);
    }
    binding->bound = NULL;
}

static void sink_bindings(Sinker *sinker, Core *let) {
    CoreBindingVec *bindings = &let->let.bindings;
    uint32_t floor = 0, moved = 0; // recursive groups, and what precedes them, stay
    for (uint32_t i = 0; i < bindings->count; i++)
        if (bindings->items[i].recursive_count > 0)
            floor = i + bindings->items[i].recursive_count;
    bool is_stopped = false;
    for (uint32_t i = bindings->count; i-- > floor && moved < MOST_MOVING;) {
        CoreBinding *binding = &bindings->items[i];
        is_stopped |= stops_blocks(binding->bound);
        const Range *uses = map_get(&sinker->uses, binding->var);
        if (!uses || !is_movable(binding) || (is_stopped && !is_box(binding->bound)))
            continue;
        Core **arm = arm_holding(sinker, let->let.body, *uses, is_box(binding->bound));
        if (arm) {
            move_into(sinker, binding, arm);
            moved++;
        }
    }
    uint32_t kept = 0;
    VEC_EACH (binding, bindings)
        if (binding->bound)
            bindings->items[kept++] = *binding;
    bindings->count = kept;
}

static void sink_expr(void *context, Core **slot) {
    if ((*slot)->kind == CORE_LET)
        sink_bindings(context, *slot);
    core_visit_parts(*slot, sink_expr, context);
}

void sink(Optimiser *opt, Core **body) {
    Sinker sinker = {.program = opt->program};
    number(&sinker, body);
    if (sinker.spans.count > 0)
        sink_expr(&sinker, body);
    arena_free(&sinker.arena);
}
