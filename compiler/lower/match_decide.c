// Chooses the tests of a match.
//
// A decision tree never repeats a test, but it copies the rows that do not care about one into
// every branch, and so may grow exponentially. Copies therefore cost fuel. Where that has run out,
// the rows are split: the first part is tried, and jumps to the second when it fails.
#include "compiler/lower/expressions.h"
#include "compiler/lower/match_matrix.h"

enum { BASE_FUEL = 48, FUEL_PER_ROW = 4 };

// The rows that name a head, last first. Heads that are named by the same rows share their list,
// and so their code.
typedef struct Branch {
    uint32_t row;
    struct Branch *previous;
    struct Branch *extended; // the latest list made by adding a row to this one
    Exit *exit;
} Branch;

typedef struct {
    Head head;
    Branch *branch;
} Outcome;

// The rows, as the test of one occurrence divides them.
typedef struct {
    Rows rows;
    Occurrence *at;
    Branch no_rows;
    Map by_key;
    VEC(Outcome *) outcomes;
    VEC(uint32_t) indifferent; // the rows that do not test the occurrence
} Column;

static Core *decide(Matcher *matcher, Rows rows, Exit *fail);

static Rows slice(Rows rows, uint32_t from, uint32_t to) {
    return (Rows){rows.items + from, to - from, to - from};
}

static bool always_matches(const MatchRow *row) {
    return !row->tests && !row->arm->guard;
}

static bool is_deep_alternative(const Test *test) {
    return test && test->pattern->kind == TPAT_OR && !test->is_shallow;
}

static Core *choose_row(Matcher *matcher, Rows rows, Exit *fail) {
    Lowerer *lower = matcher->lower;
    const Arm *arm = rows.items[0].arm;
    CoreVarVec variables = arm->exit->join->params;
    uint32_t loaded = matcher->loaded.count;
    Block block = {0};
    CoreVec values;
    VEC_ALLOC(lower->arena, &values, variables.count);
    Map occurrences = row_occurrences(lower, rows.items);
    for (uint32_t i = 0; i < values.count; i++) {
        Occurrence *at = map_get(&occurrences, arm->idents.items[i]);
        values.items[i] = occurrence_read(matcher, &block, at);
        values.items[i]->type = variables.items[i]->type;
    }
    Core *code = NULL;
    if (arm->guard) {
        for (uint32_t i = 0; i < values.count; i++)
            block_bind(lower, &block, variables.items[i], values.items[i]);
        Core *guard = lower_expr(lower, arm->guard);
        Core *body = lower_expr(lower, arm->body);
        code =
            core_if(lower->program, guard, body, decide(matcher, slice(rows, 1, rows.count), fail));
    } else {
        code = exit_jump_with(lower, arm->exit, values);
    }
    occurrence_unload(matcher, loaded);
    return block_finish(lower, &block, code);
}

static Core *split(Matcher *matcher, Rows rows, uint32_t count, Exit *fail) {
    Lowerer *lower = matcher->lower;
    Exit *rest = exit_new(lower);
    CoreJoinVec joins = {0};
    Core *code = decide(matcher, slice(rows, 0, count), rest);
    if (rest->use_count > 0)
        exit_define(lower, rest, decide(matcher, slice(rows, count, rows.count), fail), &joins);
    return exit_enclose(lower, joins, code);
}

// ---- Or-patterns and lazy patterns

// Adds a row for each alternative of `test`, unless that would copy more than there is fuel for.
static bool expand_row(Matcher *matcher, MatchRow row, const Test *test, Rows *expanded) {
    Lowerer *lower = matcher->lower;
    Patterns alternatives = {0};
    pattern_alternatives(lower->scratch, test->pattern, &alternatives);
    int64_t cost = row.tests->next ? alternatives.count - 1 : 0;
    if (cost > matcher->fuel)
        return false;
    matcher->fuel -= cost;
    VEC_EACH (alternative, &alternatives)
        VEC_PUSH(lower->scratch, expanded, row_replace(lower, row, test, test->at, *alternative));
    return true;
}

// Matches the or-pattern that starts a lone row, and only then the rest of the row.
static Core *match_alternatives_first(Matcher *matcher, MatchRow row, Exit *fail) {
    Lowerer *lower = matcher->lower;
    const Test *test = row.tests;
    Arm *arm = ARENA_NEW(lower->scratch, Arm);
    arm->exit = exit_new(lower);
    typed_pattern_idents(lower->scratch, test->pattern, &arm->idents);
    row.tests = test->next;
    VEC_EACH (ident, &arm->idents) {
        CoreVar *var = emit_temporary(lower, NULL);
        VEC_PUSH(lower->arena, &arm->exit->join->params, var);
        Bound bound = {*ident, occurrence_of(lower, var), row.bound};
        row.bound = arena_copy(lower->scratch, &bound, sizeof bound);
    }
    MatchRow alternatives = row_new(lower, arm, test->at, test->pattern);
    Core *code = decide(matcher, (Rows){&alternatives, 1, 1}, fail);
    CoreJoinVec joins = {0};
    exit_define(lower, arm->exit, decide(matcher, (Rows){&row, 1, 1}, fail), &joins);
    return exit_enclose(lower, joins, code);
}

