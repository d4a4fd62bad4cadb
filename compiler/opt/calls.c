// Simplifies calls. That of a known function is first brought to the function's own arity, and
// then becomes a loop, an inlined body, a call to a specialised copy or a direct call.
#include "compiler/opt/simplify.h"

static void make_call(Optimiser *opt, Call call, Target *target);

static Core *call_node(Optimiser *opt, const Call *call) {
    Core *node = core_apply(opt->program, call->callee, call->arguments, call->place);
    node->rep = call->result;
    node->type = call->result_type;
    node->apply.types = call->types;
    node->apply.inlining = call->inlining;
    node->apply.keeps_frame = call->keeps_frame;
    return node;
}

static void emit_call(Optimiser *opt, const Call *call, Target *target) {
    KnownFunction *known = opt_known_function(call->callee);
    Core *node = call_node(opt, call);
    fact_note_call(opt, &call->arguments);
    if (known && known->state == FUNCTION_RUNNING)
        known->is_recursive = true;
    if (known && known->state == FUNCTION_DONE && !summary_of(opt, known)->returns) {
        block_add(opt, NULL, node);
        block_end(opt, core_new(opt->program, CORE_UNREACHABLE, REP_VALUE));
    } else if (target) {
        target_give(opt, target, block_add_result(opt, node));
    } else {
        block_end(opt, node);
    }
}

static const CorePlace *closure_site(Optimiser *opt, const CorePlace *call) {
    if (!call || call->type)
        return call;
    CorePlace *site = arena_copy(opt->program->arena, call, sizeof *call);
    site->type = "_ -> _";
    return site;
}

// Makes `fun rest -> f given rest`. Its call has no place, so it shows in no call stack.
static void apply_partly(Optimiser *opt, Call call, const CoreFunction *callee, Target *target) {
    CoreProgram *program = opt->program;
    CoreFunction *stub = ARENA_NEW(opt->scratch, CoreFunction);
    *stub = (CoreFunction){
        .name = callee->name, .place = closure_site(opt, call.place), .has_identity = true};
    uint32_t given = call.arguments.count, arity = callee->params.count;
    Call whole = {.callee = call.callee, .inlining = call.inlining};
    whole.types = ARENA_ARRAY(program->arena, const CoreType *, arity);
    const CoreType *rest = call.result_type;
    for (uint32_t i = 0; i < arity; i++) {
        if (i < given) {
            whole.types[i] = call.types[i];
            VEC_PUSH(program->arena, &whole.arguments,
                     fold_local_name(opt, call.arguments.items[i]));
            continue;
        }
        bool is_arrow = rest && rest->kind == CORE_TYPE_ARROW;
        whole.types[i] = is_arrow ? rest->arguments[0] : NULL;
        rest = is_arrow ? rest->arguments[1] : NULL;
        VEC_PUSH(opt->scratch, &stub->params, opt_temporary(opt, REP_VALUE, whole.types[i]));
        VEC_PUSH(program->arena, &whole.arguments, opt_atom(opt, VEC_LAST(&stub->params)));
    }
    whole.result_type = rest;
    stub->body = call_node(opt, &whole);
    simplify_into(opt, env_new(opt, NULL), core_function(program, stub), target);
}

static const CorePlace *as_inner_call(Optimiser *opt, const CorePlace *call) {
    if (!call || !call->is_tail_call)
        return call;
    CorePlace *inner = arena_copy(opt->program->arena, call, sizeof *call);
    inner->is_tail_call = false;
    return inner;
}

static void apply_in_two_steps(Optimiser *opt, Call call, const CoreFunction *callee,
                               Target *target) {
    uint32_t arity = callee->params.count;
    call.keeps_frame |= keeps_user_frame(callee, call.place);
    Call first = call;
    first.arguments.count = first.arguments.capacity = arity;
    first.result_type = NULL;
    first.place = as_inner_call(opt, call.place);
    uint32_t rest = call.arguments.count - arity;
    call.callee = simplify_value(opt, env_new(opt, NULL), call_node(opt, &first));
    call.arguments = (CoreVec){call.arguments.items + arity, rest, rest};
    call.types += arity;
    if (call.callee)
        make_call(opt, call, target);
}

