// A .cmi file: what other units see of one.
#pragma once
#include "compiler/typing/types/unit.h"
#include "compiler/unit/wire.h"

typedef struct {
    UnitName unit;
    uint64_t digest; // of the signature without its spans, so a comment does not change it
    bool has_recursive_types;
    UnitImportVec imports;
    Signature *signature; // each signature in it is read when its items are first asked for
} Interface;

// Says what the units that a signature names stand for. It must read nothing.
typedef struct {
    void *context;
    Path *(*resolve)(void *context, UnitName unit);
} UnitResolver;

// Sets the digest too.
void interface_write(UnitStore *store, Typer *typer, Interface *interface, Buffer *out);

// The part must last as long as the typer.
Interface interface_read(UnitStore *store, Typer *typer, Part part, UnitResolver resolver);

// All but the signature, which is left NULL.
Interface interface_read_summary(UnitStore *store, Part part);
