#include "compiler/opt/simplify.h"

Env *env_new(Optimiser *opt, const Env *outer) {
    Env *env = ARENA_NEW(opt->scratch, Env);
    *env = (Env){.map = ARENA_NEW(opt->scratch, Map), .outer = outer};
    return env;
}

void env_bind(Optimiser *opt, Env *env, const CoreVar *var, Core *atom) {
    map_put(opt->scratch, env->map, var, atom);
}

Core *env_lookup(const Env *env, const CoreVar *var) {
    Core *atom = NULL;
    for (; env && !atom; env = env->outer)
        atom = map_get(env->map, var);
    return atom;
}

Core *env_find(Optimiser *opt, const Env *env, CoreVar *var) {
    Core *atom = env_lookup(env, var);
    return atom ? atom : opt_atom(opt, var);
}

CoreVar *env_copy_var(Optimiser *opt, Env *env, const CoreVar *var) {
    CoreVar *copy =
        core_new_var(opt->program, var->name, var->rep, types_instance(opt, env->types, var->type));
    copy->is_mutable = var->is_mutable;
    return copy;
}

const CorePlace *env_place(Optimiser *opt, Env *env, const CorePlace *place) {
    if (!env->call || !place)
        return place ? place : env->call;
    CorePlace *copy = map_get(&env->places, place);
    if (!copy) {
        copy = arena_copy(opt->program->arena, place, sizeof *place);
        copy->caller = env_place(opt, env, place->caller);
        map_put(opt->scratch, &env->places, place, copy);
    }
    return copy;
}
