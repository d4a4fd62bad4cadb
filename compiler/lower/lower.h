// From the typed tree to Core. One Lowerer serves a whole program, whose units may be lowered in
// any order: a unit's module is a global variable, made when it is first mentioned.
#pragma once
#include "compiler/core/core.h"

typedef struct Lowerer Lowerer;
typedef struct Typer Typer;
typedef struct Unit Unit;
typedef struct TypedUnit TypedUnit;

typedef struct {
    Unit *unit;
    Span span; // of the first use
} UnitNeed;

typedef struct {
    CoreBindingVec bindings; // for the program's top level, after those of the units it needs
    VEC(UnitNeed) needs;     // the units whose modules it reads, each once, in order of first use
} LoweredUnit;

typedef struct {
    bool bytecode; // for Sys.backend_type
} LowerOptions;

// The Lowerer lives in the typer's arena, and what it makes in the program's. Both must use the
// same names. It reports errors through the typer's diagnostics.
Lowerer *lowerer_create(CoreProgram *program, Typer *typer, LowerOptions options);

// May load the interfaces of library units.
LoweredUnit lower_unit(Lowerer *lowerer, const TypedUnit *unit);

// The program's last bindings, which call Stdlib.do_at_exit.
LoweredUnit lower_exit(Lowerer *lowerer);
