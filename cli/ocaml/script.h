// A script for `ocaml`, made into one compilation unit. Its directives are obeyed before any of it
// runs: they bring in other files, and say what it is to be compiled and linked with.
#pragma once
#include "compiler/ppx/tree_file.h"

typedef struct {
    TreeContext context;
    AstStructure items;
    TextVec include_folders;
    TextVec archives;       // from #load
    TextVec packages;       // from #require
    TextVec compiler_flags; // from the command line and from other directives
    bool has_quit;
    uint32_t depth; // of #use
} Script;

// Adds the phrases of a file, or of `text` unless that is NULL.
void script_add(Script *script, const char *path, const char *text);

// The whole unit, with stand-ins for the toplevel's own modules if it uses them.
SyntaxTree script_finish(Script *script);
