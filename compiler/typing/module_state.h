// What the module language keeps in the Typer. Private to compiler/typing.
#pragma once
#include "compiler/typing/modules.h"
#include "compiler/typing/type_syntax.h"
#include "compiler/typing/units.h"

struct ModuleState {
    UnitLoader loader;
    uint32_t last_ident_stamp;
    Span last_lookup;                 // blamed if a unit cannot be loaded
    TypeVariableScope type_variables; // of the current phrase
    bool is_sketching;                // the signatures of recursive modules are in a first pass
    struct SelfCoercions *coercions;  // class_expr.h
};

// The type of a recursive module while its signature is being sketched: naming it is an error.
extern const ModuleType forbidden_module_type;

// Reports the error and ends the compilation.
#define REJECT(typer, span, ...) diagnostics_error((typer)->diagnostics, span, __VA_ARGS__)
