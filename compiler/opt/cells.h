// Finds which of the places where values meet can hold the parts of a box or a small block instead.
//
// These *cells* are the parameters of joins and mutable variables. They form a graph, with an edge
// wherever one is passed to another. Layouts flow forwards through it, and uses backwards.
#pragma once
#include "compiler/opt/optimiser.h"

typedef enum { LAYOUT_NONE_YET, LAYOUT_KNOWN, LAYOUT_MIXED } LayoutState;

typedef struct {
    LayoutState state;
    CoreOp op; // BOX, MAKE_BLOCK or MAKE_FLOATS
    Rep rep;   // of the parts
    uint32_t tag, count;
    const Core *fresh; // an allocation that reaches the cell, which unboxing would save
    bool has_several_sites;
    bool has_old;   // a block that exists anyway reaches it too
    bool is_unsure; // and is known by its type alone, so it may be a placeholder
} Layout;

// The last two kinds only let layouts and uses pass through.
typedef enum {
    HOLDER_PARAMETER,
    HOLDER_VARIABLE,
    HOLDER_READ, // of a variable
    HOLDER_ALLOCATION,
} Holder;

typedef struct Cell Cell;

// A use of a cell's whole value.
typedef struct {
    Core **slot;
    Cell *target;   // that it is passed to, or NULL
    uint64_t loops; // a bit for the depth of each loop around it that may go round again after it
    bool is_return;
    bool is_inspection; // of its tag or size
} CellUse;

struct Cell {
    CoreVar *var;
    Holder kind;
    Layout layout;
    VEC(Cell *) inputs;
    VEC(CellUse) uses;
    uint32_t function_depth, loop_depth; // of its binding; a loop is not around its parameters
    bool is_carried;                     // round a loop
    bool is_taken_apart, escapes;        // here, or in a cell that it is passed to
    bool makes_no_calls;                 // it is the parameter of a loop that has none
    bool has_family;

    // The verdict.
    bool is_unboxed;
    bool keeps_old; // it must also pass on any old block itself, which may escape or be watched
    bool remembers; // a variable whose block is built at the first read that escapes, and then kept

    // For unbox.c.
    CoreVarVec parts;
    CoreVar *old;
};

typedef struct {
    Optimiser *opt;
    Map by_var;
    Map passed; // by the slot of a use that has a target: the cell that it uses
    VEC(Cell *) all;
} Cells;

Cells cells_analyse(Optimiser *opt, Core **body);

// Whether the value must be built for this use.
bool cells_use_escapes(const Cell *cell, const CellUse *use);

// Whether it is a reference that is written to hold a boxed number. ocamlopt unboxes those too, so
// no program relies on what their boxes are.
bool cells_is_number_reference(const Cell *cell);
