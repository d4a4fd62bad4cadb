// Unification of the rows of variants and objects: each row variable takes what only the other
// side has, followed by a variable that they share.
#include "compiler/typing/relate/relation.h"

// ---- Objects

bool unify_fields(Relation *relation, Type *left, Type *right) {
    Typer *typer = relation->typer;
    int left_level = type_repr(left)->level, right_level = type_repr(right)->level;
    ObjectFields ours = object_fields(typer, left), theirs = object_fields(typer, right);
    MethodPairs pairs = object_pair_methods(typer, ours.methods, theirs.methods);
    Type *rest = pairs.only_right.count == 0 ? ours.rest
                 : pairs.only_left.count == 0
                     ? theirs.rest
                     : type_new(typer, TYPE_VAR, MIN(left_level, right_level));
    Snapshot snapshot = trail_snapshot(typer);
    bool holds =
        unify_types(relation, object_build_fields(typer, pairs.only_left, rest, left_level),
                    theirs.rest) &&
        unify_types(relation, ours.rest,
                    object_build_fields(typer, pairs.only_right, rest, right_level));
    if (holds) {
        holds = relate_methods(relation, unify_types, &pairs);
    } else {
        relation->mismatch.trace.count = 0; // bare chains of fields mean nothing to a reader
    }
    (holds ? trail_keep : trail_undo)(typer, snapshot);
    return holds;
}

// ---- Variants

typedef struct {
    const Row *row;
    bool is_left, fixed;
    Type place;      // the level and scope of its row variable
    RowTagVec extra; // the tags that the other side lacks
} Side;

static bool fail_on_tag(Relation *relation, Name tag) {
    if (relation->mismatch.kind == MISMATCH_CLASH)
        relation_fail(relation, MISMATCH_TAG_ARGUMENTS, tag, false);
    return false;
}

static bool unify_oriented(Relation *relation, const Side *side, Type *own, Type *other) {
    return side->is_left ? unify_types(relation, own, other) : unify_types(relation, other, own);
}

// `either` belongs to `side`; the other side has decided.
static bool decide_tag(Relation *relation, Side *side, Name tag, TagField *either,
                       TagField *decided) {
    if (decided->kind == TAG_ABSENT && either->matched)
        return relation_fail(relation, MISMATCH_MISSING_TAG, tag, !side->is_left);
    Type *argument = tag_argument(decided);
    if (decided->kind == TAG_PRESENT &&
        (argument ? either->constant : !either->constant || either->types.count > 0))
        return fail_on_tag(relation, tag);
    if (side->fixed)
        return relation_fail(relation, MISMATCH_FIXED_ROW, tag, side->is_left);
    tag_link(relation->typer, either, decided);
    if (!argument)
        return true;
    if (!relation_move_to(relation, &side->place, argument))
        return false;
    VEC_EACH (conjunct, &either->types)
        if (!unify_oriented(relation, side, *conjunct, argument))
            return fail_on_tag(relation, tag);
    return true;
}

// The conjuncts of `from` that `into` lacks, moved to the level of its row.
static bool missing_conjuncts(Relation *relation, Side *side, const TagField *into,
                              const TagField *from, TypeVec *missing) {
    Typer *typer = relation->typer;
    VEC_EACH (type, &from->types) {
        if (type_vec_contains(into->types, *type))
            continue;
        // A row outside a binder cannot take in a conjunct that mentions its variables.
        if (relation->univars && type_find_free_univar(typer, relation->env, *type)) {
            if (into->types.count == 0 ||
                !unify_oriented(relation, side, into->types.items[0], *type))
                return false;
            continue;
        }
        if (!relation_move_to(relation, &side->place, *type))
            return false;
        VEC_PUSH(typer->arena, missing, *type);
    }
    return true;
}

static bool unify_all_conjuncts(Relation *relation, const TagField *ours, const TagField *theirs) {
    Type *first = ours->types.count ? ours->types.items[0] : tag_argument(theirs);
    if (first && (ours->constant || theirs->constant))
        return false;
    VEC_EACH (type, &ours->types)
        if (!unify_types(relation, first, *type))
            return false;
    VEC_EACH (type, &theirs->types)
        if (!unify_types(relation, first, *type))
            return false;
    return true;
}

static bool unify_tag(Relation *relation, Side *left, Side *right, const TagPair *pair);

