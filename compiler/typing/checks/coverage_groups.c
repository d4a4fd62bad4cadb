#include "compiler/typing/checks/coverage_groups.h"

#include "common/base/map.h"
#include "compiler/typing/checks/coverage_heads.h"

enum { FEW_PATTERNS = 32 };

// NULL unless the pattern matches just one head.
static const TypedPattern *single_head(const TypedPattern *pattern) {
    while (pattern && pattern->kind == TPAT_ALIAS)
        pattern = pattern->alias.pattern;
    bool is_single = pattern && pattern->kind > TPAT_VAR && pattern->kind != TPAT_OR &&
                     pattern->kind != TPAT_RANGE;
    return is_single ? pattern : NULL;
}

static PatternGroups group_by_head(Arena *arena, Patterns patterns) {
    PatternGroups groups = {ARENA_ARRAY(arena, uint32_t, patterns.count)};
    Map known = {0}; // from a key to the group of its first pattern
    for (uint32_t i = 0; i < patterns.count; i++) {
        const TypedPattern *head = single_head(patterns.items[i]);
        if (!head)
            continue;
        int64_t key, last;
        pattern_keys(head, &key, &last);
        const uint32_t *group = map_get_int(&known, (uint64_t)key);
        groups.of[i] = group ? *group : ++groups.count;
        map_put_int(arena, &known, (uint64_t)key, &groups.of[i]);
    }
    return groups;
}

// Groups by the heads, or by the place under a common head that tells the most apart.
PatternGroups pattern_groups(Arena *arena, Patterns patterns) {
    if (patterns.count < FEW_PATTERNS)
        return (PatternGroups){ARENA_ARRAY(arena, uint32_t, patterns.count)};
    PatternGroups by_head = group_by_head(arena, patterns), best = by_head;
    uint32_t middle = patterns.count / 2;
    const TypedPattern *typical = single_head(patterns.items[middle]);
    for (uint32_t index = 0; typical && index < pattern_arity(typical); index++) {
        if (best.count >= middle)
            break;
        Patterns column;
        VEC_ALLOC(arena, &column, patterns.count);
        for (uint32_t i = 0; i < patterns.count; i++)
            if (by_head.of[i] == by_head.of[middle])
                column.items[i] = pattern_argument(single_head(patterns.items[i]), index);
        PatternGroups below = pattern_groups(arena, column);
        best = below.count > best.count ? below : best;
    }
    return best;
}
