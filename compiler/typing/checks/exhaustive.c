#include "compiler/typing/checks/exhaustive.h"

#include "compiler/typing/checks/coverage_groups.h"
#include "compiler/typing/checks/coverage_heads.h"
#include "compiler/typing/checks/coverage_search.h"
#include "compiler/typing/tree/pattern_parts.h"
#include "compiler/typing/tree/pattern_print.h"

enum {
    SPLITTING_FUEL = 5,
    MAX_CHECKED_ALTERNATIVES = 300, // each is checked against all those before it
};

// Whether some value may match both. It errs on the side of yes.
static bool may_overlap(const TypedPattern *a, const TypedPattern *b) {
    if (!a || !b || a->kind <= TPAT_VAR || b->kind <= TPAT_VAR)
        return true;
    if (a->kind == TPAT_ALIAS)
        return may_overlap(a->alias.pattern, b);
    if (a->kind == TPAT_OR)
        return may_overlap(a->either.right, b) || may_overlap(a->either.left, b);
    if (b->kind == TPAT_ALIAS || b->kind == TPAT_OR)
        return may_overlap(b, a);
    int64_t first[2];
    int64_t last[2];
    pattern_keys(a, &first[0], &last[0]);
    pattern_keys(b, &first[1], &last[1]);
    if (last[0] < first[1] || last[1] < first[0])
        return false;
    for (uint32_t i = 0, arity = pattern_arity(a); i < arity; i++)
        if (!may_overlap(pattern_argument(a, i), pattern_argument(b, i)))
            return false;
    return true;
}

// ---- Missing cases

static bool is_other_extension(const TypedPattern *pattern) {
    return pattern->kind == TPAT_VAR && !pattern->var && !pattern->type;
}

// See map_cases, in compiler/ppx.
static bool stands_for_no_case(TypedCaseVec cases) {
    const TypedCase *only = cases.count == 1 ? &cases.items[0] : NULL;
    return only && only->guard && only->pattern && span_is_none(only->pattern->span);
}

static void warn_partial(PatternSearch *search, TypedCaseVec cases, const TypedPattern *example,
                         Span span) {
    if (stands_for_no_case(cases))
        return;
    bool all_guarded = true;
    bool may_be_guarded = false;
    VEC_EACH (one, &cases) {
        all_guarded &= !one->pattern || one->guard;
        may_be_guarded |= one->pattern && one->guard && may_overlap(one->pattern, example);
    }
    Buffer text = {0};
    if (all_guarded) {
        buffer_add_text(&text, "\nAll clauses in this pattern-matching are guarded.");
    } else if (!search->gave_up) {
        buffer_add_text(&text, "\nHere is an example of a case that is not matched:\n");
        pattern_print(&text, example);
        if (may_be_guarded)
            buffer_add_text(&text, "\n(However, some guarded clause may match this value.)");
        if (pattern_contains(example, is_other_extension))
            buffer_add_text(&text, "\nAn extensible type may gain constructors (*extension* above):"
                                   " only a wildcard matches them all.");
    }
    diagnostics_warn(search->typer->diagnostics, span, WARNING_PARTIAL_MATCH,
                     "this pattern-matching is not exhaustive.%s", buffer_text(&text));
    buffer_free(&text);
}

bool exhaustive_check(Typer *typer, MatchSubject subject, TypedCaseVec cases, Span span) {
    uint32_t value_cases = 0;
    VEC_EACH (one, &cases) {
        if (one->pattern && !one->guard && one->pattern->kind <= TPAT_VAR)
            return false;
        value_cases += one->pattern != NULL;
    }
    PatternSearch search = {.typer = typer, .subject = subject};
    Patterns rows = {0};
    VEC_EACH (one, &cases)
        if (one->pattern && !one->guard)
            VEC_PUSH(&search.arena, &rows, one->pattern);
    const TypedPattern *example =
        pattern_find_example(&search, rows, NULL, value_cases == 1 ? SPLITTING_FUEL : 0);
    if (example)
        warn_partial(&search, cases, example, span);
    arena_free(&search.arena);
    return example != NULL;
}

bool exhaustive_check_pattern(Typer *typer, MatchSubject subject, TypedPattern *pattern,
                              Span span) {
    return exhaustive_check(typer, subject, (TypedCaseVec){&(TypedCase){.pattern = pattern}, 1, 1},
                            span);
}

// ---- Unused cases

// `pattern`, with `alternative` for the or-pattern `either` in it; NULL if that is not in it.
static TypedPattern *choose(Arena *arena, const TypedPattern *pattern, const TypedPattern *either,
                            TypedPattern *alternative) {
    if (pattern == either)
        return alternative;
    if (pattern->kind == TPAT_ALIAS)
        return choose(arena, pattern->alias.pattern, either, alternative);
    uint32_t arity = pattern_arity(pattern);
    for (uint32_t i = 0; i < arity; i++) {
        const TypedPattern *argument = pattern_argument(pattern, i);
        TypedPattern *chosen = argument ? choose(arena, argument, either, alternative) : NULL;
        if (!chosen)
            continue;
        TypedPattern *copy = pattern_copy_head(arena, pattern, NULL);
        for (uint32_t j = 0; j < arity; j++)
            *pattern_child(copy, j) = j == i ? chosen : pattern_argument(pattern, j);
        return copy;
    }
    return NULL;
}

typedef struct {
    PatternSearch *search;
    Patterns *rows;            // what comes before
    const TypedPattern *whole; // the case, with the alternatives chosen so far
} AlternativeCheck;

