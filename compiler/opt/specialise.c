// Copies a function that is not inlined, for the functions that a call passes it and for the types
// that make its comparisons and array accesses cheap. Copies are remembered by what they were made
// for, so a recursive call in a copy finds that copy, and equal calls share one.
#include "compiler/opt/simplify.h"

enum { LARGEST_COPY = 700, DEEPEST_NESTING = 8, GROWN = 12000 };

typedef struct {
    Core **fixed; // for each parameter, its atom or NULL
    TypeMap *types;
    VEC(uint32_t) key;
    uint32_t fixed_count;
    bool is_local; // the copy uses a local variable
} Plan;

static void plan_arguments(Optimiser *opt, Plan *plan, const Call *call, const Summary *summary) {
    uint32_t count = call->arguments.count;
    plan->fixed = ARENA_ARRAY(opt->scratch, Core *, count);
    for (uint32_t i = 0; i < MIN(count, (uint32_t)SUMMARY_PARAMS); i++) {
        Core *argument = call->arguments.items[i];
        bool is_fixed = (summary->called_params >> i & 1) && opt_known_function(argument) &&
                        plan->fixed_count + 1 < count;
        VEC_PUSH(opt->scratch, &plan->key, is_fixed ? argument->var->id + 1 : 0);
        if (is_fixed) {
            plan->fixed[i] = argument;
            plan->fixed_count++;
            plan->is_local |= opt_info(opt, argument->var)->block != NULL;
        }
    }
}

// All that a copy may assume of a type. There are few of these, so there are few copies.
static const CoreType *class_of(const CoreType *type) {
    static const CoreType some_data = {.kind = CORE_TYPE_DATA};
    if (type && type->kind <= CORE_TYPE_STRING)
        return core_simple_type(type->kind);
    if (tuples_are_flat(type))
        return type;
    return core_type_may_be_float(type) ? NULL : &some_data;
}

static void plan_types(Optimiser *opt, Plan *plan, const Call *call, KnownFunction *callee) {
    const TypeMap *actual = types_match(opt, callee, call->types);
    plan->types = types_match(opt, callee, NULL);
    VEC_EACH (variable, &summary_of(opt, callee)->costly_variables) {
        const CoreType *class = class_of(types_find(actual, *variable));
        VEC_PUSH(opt->scratch, &plan->key, class ? class->kind + 1 : 0);
        for (uint32_t i = 0; class && i < class->count; i++)
            VEC_PUSH(opt->scratch, &plan->key, CORE_TYPE_VARIABLE + 2 + class->arguments[i]->kind);
        if (class)
            VEC_PUSH(opt->scratch, &plan->types->bindings,
                     (TypeBinding){*variable, types_presume(opt, class)});
    }
}

static KnownFunction *make_copy(Optimiser *opt, const Plan *plan, const KnownFunction *callee) {
    RoundMemory outer = plan->is_local ? (RoundMemory){0} : round_suspend(opt);
    Env *env = env_new(opt, NULL);
    env->types = plan->types;
    CoreVar *var = core_new_var(opt->program, callee->var->name, REP_VALUE, NULL);
    Frame *frame = opt->frame;
    opt->frame = plan->is_local ? frame : NULL;
    KnownFunction *copy = function_declare(opt, var, callee->function, env);
    opt->frame = frame;
    copy->fixed = plan->fixed;
    copy->function->params.count -= plan->fixed_count;
    if (plan->is_local) {
        VEC_LAST(&frame->block->let->let.bindings).recursive_count = 1;
        copy->function->has_identity = true; // it has free variables now
        frame->root->may_improve = true;
    } else {
        round_enter(opt, outer);
    }
    return copy;
}

static void redirect(Optimiser *opt, Call *call, const Plan *plan, const KnownFunction *copy) {
    CoreVec arguments = {0};
    const CoreType **types =
        ARENA_ARRAY(opt->program->arena, const CoreType *, call->arguments.count);
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        if (!plan->fixed[i]) {
            types[arguments.count] = call->types[i];
            VEC_PUSH(opt->program->arena, &arguments, call->arguments.items[i]);
        }
    }
    call->callee = opt_atom(opt, copy->var);
    call->arguments = arguments;
    call->types = types;
}

static bool stems_from(const CorePlace *place, Span source) {
    for (; place; place = place->caller)
        if (place->span.start >= source.start && place->span.end <= source.end)
            return true;
    return false;
}

// A recursive function that passes itself a new closure would ask for a copy inside each copy. So
// this asks whether the call is in a copy of its callee, which may since have been inlined.
static bool is_inside_own_copy(const Frame *frame, const Call *call, const KnownFunction *callee) {
    if (!callee->is_recursive || !callee->function->place)
        return false;
    Span source = callee->function->place->span;
    for (; frame; frame = frame->parent)
        if (frame->self && stems_from(frame->self->function->place, source))
            return true;
    return stems_from(call->place, source);
}

void specialise_call(Optimiser *opt, Call *call, KnownFunction *callee) {
    const Summary *summary = summary_of(opt, callee);
    if (summary->size > LARGEST_COPY || !summary->returns ||
        (!summary->called_params && summary->costly_variables.count == 0))
        return;
    Plan plan = {.is_local = callee->parent != NULL};
    VEC_PUSH(opt->scratch, &plan.key, callee->var->id);
    plan_arguments(opt, &plan, call, summary);
    plan_types(opt, &plan, call, callee);
    if (plan.fixed_count == 0 && plan.types->bindings.count == 0)
        return;

    Name key = name_intern(&opt->keys, (char *)plan.key.items, plan.key.count * sizeof(uint32_t));
    KnownFunction *copy = map_get(&opt->specialisations, key);
    if (!copy || !block_sees(opt, opt_atom(opt, copy->var))) {
        Frame *frame = opt->frame;
        if (plan.is_local && (frame->nesting >= DEEPEST_NESTING || frame->root->size > GROWN ||
                              is_inside_own_copy(frame, call, callee)))
            return;
        copy = make_copy(opt, &plan, callee);
        map_put(&opt->arena, &opt->specialisations, key, copy);
        frame->nesting++;
        function_force(opt, copy);
        frame->nesting--;
    }
    redirect(opt, call, &plan, copy);
}

Core *specialise_function(Optimiser *opt, Core *function, const CoreType *type) {
    KnownFunction *known = opt_known_function(function);
    if (!known || known->parent || !function_force(opt, known))
        return function;
    uint32_t arity = known->function->params.count;
    Call call = {function, .types = ARENA_ARRAY(opt->scratch, const CoreType *, arity)};
    for (uint32_t i = 0; i < arity; i++) {
        bool is_arrow = type && type->kind == CORE_TYPE_ARROW;
        call.types[i] = is_arrow ? type->arguments[0] : NULL;
        type = is_arrow ? type->arguments[1] : NULL;
        VEC_PUSH(opt->scratch, &call.arguments, core_int(opt->program, 0));
    }
    specialise_call(opt, &call, known);
    KnownFunction *copy = opt_known_function(call.callee);
    if (copy != known)
        copy->original = known->original ? known->original : known->var;
    return call.callee;
}
