// The walk over expressions, and those that do not branch.
#include "compiler/opt/simplify.h"

bool simplify_operands(Optimiser *opt, Env *env, const CoreVec *operands, CoreVec *atoms) {
    VEC_ALLOC(opt->program->nodes, atoms, operands->count);
    for (uint32_t i = operands->count; i-- > 0;) {
        atoms->items[i] = simplify_value(opt, env, operands->items[i]);
        if (!atoms->items[i])
            return false;
    }
    return true;
}

Core *simplify_name(Optimiser *opt, Env *env, CoreVar *var) {
    Core *atom = env_lookup(env, var);
    if (atom)
        return atom;
    atom = opt_atom(opt, var);
    if (env->closure && opt_is_local(atom))
        fold_keep_alive(opt, env->closure);
    return atom;
}

static Core *simplify_var(Optimiser *opt, Env *env, const Core *expr) {
    Core *atom = simplify_name(opt, env, expr->var);
    if (expr->var->is_mutable)
        return block_add_result(opt, atom);
    KnownFunction *known = opt_known_function(atom);
    if (known && known->state == FUNCTION_RUNNING)
        known->is_recursive = true;
    return atom;
}

// Only places that reach the site table need their chain of inlined calls.
static bool needs_site(const CorePrim *prim) {
    CoreEffect effect = core_prim_effect(prim);
    return effect == EFFECT_ALLOCATES || effect == EFFECT_RAISES || effect == EFFECT_CALLS ||
           prim->op == PRIM_ARRAY_GET;
}

// Whether it is computed from literals and top-level values alone. A block of such has been
// judged already.
static bool is_written_constant(const Core *expr) {
    if (expr->kind != CORE_PRIM)
        return core_is_constant(expr) || (expr->kind == CORE_VAR && expr->var->path);
    if (expr->prim.op == PRIM_MAKE_BLOCK)
        return true;
    VEC_EACH (operand, &expr->prim.operands)
        if (!is_written_constant(*operand))
            return false;
    return true;
}

// A block is static only if its source shows it to be a constant, as in ocamlopt. One whose fields
// inlining has made constant must still be a new one, for `==`, finalisers and weak pointers.
static Core *constant_block(Optimiser *opt, const CorePrim *source, CorePrim *copy) {
    if ((source->op != PRIM_MAKE_BLOCK && source->op != PRIM_MAKE_FLOATS) || source->is_fresh)
        return NULL;
    copy->is_fresh = true;
    for (uint32_t i = 0; i < source->operands.count; i++)
        if (!core_is_literal(copy->operands.items[i]) ||
            !is_written_constant(source->operands.items[i]))
            return NULL;
    return fold_static_block(opt, copy);
}

static Core *simplify_prim(Optimiser *opt, Env *env, const Core *expr) {
    CoreVec operands;
    if (!simplify_operands(opt, env, &expr->prim.operands, &operands))
        return NULL;
    Core *copy = arena_copy(opt->program->nodes, expr, sizeof *expr);
    copy->prim.operands = operands;
    copy->type = types_instance(opt, env->types, expr->type);
    if (needs_site(&expr->prim))
        copy->place = env_place(opt, env, expr->place);
    if (expr->prim.op != PRIM_C_CALL)
        copy->prim.subject = types_instance(opt, env->types, expr->prim.subject);
    Core *constant = constant_block(opt, &expr->prim, &copy->prim);
    if (expr->prim.op != PRIM_RAISE)
        return constant ? constant : fold_prim(opt, copy);
    block_end(opt, copy);
    return NULL;
}

static Core *simplify_anonymous_function(Optimiser *opt, Env *env, Core *expr) {
    CoreVar *var = opt_temporary(opt, REP_VALUE, types_instance(opt, env->types, expr->type));
    KnownFunction *known = function_declare(opt, var, expr->function, env);
    prototypes_note(opt, &(CoreBinding){.bound = expr},
                    &VEC_LAST(&opt->frame->block->let->let.bindings), 1);
    known->is_used_once = true;
    function_force(opt, known);
    return opt_atom(opt, var);
}

// All of a group are declared first, so that each can be simplified when another calls it.
static void bind_functions(Optimiser *opt, Env *env, const CoreBinding *group, uint32_t count) {
    CoreBindingVec *bindings = &opt->frame->block->let->let.bindings;
    uint32_t first = bindings->count;
    for (uint32_t i = 0; i < count; i++) {
        CoreVar *var = env_copy_var(opt, env, group[i].var);
        env_bind(opt, env, group[i].var, opt_atom(opt, var));
        KnownFunction *known = function_declare(opt, var, group[i].bound->function, env);
        known->is_used_once = opt_peek(group[i].var)->uses == 1;
    }
    bindings->items[first].recursive_count = group->recursive_count;
    prototypes_note(opt, group, &bindings->items[first], count);
    for (uint32_t i = 0; i < count; i++)
        function_force(opt, opt_info(opt, bindings->items[first + i].var)->function);
}

