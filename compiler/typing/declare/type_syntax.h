// From types as they are written to Types. New nodes are at the current level.
//
// A named variable such as 'a is shared by the whole top-level phrase, and has the phrase's level.
// The typing of structures opens each phrase; expressions need not.
#pragma once
#include "compiler/typing/env/env.h"
#include "compiler/typing/env/module_state.h"
#include "compiler/typing/relate/unify.h"

// An annotation in an expression. A written `'a. t` gives a polymorphic type node.
Type *type_from_syntax(Typer *typer, const Env *env, const AstType *syntax);

// The same in a declaration, where every variable must be bound already.
Type *type_from_closed_syntax(Typer *typer, const Env *env, const AstType *syntax);

typedef struct {
    Type *local, *shared;
    const Env *env;
    Span span;
} DelayedVariable;

typedef VEC(DelayedVariable) DelayedVariables;

// For patterns and coercions. The result has fresh variables at the current level; the named
// ones are added to `delayed`, to be tied to the phrase's by type_variables_force.
Type *type_from_syntax_delayed(Typer *typer, const Env *env, const AstType *syntax,
                               DelayedVariables *delayed);
void type_variables_force(Typer *typer, DelayedVariables *delayed);

// A method's type: a polymorphic type node that binds the variables not yet named in the phrase.
Type *type_from_syntax_universal(Typer *typer, const Env *env, const AstType *syntax);

// The generalised type of a `val` or an `external`. It is a phrase of its own.
Type *type_scheme_from_syntax(Typer *typer, const Env *env, const AstType *syntax);

// Starts a top-level phrase: no variable has a name.
void type_variables_reset(Typer *typer);

// Variables first named between these two calls have the current level, and are then forgotten.
TypeVariableScope type_variables_enter(Typer *typer);
void type_variables_leave(Typer *typer, TypeVariableScope outer);

// A new variable for a declaration's parameter, `'a` or `_`.
Type *type_parameter_from_syntax(Typer *typer, const AstType *syntax);

// Gives the name a new variable, in place of any that it had.
Type *type_variable_bind(Typer *typer, AstName name);

// Reports an error unless the bound names still stand for distinct variables.
void type_variables_check_general(Typer *typer, AstNames names);

// Unifies a written type with what its place requires, or reports an error.
void type_unify_written(Typer *typer, const Env *env, Span span, Type *written, Type *expected);
