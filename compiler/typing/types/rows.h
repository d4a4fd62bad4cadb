// The rows of polymorphic variants.
#pragma once
#include "compiler/typing/types/types.h"

TagField *tag_new_present(Typer *typer, Type *argument); // NULL for a constant tag
TagField *tag_new_either(Typer *typer, bool constant, TypeVec conjuncts, bool matched);
TagField *tag_new_absent(Typer *typer);

// What unification has made of the field. A TAG_EITHER comes with all its conjuncts.
TagField *tag_repr(Typer *typer, TagField *field);

// Decides a TAG_EITHER.
void tag_link(Typer *typer, TagField *either, TagField *target);

// The argument of a representative TAG_PRESENT, or NULL.
static inline Type *tag_argument(const TagField *field) {
    return field->types.count ? field->types.items[0] : NULL;
}

// The number that represents a tag or a method at run time.
int32_t tag_hash(Name name);

// The whole row of a TYPE_VARIANT: `more` is a representative and no variant, and every field is
// a representative. The tags may be shared: do not change them.
Row row_of(Typer *typer, Type *variant);

// The `more` of row_of.
Type *row_variable(Type *variant);

void row_sort_tags(RowTagVec tags);

// The field of a tag, or NULL if the row does not list it.
TagField *row_find(const Row *row, Name tag);

// The same for a TYPE_VARIANT, without building its whole row; `*end` gets that row less its tags.
TagField *row_lookup(Typer *typer, Type *variant, Name tag, Row *end);

// Whether some tag of the TYPE_VARIANT has this hash.
bool row_has_hash(Typer *typer, Type *variant, int32_t hash);

// These take the result of row_of. A static row is closed, with no undecided tag; a fixed one
// cannot be changed by unification.
bool row_is_static(const Row *row);
bool row_is_fixed(const Row *row);
RowFixity row_fixity(const Row *row);

// Visits the arguments of the tags and of the alias, but not the row variable.
void row_each_argument(Type *variant, TypeVisitor *visit, void *context);

// Two rows side by side: each tag of either, in order, with NULL where one lacks it.
typedef struct {
    Name name;
    TagField *left, *right;
} TagPair;

typedef VEC(TagPair) TagPairVec;

TagPairVec row_pair_tags(Typer *typer, const Row *left, const Row *right);
