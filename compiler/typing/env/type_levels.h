// Generalisation, and the variables of a type. Generalise after typer_restore_level.
#pragma once
#include "compiler/typing/types/types.h"

// Makes generic every node deeper than the current level.
void type_generalize(Typer *typer, Type *type);

// The same for all but variables, which come up to the current level: each use then gets its
// own copy of a known shape, and shares the unknowns.
void type_generalize_structure(Typer *typer, Type *type);

// Makes generic only the nodes from which `variable` can be reached (the self type of a class).
void type_generalize_around(Typer *typer, Type *variable, TypeVec roots);

// The relaxed value restriction: keeps from generalisation the variables of `type` that are not
// in covariant positions only.
void type_lower_contravariant(Typer *typer, const Env *env, Type *type);

// The variables of `type`, row variables among them, in order of appearance. With an `env`,
// an argument that its abbreviation drops does not count.
TypeVec type_free_variables(Typer *typer, const Env *env, Type *type);

// A variable of `type` that is not generic, or NULL.
Type *type_find_weak_variable(Typer *typer, const Env *env, Type *type);

typedef enum {
    ESCAPE_NONE,
    ESCAPE_CONSTRUCTOR, // `path`
    ESCAPE_MODULE_TYPE, // `path`
    ESCAPE_UNIVAR,      // `type`
    ESCAPE_EQUATION,    // `type` is ambiguous outside its GADT case
} EscapeKind;

typedef struct {
    EscapeKind kind;
    Path *path;
    Type *type;
} Escape;

// Brings `type` up to `level`, expanding the abbreviations that are not in scope there.
Escape type_lower_level(Typer *typer, const Env *env, Type *type, int level);

// Records that `type` depends on an equation of that scope.
Escape type_raise_scope(Typer *typer, Type *type, int scope);

// What type_lower_level would answer, with no change.
Escape type_check_escape(Typer *typer, const Env *env, Type *type, int level);
