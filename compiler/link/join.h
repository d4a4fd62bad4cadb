// Chooses the units of a program as OCaml's linker does, and reads them into `build->program`: the
// standard units that are reached, then the request's in the order given, then the sources.
#pragma once
#include "compiler/driver/build.h"
#include "compiler/unit/saved_core.h"

// These lie in `link_arena`.
typedef struct LinkedUnit {
    Implementation *saved; // with its name, digest and imports, and its `module` once it is read
    const char *path;      // of its file or its archive
    bool is_installed;     // the archive belongs to a package, not to the project
    bool is_library;       // a profile looks past it
    StepState state;
    struct LinkedUnit *pack; // that it is a member of, or NULL
    Map members;             // of a pack, by name
} LinkedUnit;

// Also fills in `build->linked` and `build->link_options`.
void join_units(Build *build);
