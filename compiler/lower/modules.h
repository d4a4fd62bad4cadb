// Lowering of the module language. A module is an immutable block, and a functor is a function.
#pragma once
#include "compiler/lower/emit.h"

// modules.c

// Adds the unit's items to `top`, and returns its block.
Core *lower_unit_structure(Lowerer *lower, Block *top, const TypedUnit *unit);
// The item of `let module`, `let exception` or `let open`.
void lower_local_item(Lowerer *lower, Block *block, const TypedItem *item);
Core *lower_packed_module(Lowerer *lower, const TypedModule *module);

// coercions.c

// A variable that holds a module that has no name of its own.
CoreVar *lower_name_module(Lowerer *lower, Block *block, Core *module);
Core *lower_coercion(Lowerer *lower, const Coercion *coercion, Core *module, Span span);
// The block of a structure whose items have been lowered, as `coercion` would leave it.
Core *lower_structure_block(Lowerer *lower, IdentVec fields, const Coercion *coercion, Span span,
                            bool is_top);
