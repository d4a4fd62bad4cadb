// What the subcommands that compile share: their options, and building to a temporary executable.
#pragma once
#include "cli/options.h"
#include "compiler/driver/driver.h"

typedef struct {
    BuildRequest request;
    const char *dune_profile; // NULL for release
} Compilation;

// Their subject is a Compilation.
extern const OptionTable compile_options;

// Makes these the request's sources. Refuses if there are none, or if its options conflict.
void compile_set_sources(BuildRequest *request, TextVec sources, const char *command);

// As driver_build does, but a dune project goes to dune.
bool compile_build(const Compilation *compilation);

// Builds the request in a new temporary folder, and returns the executable's path; or NULL, once
// the error is printed. compile_remove_temporary deletes both and frees the path.
char *compile_temporary(Compilation *compilation);
void compile_remove_temporary(char *executable);

// The command that runs what the request builds, or NULL if this machine does.
const char *compile_emulator(const BuildRequest *request);
