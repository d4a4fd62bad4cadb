// The insides of an Env, shared by the env*.c files.
#pragma once
#include "compiler/typing/env/env.h"

typedef struct Components Components;

// An item of a structure or signature, as seen from outside: a local binding, a unit, a component
// of a module, or a functor's result. What it is slow to know is worked out on first use.
typedef struct Entry {
    Path *path;           // reaches it through no module alias
    SignatureItem item;   // read it through entry_item
    const Subst *pending; // turns the identifiers of its signature into paths
    uint32_t position;    // of its field in the parent module
    bool is_parameter;    // a functor's parameter or a recursive module: it cannot be aliased
    bool is_resolving;    // a module whose target or components are being sought
    struct TypeDetails *details; // of a type or an extension constructor
    Components *components;      // of a module
} Entry;

typedef struct TypeDetails {
    ConstructorVec constructors;
    LabelVec labels;
    Map inline_records;               // from a constructor's name to the Entry of its record
    const TypeDeclaration *via_alias; // the declaration, made equal to the type at `path`
} TypeDetails;

typedef enum {
    SPACE_VALUE,
    SPACE_TYPE,
    SPACE_CONSTRUCTOR,
    SPACE_MODULE,
    SPACE_MODULE_TYPE,
    SPACE_CLASS,
    SPACE_CLASS_TYPE,
    SPACE_LABEL,
    SPACE_COUNT
} NameSpace;

typedef struct Binding {
    Name name;
    NameSpace space;
    uint32_t index; // of a constructor or a label, in its type
    uint32_t time;  // orders the bindings and the opens of an Env
    Entry *entry;
    const struct Binding *shadowed;
} Binding;

struct Components {
    const ModuleType *type; // a signature, a functor, or an abstract module type
    Map bindings;           // of a signature, by binding_key
    Map applications;       // of a functor: from the argument's path to the result's Entry
};

typedef enum {
    OPENED_DIRECTLY,
    OPENED_THROUGH_ALIAS,
    OPENED_IMPLICITLY, // the Stdlib that every unit starts with
} OpenManner;

typedef struct Opened {
    const Components *components;
    uint32_t time, count; // the count includes this one and the earlier ones
    OpenManner manner;
    struct Opened *earlier;
    struct Trie *index; // by binding_key: the latest of those that has it; made on demand
} Opened;

// A persistent map from words to pointers: a search tree that branches on the bits of a hash.
typedef struct Trie {
    uint64_t key;
    const void *value;
    struct Trie *children[4];
    const void *maker; // may change the node in place, until anything else has seen the trie
} Trie;

struct Env {
    Trie *bindings;  // by binding_key
    Trie *entries;   // by Ident, values apart
    Trie *equations; // from a Path to a TypeDeclaration
    Opened *opened;
    const Unit *unit; // whose source is being checked
    uint32_t clock;
};

static inline uint64_t binding_key(NameSpace space, Name name) {
    return (uint64_t)name->id * SPACE_COUNT + space;
}

const void *trie_get(const Trie *trie, uint64_t key);

// The latest open, from this one back, whose module binds the key; or NULL.
const Opened *opened_with(Arena *arena, Opened *opened, uint64_t key);

typedef void BindingSink(void *context, Binding binding);

// Gives `sink` each name that the entry binds: its own, and those of its constructors or labels.
void entry_each_binding(Entry *entry, BindingSink *sink, void *context);

const SignatureItem *entry_item(Typer *typer, Entry *entry);
const TypeDetails *entry_details(Typer *typer, Entry *entry);

// NULL if the environment has no such module.
Entry *env_module_entry(Typer *typer, const Env *env, Path *path);

// Both follow aliases, and give NULL for an alias whose target is unknown.
Entry *entry_resolve(Typer *typer, const Env *env, Entry *module);
Components *entry_components(Typer *typer, const Env *env, Entry *module);

// NULL unless `functor` takes a module. The argument is not checked.
Entry *entry_apply(Typer *typer, const Env *env, Entry *functor, Path *argument);

const Env *env_open_components(Typer *typer, const Env *env, const Components *components,
                               OpenManner manner);

// The environment in which a unit starts, before any open.
const Env *env_for_unit(Typer *typer, const Unit *unit);
const Env *env_open_stdlib(Typer *typer, const Env *env, Span span);
