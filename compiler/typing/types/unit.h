// A compilation unit, and how the checker finds the others.
#pragma once
#include "compiler/typing/types/signature.h"

// The driver makes one for each unit, and fills in the first four fields.
struct Unit {
    Name name;       // "Stdlib__List"
    bool is_library; // part of Cria's own library
    bool is_missing; // a signature names it, but its interface is not at hand: its types are
                     // abstract
    void *owner;     // the driver's own

    Ident *ident;         // the checker makes it
    Signature *signature; // what other units see; NULL until checked
    bool has_interface;
    bool is_wanted; // the code names it in an alias or calls its externals, so it is to be linked
};

typedef struct {
    void *context;

    // The unit that `name` means in the source of `asker`, or NULL. A NULL asker wants the library
    // unit. It should read nothing: naming a unit in an alias does not make it a dependency.
    Unit *(*find)(void *context, Name name, const Unit *asker);

    // The unit of a name that `find` does not know, for an alias. It may be missing.
    Unit *(*expect)(void *context, Name name);

    // Gives the unit its signature, from a compiled file or by checking its source. It reports a
    // cycle, or any other failure, as an error at `use`.
    void (*load)(void *context, Unit *unit, Span use);
} UnitLoader;
