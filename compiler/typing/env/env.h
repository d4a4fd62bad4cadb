// Typing environments. An Env is immutable: adding a name or opening a module makes a new one, at
// a cost that does not depend on the size of the module, and the old one stays valid.
//
// env_lookup_* take a name as written, and report an error if it is unbound. env_find_* take a
// path, and return NULL if the environment does not have it. Either may load a unit.
#pragma once
#include "compiler/syntax/ast.h"
#include "compiler/typing/types/signature.h"

typedef struct Env Env;

// Adding

const Env *env_add_value(Typer *typer, const Env *env, Ident *ident, const ValueDescription *value);
// With its constructors or labels.
const Env *env_add_type(Typer *typer, const Env *env, Ident *ident, const TypeDeclaration *type);
const Env *env_add_module(Typer *typer, const Env *env, Ident *ident, const ModuleType *type);
// A functor's parameter: a module that cannot be aliased.
const Env *env_add_parameter(Typer *typer, const Env *env, Ident *ident, const ModuleType *type);
const Env *env_add_item(Typer *typer, const Env *env, const SignatureItem *item);
const Env *env_add_items(Typer *typer, const Env *env, const SignatureItemVec *items);
// Makes their paths known, but binds no name.
const Env *env_declare_items(Typer *typer, const Env *env, const SignatureItemVec *items);

// A local equation: from here on, env_find_type of `path` gives `type`. It also serves to declare
// an existential type that has no name in the source.
const Env *env_add_equation(Typer *typer, const Env *env, Path *path, const TypeDeclaration *type);
bool env_has_equations(const Env *env);
// `env`, with the local equations of `from` in place of its own.
const Env *env_with_equations_of(Typer *typer, const Env *env, const Env *from);

// `open M`. If `path` is not NULL it receives the path of M.
const Env *env_open(Typer *typer, const Env *env, AstPath name, Path **path);

// Looking up by name

// Whether the module is an alias, or is reached through one, by its name or by an open.
bool env_passes_through_alias(Typer *typer, const Env *env, AstPath name);

typedef struct {
    Path *path;
    const ValueDescription *value;
} FoundValue;

typedef struct {
    Path *path;
    const TypeDeclaration *type;
} FoundType;

typedef struct {
    Path *path;
    const ModuleType *type; // NULL for an abstract module type
} FoundModule;

typedef struct {
    Path *path;
    const ClassDeclaration *class;
} FoundClass;

FoundValue env_lookup_value(Typer *typer, const Env *env, AstPath name);
FoundType env_lookup_type(Typer *typer, const Env *env, AstPath name);
FoundModule env_lookup_module(Typer *typer, const Env *env, AstPath name);
FoundModule env_lookup_module_type(Typer *typer, const Env *env, AstPath name);
FoundClass env_lookup_class(Typer *typer, const Env *env, AstPath name);
FoundClass env_lookup_class_type(Typer *typer, const Env *env, AstPath name);
// Does not load the module if it is a unit.
Path *env_lookup_module_path(Typer *typer, const Env *env, AstPath name);
// The same for `module M = name`, where -no-alias-deps allows a unit that is missing.
Path *env_lookup_alias_target(Typer *typer, const Env *env, AstPath name);

// These give a NULL path, not an error, for a name that is unbound.
FoundValue env_try_value(Typer *typer, const Env *env, Name name);
FoundType env_try_type(Typer *typer, const Env *env, Name name);
Path *env_try_module(Typer *typer, const Env *env, Name name);

// The constructors or labels of one name, the latest first. Generated code may have thousands, so
// each is found only when it is asked for.
typedef struct {
    Typer *typer;
    uint64_t key;
    const struct Binding *in_module, *local; // the next of each
    const struct Opened *opened;             // the next open that has the name
} Namesakes;

// There may be none, which is not an error until the expected type has failed to supply one; an
// unbound module is an error.
Namesakes env_lookup_constructors(Typer *typer, const Env *env, AstPath name);
Namesakes env_lookup_labels(Typer *typer, const Env *env, AstPath name);
const ConstructorDescription *namesakes_next_constructor(Namesakes *rest); // NULL at the end
const LabelDescription *namesakes_next_label(Namesakes *rest);
_Noreturn void env_unbound_constructor(Typer *typer, const Env *env, AstPath name);
_Noreturn void env_unbound_label(Typer *typer, const Env *env, AstPath name);

// The library unit of that name, whatever the user's code has shadowed.
Path *env_library_unit(Typer *typer, const char *unit, Span span);

// Finding by path

const TypeDeclaration *env_find_type(Typer *typer, const Env *env, Path *path);
// Empty unless the type at `path` is itself a variant, or a record.
ConstructorVec env_find_constructors(Typer *typer, const Env *env, Path *path);
LabelVec env_find_labels(Typer *typer, const Env *env, Path *path);
// Only for a path with a dot.
const ValueDescription *env_find_value(Typer *typer, const Env *env, Path *path);
const ModuleType *env_find_module(Typer *typer, const Env *env, Path *path);
// NULL too if it is abstract.
const ModuleType *env_find_module_type(Typer *typer, const Env *env, Path *path);

// The same module, type or module type, reached through no module alias. Lookups by name give
// types in this form, and env_find_type makes any other form an abbreviation of it.
Path *env_normalize_module(Typer *typer, const Env *env, Path *path);
Path *env_normalize_type(Typer *typer, const Env *env, Path *path);
// Also follows module types that merely name another: the form in which packages are compared.
Path *env_normalize_module_type(Typer *typer, const Env *env, Path *path);

// False for a functor's parameter or result, a recursive module in its own definition, and what
// lies inside them.
bool env_is_aliasable(const Env *env, const Path *module);

// Run-time addresses

// Where a value lies at run time: in `root`, or in a field of the module at `parent`. A root is a
// variable, a unit's block (root->unit), or a predefined exception (root->predefined).
typedef struct Address {
    Ident *root;
    const struct Address *parent; // NULL for the root itself
    uint32_t position;
} Address;

const Address *env_value_address(Typer *typer, const Env *env, Path *path); // not a primitive
const Address *env_module_address(Typer *typer, const Env *env, Path *path);
const Address *env_extension_address(Typer *typer, const Env *env, Path *path);
const Address *env_class_address(Typer *typer, const Env *env, Path *path);

// A type of a group that is being declared.
typedef struct {
    Path *path;
    TypeDeclaration *type;
    AstTypeParams params; // as written, with their variance marks
} DeclaredType;

typedef VEC(DeclaredType) DeclaredTypeVec;
