// Expansion of abbreviations and of GADT equations.
#pragma once
#include "compiler/typing/types/types.h"

// One step at the head, or NULL if `type` is no abbreviation. The `_private` forms also see
// through private abbreviations: they tell how values are represented.
Type *type_expand_once(Typer *typer, const Env *env, Type *type);
Type *type_expand_once_private(Typer *typer, const Env *env, Type *type);

// As many steps as there are. The result is a representative.
Type *type_expand_head(Typer *typer, const Env *env, Type *type);
Type *type_expand_head_private(Typer *typer, const Env *env, Type *type);

// The same for a mere look: it does not record that `type` depends on the equations used.
Type *type_peek_head(Typer *typer, const Env *env, Type *type);

// One step, for unification: NULL, with `*ambiguous` set, if the step needs a GADT equation and
// `type` is visible from outside the equation's scope.
Type *type_expand_strictly(Typer *typer, const Env *env, Type *type, bool *ambiguous);

// An instance of `body` at the current level, with `arguments` for the generic `parameters`.
// NULL if the arguments break the parameters' constraints.
Type *type_apply(Typer *typer, const Env *env, TypeVec parameters, Type *body, TypeVec arguments);

// Whether a type may contain itself under the node `type`, a representative.
bool type_guards_recursion(Typer *typer, const Env *env, const Type *type);

typedef struct TypeDeclaration TypeDeclaration;

// Expands `type` until it is a record, variant or extensible type. Returns its declaration and
// sets `*head` to the TYPE_CONSTR; or returns NULL, with the last expansion in `*head`.
const TypeDeclaration *type_concrete_declaration(Typer *typer, const Env *env, Type *type,
                                                 Type **head);
