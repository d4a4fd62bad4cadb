#include "compiler/typing/checks/coverage_search.h"

#include "compiler/typing/checks/coverage_heads.h"
#include "compiler/typing/env/knots.h"
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/tree/pattern_parts.h"
#include "compiler/typing/types/rows.h"

// The problem is NP-complete. This many rows are looked at before a match is taken to be partial.
enum { SEARCH_BUDGET = 5000000 };

// A row, from some column on. A row of wildcards may be cut short.
typedef struct Cell {
    const TypedPattern *pattern; // NULL for a wildcard
    const struct Cell *next;
} Cell;

typedef VEC(const Cell *) Matrix;

// The query, from some column on, and where the example's pattern for that column goes.
typedef struct Query {
    const TypedPattern *pattern;
    TypedPattern **slot;
    const struct Query *next;
} Query;

// The rows whose first column has a given head.
typedef struct {
    int64_t key;
    const TypedPattern *head;
    Matrix rows; // without the head, with its arguments
} Group;

typedef struct {
    Map by_key;
    VEC(Group *) groups;
    Matrix wild; // the other rows, without the first column
    bool is_incoherent;
} Column;

typedef struct {
    PatternSearch *search;
    Arena *arena;
    bool is_typed;
    int fuel;
    int64_t budget;
    TypedPattern *any, *example;
} Finder;

static bool find(Finder *finder, Matrix rows, const Query *query);

static const TypedPattern *strip(const TypedPattern *pattern) {
    while (pattern && pattern->kind == TPAT_ALIAS)
        pattern = pattern->alias.pattern;
    return !pattern || pattern->kind == TPAT_ANY || pattern->kind == TPAT_VAR ? NULL : pattern;
}

static const Cell *cons(Finder *finder, const TypedPattern *pattern, const Cell *next) {
    Cell cell = {strip(pattern), next};
    return cell.pattern || next ? arena_copy(finder->arena, &cell, sizeof cell) : NULL;
}

// Puts the arguments of `pattern`, or wildcards, before a row.
static const Cell *unfold(Finder *finder, const TypedPattern *pattern, uint32_t arity,
                          const Cell *row) {
    while (arity-- > 0)
        row = cons(finder, pattern ? pattern_argument(pattern, arity) : NULL, row);
    return row;
}

static void add_row(Finder *finder, Column *column, const TypedPattern *pattern, const Cell *rest) {
    pattern = strip(pattern);
    if (!pattern) {
        VEC_PUSH(finder->arena, &column->wild, rest);
        return;
    }
    if (pattern->kind == TPAT_OR) {
        add_row(finder, column, pattern->either.left, rest);
        add_row(finder, column, pattern->either.right, rest);
        return;
    }
    if (column->groups.count > 0 && !patterns_are_coherent(column->groups.items[0]->head, pattern))
        column->is_incoherent = true;
    int64_t first = 0;
    int64_t last = 0;
    pattern_keys(pattern, &first, &last);
    for (int64_t i = 0; i <= last - first; i++) {
        Group *group = map_get_int(&column->by_key, first + i);
        if (!group) {
            group = arena_copy(finder->arena, &(Group){.key = first + i, .head = pattern},
                               sizeof(Group));
            map_put_int(finder->arena, &column->by_key, group->key, group);
            VEC_PUSH(finder->arena, &column->groups, group);
        }
        // Alternatives that come to the same row would double the work at each column.
        const Cell *row = unfold(finder, pattern, pattern_arity(group->head), rest);
        if (group->rows.count == 0 || VEC_LAST(&group->rows) != row)
            VEC_PUSH(finder->arena, &group->rows, row);
    }
}

static TypedPattern *new_pattern(Finder *finder, TypedPattern pattern) {
    return arena_copy(finder->arena, &pattern, sizeof pattern);
}

static TypedPattern *new_literal(Finder *finder, Literal literal) {
    return new_pattern(finder, (TypedPattern){.kind = TPAT_LITERAL, .literal = literal});
}