static bool unify_undecided(Relation *relation, Side *left, Side *right, const TagPair *pair) {
    Typer *typer = relation->typer;
    TagField *ours = pair->left, *theirs = pair->right;
    bool constant = ours->constant || theirs->constant, matched = ours->matched || theirs->matched;
    bool fixed = left->fixed || right->fixed;
    TagField *for_ours = tag_new_either(typer, constant, (TypeVec){0}, matched);
    if (fixed && !constant && ours->types.count == theirs->types.count) {
        tag_link(typer, ours, for_ours);
        tag_link(typer, theirs, for_ours);
        return relate_all(relation, unify_types, ours->types, theirs->types);
    }
    if (matched || fixed) {
        if (!unify_all_conjuncts(relation, ours, theirs))
            return false;
        if (ours->link->target || theirs->link->target)
            return unify_tag(relation, left, right, pair);
    }
    TagField *for_theirs = arena_copy(typer->arena, for_ours, sizeof *for_ours);
    if (!matched && !fixed &&
        !(missing_conjuncts(relation, left, ours, theirs, &for_ours->types) &&
          missing_conjuncts(relation, right, theirs, ours, &for_theirs->types)))
        return false;
    if (ours->link->target || theirs->link->target)
        return unify_tag(relation, left, right, pair);
    tag_link(typer, ours, for_ours);
    tag_link(typer, theirs, for_theirs);
    return true;
}

static bool unify_tag(Relation *relation, Side *left, Side *right, const TagPair *pair) {
    TagField *ours = tag_repr(relation->typer, pair->left);
    TagField *theirs = tag_repr(relation->typer, pair->right);
    Name tag = pair->name;
    if (ours == theirs)
        return true;
    if (ours->kind == TAG_EITHER && theirs->kind == TAG_EITHER)
        return ours->link == theirs->link ||
               unify_undecided(relation, left, right, &(TagPair){tag, ours, theirs}) ||
               fail_on_tag(relation, tag);
    if (ours->kind == TAG_EITHER)
        return decide_tag(relation, left, tag, ours, theirs);
    if (theirs->kind == TAG_EITHER)
        return decide_tag(relation, right, tag, theirs, ours);
    if (ours->kind != theirs->kind)
        return relation_fail(relation, MISMATCH_MISSING_TAG, tag, ours->kind == TAG_ABSENT);
    return relate_all(relation, unify_types, ours->types, theirs->types) ||
           fail_on_tag(relation, tag);
}

// Gives the row variable of `side` the tags of `other`, and then the end of `merged`.
static bool extend_row(Relation *relation, Side *side, const Side *other, Row merged) {
    Typer *typer = relation->typer;
    VEC_EACH (tag, &other->extra) {
        TagField *field = tag_repr(typer, tag->field);
        if (merged.closed && field->kind == TAG_ABSENT)
            continue;
        if (side->row->closed && field->kind == TAG_EITHER && !field->matched && !other->fixed) {
            tag_link(typer, field, tag_new_absent(typer));
            continue;
        }
        if (side->row->closed || side->fixed)
            return relation_fail(relation, side->fixed ? MISMATCH_FIXED_ROW : MISMATCH_MISSING_TAG,
                                 tag->name, side->is_left);
        VEC_PUSH(typer->arena, &merged.tags, *tag);
    }
    Type *variable = type_repr(side->row->more);
    if (side->fixed) {
        if (merged.closed && !side->row->closed)
            return relation_fail(relation, MISMATCH_FIXED_ROW, NULL, side->is_left);
        if (variable->kind != TYPE_VAR)
            return unify_oriented(relation, side, variable, merged.more);
        type_link(typer, variable, merged.more);
        return true;
    }
    if (variable->kind == TYPE_NIL)
        return true;
    Type *extension = type_new_variant(typer, merged);
    extension->level = LEVEL_GENERIC;
    Type *univar = relation->univars && !row_is_static(side->row)
                       ? type_find_free_univar(typer, relation->env, extension)
                       : NULL;
    if (univar)
        return relation_check_escape(relation, (Escape){ESCAPE_UNIVAR, NULL, univar});
    if (!relation_move_to(relation, &side->place, extension))
        return false;
    type_link(typer, variable, extension);
    return true;
}

static bool all_absent(RowTagVec tags) {
    VEC_EACH (tag, &tags)
        if (tag->field->kind != TAG_ABSENT)
            return false;
    return true;
}

static bool leaves_no_tag(const Side *left, const Side *right, TagPairVec pairs) {
    if (!left->row->closed && !right->row->closed)
        return false;
    VEC_EACH (pair, &pairs)
        if (pair->left && pair->right && pair->left->kind != TAG_ABSENT &&
            pair->right->kind != TAG_ABSENT)
            return false;
    if (all_absent(left->row->tags) && all_absent(right->row->tags) && left->row->closed &&
        right->row->closed)
        return false;
    return (right->row->closed || all_absent(left->extra)) &&
           (left->row->closed || all_absent(right->extra));
}

// An alias survives if the merged row has exactly the tags of its side.
static bool keeps_alias(const Side *side, const Side *other, TagPairVec pairs) {
    if (!side->row->alias || !(side->row->closed || all_absent(other->extra)))
        return false;
    if (!other->row->closed)
        return true;
    VEC_EACH (pair, &pairs) {
        const TagField *own = side->is_left ? pair->left : pair->right;
        const TagField *facing = side->is_left ? pair->right : pair->left;
        if (own && own->kind != TAG_ABSENT && (!facing || facing->kind == TAG_ABSENT))
            return false;
    }
    return true;
}

