// Identifiers and the paths that start from them.
//
// An Ident is one binding occurrence, and is compared by address. Paths are shared: equal paths
// are the same Path, so they compare with == and serve as keys of a Map.
#pragma once
#include "common/base/buffer.h"
#include "common/base/map.h"
#include "common/base/name.h"
#include "common/base/vec.h"

typedef struct Typer Typer;
typedef struct Unit Unit;
typedef struct Ident Ident;
typedef struct Path Path;

// The scope of what is visible everywhere: units, predefined names, and values.
enum { SCOPE_GLOBAL = 0 };

typedef enum {
    PATH_IDENT,
    PATH_DOT,   // parent.name
    PATH_APPLY, // parent(argument)
    PATH_INLINE // the inline record of constructor `name` of type `parent`; or, with no name, of
                // the extension constructor `parent`
} PathKind;

struct Path {
    PathKind kind;
    int scope;    // the greatest scope among its identifiers
    bool global;  // made only of units and predefined names: it means the same in every Env
    Ident *ident; // the leftmost identifier
    Path *parent, *argument;
    Name name; // the last component; NULL for PATH_APPLY

    Map children;                              // the paths built on this one
    struct Entry *global_type, *global_module; // what lookups have found, if it is global
};

struct Ident {
    Name name;
    uint32_t stamp;  // dense and unique in the Typer, in order of creation
    int scope;       // a type that names it may not be unified with a variable of a lower level
    Unit *unit;      // set if it names a compilation unit
    bool predefined; // a built-in type or exception
    uint32_t uses;   // how often code has named it, or something inside it, as a run-time value
    Path *path;      // the path made of it alone
};

typedef VEC(Ident *) IdentVec;
typedef VEC(Path *) PathVec;

Ident *ident_new(Typer *typer, Name name, int scope);

Path *path_dot(Typer *typer, Path *parent, Name name);
Path *path_apply(Typer *typer, Path *functor, Path *argument);
Path *path_inline(Typer *typer, Path *parent, Name constructor);

// The identifier of a unit, made on first use.
Ident *unit_ident(Typer *typer, Unit *unit);

// An identifier of `path` that is a key of `idents`, or NULL.
Ident *path_find_ident(const Path *path, const Map *idents);
bool path_has_apply(const Path *path);

// As users write it: Stdlib__List.t and Stdlib.List.t are List.t, and Stdlib.ref is ref.
void path_print(Buffer *out, const Path *path);
const char *path_text(Typer *typer, const Path *path);
