#include "compiler/typing/types/trail.h"

struct TrailEntry {
    void *address;
    uint32_t size;
    bool is_link; // the change made the node at `address` a tentative link
    Type saved;   // the first `size` bytes
};

Snapshot trail_snapshot(Typer *typer) {
    return (Snapshot){typer->trail.count, typer->open_snapshots++};
}

void trail_undo(Typer *typer, Snapshot snapshot) {
    typer->undo_count += typer->trail.count > snapshot.length;
    while (typer->trail.count > snapshot.length) {
        const TrailEntry *entry = &VEC_POP(&typer->trail);
        memcpy(entry->address, &entry->saved, entry->size);
    }
    typer->open_snapshots = snapshot.depth;
}

void trail_keep(Typer *typer, Snapshot snapshot) {
    typer->open_snapshots = snapshot.depth;
    if (snapshot.depth > 0)
        return;
    while (typer->trail.count > snapshot.length) {
        const TrailEntry *entry = &VEC_POP(&typer->trail);
        Type *type = entry->address;
        if (entry->is_link && type->kind == TYPE_LINK)
            type->link.tentative = false;
    }
}

void trail_record(Typer *typer, void *address, size_t size) {
    TrailEntry entry = {.address = address, .size = (uint32_t)size};
    ASSERT(size <= sizeof entry.saved);
    memcpy(&entry.saved, address, size);
    VEC_PUSH(typer->arena, &typer->trail, entry);
}

void type_link(Typer *typer, Type *from, Type *to) {
    from = type_repr(from);
    to = type_repr(to);
    if (from == to)
        return;
    if (from->kind == TYPE_VAR && to->kind == TYPE_VAR && from->name &&
        (!to->name || from->level < to->level)) {
        TRAIL_SAVE(typer, to);
        to->name = from->name;
    }
    bool tentative = typer->open_snapshots > 0;
    if (tentative) {
        trail_record(typer, from, sizeof *from);
        VEC_LAST(&typer->trail).is_link = true;
    }
    from->kind = TYPE_LINK;
    from->link.target = to;
    from->link.tentative = tentative;
}

void type_overwrite(Typer *typer, Type *type, const Type *model) {
    TRAIL_SAVE(typer, type);
    Type changed = *model;
    changed.level = type->level;
    changed.scope = type->scope;
    changed.id = type->id;
    changed.mark = changed.stamp = 0;
    *type = changed;
}

void type_set_level(Typer *typer, Type *type, int level) {
    TRAIL_SAVE(typer, &type->level);
    type->level = level;
}

void type_set_scope(Typer *typer, Type *type, int scope) {
    TRAIL_SAVE(typer, &type->scope);
    type->scope = scope;
}