static bool check_hashes(Relation *relation, const Side *left, const Side *right) {
    VEC_EACH (ours, &left->extra)
        VEC_EACH (theirs, &right->extra)
            if (tag_hash(ours->name) == tag_hash(theirs->name))
                return relation_fail(relation, MISMATCH_TAG_HASH, ours->name, true);
    return true;
}

static Side side_of(const Row *row, bool is_left) {
    return (Side){.row = row,
                  .is_left = is_left,
                  .fixed = row_is_fixed(row),
                  .place = {.level = row->more->level, .scope = row->more->scope}};
}

static Row merged_end(Typer *typer, const Side *left, const Side *right, TagPairVec pairs) {
    const Side *fixed = left->fixed ? left : right->fixed ? right : NULL;
    if (left->fixed && right->fixed && right->place.level < left->place.level)
        fixed = right;
    return (Row){
        .more = fixed ? fixed->row->more
                      : type_new(typer, TYPE_VAR, MIN(left->place.level, right->place.level)),
        .closed = left->row->closed || right->row->closed,
        .fixity = fixed ? row_fixity(fixed->row) : ROW_FLEXIBLE,
        .alias = keeps_alias(left, right, pairs)   ? left->row->alias
                 : keeps_alias(right, left, pairs) ? right->row->alias
                                                   : NULL,
    };
}

bool unify_rows(Relation *relation, const Row *left_row, const Row *right_row) {
    Typer *typer = relation->typer;
    if (left_row->more == right_row->more && left_row->more->kind != TYPE_NIL)
        return true;
    Side left = side_of(left_row, true), right = side_of(right_row, false);
    TagPairVec pairs = row_pair_tags(typer, left_row, right_row);
    VEC_EACH (pair, &pairs) {
        if (!pair->right)
            VEC_PUSH(typer->arena, &left.extra, (RowTag){pair->name, pair->left});
        if (!pair->left)
            VEC_PUSH(typer->arena, &right.extra, (RowTag){pair->name, pair->right});
    }
    if (!check_hashes(relation, &left, &right))
        return false;
    if (leaves_no_tag(&left, &right, pairs))
        return relation_fail(relation, MISMATCH_NO_COMMON_TAG, NULL, false);
    Row merged = merged_end(typer, &left, &right, pairs);
    if (!extend_row(relation, &right, &left, merged) ||
        !extend_row(relation, &left, &right, merged))
        return false;
    VEC_EACH (pair, &pairs)
        if (pair->left && pair->right && !unify_tag(relation, &left, &right, pair))
            return false;

    // A row with nothing left to decide needs no variable.
    Type *more = row_variable(merged.more);
    if (more->kind != TYPE_VAR || !merged.closed)
        return true;
    VEC_EACH (pair, &pairs)
        if (tag_repr(typer, pair->left ? pair->left : pair->right)->kind == TAG_EITHER)
            return true;
    type_link(typer, more, type_new(typer, TYPE_NIL, more->level));
    return true;
}

static bool is_single_open_tag(const Row *row) {
    return row->tags.count == 1 && !row->closed && row->fixity == ROW_FLEXIBLE &&
           type_is_var(row->more);
}

static Type *variant_at(Typer *typer, Row row, int level) {
    Type *variant = type_new_variant(typer, row);
    variant->level = level;
    return variant;
}

bool unify_single_tag(Relation *relation, Type *single, Type *other, bool single_is_left,
                      bool *holds) {
    Typer *typer = relation->typer;
    if (!is_single_open_tag(single->row) || relation->exact_rows || relation->univars ||
        relation->equation_scope > 0)
        return false;
    Row own = row_of(typer, single), end;
    RowTag tag = own.tags.items[0];
    TagField *known = row_lookup(typer, other, tag.name, &end);
    bool can_grow = !end.closed && !row_is_fixed(&end) && end.more->kind == TYPE_VAR;
    if (end.more == own.more || end.more->level > own.more->level ||
        tag.field->kind == TAG_ABSENT ||
        (known ? known->kind == TAG_ABSENT
               : !can_grow || row_has_hash(typer, other, tag_hash(tag.name))))
        return false;
    if (!known) {
        Row added = {.tags = own.tags, .more = type_new(typer, TYPE_VAR, end.more->level)};
        Type *extension = variant_at(typer, added, LEVEL_GENERIC);
        if (!(*holds = relation_move_to(relation, end.more, extension)))
            return true;
        type_link(typer, end.more, extension);
    }
    // Copies of `single` share its row variable, and must see the whole of the other row.
    Side ours = side_of(&own, single_is_left), theirs = side_of(&end, !single_is_left);
    Type *rest = variant_at(typer, *other->row, other->level);
    if (!(*holds = relation_move_to(relation, own.more, rest)))
        return true;
    type_link(typer, own.more, rest);
    type_link(typer, single, other);
    if (known)
        *holds = single_is_left
                     ? unify_tag(relation, &ours, &theirs, &(TagPair){tag.name, tag.field, known})
                     : unify_tag(relation, &theirs, &ours, &(TagPair){tag.name, known, tag.field});
    return true;
}
