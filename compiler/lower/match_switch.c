// The code that tells the heads of one type apart.
#include "compiler/lower/expressions.h"
#include "compiler/lower/match_matrix.h"

#include <stdlib.h>

enum { MAX_LINEAR_SEARCH = 3 };

bool patterns_share_switch(const TypedPattern *a, const TypedPattern *b) {
    // Two extension constructors may be different names for one.
    return patterns_are_coherent(a, b) &&
           (!pattern_is_extension(a) ||
            a->construct.constructor->extension == b->construct.constructor->extension);
}

static int compare_heads(const void *a, const void *b) {
    int64_t left = ((const Head *)a)->key;
    int64_t right = ((const Head *)b)->key;
    return (left > right) - (left < right);
}

void heads_sort(Heads heads) {
    qsort(heads.items, heads.count, sizeof(Head), compare_heads);
}

// ---- Switches

typedef struct {
    bool on_tag;
    int64_t low, high;
    Exit *exit;
} Range;

typedef VEC(Range) Ranges;

static void add_range(Lowerer *lower, Ranges *ranges, Range range) {
    if (!range.exit || range.low > range.high)
        return;
    Range *last = ranges->count > 0 ? &VEC_LAST(ranges) : NULL;
    if (last && last->exit == range.exit && last->on_tag == range.on_tag &&
        last->high + 1 == range.low)
        last->high = range.high;
    else
        VEC_PUSH(lower->scratch, ranges, range);
}

static bool have_one_exit(Ranges ranges) {
    VEC_EACH (range, &ranges)
        if (range->exit != ranges.items[0].exit)
            return false;
    return true;
}

// With an `otherwise`, the subject is an integer.
static Core *switch_on_ranges(Lowerer *lower, Core *subject, Ranges ranges, Exit *otherwise) {
    if (!otherwise && have_one_exit(ranges))
        return exit_jump(lower, ranges.items[0].exit);
    if (otherwise && ranges.count == 1 && ranges.items[0].low == ranges.items[0].high) {
        Core *test = emit_test(lower, COND_EQ, subject, emit_int(lower, ranges.items[0].low));
        return core_if(lower->program, test, exit_jump(lower, ranges.items[0].exit),
                       exit_jump(lower, otherwise));
    }
    Core *code = core_new(lower->program, CORE_SWITCH, REP_VALUE);
    code->select.subject = subject;
    VEC_EACH (range, &ranges) {
        CoreCase one = {range->on_tag, range->low, range->high, exit_jump(lower, range->exit)};
        VEC_PUSH(lower->arena, &code->select.cases, one);
        code->select.may_be_block |= range->on_tag;
        code->select.may_be_int |= !range->on_tag;
    }
    code->select.otherwise = otherwise ? exit_jump(lower, otherwise) : NULL;
    return code;
}

Core *switch_on_ints(Lowerer *lower, Core *subject, Heads sorted, Exit *otherwise) {
    if (sorted.count == 0)
        return exit_jump(lower, otherwise);
    Ranges ranges = {0};
    VEC_EACH (head, &sorted)
        add_range(lower, &ranges, (Range){false, head->key, head->key, head->exit});
    return switch_on_ranges(lower, subject, ranges, otherwise);
}

// Parts sorted heads into constants and blocks, and takes PATTERN_BLOCK_KEY off the keys of the
// latter.
static void part_heads(Heads heads, Heads *constants, Heads *blocks) {
    uint32_t count = 0;
    while (count < heads.count && heads.items[count].key < PATTERN_BLOCK_KEY / 2)
        count++;
    *constants = (Heads){heads.items, count, count};
    *blocks = (Heads){heads.items + count, heads.count - count, heads.count - count};
    VEC_EACH (head, blocks)
        head->key -= PATTERN_BLOCK_KEY;
}

// Spelling out the tags that go to `otherwise` tells the back end that there are no others.
static void cover_tags(Lowerer *lower, Ranges *ranges, Heads heads, Range all) {
    VEC_EACH (head, &heads) {
        add_range(lower, ranges, (Range){all.on_tag, all.low, head->key - 1, all.exit});
        add_range(lower, ranges, (Range){all.on_tag, head->key, head->key, head->exit});
        all.low = head->key + 1;
    }
    add_range(lower, ranges, all);
}

static Core *switch_on_constructors(Lowerer *lower, CoreVar *subject, Heads heads,
                                    Exit *otherwise) {
    const ConstructorDescription *any = heads.items[0].pattern->construct.constructor;
    Heads constants;
    Heads blocks;
    part_heads(heads, &constants, &blocks);
    Ranges ranges = {0};
    cover_tags(lower, &ranges, constants,
               (Range){false, 0, (int64_t)any->constant_count - 1, otherwise});
    cover_tags(lower, &ranges, blocks, (Range){true, 0, (int64_t)any->block_count - 1, otherwise});
    if (any->block_count == 0 && any->constant_count == 2 && ranges.count == 2)
        return core_if(lower->program, emit_var(lower, subject),
                       exit_jump(lower, ranges.items[1].exit),
                       exit_jump(lower, ranges.items[0].exit));
    return switch_on_ranges(lower, emit_var(lower, subject), ranges, NULL);
}

