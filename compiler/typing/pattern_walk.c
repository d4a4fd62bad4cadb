#include "compiler/typing/pattern_walk.h"

void pattern_each_part(const TypedPattern *pattern, PatternVisitor *visit, void *context) {
    switch (pattern->kind) {
    case TPAT_ANY:
    case TPAT_VAR:
    case TPAT_LITERAL:
    case TPAT_RANGE:
        return;
    case TPAT_ALIAS:
        visit(context, pattern->alias.pattern);
        return;
    case TPAT_TUPLE:
    case TPAT_ARRAY:
        VEC_EACH (item, &pattern->items)
            visit(context, *item);
        return;
    case TPAT_CONSTRUCT:
        VEC_EACH (argument, &pattern->construct.arguments)
            visit(context, *argument);
        return;
    case TPAT_VARIANT:
        if (pattern->variant.argument)
            visit(context, pattern->variant.argument);
        return;
    case TPAT_RECORD:
        VEC_EACH (field, &pattern->fields)
            visit(context, field->pattern);
        return;
    case TPAT_LAZY:
        visit(context, pattern->lazy);
        return;
    case TPAT_OR:
        visit(context, pattern->either.left);
        visit(context, pattern->either.right);
        return;
    }
}

typedef struct {
    bool (*holds)(const TypedPattern *);
    bool found;
} Search;

static void search_part(void *context, const TypedPattern *part) {
    Search *search = context;
    search->found = search->found || search->holds(part);
    if (!search->found)
        pattern_each_part(part, search_part, search);
}

bool pattern_contains(const TypedPattern *pattern, bool (*holds)(const TypedPattern *)) {
    Search search = {holds, false};
    search_part(&search, pattern);
    return search.found;
}

void pattern_alternatives(Arena *arena, const TypedPattern *pattern, Patterns *alternatives) {
    if (pattern->kind != TPAT_OR) {
        VEC_PUSH(arena, alternatives, pattern);
        return;
    }
    pattern_alternatives(arena, pattern->either.left, alternatives);
    pattern_alternatives(arena, pattern->either.right, alternatives);
}
