// What the module language keeps in the Typer. Private to compiler/typing.
#pragma once
#include "compiler/typing/types/unit.h"

// The type variables that have names: see declare/type_syntax.h.
typedef struct {
    struct NamedVariable *named;
    int level;
} TypeVariableScope;

struct ModuleState {
    UnitLoader loader;
    Span last_lookup;                 // blamed if a unit cannot be loaded
    TypeVariableScope type_variables; // of the current phrase
    bool is_sketching;                // the signatures of recursive modules are in a first pass
    bool is_unevaluated;              // inside `module type of`, where no code is made
    struct SelfCoercions *coercions;  // class_expr.h
};
