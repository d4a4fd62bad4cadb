// The methods of object types.
#pragma once
#include "compiler/typing/types.h"

// The method that keeps the type of `self` from being closed or escaping its class.
#define DUMMY_METHOD "*dummy method*"

MethodKind *method_new_private(Typer *typer);
MethodPresence method_presence(const MethodKind *kind);

// Decides a private method.
void method_set_presence(Typer *typer, MethodKind *kind, MethodPresence presence);

// Makes two kinds one. Neither is absent.
void method_unify_kinds(Typer *typer, MethodKind *left, MethodKind *right);

typedef struct {
    Name name;
    MethodKind *kind;
    Type *type;
} Method;

typedef VEC(Method) MethodVec;

typedef struct {
    MethodVec methods; // sorted by name_compare, without the absent ones
    Type *rest;        // a representative: variable, univar, constructor or nil
} ObjectFields;

// Both take a TYPE_OBJECT or its chain of fields.
ObjectFields object_fields(Typer *typer, Type *type);
Type *object_row_variable(Type *type);

// A chain of fields at `level`.
Type *object_build_fields(Typer *typer, MethodVec methods, Type *rest, int level);

// Whether more methods may appear.
bool object_is_open(Type *type);

void object_set_alias(Typer *typer, Type *object, const TypeAlias *alias);

// The methods that two objects share, pairwise, and those that only one has.
typedef struct {
    MethodVec left, right, only_left, only_right;
} MethodPairs;

MethodPairs object_pair_methods(Typer *typer, MethodVec left, MethodVec right);
