// Walks over patterns, as written and as typed.
#include "compiler/typing/tree/pattern_parts.h"

#include <stdlib.h>

void pattern_add_features(const AstPattern *syntax, PatternFeatures *features) {
    if (!syntax)
        return;
    features->constructors |= syntax->kind == AST_PAT_CONSTRUCT || syntax->kind == AST_PAT_LIST;
    features->variants |= syntax->kind == AST_PAT_VARIANT || syntax->kind == AST_PAT_TYPE;
    features->modules |= syntax->kind == AST_PAT_UNPACK;
    switch (syntax->kind) {
    case AST_PAT_ALIAS:
        pattern_add_features(syntax->alias.pattern, features);
        return;
    case AST_PAT_TUPLE:
    case AST_PAT_LIST:
    case AST_PAT_ARRAY:
        VEC_EACH (item, &syntax->items)
            pattern_add_features(*item, features);
        return;
    case AST_PAT_CONSTRUCT:
        pattern_add_features(syntax->construct.argument, features);
        return;
    case AST_PAT_VARIANT:
        pattern_add_features(syntax->variant.argument, features);
        return;
    case AST_PAT_RECORD:
        VEC_EACH (field, &syntax->record.fields)
            pattern_add_features(field->pattern, features);
        return;
    case AST_PAT_OR:
        pattern_add_features(syntax->either.left, features);
        pattern_add_features(syntax->either.right, features);
        return;
    case AST_PAT_CONSTRAINT:
        pattern_add_features(syntax->constraint.pattern, features);
        return;
    case AST_PAT_LAZY:
    case AST_PAT_EXCEPTION:
        pattern_add_features(syntax->inner, features);
        return;
    case AST_PAT_EFFECT:
        pattern_add_features(syntax->effect.pattern, features);
        return;
    case AST_PAT_OPEN:
        pattern_add_features(syntax->open.pattern, features);
        return;
    default:
        return;
    }
}

uint32_t pattern_child_count(const TypedPattern *pattern) {
    switch (pattern->kind) {
    case TPAT_ANY:
    case TPAT_VAR:
    case TPAT_LITERAL:
    case TPAT_RANGE:
        return 0;
    case TPAT_ALIAS:
    case TPAT_LAZY:
        return 1;
    case TPAT_OR:
        return 2;
    case TPAT_TUPLE:
    case TPAT_ARRAY:
        return pattern->items.count;
    case TPAT_CONSTRUCT:
        return pattern->construct.arguments.count;
    case TPAT_VARIANT:
        return pattern->variant.argument != NULL;
    case TPAT_RECORD:
        return pattern->fields.count;
    }
    UNREACHABLE();
}

TypedPattern **pattern_child(TypedPattern *pattern, uint32_t index) {
    switch (pattern->kind) {
    case TPAT_ALIAS:
        return &pattern->alias.pattern;
    case TPAT_LAZY:
        return &pattern->lazy;
    case TPAT_OR:
        return index == 0 ? &pattern->either.left : &pattern->either.right;
    case TPAT_TUPLE:
    case TPAT_ARRAY:
        return &pattern->items.items[index];
    case TPAT_CONSTRUCT:
        return &pattern->construct.arguments.items[index];
    case TPAT_VARIANT:
        return &pattern->variant.argument;
    case TPAT_RECORD:
        return &pattern->fields.items[index].pattern;
    default:
        UNREACHABLE();
    }
}

void typed_pattern_idents(Arena *arena, const TypedPattern *pattern, IdentVec *idents) {
    uint32_t count = pattern->kind == TPAT_OR ? 1 : pattern_child_count(pattern);
    for (uint32_t i = 0; i < count; i++)
        typed_pattern_idents(arena, *pattern_child((TypedPattern *)pattern, i), idents);
    if (pattern->kind == TPAT_VAR || pattern->kind == TPAT_ALIAS)
        VEC_PUSH(arena, idents, pattern->kind == TPAT_VAR ? pattern->var : pattern->alias.ident);
}

uint32_t pattern_arity(const TypedPattern *pattern) {
    if (pattern->kind == TPAT_TUPLE || pattern->kind == TPAT_ARRAY)
        return pattern->items.count;
    if (pattern->kind == TPAT_CONSTRUCT)
        return pattern->construct.arguments.count;
    if (pattern->kind == TPAT_RECORD)
        return pattern->fields.items[0].label->all.count;
    if (pattern->kind == TPAT_VARIANT)
        return pattern->variant.argument != NULL;
    return pattern->kind == TPAT_LAZY;
}

static int compare_position(const void *position, const void *field) {
    uint32_t a = *(const uint32_t *)position,
             b = ((const TypedFieldPattern *)field)->label->position;
    return (a > b) - (a < b);
}

TypedPattern *pattern_argument(const TypedPattern *pattern, uint32_t index) {
    if (index >= pattern_arity(pattern))
        return NULL;
    if (pattern->kind == TPAT_RECORD) {
        const TypedFieldPattern *field = bsearch(
            &index, pattern->fields.items, pattern->fields.count, sizeof *field, compare_position);
        return field ? field->pattern : NULL;
    }
    TypedPattern head = *pattern;
    return *pattern_child(&head, index);
}
