// From a file to its syntax tree, through any preprocessor (-pp) and rewriters (-ppx). The file,
// and what the preprocessor prints, may each be text or a binary tree.
#pragma once
#include "compiler/ppx/tree_file.h"

typedef struct {
    const char *path;
    const char *name; // as messages print it
    const char *text; // in place of the file's contents, or NULL
    bool is_interface;
    bool is_library; // see SourceFile
    bool is_script;  // it may have directives: see parse_script
    SourceDialect dialect;

    // Shell commands. The first is given the file; the others, in order, a tree and where to put
    // it.
    const char *preprocessor;
    TextVec rewriters;

    // What rewriters are told.
    const char *tool; // "ocamlc"
    TextVec include_folders, opens;
    const char *for_pack;
    bool recursive_types, unboxed_types;
} SyntaxInput;

SyntaxTree *preprocess_and_parse(TreeContext context, const SyntaxInput *input);
