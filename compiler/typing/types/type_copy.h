// Instantiation, and the means to write other copies of type graphs.
#pragma once
#include "compiler/typing/types/types.h"

// Copies several types, keeping what they share. Copiers must not be interleaved: do not expand,
// unify or look anything up between two calls on one copier.
typedef struct {
    Typer *typer;
    uint32_t stamp;
    int level;                // of the copies: at first the current one
    bool keep_names;          // of variables
    const Expansion *lineage; // while expanding: the abbreviations that led here
    Map variants;             // row variable -> the copy of the variant that it ends
} TypeCopier;

TypeCopier copier_start(Typer *typer);

// Copies the generic nodes of `type`, and shares the rest.
Type *copier_instance(TypeCopier *copier, Type *type);
TypeVec copier_instances(TypeCopier *copier, TypeVec types);

// Decides beforehand what the node `original` becomes.
static inline void copier_bind(const TypeCopier *copier, Type *original, Type *copy) {
    original = type_repr(original);
    original->stamp = copier->stamp;
    original->copy = copy;
}

// What a representative has become, or NULL.
static inline Type *copier_find(const TypeCopier *copier, const Type *original) {
    return original->stamp == copier->stamp ? original->copy : NULL;
}

// A fresh instance of a scheme, at the current level or at `level`.
Type *type_instance(Typer *typer, Type *scheme);
Type *type_instance_at(Typer *typer, Type *scheme, int level);

// A generic copy of every node, variables apart, whatever its level.
Type *type_duplicate(Typer *typer, Type *type);

// An instance that keeps only what is certain of `type`: its generic part, with new variables
// for the rest. Variants lose their undecided tags.
Type *type_partial_instance(Typer *typer, Type *type);

// The body of a TYPE_POLY, with new variables for its univars; they are added to `variables`
// unless that is NULL. With `rigid`, rows that end in one of them are fixed.
Type *type_instance_poly(Typer *typer, Type *poly, bool rigid, TypeVec *variables);
Type *copier_instance_poly(TypeCopier *copier, Type *poly, bool rigid, TypeVec *variables);

typedef Type *TypeMapper(void *context, Type *child);

// Gives the blank node `target` the kind and contents of `source`, with each child mapped. Paths
// are kept, for the caller to replace. A variant needs type_map_row instead.
void type_map_node(Typer *typer, Type *target, Type *source, TypeMapper *map, void *context);

// A copy of the result of row_of, with its arguments mapped, that ends in `more`. With
// `keep_links`, undecided tags are decided together with the original's: pass it when the row
// variable is shared.
Row *type_map_row(Typer *typer, const Row *row, Type *more, bool keep_links, TypeMapper *map,
                  void *context);
