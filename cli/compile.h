// What the subcommands that compile share: their options, and building to a temporary executable.
#pragma once
#include "compiler/driver/driver.h"

// The lines of --help for the options that compile_take_argument knows.
extern const char compile_options_help[];

// Takes argv[*index] if it is a source or a compiler option, and advances past it and its value.
// Returns false, having taken nothing, for any other option. A missing or bad value exits.
bool compile_take_argument(BuildRequest *request, int argc, char **argv, int *index);

// If argv[*index] is the option `name`, gives its value (after `=`, or the next word) and advances
// past both. Otherwise gives NULL. A missing value exits.
const char *compile_take_value(const char *name, int argc, char **argv, int *index);

// Deals with an option that the command has not taken: prints `help` and the options above for
// --help, and refuses any other. Returns the exit status.
int compile_other_option(const char *command, const char *option, const char *help);

// Says so and returns false if the request names no source.
bool compile_has_sources(const BuildRequest *request, const char *command);

// Builds the request in a new temporary folder, and returns the executable's path; or NULL, once
// the error is printed. compile_remove_temporary deletes both and frees the path.
char *compile_temporary(BuildRequest *request);
void compile_remove_temporary(char *executable);

// The command that runs what the request builds, or NULL if this machine does.
const char *compile_emulator(const BuildRequest *request);
