// OCaml 5.3's binary syntax trees: what a ppx rewriter reads and writes, and what dune hands to the
// compiler after one. A file is a magic number, a marshalled file name and a marshalled Parsetree.
#pragma once
#include "compiler/syntax/ast.h"

// Where a tree is built, and where errors go.
typedef struct {
    Arena *arena;
    NameTable *names;
    Diagnostics *diagnostics;
} TreeContext;

typedef struct {
    bool is_interface;
    AstStructure structure; // one of the two is empty
    AstSignature signature;
    Span start; // the empty span at the start of its file, if it has one
} SyntaxTree;

// Whether the bytes begin like a binary tree, of any version of OCaml.
bool tree_file_is(const Buffer *bytes);

// Reads the kind of tree that `tree->is_interface` asks for, or reports why it cannot. The files
// that its locations name join the sources. `path` is for messages.
void tree_file_read(TreeContext context, const char *path, const char *bytes, size_t length,
                    SyntaxTree *tree);
void tree_file_write(TreeContext context, const char *source_name, SyntaxTree *tree, Buffer *out);