static Core *switch_on_variants(Lowerer *lower, CoreVar *subject, Heads heads, Exit *otherwise) {
    Heads constants;
    Heads blocks;
    part_heads(heads, &constants, &blocks);
    Core *itself = emit_var(lower, subject);
    Core *hash = emit_field(lower, emit_var(lower, subject), 0);
    if (blocks.count == 0 && (!otherwise || core_type_is_int(subject->type)))
        return switch_on_ints(lower, itself, constants, otherwise);
    if (constants.count == 0 && !otherwise)
        return switch_on_ints(lower, hash, blocks, NULL);
    Core *is_int = emit_unary(lower, PRIM_IS_INT, REP_VALUE, emit_var(lower, subject));
    Core *if_int = switch_on_ints(lower, itself, constants, otherwise);
    return core_if(lower->program, is_int, if_int, switch_on_ints(lower, hash, blocks, otherwise));
}

// Field 0 of a constructor without arguments is its name, which equals no slot.
static Core *test_extension(Lowerer *lower, CoreVar *subject, const Head *head, Exit *otherwise) {
    const TypedPattern *pattern = head->pattern;
    const ConstructorDescription *constructor = pattern->construct.constructor;
    Core *actual = emit_var(lower, subject);
    if (constructor->arguments.count > 0)
        actual = emit_field(lower, actual, 0);
    Core *slot = lower_extension_slot(lower, pattern->env, constructor->extension, pattern->span);
    return core_if(lower->program, emit_test(lower, COND_EQ, actual, slot),
                   exit_jump(lower, head->exit), exit_jump(lower, otherwise));
}

static Core *compare_to(Lowerer *lower, CoreCondition condition, CoreVar *subject,
                        const Head *head) {
    Core *number = lower_raw_literal(lower, head->pattern->literal, head->pattern->span);
    return emit_test(lower, condition, emit_unbox(lower, number->rep, emit_var(lower, subject)),
                     number);
}

static Core *search_numbers(Lowerer *lower, CoreVar *subject, const Head *heads, uint32_t count,
                            Exit *otherwise) {
    if (count == 0)
        return exit_jump(lower, otherwise);
    if (count <= MAX_LINEAR_SEARCH) {
        Core *test = compare_to(lower, COND_EQ, subject, heads);
        return core_if(lower->program, test, exit_jump(lower, heads->exit),
                       search_numbers(lower, subject, heads + 1, count - 1, otherwise));
    }
    uint32_t half = count / 2;
    Core *test = compare_to(lower, COND_LT, subject, heads + half);
    Core *below = search_numbers(lower, subject, heads, half, otherwise);
    return core_if(lower->program, test, below,
                   search_numbers(lower, subject, heads + half, count - half, otherwise));
}

static Core *switch_on_literals(Lowerer *lower, CoreVar *subject, Heads heads, Exit *otherwise) {
    LiteralKind kind = pattern_literal_kind(heads.items[0].pattern);
    if (kind == LITERAL_STRING)
        return match_strings(lower, subject, heads, otherwise);
    if (kind != LITERAL_INT && kind != LITERAL_CHAR)
        return search_numbers(lower, subject, heads.items, heads.count, otherwise);
    if (kind == LITERAL_INT) {
        // The target's integers may be narrower.
        VEC_EACH (head, &heads)
            head->key =
                lower_raw_literal(lower, head->pattern->literal, head->pattern->span)->integer;
        heads_sort(heads);
    }
    return switch_on_ints(lower, emit_var(lower, subject), heads, otherwise);
}

Core *match_switch(Lowerer *lower, CoreVar *subject, Heads heads, Exit *otherwise) {
    heads_sort(heads);
    const TypedPattern *model = heads.items[0].pattern;
    if (pattern_is_literal(model))
        return switch_on_literals(lower, subject, heads, otherwise);
    if (model->kind == TPAT_VARIANT)
        return switch_on_variants(lower, subject, heads, otherwise);
    if (model->kind == TPAT_ARRAY) {
        Core *length =
            emit_array_length(lower, emit_var(lower, subject), lower_element_type(subject->type));
        return switch_on_ints(lower, length, heads, otherwise);
    }
    if (pattern_is_extension(model))
        return test_extension(lower, subject, heads.items, otherwise);
    return switch_on_constructors(lower, subject, heads, otherwise);
}
