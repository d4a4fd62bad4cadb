// The type checker's entry point: compilation units, and how they find each other.
//
// Nothing is stored between runs. When a unit first needs what another holds, the checker asks the
// driver for it, and the driver calls back to check that one, in the middle of the first.
#pragma once
#include "compiler/typing/env/signature_print.h"
#include "compiler/typing/tree/typed_module.h"
#include "compiler/typing/types/unit.h"

typedef struct {
    bool open_stdlib; // a user's unit then hides the Stdlib module of the same name
    VEC(Name) opens;  // opened next, in order; may have dots
    Dialect dialect;
} UnitOptions;

Typer *typer_create(Arena *arena, NameTable *names, Diagnostics *diagnostics, UnitLoader loader);

// Sets unit->signature.
void unit_check_interface(Typer *typer, Unit *unit, const AstSignature *syntax,
                          const UnitOptions *options);

// Checks it against its interface if that has been checked; otherwise sets unit->signature.
// `file` is where an error about the unit as a whole is reported.
TypedUnit *unit_check_implementation(Typer *typer, Unit *unit, const AstStructure *syntax,
                                     const UnitOptions *options, Span file);
