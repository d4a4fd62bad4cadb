// The two one-sided relations that signatures need: "is more general than", and equality.
#include "compiler/typing/relate/relation.h"
#include "compiler/typing/types/type_copy.h"

// Compares the children of two nodes of one kind, other than rows.
static bool relate_structure(Relation *relation, RelateTypes *relate, Type *left, Type *right) {
    switch (left->kind) {
    case TYPE_ARROW:
        return labels_agree(relation, left->arrow.label, right->arrow.label) &&
               relate(relation, left->arrow.parameter, right->arrow.parameter) &&
               relate(relation, left->arrow.result, right->arrow.result);
    case TYPE_TUPLE:
        return relate_all(relation, relate, left->tuple, right->tuple);
    case TYPE_CONSTR:
        return left->constr.path == right->constr.path &&
               relate_all(relation, relate, left->constr.arguments, right->constr.arguments);
    case TYPE_NIL:
        return true;
    case TYPE_UNIVAR:
        return univar_pair(relation->univars, left, right);
    case TYPE_POLY:
        return relate_polys(relation, relate, left, right);
    case TYPE_PACKAGE:
        return relate_packages(relation, relate, left, right);
    case TYPE_VAR:
        return false;
    case TYPE_OBJECT:
    case TYPE_FIELD:
    case TYPE_VARIANT:
    case TYPE_LINK:
        break;
    }
    UNREACHABLE();
}

static bool same_constant(const Type *left, Type *right) {
    return left->kind == TYPE_CONSTR && left->constr.arguments.count == 0 &&
           type_is_constr(right, left->constr.path);
}

static bool has_rows(const Type *type) {
    return type->kind == TYPE_OBJECT || type->kind == TYPE_FIELD;
}

static bool fail_on_tag(Relation *relation, Name tag) {
    if (relation->mismatch.kind == MISMATCH_CLASH)
        relation_fail(relation, MISMATCH_TAG_ARGUMENTS, tag, false);
    return false;
}

// ---- More general
//
// The variables of the specific type are rigid: they have LEVEL_RIGID, and all others may be bound.

enum { LEVEL_RIGID = LEVEL_GENERIC - 1 };

static bool more_general(Relation *relation, Type *general, Type *specific);

static bool is_flexible(const Type *type) {
    return type->kind == TYPE_VAR && type->level != LEVEL_RIGID;
}

static bool instantiate(Relation *relation, Type *variable, Type *type) {
    if (variable->level < LEVEL_RIGID) {
        TypeVec variables = type_free_variables(relation->typer, NULL, type);
        VEC_EACH (other, &variables)
            if ((*other)->level >= LEVEL_RIGID)
                return false;
    }
    return relation_bind(relation, variable, type);
}

static bool more_general_object(Relation *relation, Type *general, Type *specific) {
    Typer *typer = relation->typer;
    ObjectFields ours = object_fields(typer, general), theirs = object_fields(typer, specific);
    MethodPairs pairs = object_pair_methods(typer, ours.methods, theirs.methods);
    if (pairs.only_left.count > 0)
        return relation_fail(relation, MISMATCH_MISSING_METHOD, pairs.only_left.items[0].name,
                             false);
    if (pairs.only_right.count > 0 && !is_flexible(ours.rest))
        return relation_fail(relation, MISMATCH_MISSING_METHOD, pairs.only_right.items[0].name,
                             true);
    if (!more_general(relation, ours.rest,
                      object_build_fields(typer, pairs.only_right, theirs.rest, specific->level)))
        return false;
    return relate_methods(relation, more_general, &pairs);
}

static bool more_general_conjuncts(Relation *relation, TypeVec general, TypeVec specific) {
    if (general.count == specific.count)
        return relate_all(relation, more_general, general, specific);
    VEC_EACH (type, &general)
        if (specific.count == 0 || !more_general(relation, *type, specific.items[0]))
            return false;
    return true;
}

static bool more_general_tag(Relation *relation, const TagPair *pair, bool flexible) {
    Typer *typer = relation->typer;
    TagField *ours = tag_repr(typer, pair->left), *theirs = tag_repr(typer, pair->right);
    if (ours->kind != TAG_EITHER)
        return ours->kind == theirs->kind &&
               relate_all(relation, more_general, ours->types, theirs->types);
    if (theirs->kind == TAG_EITHER) {
        if (ours->link == theirs->link)
            return true;
        if (ours->constant && !theirs->constant)
            return false;
        TagField *same = arena_copy(typer->arena, theirs, sizeof *theirs);
        same->types = (TypeVec){0};
        tag_link(typer, ours, same);
        return more_general_conjuncts(relation, ours->types, theirs->types);
    }
    if (!flexible || (theirs->kind == TAG_PRESENT && ours->constant != theirs->constant))
        return false;
    tag_link(typer, ours, theirs);
    return theirs->kind == TAG_ABSENT ||
           more_general_conjuncts(relation, ours->types, theirs->types);
}

