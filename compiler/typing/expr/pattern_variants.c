// Patterns of polymorphic variants. A tag in a pattern is at first merely allowed, in an open row.
// Once all the cases are typed, a row is closed if the cases would not be exhaustive otherwise.
#include "compiler/typing/expr/pattern.h"
#include "compiler/typing/types/rows.h"
#include "compiler/typing/types/trail.h"

static TypedPattern *tag_pattern(PatternScope *scope, Span span, Name tag, Type *type) {
    TypedPattern *pattern = pattern_new(scope, TPAT_VARIANT, span, type);
    pattern->variant.tag = tag;
    scope->has_variant = true;
    return pattern;
}

TypedPattern *infer_variant_pattern(PatternScope *scope, const AstPattern *syntax, Type *expected) {
    Typer *typer = scope->typer;
    const AstPattern *argument = syntax->variant.argument;
    TypeVec holes = generic_holes(typer, argument != NULL);
    Row row = {.more = type_new(typer, TYPE_VAR, LEVEL_GENERIC)};
    VEC_PUSH(typer->arena, &row.tags,
             (RowTag){syntax->variant.tag, tag_new_either(typer, !argument, holes, true)});
    expected = type_instance_at(typer, expected, LEVEL_GENERIC);
    pattern_unify(scope, syntax->span, type_made_generic(type_new_variant(typer, row)), expected);
    TypedPattern *pattern =
        tag_pattern(scope, syntax->span, syntax->variant.tag, type_instance(typer, expected));
    if (argument)
        pattern->variant.argument = infer_pattern(scope, argument, holes.items[0]);
    return pattern;
}

// The present tags of the variant type at `name`, as a row for a pattern.
static Row row_of_named_type(PatternScope *scope, AstPath name) {
    Typer *typer = scope->typer;
    FoundType found = env_lookup_type(typer, scope->env, name);
    TypeAlias *alias = ARENA_NEW(typer->arena, TypeAlias);
    alias->path = found.path;
    TypeCopier copier = copier_start(typer);
    alias->arguments = copier_instances(&copier, found.type->params);
    Type *type =
        type_expand_head(typer, scope->env, type_new_constr(typer, found.path, alias->arguments));
    Row named = type->kind == TYPE_VARIANT ? row_of(typer, type) : (Row){0};
    Row row = {.more = type_new_var(typer), .alias = alias};
    VEC_EACH (tag, &named.tags)
        if (tag->field->kind == TAG_PRESENT)
            VEC_PUSH(typer->arena, &row.tags,
                     (RowTag){tag->name, tag_new_either(typer, tag->field->constant,
                                                        tag->field->types, true)});
    if (row.tags.count == 0 || !row_is_static(&named))
        REJECT(typer, name.span, "The type %s is not a polymorphic variant type",
               path_text(typer, found.path));
    return row;
}

TypedPattern *infer_tags_pattern(PatternScope *scope, const AstPattern *syntax, Type *expected) {
    Typer *typer = scope->typer;
    Row row = row_of_named_type(scope, syntax->path);
    Type *type = type_new_variant(typer, row);
    pattern_unify(scope, syntax->span, type, type_instance(typer, expected));
    TypedPattern *whole = NULL;
    VEC_EACH (tag, &row.tags) {
        TypedPattern *side = tag_pattern(scope, syntax->span, tag->name, type);
        if (!tag->field->constant)
            side->variant.argument =
                pattern_new(scope, TPAT_ANY, syntax->span, tag_argument(tag->field));
        TypedPattern *both = whole ? pattern_new(scope, TPAT_OR, syntax->span, type) : side;
        if (whole) {
            both->either.left = whole;
            both->either.right = side;
        }
        whole = both;
    }
    return whole;
}

// ---- Closing rows: a walk over the matrix of the cases, a column at a time

