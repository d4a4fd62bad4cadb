// The optimiser as a whole: simplifies the top level, then keeps what the program can reach.
#include "compiler/opt/opt.h"

#include "compiler/opt/optimiser.h"

typedef struct {
    Optimiser *opt;
    Arena arena;
    Map initialisers; // by variable
    Map reached;      // variables, data and initialisers
    VEC(Core **) waiting;
    CoreBindingVec functions;
} Reach;

static bool reach_first_time(Reach *reach, const void *thing) {
    if (map_get(&reach->reached, thing))
        return false;
    map_put(&reach->arena, &reach->reached, thing, thing);
    return true;
}

static void reach_initialiser(Reach *reach, CoreBinding *binding) {
    if (reach_first_time(reach, binding))
        VEC_PUSH(&reach->arena, &reach->waiting, &binding->bound);
}

static void reach_var(Reach *reach, CoreVar *var) {
    Optimiser *opt = reach->opt;
    KnownFunction *known = opt_peek(var)->function;
    CoreBinding *initialiser = map_get(&reach->initialisers, var);
    if (initialiser) {
        reach_first_time(reach, var);
        reach_initialiser(reach, initialiser);
    } else if (known && !known->parent && reach_first_time(reach, var)) {
        function_force(opt, known);
        VEC_PUSH(&reach->arena, &reach->functions,
                 (CoreBinding){var, core_function(opt->program, known->function)});
        VEC_PUSH(&reach->arena, &reach->waiting, &known->function->body);
    }
}

static void reach_callee(Reach *reach, const Core *atom) {
    if (!opt_is_local(atom))
        reach_var(reach, atom->var);
}

// A copy of a function only serves calls. As a value it is the function itself, for `==`.
static void reach_value(Reach *reach, Core **slot) {
    Optimiser *opt = reach->opt;
    const KnownFunction *known = opt_is_local(*slot) ? NULL : opt_known_function(*slot);
    if (known && known->original && opt->unrolls)
        *slot = opt_atom(opt, known->original);
    if (opt->unrolls)
        prototypes_share_value(opt, slot);
    reach_callee(reach, *slot);
}

static void reach_expr(void *context, Core **slot) {
    Reach *reach = context;
    Core *expr = *slot;
    if (expr->kind == CORE_APPLY && expr->apply.callee->kind == CORE_VAR) {
        reach_callee(reach, expr->apply.callee);
        VEC_EACH (argument, &expr->apply.arguments)
            reach_expr(reach, argument);
        return;
    }
    if (expr->kind == CORE_VAR)
        reach_value(reach, slot);
    reach->opt->reads_backtraces |=
        opt_is_prim(expr, PRIM_C_CALL) &&
        name_is(expr->prim.external->name, "caml_get_exception_raw_backtrace");
    if (expr->kind == CORE_DATA && reach_first_time(reach, expr->data)) {
        VEC_EACH (field, &expr->data->fields)
            if ((*field)->kind != CORE_INT)
                VEC_PUSH(&reach->arena, &reach->waiting, field);
    }
    core_visit_parts(expr, reach_expr, reach);
}

static bool has_effect(const Core *body) {
    if (body->kind != CORE_LET)
        return !core_is_atom(body);
    VEC_EACH (binding, &body->let.bindings)
        if (!prune_can_drop(binding->bound))
            return true;
    return has_effect(body->let.body);
}

static void keep_reachable(Optimiser *opt) {
    Reach reach = {.opt = opt};
    VEC_EACH (binding, &opt->initialisers) {
        if (binding->var)
            map_put(&reach.arena, &reach.initialisers, binding->var, binding);
        if (binding->var && binding->var->is_root)
            reach_var(&reach, binding->var);
        else if (has_effect(binding->bound))
            reach_initialiser(&reach, binding);
    }
    while (reach.waiting.count > 0)
        reach_expr(&reach, VEC_POP(&reach.waiting));

    CoreProgram *program = opt->program;
    program->top = (CoreBindingVec){0};
    VEC_EACH (binding, &reach.functions)
        VEC_PUSH(program->arena, &program->top, *binding);
    VEC_EACH (binding, &opt->initialisers) {
        CoreVar *var = map_get(&reach.reached, binding->var) ? binding->var : NULL;
        if (map_get(&reach.reached, binding))
            VEC_PUSH(program->arena, &program->top, (CoreBinding){var, binding->bound});
    }
    arena_free(&reach.arena);
}

static void unroll_reachable(Optimiser *opt) {
    opt->unrolls = true;
    VEC_EACH (binding, &opt->program->top)
        if (binding->bound->kind == CORE_FUNCTION)
            function_shorten_exceptions(opt, opt_info(opt, binding->var)->function);
    VEC_EACH (binding, &opt->program->top)
        if (binding->bound->kind == CORE_FUNCTION)
            function_unroll(opt, opt_info(opt, binding->var)->function);
    VEC_EACH (binding, &opt->initialisers)
        function_finish_initialiser(opt, &binding->bound);
}

void opt_program(CoreProgram *program) {
    Optimiser opt = {.program = program};
    round_suspend(&opt);
    top_simplify(&opt);
    keep_reachable(&opt);
    unroll_reachable(&opt);
    keep_reachable(&opt); // the copies may call what has only now been specialised
    VEC_EACH (binding, &program->top)
        sink(&opt, &binding->bound);
    keep_user_frames(&opt);
    settle_finish(&opt);
    round_free_spares(&opt);
    name_table_free(&opt.keys);
    arena_free(&opt.arena);
}
