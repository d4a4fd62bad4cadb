// Externals: OCaml's `%` primitives, and calls to C.
#pragma once
#include "compiler/lower/emit.h"

typedef struct {
    const External *external;
    Type *type; // of the external, at this use
    const Env *env;
    Span span;
} PrimitiveUse;

void primitives_init(Lowerer *lower);

// There are as many operands as the external takes.
Core *lower_primitive(Lowerer *lower, const PrimitiveUse *use, CoreVec operands);

// The external as a value: a function, unless it takes no argument.
Core *lower_primitive_closure(Lowerer *lower, const PrimitiveUse *use);
