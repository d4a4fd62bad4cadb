#include "compiler/typing/tree/pattern_walk.h"

#include "compiler/typing/tree/pattern_parts.h"

void pattern_each_part(const TypedPattern *pattern, PatternVisitor *visit, void *context) {
    for (uint32_t i = 0; i < pattern_child_count(pattern); i++)
        visit(context, *pattern_child((TypedPattern *)pattern, i));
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
