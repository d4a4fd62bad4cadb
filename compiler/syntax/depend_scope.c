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

// Only the last module of an alias's path may be unneeded.
static const Outline *use_path(Walk *walk, const Longident *ident, Span span, bool is_alias) {
    const Outline *outline = &walk->unknown;
    switch (ident->kind) {
    case LONGIDENT_NAME:
        outline = map_get(&walk->scope, ident->name);
        if (!outline)
            outline = arena_copy(walk->arena, &(Outline){.unit = ident->name}, sizeof *outline);
        break;
    case LONGIDENT_DOT: {
        const Outline *parent = use_path(walk, ident->prefix, span, false);
        const NamedOutline *submodule = map_get(&parent->submodules, ident->name);
        outline = submodule ? submodule->outline : outline;
        break;
    }
    case LONGIDENT_APPLY:
        use_path(walk, ident->prefix, span, false);
        use_path(walk, ident->argument, span, false);
        break;
    }
    if (outline->unit)
        add_dependency(walk, outline->unit, span, is_alias);
    return outline;
}

const Outline *walk_use_module(Walk *walk, const Longident *ident, Span span) {
    return use_path(walk, ident, span, false);
}

// The right side of `module N = path`.
const Outline *walk_use_alias(Walk *walk, AstPath path) {
    return use_path(walk, path.ident, path.span, true);
}

// Including a map repeats its aliases.
void walk_include(Walk *walk, Outline *parent, const Outline *included, Span span) {
    walk_define_all(walk, parent, included);
    MAP_EACH (entry, &included->submodules) {
        const NamedOutline *submodule = entry->value;
        if (submodule->outline->unit)
            add_dependency(walk, submodule->outline->unit, span, true);
    }
}

// A path to anything but a module.
void walk_use_member(Walk *walk, AstPath path) {
    if (path.ident && path.ident->kind == LONGIDENT_DOT)
        walk_use_module(walk, path.ident->prefix, path.span);
}

void walk_open_path(Walk *walk, AstPath path) {
    walk_define_all(walk, NULL, walk_use_module(walk, path.ident, path.span));
}
