// The type checker's entry point: compilation units, and how they find each other.
//
// When a unit first needs what another holds, the checker asks the driver for it. The driver reads
// a compiled interface, or calls back to check the other's source, in the middle of the first.
#pragma once
#include "compiler/typing/env/signature_print.h"
#include "compiler/typing/tree/typed_module.h"
#include "compiler/typing/types/unit.h"

typedef struct {
    bool open_stdlib; // a user's unit then hides the Stdlib module of the same name
    VEC(Name) opens;  // opened next, in order; may have dots
    Dialect dialect;
    bool is_only_shown; // nothing will use the inferred signature, so it may have weak variables
} UnitOptions;

Typer *typer_create(Arena *arena, NameTable *names, Diagnostics *diagnostics, UnitLoader loader);

// Sets unit->signature.
void unit_check_interface(Typer *typer, Unit *unit, const AstSignature *syntax,
                          const UnitOptions *options);

// Checks it against its interface if that has been checked; otherwise sets unit->signature.
// `file` is where an error about the unit as a whole is reported.
TypedUnit *unit_check_implementation(Typer *typer, Unit *unit, const AstStructure *syntax,
                                     const UnitOptions *options, Span file);

// Gives `pack` the signature of a structure with a module for each member, unless it has an
// interface. The members' signatures name each other by their `ident`.
typedef struct {
    Ident *ident;
    Signature *signature;
    Unit *unit; // NULL if it has no implementation
} UnitPackMember;

TypedUnit *unit_check_pack(Typer *typer, Unit *pack, const UnitPackMember *members, size_t count);

// The inferred interface, as `ocamlc -i` prints it. It can be compiled with the same options.
void unit_print_signature(Typer *typer, const TypedUnit *typed, const UnitOptions *options,
                          Buffer *out);