typedef struct Cell {
    TypedPattern *pattern; // NULL is a wildcard
    const struct Cell *next;
    bool has_variant, has_test; // here or further on
} Cell;

typedef struct {
    const Cell *cells;
    bool conditional; // an earlier column may fail, so the line makes nothing exhaustive
} Line;

typedef VEC(Line) Matrix;

// The lines that start with one constructor.
typedef struct {
    TypedPattern *head;
    Matrix lines;
} Group;

typedef struct {
    VEC(Group *) groups;
    Map by_key;
    Matrix wild;          // the rest of the lines that start with a wildcard
    bool characters[256]; // those that some line matches
} Split;

typedef struct {
    Typer *typer;
    const Env *env;
} Closer;

static bool has_variant(TypedPattern *pattern) {
    for (uint32_t i = pattern_child_count(pattern); pattern->kind != TPAT_VARIANT && i-- > 0;)
        if (has_variant(*pattern_child(pattern, i)))
            return true;
    return pattern->kind == TPAT_VARIANT;
}

static const Cell *cell_new(const Closer *closer, TypedPattern *pattern, const Cell *next) {
    while (pattern && pattern->kind == TPAT_ALIAS)
        pattern = pattern->alias.pattern;
    if (pattern && (pattern->kind == TPAT_ANY || pattern->kind == TPAT_VAR))
        pattern = NULL;
    Cell cell = {pattern, next, (next && next->has_variant) || (pattern && has_variant(pattern)),
                 pattern || (next && next->has_test)};
    return arena_copy(closer->typer->arena, &cell, sizeof cell);
}

static uint64_t head_key(const TypedPattern *head) {
    switch (head->kind) {
    case TPAT_CONSTRUCT:
        return head->construct.constructor->extension
                   ? (uintptr_t)head->construct.constructor->extension
                   : (uintptr_t)head->construct.constructor->name;
    case TPAT_VARIANT:
        return (uintptr_t)head->variant.tag;
    case TPAT_LITERAL:
        return (uint64_t)head->literal.integer;
    case TPAT_RANGE:
        return 0x10000U + head->range.first * 256U + head->range.last;
    case TPAT_ARRAY:
        return head->items.count;
    default:
        return 0;
    }
}

// `rest`, after the children of `pattern`; or after as many wildcards as `head` has children.
static const Cell *spread(const Closer *closer, const TypedPattern *head, TypedPattern *pattern,
                          const Cell *rest) {
    if (head->kind != TPAT_RECORD) {
        for (uint32_t i = pattern_child_count(head); i-- > 0;)
            rest = cell_new(closer, pattern ? *pattern_child(pattern, i) : NULL, rest);
        return rest;
    }
    uint32_t written = pattern ? pattern->fields.count : 0;
    for (uint32_t i = head->fields.items[0].label->all.count; i-- > 0;) {
        bool here = written > 0 && pattern->fields.items[written - 1].label->position == i;
        rest = cell_new(closer, here ? pattern->fields.items[--written].pattern : NULL, rest);
    }
    return rest;
}

static void split_line(const Closer *closer, Split *split, TypedPattern *head, Line rest) {
    Arena *arena = closer->typer->arena;
    while (head && head->kind == TPAT_ALIAS)
        head = head->alias.pattern;
    if (!head || head->kind == TPAT_ANY || head->kind == TPAT_VAR) {
        VEC_PUSH(arena, &split->wild, rest);
        return;
    }
    if (head->kind == TPAT_OR) {
        split_line(closer, split, head->either.left, rest);
        split_line(closer, split, head->either.right, rest);
        return;
    }
    if (head->kind == TPAT_RANGE)
        memset(&split->characters[head->range.first], true,
               head->range.last - head->range.first + 1U);
    if (head->kind == TPAT_LITERAL && head->literal.kind == LITERAL_CHAR)
        split->characters[head->literal.integer] = true;
    Group *group = map_get_int(&split->by_key, head_key(head));
    if (!group) {
        group = ARENA_NEW(arena, Group);
        group->head = head;
        map_put_int(arena, &split->by_key, head_key(head), group);
        VEC_PUSH(arena, &split->groups, group);
    }
    // Under GADTs a column may mix types; such a line says nothing about the others.
    if (head->kind == group->head->kind &&
        (head->kind == TPAT_RECORD ||
         pattern_child_count(head) == pattern_child_count(group->head)))
        VEC_PUSH(arena, &group->lines,
                 (Line){spread(closer, head, head, rest.cells), rest.conditional});
}

