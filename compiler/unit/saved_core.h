// A .cmo or .cmx file, which are the same: a unit in Core as it was lowered. No optimised code
// crosses a file, so a unit depends only on the interfaces of others.
#pragma once
#include "compiler/core/core.h"
#include "compiler/unit/wire.h"

typedef struct {
    UnitName unit;
    // Its module is not read, but it is to be linked if it can be: the code names it in an alias,
    // or calls one of its externals.
    bool is_optional;
    CoreVar *module; // the linker sets it before the Core is read
} SavedNeed;

typedef struct {
    Name name;
    uint64_t digest;
    Part implementation; // empty if the member is only an interface
} PackMember;

typedef struct {
    UnitName unit;
    uint64_t digest; // of its interface
    unsigned word_bytes;
    bool link_all;
    bool is_vendored;
    bool uses_memtrace, uses_malloc, marshals_closures; // as in CoreProgram
    UnitImportVec imports;
    VEC(SavedNeed) needs;
    VEC(Name) externals;     // the C functions that it declares
    VEC(PackMember) members; // they run first, and their names mean them only inside the pack

    CoreBindingVec bindings;
    CoreVar *module; // one of the bindings; NULL for the unit that ends a program

    struct CoreWire *reader;
} Implementation;

// `program` has its shapes.
void implementation_write(UnitStore *store, CoreProgram *program, const Implementation *unit,
                          Buffer *out);

// Reads all but `bindings` and `module`. The result lies in `arena`, and refers to the part.
Implementation *implementation_read(UnitStore *store, Arena *arena, Part part);

// The program that units are read into, and what only the link can settle.
typedef struct {
    CoreProgram *program;
    Arena *code; // for what the optimiser replaces: variables, and nodes but constants
    bool is_bytecode;
    Map shapes; // from a key to a number in the program
} CoreDestination;

// Reads `bindings` and `module`, but leaves the body of each top-level function for
// core_function_body. `source_folder` may be NULL; see Wire.
void implementation_read_core(Implementation *unit, CoreDestination *destination, bool is_library,
                              const char *source_folder);
