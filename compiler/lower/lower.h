// From the typed tree to Core, a unit at a time. It reaches other units only through their modules,
// each a variable that it uses without binding.
#pragma once
#include "compiler/core/core.h"

typedef struct Lowerer Lowerer;
typedef struct Typer Typer;
typedef struct Unit Unit;
typedef struct TypedUnit TypedUnit;

typedef struct {
    Unit *unit;
    CoreVar *module;
    Span span; // of the first use
} UnitNeed;

typedef VEC(UnitNeed) UnitNeedVec;

typedef struct {
    CoreBindingVec bindings; // for the program's top level, after those of the units it needs
    CoreVar *module;         // the last of them
    UnitNeedVec needs;       // the units whose modules it reads, each once, in order of first use
} LoweredUnit;

// What OCaml's flags change in the code of one unit.
typedef struct {
    const char *for_pack; // the module that it will be packed into, or NULL
    bool omits_assertions;
    bool safer_matching; // a match that only types make exhaustive may still fail
} LowerOptions;

// The result lies in the program's arena, though not in its top level. The program and the typer
// must use the same names. This may load the interfaces of library units, and report errors.
LoweredUnit lower_unit(CoreProgram *program, Typer *typer, const TypedUnit *unit,
                       LowerOptions options);

// The program's last bindings, which call Stdlib.do_at_exit.
LoweredUnit lower_exit(CoreProgram *program, Typer *typer);