// Expands the or-patterns at `at`, of which the row at `first` has the first.
static Core *expand_column(Matcher *matcher, Rows rows, uint32_t first, const Occurrence *at,
                           Exit *fail) {
    Rows expanded = {0};
    for (uint32_t i = 0; i < rows.count; i++) {
        const Test *test = row_test_at(&rows.items[i], at);
        if (is_deep_alternative(test) && expand_row(matcher, rows.items[i], test, &expanded))
            continue;
        if (i == first)
            return rows.count == 1 ? match_alternatives_first(matcher, rows.items[0], fail)
                                   : split(matcher, rows, MAX(first, 1), fail);
        VEC_PUSH(matcher->lower->scratch, &expanded, rows.items[i]);
    }
    return decide(matcher, expanded, fail);
}

static Core *force_column(Matcher *matcher, Block *block, Rows rows, Exit *fail) {
    Lowerer *lower = matcher->lower;
    const Test *first = rows.items[0].tests;
    Core *lazy = occurrence_read(matcher, block, first->at);
    Core *forced = lower_force(lower, lazy, first->pattern->span);
    Occurrence *content = occurrence_of(lower, block_name(lower, block, forced));
    Rows next = {0};
    VEC_EACH (row, &rows) {
        const Test *test = row_test_at(row, first->at);
        VEC_PUSH(lower->scratch, &next,
                 test && test->pattern->kind == TPAT_LAZY
                     ? row_replace(lower, *row, test, content, test->pattern->lazy)
                     : *row);
    }
    return decide(matcher, next, fail);
}

// ---- Switches

static void add_head(Lowerer *lower, Column *column, uint32_t row, int64_t key,
                     const TypedPattern *pattern) {
    Outcome *outcome = map_get_int(&column->by_key, key);
    if (!outcome) {
        outcome = ARENA_NEW(lower->scratch, Outcome);
        *outcome = (Outcome){{key, pattern, NULL}, &column->no_rows};
        map_put_int(lower->scratch, &column->by_key, key, outcome);
        VEC_PUSH(lower->scratch, &column->outcomes, outcome);
    }
    Branch *branch = outcome->branch;
    if (branch->previous && branch->row == row)
        return;
    if (!branch->extended || branch->extended->row != row) {
        branch->extended = ARENA_NEW(lower->scratch, Branch);
        *branch->extended = (Branch){.row = row, .previous = branch};
    }
    outcome->branch = branch->extended;
}

static void add_heads(Lowerer *lower, Column *column, uint32_t row, const TypedPattern *pattern) {
    if (pattern->kind == TPAT_OR) {
        add_heads(lower, column, row, pattern->either.left);
        add_heads(lower, column, row, pattern->either.right);
        return;
    }
    int64_t key = 0;
    int64_t last = 0;
    pattern_keys(pattern, &key, &last);
    add_head(lower, column, row, key, pattern);
    while (key < last)
        add_head(lower, column, row, ++key, pattern);
}

static const TypedPattern *some_alternative(const TypedPattern *pattern) {
    while (pattern->kind == TPAT_OR)
        pattern = pattern->either.right;
    return pattern;
}

// How many of the rows one switch can serve, and for how much fuel.
static uint32_t switchable_count(const Matcher *matcher, Rows rows, int64_t *cost) {
    const Test *first = rows.items[0].tests;
    const TypedPattern *model = some_alternative(first->pattern);
    int64_t branches = 0;
    int64_t copied = 0;
    for (uint32_t i = 0; i < rows.count; i++) {
        const MatchRow *row = &rows.items[i];
        const Test *test = row_test_at(row, first->at);
        if (always_matches(row))
            break;
        if (test ? is_deep_alternative(test) ||
                       !patterns_share_switch(model, some_alternative(test->pattern))
                 : row->arm->guard != NULL)
            return i;
        branches += test && branches + 1 < pattern_head_count(model);
        copied += !test;
        if (branches * copied > matcher->fuel)
            return i;
        *cost = branches * copied;
    }
    return rows.count;
}

