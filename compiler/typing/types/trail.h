// Changes to type nodes, and undoing them. Changes are recorded only while a snapshot is open.
// Snapshots nest, and each ends with one trail_undo or trail_keep.
#pragma once
#include "compiler/typing/types/types.h"

typedef struct {
    uint32_t length, depth;
} Snapshot;

Snapshot trail_snapshot(Typer *typer);
void trail_undo(Typer *typer, Snapshot snapshot);
void trail_keep(Typer *typer, Snapshot snapshot);

void trail_record(Typer *typer, void *address, size_t size);

// Call before changing `*pointer`: a node, or anything no larger.
#define TRAIL_SAVE(typer, pointer)                                                                 \
    ((typer)->open_snapshots ? trail_record(typer, pointer, sizeof *(pointer)) : (void)0)

// Makes `from` stand for `to`, with no check. A variable's name survives if `to` has none.
void type_link(Typer *typer, Type *from, Type *to);

// Gives `type` the kind and the contents of `model`; its level and identity stay.
void type_overwrite(Typer *typer, Type *type, const Type *model);

// These take representatives.
void type_set_level(Typer *typer, Type *type, int level);
void type_set_scope(Typer *typer, Type *type, int scope);
