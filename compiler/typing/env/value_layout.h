// What a type tells of the way its values are held at run time.
#pragma once
#include "compiler/typing/tree/typed_tree.h"

typedef enum {
    HELD_UNKNOWN, // anything, a float too
    HELD_IMMEDIATE,
    HELD_FLOAT,
    HELD_LAZY, // a lazy block, or whatever the collector has replaced a forced one with
    HELD_OTHER,
} Holding;

// `*head` receives the type that represents `type`.
Holding type_holding(Typer *typer, const Env *env, Type *type, Type **head);

// Whether `lazy operand` is born forced, since there is nothing to compute.
bool lazy_is_ready(const TypedExpr *operand);