// An argument lives until the call, even if what is left of the body will not look at it.
static void keep_arguments_alive(Optimiser *opt, const Call *call, const CoreFunction *callee) {
    bool may_lose_branches = false;
    VEC_EACH (argument, &call->arguments)
        may_lose_branches |= core_is_constant(*argument);
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        Core *argument = call->arguments.items[i];
        bool is_unused = opt_peek(callee->params.items[i])->uses == 0;
        if (is_unused || (may_lose_branches && !opt_is_made_here(argument)))
            fold_keep_alive(opt, argument);
    }
}

static void inline_call(Optimiser *opt, const Call *call, KnownFunction *callee, Target *target) {
    keep_arguments_alive(opt, call, callee->function);
    Env *env = env_new(opt, NULL);
    env->call = call->place;
    env->closure = callee->parent ? call->callee : NULL;
    env->types = types_match(opt, callee, call->types);
    const CoreFunction *function = callee->function;
    for (uint32_t i = 0; i < function->params.count; i++)
        env_bind(opt, env, function->params.items[i],
                 fold_local_name(opt, call->arguments.items[i]));
    callee->is_used_once = false;
    opt->frame->nesting++;
    simplify_into(opt, env, function->body, target);
    opt->frame->nesting--;
}

// The calls in the copy stay calls.
static void inline_own_body(Optimiser *opt, const Call *call, KnownFunction *self, Target *target) {
    KnownFunction *before = self->before_unrolling;
    self->before_unrolling = NULL;
    inline_call(opt, call, before, target);
    self->before_unrolling = before;
}

static void make_call(Optimiser *opt, Call call, Target *target) {
    KnownFunction *known = opt_known_function(call.callee);
    if (!known) {
        emit_call(opt, &call, target);
        return;
    }
    uint32_t arity = known->function->params.count;
    if (call.arguments.count < arity) {
        apply_partly(opt, call, known->function, target);
        return;
    }
    if (call.arguments.count > arity) {
        apply_in_two_steps(opt, call, known->function, target);
        return;
    }
    fold_keep_alive(opt, call.callee); // what replaces the call may not need the closure
    Frame *frame = opt->frame;
    bool is_tail = !target && frame->block->try_depth == 0;
    if (known->before_unrolling && known == frame->self && !is_tail &&
        call.inlining != INLINE_NEVER) {
        inline_own_body(opt, &call, known, target);
        return;
    }
    if (function_force(opt, known)) {
        if (inlining_pays(opt, &call, known, is_tail)) {
            inline_call(opt, &call, known, target);
            return;
        }
        specialise_call(opt, &call, known);
    }
    if (is_tail && frame->self && call.callee->var == frame->self->var) {
        frame->restarts_at_other_types |= !types_are_own(&frame->params, call.types);
        target_jump(opt, &frame->restart, call.arguments);
    } else {
        emit_call(opt, &call, target);
    }
}

static const CoreType **argument_types(Optimiser *opt, Env *env, const Core *expr) {
    if (expr->apply.types && !env->types)
        return expr->apply.types;
    const CoreVec *arguments = &expr->apply.arguments;
    const CoreType **types = ARENA_ARRAY(opt->program->arena, const CoreType *, arguments->count);
    for (uint32_t i = 0; i < arguments->count; i++) {
        const CoreType *type = expr->apply.types ? expr->apply.types[i] : arguments->items[i]->type;
        types[i] = types_instance(opt, env->types, type);
    }
    return types;
}

void simplify_apply(Optimiser *opt, Env *env, Core *expr, Target *target) {
    Call call = {.types = argument_types(opt, env, expr),
                 .place = env_place(opt, env, expr->place),
                 .inlining = expr->apply.inlining,
                 .keeps_frame = expr->apply.keeps_frame,
                 .result = expr->rep,
                 .result_type = types_instance(opt, env->types, expr->type)};
    if (!simplify_operands(opt, env, &expr->apply.arguments, &call.arguments))
        return;
    // A call that becomes a loop must not count as a mention, so a name is just looked up.
    Core *callee = expr->apply.callee;
    bool is_name = callee->kind == CORE_VAR && !callee->var->is_mutable;
    call.callee = is_name ? simplify_name(opt, env, callee->var) : simplify_value(opt, env, callee);
    if (call.callee)
        make_call(opt, call, target);
}
