// Universal variables: comparing two polymorphic types pairs up the variables that they bind.
#pragma once
#include "compiler/typing/types/types.h"

// The binders that a comparison has gone under, innermost first. NULL is none.
typedef struct UnivarScope {
    TypeVec left, right;
    int32_t *left_partner, *right_partner; // an index in the other vector, plus one
    struct UnivarScope *outer;
} UnivarScope;

UnivarScope *univar_scope_enter(Typer *typer, UnivarScope *outer, const Type *left,
                                const Type *right);

// Whether the two variables stand for each other. The first meeting decides.
bool univar_pair(UnivarScope *scope, Type *left, Type *right);

// A univar of `type` that no binder inside `type` binds, or NULL. With an `env`, arguments that
// their type does not use are ignored.
Type *type_find_free_univar(Typer *typer, const Env *env, Type *type);

// Whether `type` surely varies with a univar that is free in it, whatever its abstract types are.
bool type_depends_on_univar(Typer *typer, const Env *env, Type *type);

// A cycle may lead a comparison under a binder a second time. The other side must then not still
// mention the variables that it was paired with the first time.
bool univar_reentry_is_safe(Typer *typer, const UnivarScope *scope, const Type *binder,
                            Type *other);