// Searches among the values that have the head `key`. `asked` is the query's pattern, if it has
// one.
static bool find_under(Finder *finder, const Column *column, int64_t key, const TypedPattern *head,
                       const TypedPattern *asked, const Query *query) {
    const Group *group = map_get_int(&column->by_key, key);
    uint32_t arity = pattern_arity(head);
    Matrix rows = {0};
    if (group)
        VEC_EACH (row, &group->rows)
            VEC_PUSH(finder->arena, &rows, *row);
    VEC_EACH (row, &column->wild)
        VEC_PUSH(finder->arena, &rows, unfold(finder, NULL, arity, *row));

    TypedPattern *copy = head->kind == TPAT_RANGE
                             ? new_literal(finder, (Literal){.kind = LITERAL_CHAR, .integer = key})
                             : pattern_copy_head(finder->arena, head, finder->any);
    *query->slot = copy;
    const Query *next = query->next;
    for (uint32_t i = arity; i-- > 0;) {
        Query part = {asked ? pattern_argument(asked, i) : NULL, pattern_child(copy, i), next};
        next = arena_copy(finder->arena, &part, sizeof part);
    }
    return find(finder, rows, next);
}

// ---- Heads that no row names

static bool has_head(const Column *column, const TypedPattern *pattern) {
    int64_t key = 0;
    pattern_keys(pattern, &key, &key);
    return map_get_int(&column->by_key, key) != NULL;
}

static void add_if_missing(Finder *finder, const Column *column, TypedPattern head,
                           Patterns *missing) {
    if (!has_head(column, &head))
        VEC_PUSH(finder->arena, missing, pattern_copy_head(finder->arena, &head, finder->any));
}

static void add_missing_tags(Finder *finder, const Column *column, const TypedPattern *model,
                             Patterns *missing) {
    Typer *typer = finder->search->typer;
    Type *type = type_expand_head_private(typer, model->env, model->type);
    Row row = type->kind == TYPE_VARIANT ? row_of(typer, type) : (Row){0};
    VEC_EACH (tag, &row.tags) {
        if (tag->field->kind == TAG_ABSENT)
            continue;
        bool is_constant =
            tag->field->kind == TAG_PRESENT ? tag->field->types.count == 0 : tag->field->constant;
        TypedPattern head = {.kind = TPAT_VARIANT,
                             .variant = {tag->name, is_constant ? NULL : finder->any}};
        add_if_missing(finder, column, head, missing);
    }
    if (!row.closed && missing->count == 0)
        VEC_PUSH(finder->arena, missing,
                 new_pattern(finder, (TypedPattern){.kind = TPAT_VAR, .type = type}));
}

// The `n`th candidate for an example among infinitely many heads, or among the characters.
static TypedPattern nth_head(Finder *finder, const TypedPattern *model, uint32_t n) {
    if (model->kind == TPAT_ARRAY)
        return (TypedPattern){.kind = TPAT_ARRAY, .items = {.count = n}};
    Literal literal = {.kind = pattern_literal_kind(model), .integer = n};
    if (literal.kind == LITERAL_CHAR) {
        static const char readable[] =
            "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
        uint32_t count = sizeof readable - 1;
        literal.integer = (uint8_t)(n < count ? (uint32_t)readable[n] : ' ' + n - count);
    } else if (literal.kind == LITERAL_FLOAT) {
        literal.real = n;
    } else if (literal.kind == LITERAL_STRING) {
        char *stars = memset(arena_alloc(finder->arena, n + 1), '*', n);
        literal.string = name_intern(finder->search->typer->names, stars, n);
    }
    return (TypedPattern){.kind = TPAT_LITERAL, .literal = literal};
}

// A pattern for the heads that the column lacks, or for one of them; NULL if it has them all.
static TypedPattern *missing_heads(Finder *finder, const Column *column) {
    if (column->groups.count == 0)
        return finder->any;
    const TypedPattern *model = column->groups.items[0]->head;
    if (column->groups.count >= pattern_head_count(model))
        return NULL;
    if (pattern_is_extension(model))
        return new_pattern(finder, (TypedPattern){.kind = TPAT_VAR});
    if (!finder->is_typed && model->kind != TPAT_VARIANT)
        return finder->any;
    Patterns missing = {0};
    if (model->kind == TPAT_VARIANT) {
        add_missing_tags(finder, column, model, &missing);
    } else if (model->kind == TPAT_CONSTRUCT) {
        VEC_EACH (constructor, &model->construct.constructor->all) {
            TypedPattern head = {
                .kind = TPAT_CONSTRUCT,
                .construct = {*constructor, {.count = (*constructor)->arguments.count}}};
            add_if_missing(finder, column, head, &missing);
        }
    } else {
        for (uint32_t n = 0; missing.count == 0; n++)
            add_if_missing(finder, column, nth_head(finder, model, n), &missing);
    }
    TypedPattern *all = NULL;
    VEC_EACH (head, &missing) {
        TypedPattern *one = new_pattern(finder, **head);
        all =
            all ? new_pattern(finder, (TypedPattern){.kind = TPAT_OR, .either = {all, one}}) : one;
    }
    return all;
}

