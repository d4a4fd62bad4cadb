#include "compiler/typing/env/path_names.h"

#include "compiler/typing/types/unit.h"

// What stands for a dot in the name of a library's unit, as in Mylib__Store.
static const char joint[] = "__";

// Reads `text` as a module's name, with joints for dots. Gives that name if it leads to the unit.
static const char *name_if_leads_to(Typer *typer, const Env *env, const char *text, Path *unit) {
    Path *path = NULL;
    const char *written = NULL;
    for (const char *end; text; text = end ? end + strlen(joint) : NULL) {
        end = strstr(text, joint);
        Name name = name_intern(typer->names, text, end ? (size_t)(end - text) : strlen(text));
        path = path ? path_dot(typer, path, name) : env_try_module(typer, env, name);
        if (!path)
            return NULL;
        written = written ? arena_printf(typer->arena, "%s.%s", written, name->text) : name->text;
    }
    return env_normalize_module(typer, env, path) == unit ? written : NULL;
}

// Tries Store before Mylib.Store, given the whole or the end of the unit's name.
static const char *shortest_name(Typer *typer, const Env *env, const char *text, Path *unit) {
    const char *next = strstr(text, joint);
    const char *shorter = next ? shortest_name(typer, env, next + strlen(joint), unit) : NULL;
    return shorter ? shorter : name_if_leads_to(typer, env, text, unit);
}

static const char *unit_name(Typer *typer, const Env *env, Path *unit) {
    const char *own = unit->name->text;
    const char *name = strstr(own, joint) ? shortest_name(typer, env, own, unit) : NULL;
    return name ? name : own;
}

static bool needs_no_prefix(Typer *typer, const Env *env, const Path *path, bool is_type) {
    const Path *parent = path->parent;
    if (parent->kind != PATH_IDENT || !parent->ident->unit)
        return false;
    if (is_type)
        return env_try_type(typer, env, path->name).path == path;
    return name_is(parent->name, "Stdlib") && env_try_module(typer, env, path->name) == path;
}

const char *path_name_in(Typer *typer, const Env *env, Path *path, bool is_type) {
    if (path->kind == PATH_IDENT)
        return path->ident->unit ? unit_name(typer, env, path) : path->name->text;
    if (path->kind == PATH_INLINE)
        return path_text(typer, path);
    if (path->kind == PATH_DOT && needs_no_prefix(typer, env, path, is_type))
        return path->name->text;
    const char *parent = path_name_in(typer, env, path->parent, false);
    if (path->kind == PATH_DOT)
        return arena_printf(typer->arena, "%s.%s", parent, path->name->text);
    return arena_printf(typer->arena, "%s(%s)", parent,
                        path_name_in(typer, env, path->argument, false));
}
