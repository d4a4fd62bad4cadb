#include "compiler/typing/types/rows.h"

#include "compiler/typing/types/trail.h"

#include <stdlib.h>

enum { LONG_ROW_PARTS = 32 };

typedef struct RowIndex RowIndex;

static TagField *tag_new(Typer *typer, TagKind kind) {
    TagField *field = ARENA_NEW(typer->arena, TagField);
    field->kind = kind;
    return field;
}

TagField *tag_new_present(Typer *typer, Type *argument) {
    TagField *field = tag_new(typer, TAG_PRESENT);
    field->constant = !argument;
    if (argument)
        field->types = type_vec_of(typer, argument);
    return field;
}

TagField *tag_new_either(Typer *typer, bool constant, TypeVec conjuncts, bool matched) {
    TagField *field = tag_new(typer, TAG_EITHER);
    field->constant = constant;
    field->types = conjuncts;
    field->matched = matched;
    field->link = ARENA_NEW(typer->arena, TagLink);
    return field;
}

TagField *tag_new_absent(Typer *typer) {
    return tag_new(typer, TAG_ABSENT);
}

static bool tag_is_linked(const TagField *field) {
    return field->kind == TAG_EITHER && field->link->target;
}

static TagField *last_of_chain(TagField *field) {
    while (tag_is_linked(field))
        field = field->link->target;
    return field;
}

// Each link of a chain adds its conjuncts. If the tag ends up present, the first of them stands
// for its argument: the two have been unified, and this one has the level of the row at hand.
TagField *tag_repr(Typer *typer, TagField *field) {
    if (!tag_is_linked(field))
        return field;
    TagField *last = last_of_chain(field);
    if (last->kind == TAG_ABSENT || (last->kind == TAG_PRESENT && last->constant))
        return last;
    TypeVec conjuncts = {0};
    for (TagField *step = field; step != last; step = step->link->target)
        VEC_EACH (type, &step->types)
            VEC_PUSH(typer->arena, &conjuncts, *type);
    if (conjuncts.count == 0)
        return last;
    if (last->kind == TAG_PRESENT)
        return tag_new_present(typer, conjuncts.items[0]);
    VEC_EACH (type, &last->types)
        VEC_PUSH(typer->arena, &conjuncts, *type);
    TagField *whole = arena_copy(typer->arena, last, sizeof *last);
    whole->types = conjuncts;
    return whole;
}

void tag_link(Typer *typer, TagField *either, TagField *target) {
    TagLink *link = last_of_chain(either)->link;
    TRAIL_SAVE(typer, link);
    link->target = target;
}

int32_t tag_hash(Name name) {
    uint32_t hash = 0;
    for (uint32_t i = 0; i < name->length; i++)
        hash = hash * 223 + (uint8_t)name->text[i];
    hash &= 0x7fffffff;
    return hash > 0x3fffffff ? (int32_t)((int64_t)hash - 0x80000000LL) : (int32_t)hash;
}

static int compare_tags(const void *left, const void *right) {
    return name_compare(((const RowTag *)left)->name, ((const RowTag *)right)->name);
}

void row_sort_tags(RowTagVec tags) {
    if (tags.count > 1)
        qsort(tags.items, tags.count, sizeof *tags.items, compare_tags);
}

// The part of a row that follows `row`, or NULL.
static const Row *row_next(const Row *row) {
    Type *more = type_repr(row->more);
    return more->kind == TYPE_VARIANT ? more->row : NULL;
}

static bool row_is_flat(const Row *row) {
    VEC_EACH (tag, &row->tags)
        if (tag_is_linked(tag->field))
            return false;
    while ((row = row_next(row)))
        if (row->tags.count > 0)
            return false;
    return true;
}

static void drop_repeated_tags(RowTagVec *tags) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < tags->count; i++)
        if (kept == 0 || tags->items[kept - 1].name != tags->items[i].name)
            tags->items[kept++] = tags->items[i];
    tags->count = kept;
}

Row row_of(Typer *typer, Type *variant) {
    const Row *first = type_repr(variant)->row, *last = first;
    uint32_t count = first->tags.count;
    for (const Row *next; (next = row_next(last)); last = next)
        count += next->tags.count;
    Row whole = *last;
    whole.more = type_repr(last->more);
    whole.tags = first->tags;
    if (row_is_flat(first))
        return whole;
    VEC_ALLOC(typer->arena, &whole.tags, count);
    RowTag *out = whole.tags.items;
    for (const Row *part = first; part; part = row_next(part))
        VEC_EACH (tag, &part->tags)
            *out++ = (RowTag){tag->name, tag_repr(typer, tag->field)};
    if (count > first->tags.count) {
        row_sort_tags(whole.tags);
        drop_repeated_tags(&whole.tags);
    }
    return whole;
}

Type *row_variable(Type *variant) {
    Type *more = type_repr(variant);
    while (more->kind == TYPE_VARIANT)
        more = type_repr(more->row->more);
    return more;
}

