// The compiler as a whole: from source files to an executable.
#pragma once
#include "common/base/vec.h"

// A zeroed request has every default.
typedef struct {
    Arena arena;      // holds the vectors
    TextVec sources;  // .ml, .mli and .c files, and folders of them
    TextVec opens;    // modules opened at the start of each of the user's files
    TextVec warnings; // specifications, as in [@warning]
    TextVec c_options, link_options;
    TextVec dumps;            // passes whose result goes to standard error
    const char *output;       // the executable; by default it is named after the last module
    const char *preprocessor; // a shell command that is given a file and prints its text
    bool recursive_types, loose_labels; // OCaml's -rectypes and -nolabels
    bool check_only, print_signature;
    bool unoptimised, tracks_access;
    bool bytecode;
    const char *target; // the name of a machine (machines.h), or NULL for this one
    bool verify;        // checks each pass's result
} BuildRequest;

// Returns false once it has printed what went wrong. A failed build leaves the output as it was.
bool driver_build(const BuildRequest *request);

// Whether a program of this name lies on the PATH, or at this path if it has a slash.
bool driver_has_command(const char *program);

// Where temporary folders go.
const char *driver_temporary_root(void);
