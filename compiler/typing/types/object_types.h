// The methods of object types.
#pragma once
#include "compiler/typing/types/types.h"

typedef struct {
    Name name;
    Type *type;
} Method;

typedef VEC(Method) MethodVec;

typedef struct {
    MethodVec methods; // sorted by name_compare
    Type *rest;        // a representative: variable, univar, constructor or nil
} ObjectFields;

// Both take a TYPE_OBJECT or its chain of fields.
ObjectFields object_fields(Typer *typer, Type *type);
Type *object_row_variable(Type *type);

// A later point in a chain of fields, such that no method before it has this name.
Type *object_skip_to_method(Typer *typer, Type *fields, Name name);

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
