#include "compiler/typing/checks/separability.h"

#include "compiler/typing/env/module_state.h"
#include "compiler/typing/env/representation.h"
#include "compiler/typing/types/declaration_map.h"

// What one definition needs of each of its nodes.
typedef struct {
    Typer *typer;
    const Env *env;
    Map needs; // from a node to its SeparabilityNeed
} Demands;

static SeparabilityNeed need_of(const Demands *demands, Type *type) {
    const SeparabilityNeed *need = map_get(&demands->needs, type_repr(type));
    return need ? *need : NEEDS_NOTHING;
}

static SeparabilityNeed parameter_need(const Path *path, const TypeDeclaration *type,
                                       uint32_t index) {
    if (type && type->needs)
        return type->needs[index];
    bool is_known =
        path->ident->predefined || (type && (type->kind != DECL_ABSTRACT || type->immediacy));
    return is_known ? NEEDS_NOTHING : NEEDS_DEEPLY_SEPARABLE;
}

static void demand(Demands *demands, Type *type, SeparabilityNeed need);

static void demand_deeply(void *demands, Type *type) {
    demand(demands, type, NEEDS_DEEPLY_SEPARABLE);
}

static void demand(Demands *demands, Type *type, SeparabilityNeed need) {
    Arena *arena = demands->typer->arena;
    type = type_repr(type);
    if (need <= need_of(demands, type))
        return;
    map_put(arena, &demands->needs, type, arena_copy(arena, &need, sizeof need));
    if (need == NEEDS_DEEPLY_SEPARABLE) {
        type_each_child(type, demand_deeply, demands);
    } else if (type->kind == TYPE_POLY) {
        demand(demands, type->poly.body, need);
    } else if (type->kind == TYPE_CONSTR) {
        const TypeDeclaration *named =
            env_find_type(demands->typer, demands->env, type->constr.path);
        for (uint32_t i = 0; i < type->constr.arguments.count; i++)
            demand(demands, type->constr.arguments.items[i],
                   parameter_need(type->constr.path, named, i));
    }
}

// Moves the needs of the variables of `param` to the parameter, and returns the parameter's.
static SeparabilityNeed discharge(Demands *demands, Type *param) {
    TypeVec variables = variables_of_types(demands->typer, type_vec_of(demands->typer, param));
    SeparabilityNeed need = NEEDS_NOTHING;
    VEC_EACH (variable, &variables) {
        need = MAX(need, need_of(demands, *variable));
        map_put(demands->typer->arena, &demands->needs, *variable, NULL);
    }
    return need && !type_is_var(param) ? NEEDS_DEEPLY_SEPARABLE : need;
}

// The type whose values are this one's, if there is one.
static Type *representative(const TypeDeclaration *type) {
    if (type->is_unboxed)
        return unboxed_component(type);
    return type->kind == DECL_ABSTRACT ? type->manifest : NULL;
}

// Returns whether some need has grown.
static bool refine(Typer *typer, const Env *env, TypeDeclaration *type) {
    Type *body = representative(type);
    Type *result = type->constructors.count ? type->constructors.items[0].result : NULL;
    TypeVec params = result ? type_repr(result)->constr.arguments : type->params;
    Demands demands = {typer, env, {0}};
    demand(&demands, body, NEEDS_SEPARABLE);
    bool changed = false;
    for (uint32_t i = 0; i < params.count; i++) {
        SeparabilityNeed need = discharge(&demands, params.items[i]);
        changed |= need > type->needs[i];
        type->needs[i] = MAX(need, type->needs[i]);
    }
    if (result && discharge(&demands, body))
        REJECT(typer, type->span,
               "This type cannot be unboxed because it might contain both float and non-float\n"
               "values, depending on an existential variable. Annotate it with [@@boxed].");
    return changed;
}

static bool needs_inference(const TypeDeclaration *type) {
    return representative(type) && (type->params.count || type->is_unboxed);
}

void infer_separability(Typer *typer, const Env *env, DeclaredTypeVec group) {
    VEC_EACH (member, &group)
        if (needs_inference(member->type))
            member->type->needs = ARENA_ARRAY(typer->arena, SeparabilityNeed, member->params.count);
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (member, &group)
            changed |= needs_inference(member->type) && refine(typer, env, member->type);
    }
}