// Checks the tags that only one row has, and collects those of the specific one.
static bool more_general_bounds(Relation *relation, const Row *ours, const Row *theirs,
                                TagPairVec pairs, RowTagVec *extra) {
    Typer *typer = relation->typer;
    if (ours->closed && !theirs->closed)
        return relation_fail(relation, MISMATCH_OPENNESS, NULL, false);
    VEC_EACH (pair, &pairs) {
        TagField *only = !pair->right ? pair->left : !pair->left ? pair->right : NULL;
        if (!only || (theirs->closed && only->kind == TAG_ABSENT))
            continue;
        if (only == pair->right && !ours->closed)
            VEC_PUSH(typer->arena, extra, (RowTag){pair->name, only});
        else if (only == pair->left && theirs->closed && only->kind == TAG_EITHER &&
                 !only->matched && is_flexible(ours->more))
            tag_link(typer, only, tag_new_absent(typer));
        else
            return relation_fail(relation, MISMATCH_MISSING_TAG, pair->name, only == pair->right);
    }
    return true;
}

static bool more_general_variant(Relation *relation, Type *general, Type *specific) {
    Typer *typer = relation->typer;
    Row ours = row_of(typer, general), theirs = row_of(typer, specific);
    if (ours.more == theirs.more && ours.more->kind != TYPE_NIL)
        return true;
    bool flexible = is_flexible(ours.more), is_static = row_is_static(&ours);
    TagPairVec pairs = row_pair_tags(typer, &ours, &theirs);
    Row rest = {.more = theirs.more, .closed = theirs.closed, .fixity = theirs.fixity};
    if (!more_general_bounds(relation, &ours, &theirs, pairs, &rest.tags))
        return false;
    if (ours.more->kind == TYPE_UNIVAR || theirs.more->kind == TYPE_UNIVAR) {
        if (ours.more->kind != theirs.more->kind ||
            !univar_pair(relation->univars, ours.more, theirs.more))
            return false;
    } else if (!is_static && flexible) {
        Type *extension = type_new_variant(typer, rest);
        extension->level = LEVEL_GENERIC;
        if (!instantiate(relation, ours.more, extension))
            return false;
    } else if (!is_static && (ours.more->kind != TYPE_CONSTR ||
                              !more_general(relation, ours.more, theirs.more))) {
        return false;
    }
    VEC_EACH (pair, &pairs)
        if (pair->left && pair->right && !more_general_tag(relation, pair, flexible))
            return fail_on_tag(relation, pair->name);
    return true;
}

static bool more_general_nodes(Relation *relation, Type *general, Type *specific) {
    if (general == specific || same_constant(general, specific))
        return true;
    if (is_flexible(general))
        return instantiate(relation, general, specific);
    Type *ours = type_expand_head(relation->typer, relation->env, general);
    Type *theirs = type_expand_head(relation->typer, relation->env, specific);
    if (ours == theirs)
        return true;
    if (is_flexible(ours))
        return instantiate(relation, ours, specific);
    if (ours->kind != theirs->kind)
        return false;
    if (relation_assume(relation, ours, theirs))
        return true;
    if (has_rows(ours))
        return more_general_object(relation, ours, theirs);
    if (ours->kind == TYPE_VARIANT)
        return more_general_variant(relation, ours, theirs);
    return relate_structure(relation, more_general, ours, theirs);
}

static bool more_general(Relation *relation, Type *general, Type *specific) {
    return more_general_nodes(relation, type_repr(general), type_repr(specific)) ||
           relation_fail_at(relation, general, specific);
}

bool type_more_general(Typer *typer, const Env *env, Type *general, Type *specific,
                       TypeMismatch *mismatch) {
    Relation relation = {.typer = typer, .env = env};
    TypeCopier copier = copier_start(typer);
    copier.level = LEVEL_RIGID;
    copier.keep_names = true;
    specific = copier_instance(&copier, specific);
    general = type_instance_at(typer, general, LEVEL_GENERIC);
    return relation_finish(&relation, more_general(&relation, general, specific), mismatch);
}

// ---- Equality

typedef struct {
    Relation relation; // first, so that a pointer to it is a pointer to the whole
    bool rename;
    Map forward, backward; // the renaming so far
} Equality;

static bool equal(Relation *relation, Type *left, Type *right);