static void check_alternatives(void *context, const TypedPattern *part) {
    const AlternativeCheck *check = context;
    if (part->kind != TPAT_OR) {
        pattern_each_part(part, check_alternatives, context);
        return;
    }
    PatternSearch *search = check->search;
    Patterns alternatives = {0};
    pattern_alternatives(&search->arena, part, &alternatives);
    if (alternatives.count > MAX_CHECKED_ALTERNATIVES)
        return;
    // A side that is unused as a whole gets one warning.
    TypedPatternVec sides = {(TypedPattern *[]){part->either.left, part->either.right}, 2, 2};
    uint32_t row_count = check->rows->count;
    VEC_EACH (alternative, &sides) {
        Span span = (*alternative)->span;
        const TypedPattern *chosen = choose(&search->arena, check->whole, part, *alternative);
        // The alternatives of `#t` are not written, and have the span of the whole.
        if (span.start == part->span.start && span.end == part->span.end)
            break;
        if (pattern_is_useful(search, *check->rows, chosen))
            check_alternatives(&(AlternativeCheck){search, check->rows, chosen}, *alternative);
        else
            diagnostics_warn(search->typer->diagnostics, span, WARNING_REDUNDANT_SUBPAT,
                             "this sub-pattern is unused.");
        VEC_PUSH(&search->arena, check->rows, chosen);
    }
    check->rows->count = row_count;
}

static void check_refutation(PatternSearch *search, Patterns rows, const TypedPattern *pattern) {
    const TypedPattern *example = pattern_find_example(search, rows, pattern, SPLITTING_FUEL);
    if (!example)
        return;
    Buffer text = {0};
    pattern_print(&text, example);
    const char *shown = buffer_finish(&text, search->typer->arena);
    arena_free(&search->arena);
    diagnostics_error(search->typer->diagnostics, pattern->span,
                      "This match case could not be refuted.\n"
                      "Here is an example of a value that would reach it: %s",
                      shown);
}

static void check_case(PatternSearch *search, Patterns *rows, const TypedPattern *pattern,
                       bool has_equations) {
    Diagnostics *diagnostics = search->typer->diagnostics;
    if (!pattern_is_useful(search, *rows, pattern))
        diagnostics_warn(diagnostics, pattern->span, WARNING_REDUNDANT_CASE,
                         "this match case is unused.");
    else if (has_equations &&
             diagnostics_wants(diagnostics, pattern->span, WARNING_UNREACHABLE_CASE) &&
             !pattern_find_example(search, *rows, pattern, SPLITTING_FUEL))
        diagnostics_warn(diagnostics, pattern->span, WARNING_UNREACHABLE_CASE,
                         "this match case is unreachable.\n"
                         "Consider replacing it with a refutation case '<pat> -> .'");
    else if (diagnostics_wants(diagnostics, pattern->span, WARNING_REDUNDANT_SUBPAT))
        check_alternatives(&(AlternativeCheck){search, rows, pattern}, pattern);
}

typedef VEC(uint32_t) CaseNumbers;

// The cases that have no guard, by their groups.
typedef struct {
    Patterns patterns;
    PatternGroups groups;
    CaseNumbers *members, all;
} CaseIndex;

static CaseIndex index_cases(Arena *arena, TypedCaseVec cases) {
    CaseIndex index = {0};
    VEC_EACH (one, &cases)
        VEC_PUSH(arena, &index.patterns, one->pattern);
    index.groups = pattern_groups(arena, index.patterns);
    index.members = ARENA_ARRAY(arena, CaseNumbers, index.groups.count + 1);
    for (uint32_t i = 0; i < cases.count; i++) {
        if (cases.items[i].pattern && !cases.items[i].guard) {
            VEC_PUSH(arena, &index.members[index.groups.of[i]], i);
            VEC_PUSH(arena, &index.all, i);
        }
    }
    return index;
}

// Adds those among `others` that come before the case and may overlap it.
static void add_rivals(Arena *arena, Patterns *rows, const CaseIndex *index, CaseNumbers others,
                       uint32_t number) {
    for (uint32_t i = 0; i < others.count && others.items[i] < number; i++) {
        const TypedPattern *before = index->patterns.items[others.items[i]];
        if (may_overlap(before, index->patterns.items[number]))
            VEC_PUSH(arena, rows, before);
    }
}

void exhaustive_check_unused(Typer *typer, MatchSubject subject, TypedCaseVec cases) {
    PatternSearch search = {.typer = typer, .subject = subject};
    Patterns rows = {0};
    CaseIndex index = index_cases(&search.arena, cases);
    bool has_equations = false;
    for (uint32_t i = 0; i < cases.count; i++) {
        const TypedPattern *pattern = cases.items[i].pattern;
        if (!pattern)
            continue;
        const TypedExpr *body = cases.items[i].body;
        bool refutes = body && body->kind == TEXP_UNREACHABLE;
        if (!refutes &&
            !diagnostics_wants(typer->diagnostics, pattern->span, WARNING_REDUNDANT_CASE))
            continue;
        rows.count = 0;
        uint32_t group = index.groups.of[i];
        add_rivals(&search.arena, &rows, &index, group ? index.members[group] : index.all, i);
        if (group)
            add_rivals(&search.arena, &rows, &index, index.members[0], i);
        if (refutes)
            check_refutation(&search, rows, pattern);
        else
            check_case(&search, &rows, pattern, has_equations);
        has_equations |= pattern_contains(pattern, pattern_is_generalized);
    }
    arena_free(&search.arena);
}
