// The state of lowering, and what all its parts use: variables, addresses, types and places.
#pragma once
#include "compiler/lower/lower.h"
#include "compiler/typing/env/env.h"
#include "compiler/typing/tree/typed_tree.h"

// The definitions around the code, as backtraces name them.
typedef struct {
    Name name;         // "Main.parse.(fun)"
    bool is_anonymous; // the name ends in "(fun)"
} Scope;

struct Lowerer {
    CoreProgram *program;
    Arena *arena;   // the program's
    Arena *scratch; // the typer's
    Typer *typer;
    LowerOptions options;
    Name temporary; // the name of variables that the source lacks

    Map variables;    // from an Ident to its CoreVar
    Map functions;    // from a CoreVar to what it is bound to; see callees.c
    Map constants;    // see constants.c
    Map caught;       // the CoreVars that hold an exception being handled
    Map core_types;   // from a Type, outside GADT equations; and from a global Path to its id
    Map shared_types; // each CoreType, by a hash of its parts
    Map type_texts;   // from a Type
    Map top_names;    // from the path of a top-level value to its latest definition
    Map declared;     // from the Ident of a type or a module; see type_names.c
    Map shapes;       // from a constructor, a label or the names of the fields
    Map exceptions;   // from the name of a predefined one to its CoreData
    Map primitives;   // from a name to its Builtin

    Map globals;    // the CoreVars bound at the top level so far
    Map methods;    // see object_set_method
    Map tail_calls; // the applications marked [@tailcall]
    Map builders;   // from the CoreVar of a [@tail_mod_cons] function

    // The unit being lowered.
    const Unit *unit;
    struct Block *top;         // what is added here runs before the item being lowered
    uint32_t open_definitions; // of recursive modules and classes, around the code
    LoweredUnit *output;
    Map needed;
    Scope scope;
};

// lower.c: variables and addresses

// Gives `ident` a new variable, for all the code lowered from now on.
CoreVar *lower_bind(Lowerer *lower, const Ident *ident, const CoreType *type);
CoreVar *lower_variable(const Lowerer *lower, const Ident *ident);
bool lower_is_global(const Lowerer *lower, const CoreVar *var);
Core *lower_address(Lowerer *lower, const Address *address, Span use);
Core *lower_extension_slot(Lowerer *lower, const Env *env, Path *path, Span use);
Core *lower_predefined_exception(Lowerer *lower, const char *name);
Core *lower_library_value(Lowerer *lower, const char *unit, const char *name, Span use);
Core *lower_library_call(Lowerer *lower, const char *unit, const char *name, CoreVec arguments,
                         Span span);

// core_types.c

// `type` may be NULL, and so may the result.
const CoreType *lower_type(Lowerer *lower, const Env *env, Type *type);
const CoreType *lower_element_type(const CoreType *array);

// places.c

// Each returns the scope to put back afterwards.
Scope lower_enter_scope(Lowerer *lower, Name name);
Scope lower_enter_anonymous(Lowerer *lower);

const CorePlace *lower_place(Lowerer *lower, Span span);
// The place of an allocation, whose type may be NULL.
const CorePlace *lower_site(Lowerer *lower, Span span, Type *type);
const CorePlace *lower_named_site(Lowerer *lower, Span span, const char *type);

// type_names.c

// "List.map" for "Stdlib__List.map".
Name lower_public_name(Lowerer *lower, Name name);

// Notes that the types and modules of a structure's signature belong to the present scope.
void lower_declare_types(Lowerer *lower, Signature *signature);
void lower_declare_module(Lowerer *lower, const Ident *ident); // likewise, for `let module`

// "Main.account list". NULL if `type` is NULL, or says nothing: a variable or an existential.
Name lower_type_name(Lowerer *lower, Type *type);
// A container is abstract, so its blocks are made in the unit that declares it.
HolderKind lower_holder_kind(Lowerer *lower, const Path *type);
Name lower_constructor_name(Lowerer *lower, Path *path); // "Main.account"
TypeForm lower_type_form(Lowerer *lower, Type *type);

// shapes.c

// Of a block with one mutable field.
unsigned lower_cell_shape(Lowerer *lower, const char *type, const char *field, HolderKind kind);
unsigned lower_shape(Lowerer *lower, const Name *fields, uint32_t count);
unsigned lower_record_shape(Lowerer *lower, const LabelDescription *label);
unsigned lower_constructor_shape(Lowerer *lower, const ConstructorDescription *constructor);
