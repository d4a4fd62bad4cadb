// The state of the type checker, shared by all the units of one program.
//
// Levels: every type node has the level of the innermost `let` that can see it. Leaving a `let`
// generalises the nodes whose level is deeper than the current one. Type identifiers have a
// scope, which is a level too: a node of a shallower level must not mention them.
#pragma once
#include "common/base/map.h"
#include "common/base/name.h"
#include "common/base/vec.h"
#include "compiler/source/diagnostics.h"

typedef struct Predefined Predefined;           // predef.c
typedef struct ModuleState ModuleState;         // what environments and modules keep
typedef struct ExpressionState ExpressionState; // what expressions keep
typedef struct Knots Knots;                     // knots.h
typedef struct TrailEntry TrailEntry;           // trail.c

enum { LEVEL_LOWEST = 0, LEVEL_GENERIC = 100000000 };

// What OCaml's flags change in the typing of one unit.
typedef struct {
    bool recursive_types; // -rectypes: a cycle need not go through an object or a variant
    bool loose_labels;    // -nolabels: only the labels of optional parameters tell types apart
    bool strict_sequence; // -strict-sequence: a statement has type unit
    bool legacy_formats;  // -no-strict-formats: flags that make no sense are ignored
    bool unboxed_types;   // -unboxed-types: a type that can be unboxed is, unless it says [@@boxed]
    bool lazy_aliases;    // -no-alias-deps: an alias needs nothing of its target until it is used
    bool is_bytecode;     // ocamlc: an external needs no stub for native code
} Dialect;

typedef struct Typer {
    Arena *arena;
    NameTable *names;
    Diagnostics *diagnostics;
    const Knots *knots;
    Predefined *predefined;
    ModuleState *modules;
    ExpressionState *expressions; // made on first use

    Dialect dialect;
    bool has_recursive_types; // some unit has allowed them, so any other may meet one

    int level;            // of new type nodes
    int nongen_level;     // where variables go that the value restriction keeps monomorphic
    int constraint_depth; // expansions in progress that unify constrained parameters
    uint32_t last_type_id, last_ident_stamp;
    uint32_t last_stamp;        // tells one traversal's marks from another's
    uint32_t undo_count;        // of the undoings that changed something
    struct RowIndex *row_index; // rows.c
    Map method_indexes;         // object_types.c
    Map member_indexes;         // signature.c

    VEC(Name) externals; // the C functions that the sources have declared

    VEC(TrailEntry) trail;
    uint32_t open_snapshots;
} Typer;

// Reports the error and ends the compilation.
#define REJECT(typer, span, ...) diagnostics_error((typer)->diagnostics, span, __VA_ARGS__)

typedef struct {
    int level, nongen_level;
} SavedLevel;

static inline SavedLevel typer_save_level(const Typer *typer) {
    return (SavedLevel){typer->level, typer->nongen_level};
}

// Enters a definition. Leave it with typer_restore_level, then generalise.
static inline SavedLevel typer_enter_level(Typer *typer) {
    SavedLevel saved = typer_save_level(typer);
    typer->nongen_level = ++typer->level;
    return saved;
}

// Enters a class: variables kept monomorphic inside it belong to the level outside.
static inline SavedLevel typer_enter_class_level(Typer *typer) {
    SavedLevel saved = typer_save_level(typer);
    typer->level++;
    return saved;
}

static inline void typer_restore_level(Typer *typer, SavedLevel saved) {
    typer->level = saved.level;
    typer->nongen_level = saved.nongen_level;
}

// A scope for new type or module identifiers, deeper than every existing variable. The level
// stays there until the enclosing typer_restore_level.
static inline int typer_new_scope(Typer *typer) {
    return typer->nongen_level = ++typer->level;
}

static inline Name typer_name(const Typer *typer, const char *text) {
    return name_of(typer->names, text);
}
