// Parses OCaml 5.3. A lexical or syntax error is reported, and leaves through
// `diagnostics->on_error`. The tree lives in `arena`, and does not point into the file's text.
#pragma once
#include "compiler/syntax/ast.h"

// Phrases may nest this deep, counting each link of a chain of `::`, `let` or `else if`. Later
// passes recurse on the tree, and the limit keeps them within the compiler's stack.
enum { PARSE_MAX_DEPTH = 250000 };

// Checking a module or a class takes time in proportion to its depth, so these nest less.
enum { PARSE_MAX_MODULE_DEPTH = 4000 };

AstStructure parse_implementation(Arena *arena, NameTable *names, Diagnostics *diagnostics,
                                  SourceFile *file);

// Also takes the toplevel's directives. `#use "a.ml"` becomes the item [%%#use "a.ml"].
AstStructure parse_script(Arena *arena, NameTable *names, Diagnostics *diagnostics,
                          SourceFile *file);
AstSignature parse_interface(Arena *arena, NameTable *names, Diagnostics *diagnostics,
                             SourceFile *file);
