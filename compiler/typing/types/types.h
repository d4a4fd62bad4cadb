// Type expressions: a mutable graph, which may have cycles through objects and variants.
//
// Invariants:
//  - Unification turns a node into a link to another. Call type_repr before reading a node;
//    every function here that takes a type does so itself.
//  - A node's level is at least that of its children, generic nodes apart.
//  - Arrays and rows are never changed once in a node, so nodes may share them.
//  - Changes to an existing node go through trail.h, so that they can be undone.
#pragma once
#include "compiler/syntax/ast.h"
#include "compiler/typing/types/path.h"
#include "compiler/typing/types/typer.h"

typedef struct Env Env;

typedef struct Type Type;
typedef VEC(Type *) TypeVec;

typedef enum {
    TYPE_VAR,
    TYPE_ARROW,
    TYPE_TUPLE,
    TYPE_CONSTR,  // a named type, applied to its arguments
    TYPE_OBJECT,  // its fields are a chain of TYPE_FIELD that ends in a row variable or TYPE_NIL
    TYPE_FIELD,   // one public method
    TYPE_NIL,     // the end of a closed object or of a static variant
    TYPE_VARIANT, // a polymorphic variant
    TYPE_UNIVAR,  // a variable bound by a TYPE_POLY
    TYPE_POLY,    // 'a 'b. body; methods always have one, perhaps without variables
    TYPE_PACKAGE, // a first-class module
    TYPE_LINK,
} TypeKind;

// ---- Polymorphic variants (operations are in rows.h)

typedef enum {
    TAG_PRESENT, // in the lower bound
    TAG_EITHER,  // allowed by the upper bound only
    TAG_ABSENT,
} TagKind;

typedef struct TagField TagField;

// Where unification records what became of a TAG_EITHER. Copies that keep the row variable
// share it.
typedef struct {
    TagField *target;
} TagLink;

// Read through tag_repr.
struct TagField {
    TagKind kind;
    bool constant; // the tag takes no argument (for TAG_EITHER, possibly besides `types`)
    bool matched;  // TAG_EITHER: a pattern named the tag
    TypeVec types; // TAG_PRESENT: the argument, if any; TAG_EITHER: the conjuncts of `of a & b`
    TagLink *link; // TAG_EITHER
};

typedef struct {
    Name name; // without the backquote
    TagField *field;
} RowTag;

typedef VEC(RowTag) RowTagVec;

// The abbreviation that an object or variant type is known to be an instance of, for printing.
typedef struct {
    Path *path;
    TypeVec arguments; // for an object, the row variable comes first
} TypeAlias;

typedef enum { ROW_FLEXIBLE, ROW_PRIVATE, ROW_RIGID, ROW_UNIVERSAL, ROW_REIFIED } RowFixity;

typedef struct {
    RowTagVec tags; // sorted by name_compare, without repeats
    Type *more;  // variable, univar, constructor (private row), nil, or a variant with more tags;
                 // that one may repeat tags of this row, with fields that have been unified
    bool closed; // no tags besides these may appear
    RowFixity fixity;
    const TypeAlias *alias; // may be NULL
} Row;

// ---- First-class modules

typedef struct {
    Name name; // dotted, as in `with type M.t = ...`
    Type *type;
} PackageConstraint;

typedef VEC(PackageConstraint) PackageConstraintVec;

// ---- Nodes

typedef struct Expansion Expansion;

// What a TYPE_CONSTR remembers. The nodes that an expansion makes inherit its lineage, so a
// recursive abbreviation expands to a cycle, not for ever.
struct Expansion {
    Type *origin;           // the node that was expanded
    Path *path;             // its path
    Type *body, *result;    // the declared body, and what came of it
    int level;              // of `origin`, at the time
    uint32_t oldest;        // the least stamp of the identifiers of its path and those of `outer`
    const Expansion *outer; // the expansion that made `origin`
};

struct Type {
    TypeKind kind;
    int level;
    int scope;      // the node depends on GADT equations that hold only from this level on
    uint32_t id;    // in order of creation
    uint32_t mark;  // see type_mark
    uint32_t stamp; // `copy` is valid for the copier that has this stamp
    Type *copy;
    union {
        Name name; // TYPE_VAR, TYPE_UNIVAR: as written, without the quote; may be NULL
        struct {
            ArgLabel label;
            Type *parameter; // `t option` under an optional label
            Type *result;
            bool guessed; // inferred from an application, so arguments may not commute
        } arrow;
        TypeVec tuple;
        struct {
            Path *path;
            TypeVec arguments;
            const Expansion *expansion;
        } constr;
        struct {
            Type *fields;
            const TypeAlias *alias; // may be NULL
        } object;
        struct {
            Name name;
            Type *type, *rest;
        } field;
        const Row *row; // read through row_of
        struct {
            Type *body;
            TypeVec variables;
        } poly;
        struct {
            Path *path;
            PackageConstraintVec constraints; // sorted by name_compare
        } package;
        struct {
            Type *target;
            bool tentative; // a snapshot may still undo it, so paths are not compressed across it
        } link;
    };
};

Type *type_repr_slow(Type *type);

// The node that stands for `type`: never a link.
static inline Type *type_repr(Type *type) {
    return type->kind == TYPE_LINK ? type_repr_slow(type) : type;
}

static inline bool type_is_var(Type *type) {
    return type_repr(type)->kind == TYPE_VAR;
}

// A blank node. The constructors below make theirs at the current level; for a generic one, set
// `level` to LEVEL_GENERIC straight away.
Type *type_new(Typer *typer, TypeKind kind, int level);
Type *type_new_var(Typer *typer);
Type *type_new_named_var(Typer *typer, Name name, int level);
Type *type_new_arrow(Typer *typer, ArgLabel label, Type *parameter, Type *result);
Type *type_new_tuple(Typer *typer, TypeVec components);
Type *type_new_constr(Typer *typer, Path *path, TypeVec arguments);
Type *type_new_constr0(Typer *typer, Path *path);
Type *type_new_constr1(Typer *typer, Path *path, Type *argument);
Type *type_new_object(Typer *typer, Type *fields);
Type *type_new_field(Typer *typer, Name name, Type *type, Type *rest);
Type *type_new_nil(Typer *typer);
Type *type_new_variant(Typer *typer, Row row);
Type *type_new_poly(Typer *typer, Type *body, TypeVec variables);
Type *type_new_package(Typer *typer, Path *path, PackageConstraintVec constraints); // sorts

// A vector of one type.
TypeVec type_vec_of(Typer *typer, Type *type);

// Whether the vector holds the same node as `type`.
bool type_vec_contains(TypeVec types, Type *type);

// Whether `type`, not expanded, is the constructor `path`.
bool type_is_constr(Type *type, Path *path);

// ---- Traversal

typedef void TypeVisitor(void *context, Type *child);

// Calls `visit` on each direct child; children may be links.
void type_each_child(Type *type, TypeVisitor *visit, void *context);

// A traversal of a graph takes a new stamp, and marks the nodes that it meets. A nested
// traversal overwrites marks, so one that expands or unifies as it goes uses a Map instead.
static inline uint32_t type_new_stamp(Typer *typer) {
    return ++typer->last_stamp;
}

// Marks a representative. Returns false if it was marked already.
static inline bool type_mark(Type *type, uint32_t stamp) {
    if (type->mark == stamp)
        return false;
    type->mark = stamp;
    return true;
}

// Whether the node `part` is reachable from `whole`.
bool type_contains(Typer *typer, Type *whole, Type *part);
