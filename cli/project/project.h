// Dune projects. The dune on PATH builds them, with Cria as its compiler, in a cache outside the
// project.
#pragma once
#include "cli/project/stanzas.h"
#include "compiler/driver/driver.h"

typedef struct {
    Arena *arena;
    const char *root;   // absolute
    const char *folder; // that the user means, as in Stanza
    Stanzas stanzas;
    const char *program;  // the executable's name, without .exe; or NULL for the whole folder
    const Stanza *stanza; // that declares it, if one was seen
} Project;

// project.c

// Whether the request names a project: a folder with a dune file, or an executable that one
// defines. If so, it finds the executable, unless the request only checks. Anything unclear exits.
bool project_open(Project *project, Arena *arena, const BuildRequest *request);

// dune.c

// Returns as driver_build does.
bool project_build(const Project *project, const BuildRequest *request, const char *profile);

// remedies.c

// After a failed build, says what to install, if that is what dune's `output` calls for. Packages
// lie in the `library_folders`.
void project_print_remedy(const Project *project, const char *output,
                          const TextVec *library_folders, bool is_in_switch);