static bool equal_variables(Equality *equality, Type *left, Type *right) {
    if (!equality->rename)
        return false;
    Type *image = map_get(&equality->forward, left);
    if (image || map_get(&equality->backward, right))
        return image == right;
    map_put(equality->relation.typer->arena, &equality->forward, left, right);
    map_put(equality->relation.typer->arena, &equality->backward, right, left);
    return true;
}

static bool equal_objects(Relation *relation, Type *left, Type *right) {
    Typer *typer = relation->typer;
    ObjectFields ours = object_fields(typer, left), theirs = object_fields(typer, right);
    // The row of a private type may abbreviate a whole object.
    Type *hidden = type_expand_head(typer, relation->env, theirs.rest);
    if (hidden->kind == TYPE_OBJECT)
        return equal_objects(relation, left, hidden);
    MethodPairs pairs = object_pair_methods(typer, ours.methods, theirs.methods);
    if (pairs.only_left.count > 0)
        return relation_fail(relation, MISMATCH_MISSING_METHOD, pairs.only_left.items[0].name,
                             false);
    if (pairs.only_right.count > 0)
        return relation_fail(relation, MISMATCH_MISSING_METHOD, pairs.only_right.items[0].name,
                             true);
    return equal(relation, ours.rest, theirs.rest) && relate_methods(relation, equal, &pairs);
}

static bool equal_tags(Relation *relation, const TagField *ours, const TagField *theirs) {
    if (ours->kind != theirs->kind || ours->constant != theirs->constant)
        return false;
    if (ours->types.count == theirs->types.count)
        return relate_all(relation, equal, ours->types, theirs->types);
    if (ours->types.count == 0 || theirs->types.count == 0)
        return false;
    VEC_EACH (type, &ours->types)
        if (!equal(relation, *type, theirs->types.items[0]))
            return false;
    VEC_EACH (type, &theirs->types)
        if (!equal(relation, ours->types.items[0], *type))
            return false;
    return true;
}

static bool equal_variants(Relation *relation, Type *left, Type *right) {
    Typer *typer = relation->typer;
    Row ours = row_of(typer, left), theirs = row_of(typer, right);
    Type *hidden = type_expand_head(typer, relation->env, theirs.more);
    if (hidden->kind == TYPE_VARIANT)
        return equal_variants(relation, left, hidden);
    if (ours.closed != theirs.closed)
        return relation_fail(relation, MISMATCH_OPENNESS, NULL, theirs.closed);
    TagPairVec pairs = row_pair_tags(typer, &ours, &theirs);
    VEC_EACH (pair, &pairs) {
        const TagField *only = !pair->right ? pair->left : !pair->left ? pair->right : NULL;
        if (only && !(ours.closed && only->kind == TAG_ABSENT))
            return relation_fail(relation, MISMATCH_MISSING_TAG, pair->name, !pair->left);
    }
    if (!row_is_static(&ours) && !equal(relation, ours.more, theirs.more))
        return false;
    VEC_EACH (pair, &pairs)
        if (pair->left && pair->right && !equal_tags(relation, pair->left, pair->right))
            return fail_on_tag(relation, pair->name);
    return true;
}

static bool equal_nodes(Equality *equality, Type *left, Type *right) {
    Relation *relation = &equality->relation;
    if (left == right || same_constant(left, right))
        return true;
    left = type_expand_head(relation->typer, relation->env, left);
    right = type_expand_head(relation->typer, relation->env, right);
    if (left == right)
        return true;
    if (left->kind != right->kind)
        return false;
    if (left->kind == TYPE_VAR)
        return equal_variables(equality, left, right);
    if (relation_assume(relation, left, right))
        return true;
    if (has_rows(left))
        return equal_objects(relation, left, right);
    if (left->kind == TYPE_VARIANT)
        return equal_variants(relation, left, right);
    return relate_structure(relation, equal, left, right);
}

static bool equal(Relation *relation, Type *left, Type *right) {
    return equal_nodes((Equality *)relation, type_repr(left), type_repr(right)) ||
           relation_fail_at(relation, left, right);
}

bool type_lists_equal(Typer *typer, const Env *env, bool rename, TypeVec left, TypeVec right,
                      TypeMismatch *mismatch) {
    Equality equality = {.relation = {.typer = typer, .env = env}, .rename = rename};
    bool holds = relate_all(&equality.relation, equal, left, right);
    return relation_finish(&equality.relation, holds, mismatch);
}

bool type_equal(Typer *typer, const Env *env, Type *left, Type *right) {
    Equality equality = {.relation = {.typer = typer, .env = env}};
    return equal(&equality.relation, left, right);
}
