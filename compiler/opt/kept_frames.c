// In `let remember k = Hashtbl.add table k k`, a tail call would leave no trace of `remember` in
// the stacks of what the table allocates. Such a call keeps its frame, if the library function
// *comes back*: it never ends in a tail call to anything but library functions that come back. No
// cycle of tail calls can then pass through the kept frame, so the stack stays bounded.
#include "compiler/opt/optimiser.h"

typedef struct Callee Callee;
struct Callee {
    VEC(Callee *) tail_callers;
    bool may_not_come_back;
};

typedef struct {
    Optimiser *opt;
    Map callees; // by variable
    Callee *current;
    VEC(Core *) user_calls;
} Keeper;

static bool involves_user_code(const CorePlace *place) {
    while (place && place->in_library)
        place = place->caller;
    return place != NULL;
}

// The analysis below cannot follow a function that returns a closure, so the library marks those
// that come back: sprintf does, and ksprintf, which ends in its continuation, does not.
bool keeps_user_frame(const CoreFunction *callee, const CorePlace *place) {
    return callee->keeps_caller && involves_user_code(place);
}

static Callee *callee_of(Keeper *keeper, const CoreVar *var) {
    Callee *callee = map_get(&keeper->callees, var);
    if (!callee) {
        callee = ARENA_NEW(&keeper->opt->arena, Callee);
        map_put(&keeper->opt->arena, &keeper->callees, var, callee);
    }
    return callee;
}

static void rule_out(Callee *callee) {
    if (callee->may_not_come_back)
        return;
    callee->may_not_come_back = true;
    VEC_EACH (caller, &callee->tail_callers)
        rule_out(*caller);
}

static void note_tail_call(void *context, Core **slot) {
    Keeper *keeper = context;
    Core *call = *slot;
    if (call->kind != CORE_APPLY)
        return;
    const KnownFunction *known = opt_known_function(call->apply.callee);
    bool is_direct = known && known->function->params.count == call->apply.arguments.count;
    Callee *callee = is_direct ? callee_of(keeper, known->var) : NULL;
    if (callee && involves_user_code(call->place))
        VEC_PUSH(&keeper->opt->arena, &keeper->user_calls, call);
    if (!callee || callee->may_not_come_back || involves_user_code(call->place))
        rule_out(keeper->current);
    else
        VEC_PUSH(&keeper->opt->arena, &callee->tail_callers, keeper->current);
}

static void note_bindings(Keeper *keeper, const CoreBindingVec *bindings) {
    VEC_EACH (binding, bindings) {
        if (binding->bound->kind != CORE_FUNCTION)
            continue;
        CoreFunction *function = binding->bound->function;
        keeper->current = callee_of(keeper, binding->var);
        if (!function->place || !function->place->in_library)
            rule_out(keeper->current);
        opt_visit_returns(&function->body, note_tail_call, keeper);
    }
}

static void note_functions(void *context, Core **slot) {
    if ((*slot)->kind == CORE_LET)
        note_bindings(context, &(*slot)->let.bindings);
    core_visit_parts(*slot, note_functions, context);
}

void keep_user_frames(Optimiser *opt) {
    Keeper keeper = {.opt = opt};
    note_bindings(&keeper, &opt->program->top);
    VEC_EACH (binding, &opt->program->top)
        note_functions(&keeper, &binding->bound);
    VEC_EACH (call, &keeper.user_calls)
        (*call)->apply.keeps_frame |=
            !callee_of(&keeper, (*call)->apply.callee->var)->may_not_come_back;
}
