// The modules in scope during the walk, and the free names that it meets.
#include "compiler/syntax/depend_walk.h"

// Scopes. A scope is left by giving `walk_leave` the length that the trail had on entry.

void walk_bind(Walk *walk, Name name, const Outline *outline) {
    if (!name)
        return;
    VEC_PUSH(walk->arena, &walk->trail, (NamedOutline){name, map_get(&walk->scope, name)});
    map_put(walk->arena, &walk->scope, name, outline);
}

void walk_leave(Walk *walk, uint32_t mark) {
    while (walk->trail.count > mark) {
        NamedOutline shadow = VEC_POP(&walk->trail);
        map_put(walk->arena, &walk->scope, shadow.name, shadow.outline);
    }
}

// Binds a module, and adds it to the module being defined unless that is NULL.
void walk_define(Walk *walk, Outline *parent, Name name, const Outline *outline) {
    walk_bind(walk, name, outline);
    if (!parent || !name)
        return;
    NamedOutline *entry = ARENA_NEW(walk->arena, NamedOutline);
    *entry = (NamedOutline){name, outline};
    map_put(walk->arena, &parent->submodules, name, entry);
}

void walk_define_all(Walk *walk, Outline *parent, const Outline *opened) {
    MAP_EACH (entry, &opened->submodules) {
        const NamedOutline *submodule = entry->value;
        walk_define(walk, parent, submodule->name, submodule->outline);
    }
}

// Paths

static void add_dependency(Walk *walk, Name name, Span span, bool is_alias) {
    uint32_t *index = map_get(&walk->seen, name);
    if (index) {
        walk->found.items[*index].is_alias_only &= is_alias;
        return;
    }
    index = arena_copy(walk->arena, &walk->found.count, sizeof *index);
    map_put(walk->arena, &walk->seen, name, index);
    VEC_PUSH(walk->arena, &walk->found, (Dependency){name, span, is_alias});
}

const Outline *walk_use_module(Walk *walk, const Longident *ident, Span span) {
    switch (ident->kind) {
    case LONGIDENT_NAME: {
        const Outline *bound = map_get(&walk->scope, ident->name);
        if (!bound)
            add_dependency(walk, ident->name, span, false);
        return bound ? bound : &walk->unknown;
    }
    case LONGIDENT_DOT: {
        const Outline *parent = walk_use_module(walk, ident->prefix, span);
        const NamedOutline *submodule = map_get(&parent->submodules, ident->name);
        return submodule ? submodule->outline : &walk->unknown;
    }
    case LONGIDENT_APPLY:
        walk_use_module(walk, ident->prefix, span);
        walk_use_module(walk, ident->argument, span);
        return &walk->unknown;
    }
    UNREACHABLE();
}

// The right side of `module N = path`.
const Outline *walk_use_alias(Walk *walk, AstPath path) {
    if (path.ident->kind != LONGIDENT_NAME || map_get(&walk->scope, path.ident->name))
        return walk_use_module(walk, path.ident, path.span);
    add_dependency(walk, path.ident->name, path.span, true);
    return &walk->unknown;
}

// A path to anything but a module.
void walk_use_member(Walk *walk, AstPath path) {
    if (path.ident && path.ident->kind == LONGIDENT_DOT)
        walk_use_module(walk, path.ident->prefix, path.span);
}

void walk_open_path(Walk *walk, AstPath path) {
    walk_define_all(walk, NULL, walk_use_module(walk, path.ident, path.span));
}