static Split *split_matrix(const Closer *closer, Matrix matrix) {
    Split *split = ARENA_NEW(closer->typer->arena, Split);
    VEC_EACH (line, &matrix)
        if (line->cells)
            split_line(closer, split, line->cells->pattern,
                       (Line){line->cells->next, line->conditional});
    return split;
}

static Matrix group_matrix(const Closer *closer, const Split *split, Group *group) {
    VEC_EACH (line, &split->wild)
        VEC_PUSH(closer->typer->arena, &group->lines,
                 (Line){spread(closer, group->head, NULL, line->cells), line->conditional});
    return group->lines;
}

static bool variant_row(const Closer *closer, const TypedPattern *pattern, Row *row) {
    Type *type = type_peek_head(closer->typer, pattern->env, pattern->type);
    if (type->kind == TYPE_VARIANT)
        *row = row_of(closer->typer, type);
    return type->kind == TYPE_VARIANT;
}

// With `closing`, a row that can still be closed is taken to be.
static bool lists_all_tags(const Closer *closer, const Split *split, bool closing) {
    Row row;
    if (!variant_row(closer, split->groups.items[0]->head, &row))
        return true;
    closing = closing && !row_is_fixed(&row);
    VEC_EACH (tag, &row.tags) {
        bool needless = tag->field->kind == TAG_ABSENT ||
                        (closing && tag->field->kind == TAG_EITHER && !tag->field->matched);
        if (!needless && !map_get(&split->by_key, tag->name))
            return false;
    }
    return closing || row.closed;
}

static bool is_complete(const Closer *closer, const Split *split, bool closing) {
    const TypedPattern *head = split->groups.items[0]->head;
    switch (head->kind) {
    case TPAT_CONSTRUCT:
        return head->construct.constructor->all.count == split->groups.count;
    case TPAT_VARIANT:
        return lists_all_tags(closer, split, closing);
    case TPAT_LITERAL:
    case TPAT_RANGE:
        return !memchr(split->characters, false, sizeof split->characters);
    case TPAT_ARRAY:
        return false;
    default:
        return true;
    }
}

// Whether the matrix would be exhaustive with its rows closed.
static bool covers(const Closer *closer, Matrix matrix) {
    bool any = false;
    VEC_EACH (line, &matrix) {
        if (!line->conditional && !(line->cells && line->cells->has_test))
            return true;
        any |= !line->conditional;
    }
    if (!any)
        return false;
    Split *split = split_matrix(closer, matrix);
    if (split->groups.count == 0 || !is_complete(closer, split, true))
        return covers(closer, split->wild);
    VEC_EACH (group, &split->groups)
        if (!covers(closer, group_matrix(closer, split, *group)))
            return false;
    return true;
}

static void close_row(const Closer *closer, const Row *row) {
    Typer *typer = closer->typer;
    Row end = {.closed = true, .alias = row->alias};
    bool undecided = false;
    VEC_EACH (tag, &row->tags) {
        if (tag->field->kind == TAG_EITHER && !tag->field->matched) {
            tag_link(typer, tag->field, tag_new_absent(typer));
            end.alias = NULL;
        } else {
            undecided |= tag->field->kind == TAG_EITHER;
        }
    }
    if (row->more->kind != TYPE_VAR || (row->closed && end.alias == row->alias))
        return;
    end.more = type_new(typer, undecided ? TYPE_VAR : TYPE_NIL, row->more->level);
    Type *closed = type_new_variant(typer, end);
    closed->level = row->more->level;
    type_link(typer, row->more, closed);
}

