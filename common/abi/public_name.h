// Names as users write them. The library and build systems pack a unit's library into its name:
// Stdlib__List.map is List.map, Dune__exe__Main.t is Main.t, and Mylib__Store.t is Mylib.Store.t.
// Types, roots and the functions that reports show all get their spelling here.
#pragma once
#include <stdbool.h>
#include <string.h>

static inline bool starts_module_name(const char *text) {
    return *text >= 'A' && *text <= 'Z';
}

static inline bool drop_module_prefix(char *path, const char *prefix) {
    size_t length = strlen(prefix);
    if (strncmp(path, prefix, length) != 0 || !starts_module_name(path + length))
        return false;
    memmove(path, path + length, strlen(path + length) + 1);
    return true;
}

// These two rewrite a path in place, and return it. It never gets longer.

// The whole path, which for the standard library is Stdlib.List.map.
static inline char *dotted_name(char *path) {
    if (drop_module_prefix(path, "Dune__exe__") || drop_module_prefix(path, "Dune__exe."))
        return path;
    // A function of C or C++ has no unit.
    if (!starts_module_name(path) || strchr(path, ':'))
        return path;
    size_t unit_length = strcspn(path, ".");
    // Units in the subfolders of a library have a joint for each.
    for (char *joint = path; (joint = strstr(joint, "__")) && joint < path + unit_length; joint++) {
        const char *rest = joint + 2 + (joint[2] == '.'); // Mylib__ holds a library's aliases
        if (!starts_module_name(rest))
            continue;
        *joint = '.';
        unit_length -= (size_t)(rest - joint) - 1;
        memmove(joint + 1, rest, strlen(rest) + 1);
    }
    return path;
}

static inline char *public_name(char *path) {
    drop_module_prefix(dotted_name(path), "Stdlib.");
    return path;
}
