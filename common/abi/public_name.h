// Names as users write them. The library and build systems pack a unit's library into its name:
// Stdlib__List.map is List.map, Dune__exe__Main.t is Main.t, and Mylib__Store.t is Mylib.Store.t.
// Types, roots and the functions that reports show all get their spelling here.
#pragma once
#include <stdbool.h>
#include <string.h>

static inline bool starts_module_name(const char *text) {
    return *text >= 'A' && *text <= 'Z';
}

// Rewrites a path in place, and returns it. It never gets longer.
static inline char *public_name(char *path) {
    static const char *const unwritten[] = {"Stdlib__", "Stdlib.", "Dune__exe__", "Dune__exe."};
    for (size_t i = 0; i < sizeof unwritten / sizeof *unwritten; i++) {
        size_t length = strlen(unwritten[i]);
        if (strncmp(path, unwritten[i], length) == 0 && starts_module_name(path + length))
            return memmove(path, path + length, strlen(path + length) + 1);
    }
    char *joint = strstr(path, "__");
    size_t unit_length = strcspn(path, ".");
    // A function of C or C++ has no unit.
    if (!starts_module_name(path) || !joint || joint >= path + unit_length || strchr(path, ':'))
        return path;
    const char *rest = joint + 2 + (joint[2] == '.'); // Mylib__ holds a library's aliases
    if (starts_module_name(rest)) {
        *joint = '.';
        memmove(joint + 1, rest, strlen(rest) + 1);
    }
    return path;
}
