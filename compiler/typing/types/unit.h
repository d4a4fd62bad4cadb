// A compilation unit, and how the checker finds the others.
#pragma once
#include "compiler/typing/types/signature.h"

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