// A closure shows a name as that of its capture. So the caller's name for a new result replaces the
// one that an inlined function had for it.
static void give_name(CoreVar *var, Name name, bool is_new) {
    if (!var->name || (is_new && name && !name_is(name, "_")))
        var->name = name;
}

static bool bind_value(Optimiser *opt, Env *env, const CoreBinding *binding) {
    uint32_t first_new = opt->program->var_count;
    Core *atom = simplify_value(opt, env, binding->bound);
    if (!atom || !binding->var)
        return atom != NULL;
    if (binding->var->is_mutable) {
        CoreVar *var = env_copy_var(opt, env, binding->var);
        block_add(opt, var, atom);
        atom = opt_atom(opt, var);
    } else if (atom->kind == CORE_VAR) {
        atom = fold_local_name(opt, atom);
        give_name(atom->var, binding->var->name, atom->var->id >= first_new);
    }
    env_bind(opt, env, binding->var, atom);
    return true;
}

static bool simplify_bindings(Optimiser *opt, Env *env, const CoreBindingVec *bindings) {
    for (uint32_t i = 0; i < bindings->count;) {
        const CoreBinding *binding = &bindings->items[i];
        uint32_t count = MAX(binding->recursive_count, 1U);
        if (binding->var && binding->bound->kind == CORE_FUNCTION)
            bind_functions(opt, env, binding, count);
        else if (!bind_value(opt, env, binding))
            return false;
        i += count;
    }
    return true;
}

static Core *simplify_assign(Optimiser *opt, Env *env, const Core *expr) {
    Core *value = simplify_value(opt, env, expr->assign.value);
    if (!value)
        return NULL;
    Core *copy = core_new(opt->program, CORE_ASSIGN, REP_VALUE);
    copy->assign.var = env_find(opt, env, expr->assign.var)->var;
    copy->assign.value = value;
    block_add(opt, NULL, copy);
    return core_int(opt->program, 0);
}

static Core *simplify_through_target(Optimiser *opt, Env *env, Core *expr) {
    Target target = target_here(opt);
    simplify_into(opt, env, expr, &target);
    CoreVar model = {.type = types_instance(opt, env->types, expr->type)};
    CoreVec atoms;
    bool returns = target_arrive(opt, &target, &(CoreVarVec){&(CoreVar *){&model}, 1}, &atoms);
    if (target.arrivals.count > 1)
        opt->frame->root->may_improve = true; // what follows may branch on the result
    return returns ? atoms.items[0] : NULL;
}

Core *simplify_value(Optimiser *opt, Env *env, Core *expr) {
    switch (expr->kind) {
    case CORE_INT:
    case CORE_FLOAT:
    case CORE_DATA:
        return expr;
    case CORE_VAR:
        return simplify_var(opt, env, expr);
    case CORE_PRIM:
        return simplify_prim(opt, env, expr);
    case CORE_FUNCTION:
        return simplify_anonymous_function(opt, env, expr);
    case CORE_ASSIGN:
        return simplify_assign(opt, env, expr);
    case CORE_LET:
    case CORE_APPLY:
    case CORE_IF:
    case CORE_SWITCH:
    case CORE_JOIN:
    case CORE_JUMP:
    case CORE_TRY:
    case CORE_UNREACHABLE:
        return simplify_through_target(opt, env, expr);
    }
    UNREACHABLE();
}

static void simplify_jump(Optimiser *opt, Env *env, const Core *expr) {
    CoreVec arguments;
    if (!simplify_operands(opt, env, &expr->jump.arguments, &arguments))
        return;
    Target *target = map_get(env->map, expr->jump.target);
    VEC_EACH (var, &target->carried)
        VEC_PUSH(opt->scratch, &arguments, env_find(opt, env, *var));
    target_jump(opt, target, arguments);
}

void simplify_into(Optimiser *opt, Env *env, Core *expr, Target *target) {
    switch (expr->kind) {
    case CORE_INT:
    case CORE_FLOAT:
    case CORE_DATA:
    case CORE_VAR:
    case CORE_PRIM:
    case CORE_FUNCTION:
    case CORE_ASSIGN:
        target_give(opt, target, simplify_value(opt, env, expr));
        return;
    case CORE_LET:
        if (simplify_bindings(opt, env, &expr->let.bindings))
            simplify_into(opt, env, expr->let.body, target);
        return;
    case CORE_APPLY:
        simplify_apply(opt, env, expr, target);
        return;
    case CORE_IF:
        simplify_if(opt, env, expr, target);
        return;
    case CORE_SWITCH:
        simplify_switch(opt, env, expr, target);
        return;
    case CORE_JOIN:
        simplify_join(opt, env, expr, target);
        return;
    case CORE_JUMP:
        simplify_jump(opt, env, expr);
        return;
    case CORE_TRY:
        simplify_try(opt, env, expr, target);
        return;
    case CORE_UNREACHABLE:
        block_end(opt, core_new(opt->program, CORE_UNREACHABLE, REP_VALUE));
        return;
    }
    UNREACHABLE();
}
