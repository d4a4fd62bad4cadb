#include "compiler/typing/checks/coverage_heads.h"

#include "compiler/typing/tree/pattern_parts.h"
#include "compiler/typing/types/rows.h"

static int64_t literal_key(Literal literal) {
    if (literal.kind == LITERAL_STRING)
        return literal.string->id;
    if (literal.kind != LITERAL_FLOAT)
        return literal.integer;
    int64_t bits = 0;
    memcpy(&bits, &literal.real, sizeof bits);
    return bits < 0 ? -(bits & INT64_MAX) : bits;
}

static int64_t constructor_key(const ConstructorDescription *constructor) {
    if (constructor->kind == CONSTRUCTOR_EXTENSION)
        return (int64_t)(uintptr_t)constructor->extension;
    return constructor->tag + (constructor->kind == CONSTRUCTOR_BLOCK ? PATTERN_BLOCK_KEY : 0);
}

void pattern_keys(const TypedPattern *pattern, int64_t *first, int64_t *last) {
    if (pattern->kind == TPAT_RANGE) {
        *first = pattern->range.first;
        *last = pattern->range.last;
        return;
    }
    *first = 0;
    if (pattern->kind == TPAT_LITERAL)
        *first = literal_key(pattern->literal);
    else if (pattern->kind == TPAT_ARRAY)
        *first = pattern->items.count;
    else if (pattern->kind == TPAT_VARIANT)
        *first =
            tag_hash(pattern->variant.tag) + (pattern->variant.argument ? PATTERN_BLOCK_KEY : 0);
    else if (pattern->kind == TPAT_CONSTRUCT)
        *first = constructor_key(pattern->construct.constructor);
    *last = *first;
}

bool patterns_are_coherent(const TypedPattern *a, const TypedPattern *b) {
    if (pattern_is_literal(a) && pattern_is_literal(b))
        return pattern_literal_kind(a) == pattern_literal_kind(b);
    if (a->kind != b->kind)
        return false;
    if (a->kind == TPAT_TUPLE || a->kind == TPAT_RECORD)
        return pattern_arity(a) == pattern_arity(b);
    if (a->kind != TPAT_CONSTRUCT)
        return true;
    if (pattern_is_extension(a) || pattern_is_extension(b))
        return pattern_is_extension(a) && pattern_is_extension(b);
    const ConstructorDescription *one = a->construct.constructor;
    const ConstructorDescription *other = b->construct.constructor;
    return one->constant_count == other->constant_count && one->block_count == other->block_count;
}

uint32_t pattern_head_count(const TypedPattern *pattern) {
    if (pattern->kind == TPAT_CONSTRUCT && !pattern_is_extension(pattern))
        return pattern->construct.constructor->all.count;
    if (pattern->kind == TPAT_TUPLE || pattern->kind == TPAT_RECORD || pattern->kind == TPAT_LAZY)
        return 1;
    bool is_char = pattern_is_literal(pattern) && pattern_literal_kind(pattern) == LITERAL_CHAR;
    return is_char ? UINT8_MAX + 1 : UINT32_MAX;
}

TypedPattern *pattern_copy_head(Arena *arena, const TypedPattern *pattern, TypedPattern *filler) {
    uint32_t arity = pattern_arity(pattern);
    TypedPattern *copy = arena_copy(arena, pattern, sizeof *pattern);
    if (pattern->kind == TPAT_TUPLE || pattern->kind == TPAT_ARRAY) {
        VEC_ALLOC(arena, &copy->items, arity);
    } else if (pattern->kind == TPAT_CONSTRUCT) {
        VEC_ALLOC(arena, &copy->construct.arguments, arity);
    } else if (pattern->kind == TPAT_RECORD) {
        VEC_ALLOC(arena, &copy->fields, arity);
        for (uint32_t i = 0; i < arity; i++)
            copy->fields.items[i].label = pattern->fields.items[0].label->all.items[i];
    }
    for (uint32_t i = 0; i < arity; i++)
        *pattern_child(copy, i) = filler;
    return copy;
}
