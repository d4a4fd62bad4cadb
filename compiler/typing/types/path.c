#include "compiler/typing/types/path.h"

#include "common/abi/public_name.h"
#include "compiler/typing/types/unit.h"

Ident *ident_new(Typer *typer, Name name, int scope) {
    Ident *ident = ARENA_NEW(typer->arena, Ident);
    Path *path = ARENA_NEW(typer->arena, Path);
    *ident =
        (Ident){.name = name, .stamp = ++typer->last_ident_stamp, .scope = scope, .path = path};
    *path = (Path){.kind = PATH_IDENT, .scope = scope, .ident = ident, .name = name};
    return ident;
}

Ident *unit_ident(Typer *typer, Unit *unit) {
    if (!unit->ident) {
        unit->ident = ident_new(typer, unit->name, SCOPE_GLOBAL);
        unit->ident->unit = unit;
        unit->ident->path->global = true;
    }
    return unit->ident;
}

static Path *extend(Typer *typer, Path *parent, PathKind kind, Name name, Path *argument) {
    // Names and paths are aligned, which leaves the low bits to the kind.
    uint64_t key = (argument ? (uintptr_t)argument : (uintptr_t)name) + kind;
    Path *path = map_get_int(&parent->children, key);
    if (path)
        return path;
    path = ARENA_NEW(typer->arena, Path);
    *path = (Path){.kind = kind,
                   .scope = argument ? MAX(parent->scope, argument->scope) : parent->scope,
                   .global = parent->global && (!argument || argument->global),
                   .ident = parent->ident,
                   .parent = parent,
                   .argument = argument,
                   .name = name};
    map_put_int(typer->arena, &parent->children, key, path);
    return path;
}

Path *path_dot(Typer *typer, Path *parent, Name name) {
    return extend(typer, parent, PATH_DOT, name, NULL);
}

Path *path_apply(Typer *typer, Path *functor, Path *argument) {
    return extend(typer, functor, PATH_APPLY, NULL, argument);
}

Path *path_inline(Typer *typer, Path *parent, Name constructor) {
    return extend(typer, parent, PATH_INLINE, constructor, NULL);
}

Ident *path_find_ident(const Path *path, const Map *idents) {
    for (; path->kind != PATH_IDENT; path = path->parent) {
        Ident *found = path->argument ? path_find_ident(path->argument, idents) : NULL;
        if (found)
            return found;
    }
    return map_get(idents, path->ident) ? path->ident : NULL;
}

bool path_has_apply(const Path *path) {
    for (; path; path = path->parent)
        if (path->kind == PATH_APPLY)
            return true;
    return false;
}

static void print_unit_name(Buffer *out, const char *name) {
    size_t start = out->length;
    buffer_add_text(out, name);
    buffer_truncate(out, start + strlen(public_name(out->bytes + start)));
}

static bool is_stdlib(const Path *path) {
    return path->kind == PATH_IDENT && path->ident->unit && name_is(path->name, "Stdlib");
}

void path_print(Buffer *out, const Path *path) {
    switch (path->kind) {
    case PATH_IDENT:
        if (path->ident->unit)
            print_unit_name(out, path->name->text);
        else
            buffer_add_text(out, path->name->text);
        return;
    case PATH_DOT:
        if (!is_stdlib(path->parent)) {
            path_print(out, path->parent);
            buffer_add_char(out, '.');
        }
        buffer_add_text(out, path->name->text);
        return;
    case PATH_APPLY:
        path_print(out, path->parent);
        buffer_add_char(out, '(');
        path_print(out, path->argument);
        buffer_add_char(out, ')');
        return;
    case PATH_INLINE:
        path_print(out, path->parent);
        if (path->name)
            buffer_printf(out, ".%s", path->name->text);
        return;
    }
}

const char *path_text(Typer *typer, const Path *path) {
    Buffer text = {0};
    path_print(&text, path);
    return buffer_finish(&text, typer->arena);
}
