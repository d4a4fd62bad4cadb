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

// What is known of a module: see depend_walk.h.
typedef struct Outline Outline;

// A unit of aliases, as ocamldep's -map gives it: `Map.A` then needs the unit that A stands for.
typedef struct {
    Name name;
    const Outline *outline;
} NamedOutline;

// What is in scope at the start of a file.
typedef struct {
    VEC(NamedOutline) maps;
    VEC(AstPath) opens;
} DependScope;

// The module names that are free in a file, which has a structure or a signature, each once.
// `outline`, unless it is NULL, gets what makes the file a map.
Dependencies depend_in_scope(Arena *arena, const DependScope *scope, const AstStructure *structure,
                             const AstSignature *signature, const Outline **outline);

// The same, with nothing in scope.
Dependencies depend_on_implementation(Arena *arena, const AstStructure *structure);
Dependencies depend_on_interface(Arena *arena, const AstSignature *signature);
