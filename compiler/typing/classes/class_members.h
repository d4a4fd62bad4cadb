// Building the type of a class, member by member. Shared by classes and class types.
//
// The type of self has the public methods. Private ones are only in the list of methods, so that
// nothing but a call on self itself can reach them.
#pragma once
#include "compiler/typing/declare/type_syntax.h"
#include "compiler/typing/env/env.h"
#include "compiler/typing/types/declaration_map.h"

// No member yet, and an open self.
ClassType class_type_empty(Typer *typer);

// A member that is declared again keeps its type, and is public or concrete if either is.
void class_add_method(Typer *typer, const Env *env, ClassType *class, ClassMember method,
                      Span span);
void class_add_variable(Typer *typer, const Env *env, ClassType *class, ClassMember variable,
                        Span span);
void class_inherit(Typer *typer, const Env *env, ClassType *class, const ClassType *parent,
                   Span span);

void class_add_first_parameter(Typer *typer, ClassType *class, ClassParameter parameter);

// Takes in the methods that unification has given to self: they are public, and new ones virtual.
void class_complete(Typer *typer, const Env *env, ClassType *class, Span span);

// Reports the virtual members of something that should have none. `what` is "class" or "object".
void class_require_concrete(Typer *typer, const ClassType *class, const char *what, Span span);

// A fresh instance of a class or class type, written with these type arguments.
ClassType class_instance(Typer *typer, const Env *env, const ClassDeclaration *class, AstPath name,
                         AstTypes arguments, Span span);

// `constraint left = right`.
void class_constrain(Typer *typer, const Env *env, const AstTypeConstraint *syntax);

// The end of the row of self: a variable, unless self has been closed.
Type *class_self_row(Typer *typer, const Env *env, const ClassType *class);

// Reports a self that has been closed, or that a type from outside the class's `level` mentions.
// `row` is its class_self_row.
void class_require_open_self(Typer *typer, const Type *row, int level, Span span);

// class_type_syntax.c
ClassType class_type_from_syntax(Typer *typer, const Env *env, const AstClassType *syntax);

// class_inclusion.c: NULL if `(c : expected)` is right for a class of type `provided`, whose types
// are then unified with those expected; otherwise the reason.
const char *class_constraint_mismatch(Typer *typer, const Env *env, const ClassType *provided,
                                      const ClassType *expected);