static void close_rows(const Closer *closer, Matrix matrix) {
    bool any = false;
    VEC_EACH (line, &matrix) {
        if (!line->conditional && !(line->cells && line->cells->has_test))
            return;
        any |= line->cells && line->cells->has_variant;
    }
    if (!any)
        return;
    Split *split = split_matrix(closer, matrix);
    if (split->groups.count == 0) {
        close_rows(closer, split->wild);
        return;
    }
    bool complete = is_complete(closer, split, false);
    bool closable = complete || is_complete(closer, split, true);
    VEC_EACH (group, &split->groups) {
        VEC_EACH (line, &(*group)->lines)
            line->conditional |= !closable;
        close_rows(closer, group_matrix(closer, split, *group));
    }
    const TypedPattern *head = split->groups.items[0]->head;
    Row row;
    if (!complete && head->kind == TPAT_VARIANT && variant_row(closer, head, &row) &&
        !row_is_fixed(&row) && !covers(closer, split->wild))
        close_row(closer, &row);
}

// ---- Deciding the tags that were matched

static void settle_tag(const Closer *closer, TypedPattern *pattern) {
    Typer *typer = closer->typer;
    Type *type = type_peek_head(typer, pattern->env, pattern->type);
    Row end;
    TagField *field =
        type->kind == TYPE_VARIANT ? row_lookup(typer, type, pattern->variant.tag, &end) : NULL;
    if (!field || field->kind != TAG_EITHER)
        return;
    if (!end.closed && field->constant == (field->types.count == 0)) {
        tag_link(typer, field, tag_new_present(typer, tag_argument(field)));
        const TypedPattern *argument = pattern->variant.argument;
        PatternScope scope = {typer, pattern->env};
        for (uint32_t i = 1; argument && i < field->types.count; i++)
            pattern_unify(&scope, argument->span, field->types.items[i], field->types.items[0]);
    } else if (field->matched && !row_is_fixed(&end)) {
        tag_link(typer, field, tag_new_either(typer, field->constant, (TypeVec){0}, false));
    }
}

static void settle_tags(const Closer *closer, TypedPattern *pattern) {
    if (pattern->kind == TPAT_VARIANT)
        settle_tag(closer, pattern);
    for (uint32_t i = 0; i < pattern_child_count(pattern); i++)
        settle_tags(closer, *pattern_child(pattern, i));
}

void patterns_settle_variants(Typer *typer, const Env *env, TypedPatternVec patterns) {
    Closer closer = {typer, env};
    Matrix matrix = {0};
    VEC_EACH (pattern, &patterns)
        VEC_PUSH(typer->arena, &matrix, (Line){cell_new(&closer, *pattern, NULL), false});
    close_rows(&closer, matrix);
    VEC_EACH (pattern, &patterns)
        settle_tags(&closer, *pattern);
}

void pattern_check_tags(Typer *typer, TypedPattern *pattern) {
    for (uint32_t i = 0; i < pattern_child_count(pattern); i++)
        pattern_check_tags(typer, *pattern_child(pattern, i));
    Type *type =
        pattern->kind == TPAT_VARIANT ? type_peek_head(typer, pattern->env, pattern->type) : NULL;
    if (!type || type->kind != TYPE_VARIANT)
        return;
    Row row;
    const TagField *field = row_lookup(typer, type, pattern->variant.tag, &row);
    if (field && field->kind != TAG_ABSENT)
        return;
    row = row_of(typer, type);
    if (row_is_static(&row) || row_is_fixed(&row))
        REJECT(typer, pattern->span,
               "This pattern matches the tag `%s, which the type %s does not allow",
               pattern->variant.tag->text, type_text(typer, type));
}
