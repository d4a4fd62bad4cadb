// Instantiates the types in a copy of a polymorphic function.
#include "compiler/opt/simplify.h"

// Looking no further only loses knowledge.
enum { DEEPEST_MATCH = 4, FURTHEST_SCOPE = 8 };

static bool occurs(uintptr_t variable, const CoreType *type, unsigned depth) {
    if (!type || !type->has_variables || depth > DEEPEST_MATCH)
        return false;
    for (uint32_t i = 0; i < type->count; i++)
        if (occurs(variable, type->arguments[i], depth + 1))
            return true;
    return type->kind == CORE_TYPE_VARIABLE && type->id == variable;
}

static bool is_in_scope(uintptr_t variable, const Frame *frame) {
    for (unsigned steps = 0; frame && steps < FURTHEST_SCOPE; frame = frame->parent, steps++) {
        VEC_EACH (param, &frame->params)
            if (occurs(variable, (*param)->type, 0))
                return true;
    }
    return false;
}

const CoreType *types_presume(Optimiser *opt, const CoreType *type) {
    if (!type || type->is_presumed || type->kind == CORE_TYPE_VARIABLE)
        return type;
    CoreType *presumed = arena_copy(opt->program->arena, type, sizeof *type);
    presumed->is_presumed = true;
    return presumed;
}

const CoreType *types_find(const TypeMap *map, uintptr_t variable) {
    VEC_EACH (binding, &map->bindings)
        if (binding->id == variable)
            return binding->type;
    return NULL;
}

// Two copies of one function may end up nested, so each needs variables of its own. The new
// variable's address is as good an id as any.
static const CoreType *variable_instance(Optimiser *opt, TypeMap *map, const CoreType *variable) {
    const CoreType *instance = types_find(map, variable->id);
    if (instance)
        return instance;
    if (is_in_scope(variable->id, map->scope)) {
        instance = variable;
    } else {
        CoreType *fresh = arena_copy(opt->program->arena, variable, sizeof *variable);
        fresh->id = (uintptr_t)fresh;
        instance = fresh;
    }
    VEC_PUSH(opt->scratch, &map->bindings, (TypeBinding){variable->id, instance});
    return instance;
}

const CoreType *types_instance(Optimiser *opt, TypeMap *map, const CoreType *type) {
    if (!map || !type || !type->has_variables)
        return type;
    if (type->kind == CORE_TYPE_VARIABLE)
        return variable_instance(opt, map, type);
    const CoreType *instance = map_get(&map->instances, type);
    if (instance)
        return instance;
    const CoreType **arguments = ARENA_ARRAY(opt->scratch, const CoreType *, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        arguments[i] = types_instance(opt, map, type->arguments[i]);
    instance = core_new_type(opt->program->arena, type->kind, type->id, arguments, type->count);
    instance = type->is_presumed ? types_presume(opt, instance) : instance;
    map_put(opt->scratch, &map->instances, type, instance);
    return instance;
}

static void match(Optimiser *opt, TypeMap *map, const CoreType *pattern, const CoreType *type,
                  unsigned depth) {
    if (!pattern || !type || !pattern->has_variables || depth > DEEPEST_MATCH)
        return;
    if (pattern->kind == CORE_TYPE_VARIABLE) {
        if (!types_find(map, pattern->id))
            VEC_PUSH(opt->scratch, &map->bindings,
                     (TypeBinding){pattern->id, types_presume(opt, type)});
    } else if (pattern->kind == type->kind && pattern->id == type->id &&
               pattern->count == type->count) {
        for (uint32_t i = 0; i < type->count; i++)
            match(opt, map, pattern->arguments[i], type->arguments[i], depth + 1);
    }
}

TypeMap *types_match(Optimiser *opt, const KnownFunction *callee, const CoreType *const *types) {
    TypeMap *map = ARENA_NEW(opt->scratch, TypeMap);
    map->scope = callee->parent;
    const CoreVarVec *params = &callee->function->params;
    for (uint32_t i = 0; types && i < params->count; i++)
        match(opt, map, params->items[i]->type, types[i], 0);
    return map;
}

static bool keeps_variables(const CoreType *pattern, const CoreType *type, unsigned depth) {
    if (pattern == type || !pattern || !pattern->has_variables || depth > DEEPEST_MATCH)
        return true;
    if (!type || pattern->kind != type->kind || pattern->id != type->id ||
        pattern->count != type->count)
        return false;
    for (uint32_t i = 0; i < type->count; i++)
        if (!keeps_variables(pattern->arguments[i], type->arguments[i], depth + 1))
            return false;
    return true;
}

bool types_are_own(const CoreVarVec *params, const CoreType *const *types) {
    for (uint32_t i = 0; i < params->count; i++)
        if (!keeps_variables(params->items[i]->type, types[i], 0))
            return false;
    return true;
}
