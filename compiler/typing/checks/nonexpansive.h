// The value restriction: whether evaluating a phrase can create no mutable state.
#pragma once
#include "compiler/typing/tree/typed_module.h"

bool expr_is_nonexpansive(const TypedExpr *expr);
bool bindings_are_nonexpansive(const TypedBindings *bindings);
bool module_is_nonexpansive(const TypedModule *module);
bool item_is_nonexpansive(const TypedItem *item);
