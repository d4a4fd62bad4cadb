// Unification, and the other relations between two types. Each returns whether it holds, and if
// not fills in `mismatch`, which may be NULL. A failed unification is not undone.
#pragma once
#include "compiler/typing/env/type_levels.h"

typedef enum {
    MISMATCH_CLASH,          // the innermost pair says it all
    MISMATCH_OCCURS,         // `variable` occurs in `type`
    MISMATCH_ESCAPE,         // `escape`
    MISMATCH_MISSING_TAG,    // one side does not allow the tag `name`
    MISMATCH_TAG_ARGUMENTS,  // the types for the tag `name` differ
    MISMATCH_TAG_HASH,       // the tag `name` has the same hash as another
    MISMATCH_NO_COMMON_TAG,  // the variants are closed, and share no tag
    MISMATCH_FIXED_ROW,      // one side is private or universal, and cannot change
    MISMATCH_OPENNESS,       // one side is open, and the other is not
    MISMATCH_MISSING_METHOD, // one side has no method `name`
    MISMATCH_METHOD_TYPES,   // the types for the method `name` differ
} MismatchKind;

typedef struct {
    Type *left, *right;
} TypePair;

typedef VEC(TypePair) TypePairVec;

typedef struct {
    MismatchKind kind;
    TypePairVec trace; // the pairs that failed, innermost first
    bool on_left;      // which is "one side"
    Name name;
    Type *variable, *type;
    Escape escape;
} TypeMismatch;

bool type_unify(Typer *typer, const Env *env, Type *left, Type *right, TypeMismatch *mismatch);

// Unifies, and undoes it on failure.
bool type_try_unify(Typer *typer, const Env *env, Type *left, Type *right);

// Whether the types could be unified. Changes nothing.
bool type_unifiable(Typer *typer, const Env *env, Type *left, Type *right);

// Unifies the type of a GADT constructor with that of the value matched. What this teaches about
// locally abstract types is added to `*env`, as equations that hold from `scope` on.
bool type_unify_gadt(Typer *typer, const Env **env, int scope, Type *left, Type *right,
                     TypeMismatch *mismatch);

// Whether some choice of the abstract types might make the two equal.
bool type_compatible(Typer *typer, const Env *env, Type *left, Type *right);

// Whether the scheme `specific` is an instance of the scheme `general`. Weak variables of
// `general` are instantiated as needed.
bool type_more_general(Typer *typer, const Env *env, Type *general, Type *specific,
                       TypeMismatch *mismatch);

// Whether the types are equal, pairwise; with `rename`, up to one renaming of their variables.
bool type_lists_equal(Typer *typer, const Env *env, bool rename, TypeVec left, TypeVec right,
                      TypeMismatch *mismatch);
bool type_equal(Typer *typer, const Env *env, Type *left, Type *right);

// Whether `type` can be unified with `pattern` without instantiating its own variables. Changes
// nothing.
bool type_matches(Typer *typer, const Env *env, Type *type, Type *pattern);

// The type of the method `name` of `object`, which gains it if it is open; NULL if it cannot.
Type *type_filter_method(Typer *typer, const Env *env, Type *object, Name name);

// "<left_intro> LEFT <right_intro> RIGHT", then lines that explain where they differ.
const char *type_mismatch_text(Typer *typer, const Env *env, const TypeMismatch *mismatch,
                               const char *left_intro, const char *right_intro);
