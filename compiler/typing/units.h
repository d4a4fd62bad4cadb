// The type checker's entry point: compilation units, and how they find each other.
//
// Nothing is stored between runs. When a unit first needs what another holds, the checker asks the
// driver for it, and the driver calls back to check that one, in the middle of the first.
#pragma once
#include "compiler/typing/typed_module.h"

// The driver makes one for each unit, and fills in the first four fields.
struct Unit {
    Name name; // "Stdlib__List"
    bool is_library;
    bool is_aliased; // dune would make its plain name an alias, which `module type of` can tell
    void *owner;     // the driver's own

    Ident *ident;         // the checker makes it
    Signature *signature; // what other units see; NULL until checked
    bool has_interface;
};

typedef struct {
    void *context;

    // The unit that `name` means in the source of `asker`, or NULL. A NULL asker wants the library
    // unit. It should read nothing: naming a unit in an alias does not make it a dependency.
    Unit *(*find)(void *context, Name name, const Unit *asker);

    // Gives the unit its signature, by unit_check_interface or, if it has no interface, by
    // unit_check_implementation. It reports a cycle, or any other failure, as an error at `use`.
    void (*load)(void *context, Unit *unit, Span use);
} UnitLoader;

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

// The inferred interface, as `ocamlc -i` prints it.
void unit_print_signature(Typer *typer, const TypedUnit *unit, Buffer *out);
