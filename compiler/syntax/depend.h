// The compilation units that a file may need, found without typing it, as ocamldep does.
//
// The answer can hold too much: after `open M`, where M is another unit, a submodule of M looks
// like a unit. It never holds too little.
#pragma once
#include "compiler/syntax/ast.h"

typedef struct {
    Name name;
    Span span;          // of an early use
    bool is_alias_only; // every use is a `module N = Name`
} Dependency;

typedef VEC(Dependency) Dependencies;

// The module names that are free in the file, each once.
Dependencies depend_on_implementation(Arena *arena, const AstStructure *structure);
Dependencies depend_on_interface(Arena *arena, const AstSignature *signature);