static void reverse(Rows rows) {
    for (uint32_t i = 0; i < rows.count / 2; i++) {
        MatchRow row = rows.items[i];
        rows.items[i] = rows.items[rows.count - 1 - i];
        rows.items[rows.count - 1 - i] = row;
    }
}

// The rows that remain when the head is one that the rows of `branch` name.
static Rows branch_rows(Lowerer *lower, const Column *column, const Branch *branch) {
    // Each head has fields of its own.
    Occurrence *block = occurrence_of(lower, column->at->var);
    Rows rows = {0};
    uint32_t indifferent = column->indifferent.count;
    while (branch->previous || indifferent > 0) {
        if (indifferent > 0 &&
            (!branch->previous || column->indifferent.items[indifferent - 1] > branch->row)) {
            VEC_PUSH(lower->scratch, &rows,
                     column->rows.items[column->indifferent.items[--indifferent]]);
        } else {
            const MatchRow *row = &column->rows.items[branch->row];
            VEC_PUSH(lower->scratch, &rows,
                     row_descend(lower, *row, row_test_at(row, column->at), block));
            branch = branch->previous;
        }
    }
    reverse(rows);
    return rows;
}

static void divide_rows(Lowerer *lower, Column *column) {
    for (uint32_t i = 0; i < column->rows.count; i++) {
        const MatchRow *row = &column->rows.items[i];
        const Test *test = row_test_at(row, column->at);
        if (test)
            add_heads(lower, column, i, test->pattern);
        else
            VEC_PUSH(lower->scratch, &column->indifferent, i);
        if (always_matches(row))
            return;
    }
}

static Core *switch_column(Matcher *matcher, Block *block, Rows rows, Exit *fail) {
    Lowerer *lower = matcher->lower;
    Column column = {.rows = rows, .at = rows.items[0].tests->at};
    CoreVar *subject = occurrence_load(matcher, block, column.at);
    divide_rows(lower, &column);

    Heads heads = {0};
    VEC(Branch *) branches = {0};
    VEC_EACH (outcome, &column.outcomes) {
        Branch *branch = (*outcome)->branch;
        if (!branch->exit) {
            branch->exit = exit_new(lower);
            VEC_PUSH(lower->scratch, &branches, branch);
        }
        (*outcome)->head.exit = branch->exit;
        VEC_PUSH(lower->scratch, &heads, (*outcome)->head);
    }
    Exit *otherwise = fail;
    if (heads.count == pattern_head_count(heads.items[0].pattern)) {
        otherwise = NULL;
    } else if (column.indifferent.count > 0) {
        otherwise = column.no_rows.exit = exit_new(lower);
        VEC_PUSH(lower->scratch, &branches, &column.no_rows);
    }

    Core *code = match_switch(lower, subject, heads, otherwise);
    CoreJoinVec joins = {0};
    VEC_EACH (branch, &branches)
        if ((*branch)->exit->use_count > 0)
            exit_define(lower, (*branch)->exit,
                        decide(matcher, branch_rows(lower, &column, *branch), fail), &joins);
    return exit_enclose(lower, joins, code);
}

static Core *decide(Matcher *matcher, Rows rows, Exit *fail) {
    if (rows.count == 0)
        return exit_jump(matcher->lower, fail);
    const Test *first = rows.items[0].tests;
    if (!first)
        return choose_row(matcher, rows, fail);

    bool is_lazy = first->pattern->kind == TPAT_LAZY;
    int64_t cost = 0;
    uint32_t count = is_lazy ? rows.count : switchable_count(matcher, rows, &cost);
    if (count < rows.count) {
        if (is_deep_alternative(row_test_at(&rows.items[count], first->at)))
            return expand_column(matcher, rows, count, first->at, fail);
        return split(matcher, rows, count, fail);
    }
    matcher->fuel -= cost;
    uint32_t loaded = matcher->loaded.count;
    Block block = {0};
    Core *code = is_lazy ? force_column(matcher, &block, rows, fail)
                         : switch_column(matcher, &block, rows, fail);
    occurrence_unload(matcher, loaded);
    return block_finish(matcher->lower, &block, code);
}

Core *match_rows(Lowerer *lower, Rows rows, Exit *fail) {
    Matcher matcher = {.lower = lower, .fuel = BASE_FUEL + (int64_t)FUEL_PER_ROW * rows.count};
    // A case that is a list of alternatives is as good as several cases.
    Rows expanded = {0};
    VEC_EACH (row, &rows)
        if (!is_deep_alternative(row->tests) || row->tests->next ||
            !expand_row(&matcher, *row, row->tests, &expanded))
            VEC_PUSH(lower->scratch, &expanded, *row);
    return decide(&matcher, expanded, fail);
}
