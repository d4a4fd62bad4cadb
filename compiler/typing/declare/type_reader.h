// The state of the translation of one written type, shared by type_syntax.c and row_syntax.c.
#pragma once
#include "compiler/typing/declare/type_syntax.h"
#include "compiler/typing/env/module_state.h"

typedef struct NamedVariable {
    Name name;
    Type *type;
    Span span;
    struct NamedVariable *next;
} NamedVariable;

// Named variables start out local to the type. They are tied to those of the phrase at the end,
// except for aliases of parts that hold universal variables.
typedef struct {
    Typer *typer;
    const Env *env;
    bool is_closed;            // it may introduce no variable
    NamedVariable *used;       // the latest first
    NamedVariable *universals; // bound by an enclosing `'a.`
    TypeVec fresh;             // every variable made for it, row variables too
} TypeReader;

Type *read_type(TypeReader *reader, const AstType *syntax);
Type *read_variant_type(TypeReader *reader, const AstType *syntax);
Type *read_object_type(TypeReader *reader, const AstType *syntax);
Type *reader_new_variable(TypeReader *reader, Name name);
