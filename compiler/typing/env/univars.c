#include "compiler/typing/env/univars.h"

#include "compiler/typing/env/env.h"

UnivarScope *univar_scope_enter(Typer *typer, UnivarScope *outer, const Type *left,
                                const Type *right) {
    if (left->poly.variables.count == 0 && right->poly.variables.count == 0)
        return outer;
    UnivarScope *scope = ARENA_NEW(typer->arena, UnivarScope);
    scope->left = left->poly.variables;
    scope->right = right->poly.variables;
    scope->left_partner = ARENA_ARRAY(typer->arena, int32_t, scope->left.count);
    scope->right_partner = ARENA_ARRAY(typer->arena, int32_t, scope->right.count);
    scope->outer = outer;
    return scope;
}

// The index plus one; 0 if it is not there.
static int32_t position_of(TypeVec variables, const Type *variable) {
    for (uint32_t i = 0; i < variables.count; i++)
        if (type_repr(variables.items[i]) == variable)
            return (int32_t)i + 1;
    return 0;
}

bool univar_pair(UnivarScope *scope, Type *left, Type *right) {
    left = type_repr(left);
    right = type_repr(right);
    for (; scope; scope = scope->outer) {
        int32_t i = position_of(scope->left, left), j = position_of(scope->right, right);
        if (!i && !j) { // a contravariant position swaps the sides
            i = position_of(scope->left, right);
            j = position_of(scope->right, left);
        }
        if (!i && !j)
            continue;
        if (!i || !j)
            return false;
        if (!scope->left_partner[i - 1] && !scope->right_partner[j - 1]) {
            scope->left_partner[i - 1] = j;
            scope->right_partner[j - 1] = i;
        }
        return scope->left_partner[i - 1] == j;
    }
    return false;
}

typedef struct Binders {
    TypeVec variables;
    const struct Binders *outer;
} Binders;

typedef struct {
    Typer *typer;
    const Env *env;
    bool injective_only;
    const Binders *binders;
    Map seen; // node -> the binders that it was last searched under
    Type *found;
} UnivarSearch;

static bool is_bound(const Binders *binders, Type *univar) {
    for (; binders; binders = binders->outer)
        if (type_vec_contains(binders->variables, univar))
            return true;
    return false;
}

static bool extends(const Binders *binders, const Binders *prefix) {
    while (binders && binders != prefix)
        binders = binders->outer;
    return binders != NULL;
}

static void search_univars(void *context, Type *type);

static void search_arguments(UnivarSearch *search, const Type *type) {
    TypeVec arguments = type->constr.arguments;
    const TypeDeclaration *declaration =
        search->env && arguments.count
            ? env_find_type(search->typer, search->env, type->constr.path)
            : NULL;
    for (uint32_t i = 0; i < arguments.count; i++) {
        Variance variance =
            declaration && declaration->variance ? declaration->variance[i] : VARIANCE_UNKNOWN;
        if (search->injective_only ? variance & VARIANCE_INJECTIVE : variance != VARIANCE_UNUSED)
            search_univars(search, arguments.items[i]);
    }
}

static void search_univars(void *context, Type *type) {
    UnivarSearch *search = context;
    Arena *arena = search->typer->arena;
    type = type_repr(type);
    if (search->found || extends(search->binders, map_get(&search->seen, type)))
        return;
    map_put(arena, &search->seen, type, search->binders);
    if (type->kind == TYPE_UNIVAR) {
        if (!is_bound(search->binders, type))
            search->found = type;
    } else if (type->kind == TYPE_POLY && type->poly.variables.count > 0) {
        Binders *inner = ARENA_NEW(arena, Binders);
        *inner = (Binders){type->poly.variables, search->binders};
        search->binders = inner;
        search_univars(search, type->poly.body);
        search->binders = inner->outer;
    } else if (type->kind == TYPE_CONSTR) {
        search_arguments(search, type);
    } else {
        type_each_child(type, search_univars, search);
    }
}

Type *type_find_free_univar(Typer *typer, const Env *env, Type *type) {
    Binders none = {0};
    UnivarSearch search = {.typer = typer, .env = env, .binders = &none};
    search_univars(&search, type);
    return search.found;
}

bool type_depends_on_univar(Typer *typer, const Env *env, Type *type) {
    Binders none = {0};
    UnivarSearch search = {.typer = typer, .env = env, .injective_only = true, .binders = &none};
    search_univars(&search, type);
    return search.found != NULL;
}

static bool scope_binds(const UnivarScope *scope, Type *univar) {
    return type_vec_contains(scope->left, univar) || type_vec_contains(scope->right, univar);
}

bool univar_reentry_is_safe(Typer *typer, const UnivarScope *scope, const Type *binder,
                            Type *other) {
    if (binder->poly.variables.count == 0)
        return true;
    while (scope && !scope_binds(scope, binder->poly.variables.items[0]))
        scope = scope->outer;
    Type *free = scope ? type_find_free_univar(typer, NULL, other) : NULL;
    return !free || !scope_binds(scope, free);
}