// ---- The search

static bool find_asked(Finder *finder, const Column *column, const TypedPattern *asked,
                       const Query *query) {
    asked = strip(asked);
    if (asked && asked->kind == TPAT_OR)
        return find_asked(finder, column, asked->either.left, query) ||
               find_asked(finder, column, asked->either.right, query);
    if (asked) {
        int64_t first = 0;
        int64_t last = 0;
        pattern_keys(asked, &first, &last);
        for (int64_t i = 0; i <= last - first; i++)
            if (find_under(finder, column, first + i, asked, asked, query))
                return true;
        return false;
    }
    // Types apart, whatever escapes the rows under a head that they name also does under another.
    TypedPattern *missing = missing_heads(finder, column);
    if (!missing || finder->is_typed)
        VEC_EACH (group, &column->groups)
            if (find_under(finder, column, (*group)->key, (*group)->head, NULL, query))
                return true;
    *query->slot = missing;
    return missing && find(finder, column->wild, query->next);
}

bool pattern_is_generalized(const TypedPattern *pattern) {
    return pattern->kind == TPAT_CONSTRUCT && pattern->construct.constructor->is_generalized;
}

// No row is left: the example is whole, and counts if it has a type.
static bool accept(Finder *finder, const Query *query) {
    if (!finder->is_typed)
        return true;
    for (; query; query = query->next)
        *query->slot = query->pattern ? new_pattern(finder, *query->pattern) : finder->any;
    PatternSearch *search = finder->search;
    TypedPattern *witness = search->typer->knots->find_witness(search->typer, search->subject,
                                                               finder->example, finder->fuel);
    if (witness && pattern_contains(finder->example, pattern_is_generalized))
        finder->example = witness;
    return witness != NULL;
}

static bool find(Finder *finder, Matrix rows, const Query *query) {
    if (rows.count == 0)
        return accept(finder, query);
    VEC_EACH (row, &rows)
        if (!*row)
            return false;
    finder->budget -= rows.count;
    if (finder->budget < 0) {
        finder->search->gave_up = true;
        return true;
    }
    Column column = {0};
    VEC_EACH (row, &rows)
        add_row(finder, &column, (*row)->pattern, (*row)->next);
    return !column.is_incoherent && find_asked(finder, &column, query->pattern, query);
}

static bool run(Finder *finder, Patterns patterns, const TypedPattern *asked) {
    finder->search->gave_up = false;
    finder->budget = SEARCH_BUDGET;
    finder->any = new_pattern(finder, (TypedPattern){.kind = TPAT_ANY});
    Matrix rows = {0};
    VEC_EACH (pattern, &patterns)
        VEC_PUSH(finder->arena, &rows, cons(finder, *pattern, NULL));
    return find(finder, rows, &(Query){asked, &finder->example, NULL});
}

bool pattern_is_useful(PatternSearch *search, Patterns rows, const TypedPattern *query) {
    Arena arena = {0};
    bool is_useful = run(&(Finder){.search = search, .arena = &arena}, rows, query);
    arena_free(&arena);
    return is_useful;
}

const TypedPattern *pattern_find_example(PatternSearch *search, Patterns rows,
                                         const TypedPattern *query, int fuel) {
    if (!pattern_is_useful(search, rows, query))
        return NULL;
    Finder finder = {.search = search, .arena = &search->arena, .is_typed = true, .fuel = fuel};
    if (!run(&finder, rows, query))
        return NULL;
    return search->gave_up ? finder.any : finder.example;
}
