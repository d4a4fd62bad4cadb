// The head of a pattern is its outermost constructor, tag, literal or the like. The patterns here
// are no wildcards, variables, aliases or alternatives.
#pragma once
#include "compiler/typing/tree/pattern_parts.h"

// Added to the key of a constructor or a tag that is a block, which sorts it after the constants.
#define PATTERN_BLOCK_KEY (INT64_C(1) << 40)

// A key tells the heads of one type apart. A pattern matches the heads [*first, *last]. The keys of
// numbers are in their order, and integers, constant constructors and lengths are their own.
void pattern_keys(const TypedPattern *pattern, int64_t *first, int64_t *last);

// Whether the two could have one type. Under GADTs, those in one column of a match may not.
bool patterns_are_coherent(const TypedPattern *a, const TypedPattern *b);

// How many heads the pattern's type has; UINT32_MAX if there is no end to them, or for a tag.
uint32_t pattern_head_count(const TypedPattern *pattern);

// A copy of the head whose arguments are all `filler`, to be set through pattern_child.
TypedPattern *pattern_copy_head(Arena *arena, const TypedPattern *pattern, TypedPattern *filler);

static inline bool pattern_is_extension(const TypedPattern *pattern) {
    return pattern->kind == TPAT_CONSTRUCT &&
           pattern->construct.constructor->kind == CONSTRUCTOR_EXTENSION;
}

static inline bool pattern_is_literal(const TypedPattern *pattern) {
    return pattern->kind == TPAT_LITERAL || pattern->kind == TPAT_RANGE;
}

static inline LiteralKind pattern_literal_kind(const TypedPattern *pattern) {
    return pattern->kind == TPAT_RANGE ? LITERAL_CHAR : pattern->literal.kind;
}