TagField *row_find(const Row *row, Name tag) {
    if (row->tags.count == 1)
        return row->tags.items[0].name == tag ? row->tags.items[0].field : NULL;
    RowTag key = {tag, NULL};
    const RowTag *found =
        row->tags.count ? bsearch(&key, row->tags.items, row->tags.count, sizeof key, compare_tags)
                        : NULL;
    return found ? found->field : NULL;
}

// A row of thousands of tags grows a part at a time, and is searched before each. So the latest
// long row has an index, which holds until a change is undone.
struct RowIndex {
    const Row *first, *last;
    uint32_t undo_count;
    Map by_name, by_hash;
};

static bool is_long(const Row *row) {
    for (uint32_t parts = 0; row && parts < LONG_ROW_PARTS; parts++)
        row = row_next(row);
    return row != NULL;
}

static const RowIndex *row_index(Typer *typer, const Row *first) {
    RowIndex *index = typer->row_index;
    if (!index || index->first != first || index->undo_count != typer->undo_count) {
        index = typer->row_index = ARENA_NEW(typer->arena, RowIndex);
        *index = (RowIndex){first, .undo_count = typer->undo_count};
    }
    for (const Row *part = index->last ? row_next(index->last) : first; part;
         part = row_next(part)) {
        index->last = part;
        VEC_EACH (tag, &part->tags) {
            if (!map_get(&index->by_name, tag->name))
                map_put(typer->arena, &index->by_name, tag->name, tag->field);
            map_put_int(typer->arena, &index->by_hash, (uint32_t)tag_hash(tag->name) + 1ULL,
                        tag->name);
        }
    }
    return index;
}

TagField *row_lookup(Typer *typer, Type *variant, Name tag, Row *end) {
    const Row *last = type_repr(variant)->row;
    const RowIndex *index = is_long(last) ? row_index(typer, last) : NULL;
    TagField *field = index ? map_get(&index->by_name, tag) : NULL;
    for (const Row *part = index ? index->last : last; part; part = row_next(part)) {
        field = field ? field : row_find(part, tag);
        last = part;
    }
    *end = *last;
    end->tags = (RowTagVec){0};
    end->more = type_repr(end->more);
    return field ? tag_repr(typer, field) : NULL;
}

bool row_has_hash(Typer *typer, Type *variant, int32_t hash) {
    const Row *first = type_repr(variant)->row;
    if (is_long(first))
        return map_get_int(&row_index(typer, first)->by_hash, (uint32_t)hash + 1ULL);
    for (const Row *part = first; part; part = row_next(part))
        VEC_EACH (tag, &part->tags)
            if (tag_hash(tag->name) == hash)
                return true;
    return false;
}

bool row_is_static(const Row *row) {
    if (!row->closed)
        return false;
    VEC_EACH (tag, &row->tags)
        if (last_of_chain(tag->field)->kind == TAG_EITHER)
            return false;
    return true;
}

RowFixity row_fixity(const Row *row) {
    if (row->fixity != ROW_FLEXIBLE)
        return row->fixity;
    TypeKind end = type_repr(row->more)->kind;
    return end == TYPE_UNIVAR ? ROW_UNIVERSAL : end == TYPE_CONSTR ? ROW_REIFIED : ROW_FLEXIBLE;
}

bool row_is_fixed(const Row *row) {
    return row_fixity(row) != ROW_FLEXIBLE;
}

// Visits the types that tag_repr would give.
static void visit_field(TagField *field, TypeVisitor *visit, void *context) {
    const TagField *last = last_of_chain(field);
    if (last->kind == TAG_ABSENT)
        return;
    for (;; field = field->link->target) {
        VEC_EACH (type, &field->types) {
            visit(context, *type);
            if (last->kind == TAG_PRESENT)
                return;
        }
        if (field == last)
            return;
    }
}

void row_each_argument(Type *variant, TypeVisitor *visit, void *context) {
    const Row *row = type_repr(variant)->row;
    for (;;) {
        VEC_EACH (tag, &row->tags)
            visit_field(tag->field, visit, context);
        const Row *next = row_next(row);
        if (!next)
            break;
        row = next;
    }
    if (row->alias)
        VEC_EACH (argument, &row->alias->arguments)
            visit(context, *argument);
}

TagPairVec row_pair_tags(Typer *typer, const Row *left, const Row *right) {
    TagPairVec pairs;
    VEC_ALLOC(typer->arena, &pairs, left->tags.count + right->tags.count);
    pairs.count = 0;
    uint32_t i = 0, j = 0;
    while (i < left->tags.count || j < right->tags.count) {
        int order = i == left->tags.count ? 1
                    : j == right->tags.count
                        ? -1
                        : compare_tags(&left->tags.items[i], &right->tags.items[j]);
        TagPair *pair = &pairs.items[pairs.count++];
        pair->name = order <= 0 ? left->tags.items[i].name : right->tags.items[j].name;
        if (order <= 0)
            pair->left = left->tags.items[i++].field;
        if (order >= 0)
            pair->right = right->tags.items[j++].field;
    }
    return pairs;
}
