#include "compiler/typing/relate/subtype.h"

#include "compiler/typing/relate/packages.h"
#include "compiler/typing/relate/relation.h"
#include "compiler/typing/types/type_copy.h"

typedef struct {
    Type *left, *right;
    UnivarScope *univars;
} Equation;

struct Subtyping {
    Relation relation;
    VEC(Equation) equations;
    Map constants; // path -> the one node that stands for that type without arguments
};

static void compare(Subtyping *subtyping, Type *sub, Type *super);

static void require_equal(Subtyping *subtyping, Type *left, Type *right) {
    VEC_PUSH(subtyping->relation.typer->arena, &subtyping->equations,
             (Equation){left, right, subtyping->relation.univars});
}

static void compare_arguments(Subtyping *subtyping, const Type *sub, const Type *super) {
    Relation *relation = &subtyping->relation;
    const TypeDeclaration *declaration =
        env_find_type(relation->typer, relation->env, sub->constr.path);
    for (uint32_t i = 0; i < sub->constr.arguments.count; i++) {
        Type *ours = sub->constr.arguments.items[i], *theirs = super->constr.arguments.items[i];
        Variance variance =
            declaration && declaration->variance ? declaration->variance[i] : VARIANCE_UNKNOWN;
        if ((variance & VARIANCE_MAY_POS) && (variance & VARIANCE_MAY_NEG))
            require_equal(subtyping, ours, theirs);
        else if (variance & VARIANCE_MAY_POS)
            compare(subtyping, ours, theirs);
        else if (variance & VARIANCE_MAY_NEG)
            compare(subtyping, theirs, ours);
    }
}

static bool compare_objects(Subtyping *subtyping, Type *sub, Type *super) {
    Typer *typer = subtyping->relation.typer;
    ObjectFields ours = object_fields(typer, sub), theirs = object_fields(typer, super);
    if (ours.rest->kind == TYPE_VAR && theirs.rest->kind == TYPE_VAR)
        return false;
    MethodPairs pairs = object_pair_methods(typer, ours.methods, theirs.methods);
    if (theirs.rest->kind != TYPE_NIL)
        compare(subtyping, object_build_fields(typer, pairs.only_left, ours.rest, sub->level),
                theirs.rest);
    if (pairs.only_right.count > 0)
        require_equal(
            subtyping, ours.rest,
            object_build_fields(typer, pairs.only_right, type_new_var(typer), super->level));
    for (uint32_t i = 0; i < pairs.left.count; i++)
        compare(subtyping, pairs.left.items[i].type, pairs.right.items[i].type);
    return true;
}

// Whether the argument of `ours` may be compared with that of `theirs`, which may be NULL.
static bool tag_fits(const TagField *ours, const TagField *theirs, bool universal) {
    if (!ours || ours->kind == TAG_ABSENT)
        return !universal || !theirs || theirs->kind == TAG_ABSENT;
    if (!theirs || theirs->kind != (universal ? ours->kind : TAG_PRESENT))
        return false;
    return theirs->constant ? ours->constant : !ours->constant && ours->types.count > 0;
}

static bool compare_variants(Subtyping *subtyping, Type *sub, Type *super) {
    Typer *typer = subtyping->relation.typer;
    Row ours = row_of(typer, sub), theirs = row_of(typer, super);
    if (ours.more->kind == TYPE_CONSTR && type_is_constr(theirs.more, ours.more->constr.path)) {
        compare(subtyping, ours.more, theirs.more);
        return true;
    }
    bool universal = ours.more->kind == TYPE_UNIVAR;
    if (universal != (theirs.more->kind == TYPE_UNIVAR) ||
        (universal ? ours.closed != theirs.closed : !ours.closed))
        return false;
    TagPairVec pairs = row_pair_tags(typer, &ours, &theirs);
    VEC_EACH (pair, &pairs)
        if (!tag_fits(pair->left, pair->right, universal))
            return false;
    if (universal)
        compare(subtyping, ours.more, theirs.more);
    VEC_EACH (pair, &pairs)
        if (pair->left && pair->left->kind != TAG_ABSENT && !pair->right->constant)
            compare(subtyping, tag_argument(pair->left), tag_argument(pair->right));
    return true;
}

static void compare_polys(Subtyping *subtyping, Type *sub, const Type *super) {
    Relation *relation = &subtyping->relation;
    if (super->poly.variables.count == 0) {
        compare(subtyping, type_instance_poly(relation->typer, sub, false, NULL), super->poly.body);
        return;
    }
    UnivarScope *outer = relation->univars;
    relation->univars = univar_scope_enter(relation->typer, outer, sub, super);
    compare(subtyping, sub->poly.body, super->poly.body);
    relation->univars = outer;
}

static bool compare_packages(Subtyping *subtyping, Type *sub, Type *super) {
    Relation *relation = &subtyping->relation;
    Snapshot snapshot = trail_snapshot(relation->typer);
    uint32_t known = subtyping->equations.count;
    bool holds = true;
    VEC_EACH (ours, &sub->package.constraints)
        VEC_EACH (theirs, &super->package.constraints)
            if (ours->name == theirs->name) {
                require_equal(subtyping, ours->type, theirs->type);
                holds &= type_unify(relation->typer, relation->env, ours->type, theirs->type, NULL);
            }
    holds = holds && package_is_subtype(relation->typer, relation->env, sub, super);
    trail_undo(relation->typer, snapshot);
    if (!holds)
        subtyping->equations.count = known;
    return holds;
}

// Returns false if the shapes decide nothing.
static bool compare_shapes(Subtyping *subtyping, Type *sub, Type *super) {
    if (sub->kind != super->kind)
        return false;
    switch (sub->kind) {
    case TYPE_ARROW:
        if (!labels_agree(&subtyping->relation, sub->arrow.label, super->arrow.label))
            return false;
        compare(subtyping, super->arrow.parameter, sub->arrow.parameter);
        compare(subtyping, sub->arrow.result, super->arrow.result);
        return true;
    case TYPE_TUPLE:
        for (uint32_t i = 0; sub->tuple.count == super->tuple.count && i < sub->tuple.count; i++)
            compare(subtyping, sub->tuple.items[i], super->tuple.items[i]);
        return sub->tuple.count == super->tuple.count;
    case TYPE_CONSTR:
        if (sub->constr.path == super->constr.path)
            compare_arguments(subtyping, sub, super);
        return sub->constr.path == super->constr.path;
    case TYPE_OBJECT:
        return compare_objects(subtyping, sub, super);
    case TYPE_VARIANT:
        return compare_variants(subtyping, sub, super);
    case TYPE_POLY:
        compare_polys(subtyping, sub, super);
        return true;
    case TYPE_PACKAGE:
        return compare_packages(subtyping, sub, super);
    default:
        return false;
    }
}

// With one node for each name, a family of recursive types is walked once.
static Type *canonical(Subtyping *subtyping, Type *type) {
    type = type_repr(type);
    if (type->kind != TYPE_CONSTR || type->constr.arguments.count > 0 ||
        env_has_equations(subtyping->relation.env))
        return type;
    Type *known = map_get(&subtyping->constants, type->constr.path);
    if (!known)
        map_put(subtyping->relation.typer->arena, &subtyping->constants, type->constr.path, type);
    return known ? type_repr(known) : type;
}

static void compare(Subtyping *subtyping, Type *sub, Type *super) {
    Relation *relation = &subtyping->relation;
    sub = canonical(subtyping, sub);
    super = canonical(subtyping, super);
    if (sub == super || relation_assume(relation, sub, super))
        return;
    if (sub->kind == TYPE_VAR || super->kind == TYPE_VAR) {
        require_equal(subtyping, sub, super);
        return;
    }
    Type *expansion = type_expand_once(relation->typer, relation->env, sub);
    if (expansion) {
        compare(subtyping, expansion, super);
    } else if ((expansion = type_expand_once(relation->typer, relation->env, super))) {
        compare(subtyping, sub, expansion);
    } else if (!compare_shapes(subtyping, sub, super)) {
        expansion = type_expand_once_private(relation->typer, relation->env, sub);
        if (expansion)
            compare(subtyping, expansion, super);
        else
            require_equal(subtyping, sub, super);
    }
}

Subtyping *subtype_compare(Typer *typer, const Env *env, Type *sub, Type *super) {
    Subtyping *subtyping = ARENA_NEW(typer->arena, Subtyping);
    subtyping->relation = (Relation){.typer = typer, .env = env};
    compare(subtyping, sub, super);
    return subtyping;
}

bool subtype_enforce(Subtyping *subtyping, TypeMismatch *mismatch) {
    Relation *relation = &subtyping->relation;
    VEC_EACH (equation, &subtyping->equations) {
        relation->univars = equation->univars;
        if (!unify_types(relation, equation->left, equation->right))
            return relation_finish(relation, false, mismatch);
    }
    return true;
}

// ---- Guessing a subtype

// A type that is being widened. If it is a class's, its uses as the type of self become `open`.
typedef struct Ancestor {
    const Type *type;
    Type *open;
    const struct Ancestor *outer;
} Ancestor;

typedef struct {
    Typer *typer;
    const Env *env;
    bool covariant;
    int budget;    // how many more abbreviations of objects or variants may be opened
    bool expanded; // one has been paid for, and its object or variant is still to come
    const Ancestor *ancestors;
    bool changed; // some child is not the original
} Widening;

static Type *widen(Widening widening, Type *type);
static Type *widen_anew(Widening widening, Type *type);

static Type *widen_child(void *context, Type *child) {
    Widening *widening = context;
    Type *result = widen(*widening, child);
    widening->changed |= result != type_repr(child);
    return result;
}

static Type *widen_at(Widening *widening, Type *child, bool flip) {
    widening->covariant ^= flip;
    Type *result = widen_child(widening, child);
    widening->covariant ^= flip;
    return result;
}

static Type *widen_arguments(Widening *widening, Type *type) {
    Typer *typer = widening->typer;
    const TypeDeclaration *declaration = env_find_type(typer, widening->env, type->constr.path);
    TypeVec arguments = {0};
    for (uint32_t i = 0; i < type->constr.arguments.count; i++) {
        Type *argument = type->constr.arguments.items[i];
        Variance variance =
            declaration && declaration->variance ? declaration->variance[i] : VARIANCE_UNKNOWN;
        bool positive = variance & VARIANCE_MAY_POS, negative = variance & VARIANCE_MAY_NEG;
        if (positive != negative) {
            argument = widen_at(widening, argument, negative);
        } else if (!positive) {
            argument = type_new_var(typer);
            widening->changed = true;
        }
        VEC_PUSH(typer->arena, &arguments, argument);
    }
    return widening->changed ? type_new_constr(typer, type->constr.path, arguments) : type;
}

static bool has_private_row(Type *type) {
    return (type->kind == TYPE_VARIANT && row_variable(type)->kind == TYPE_CONSTR) ||
           (type->kind == TYPE_OBJECT && object_row_variable(type)->kind == TYPE_CONSTR);
}

static Type *widen_constr(Widening *widening, Type *type) {
    Type *expansion = widening->budget > 0 || widening->expanded
                          ? type_expand_once(widening->typer, widening->env, type)
                          : NULL;
    if (!expansion || has_private_row(expansion))
        return widen_arguments(widening, type);
    widening->budget -= !widening->expanded;
    widening->expanded = true;
    widening->ancestors =
        widening->ancestors->outer; // a recursive use is opened while budget lasts
    // A class that names itself, as in `method coerce : widget`, does not mean the type of self.
    Type *result = (expansion->kind == TYPE_OBJECT ? widen_anew : widen)(*widening, expansion);
    return result == expansion ? type : result;
}

static Type *widen_variant(Widening *widening, Type *type) {
    Typer *typer = widening->typer;
    Row row = row_of(typer, type);
    if (!row_is_static(&row))
        return type;
    Row wider = {.more = type_new_var(typer), .closed = widening->covariant};
    bool optional = widening->covariant && (widening->budget > 0 || widening->expanded);
    widening->expanded = false;
    VEC_EACH (tag, &row.tags) {
        if (tag->field->kind == TAG_ABSENT)
            continue;
        Type *argument =
            tag->field->constant ? NULL : widen_child(widening, tag_argument(tag->field));
        TagField *field = tag_new_present(typer, argument);
        if (argument ? optional : widening->covariant)
            field = tag_new_either(typer, !argument, field->types, false);
        VEC_PUSH(typer->arena, &wider.tags, (RowTag){tag->name, field});
    }
    wider.alias = widening->changed ? NULL : row.alias;
    return type_new_variant(typer, wider);
}

static Type *widen_object(Widening *widening, Type *type, Ancestor *self) {
    if (object_is_open(type))
        return type;
    Type *wider = type_new_object(widening->typer, NULL);
    if (widening->covariant && widening->expanded)
        self->open = wider;
    widening->expanded = false;
    wider->object.fields = widen_child(widening, type->object.fields);
    return widening->changed ? wider : type;
}

static Type *widen(Widening widening, Type *type) {
    type = type_repr(type);
    for (const Ancestor *ancestor = widening.ancestors; ancestor; ancestor = ancestor->outer)
        if (ancestor->type == type)
            return ancestor->open && widening.covariant ? ancestor->open : type;
    return widen_anew(widening, type);
}

static Type *widen_anew(Widening widening, Type *type) {
    Typer *typer = widening.typer;
    Ancestor self = {type, NULL, widening.ancestors};
    widening.ancestors = &self;
    widening.changed = false;
    switch (type->kind) {
    case TYPE_ARROW: {
        Type *parameter = widen_at(&widening, type->arrow.parameter, true);
        Type *result = widen_at(&widening, type->arrow.result, false);
        return widening.changed ? type_new_arrow(typer, type->arrow.label, parameter, result)
                                : type;
    }
    case TYPE_TUPLE:
    case TYPE_FIELD:
    case TYPE_POLY: {
        Type *wider = type_new_var(typer);
        type_map_node(typer, wider, type, widen_child, &widening);
        return widening.changed ? wider : type;
    }
    case TYPE_CONSTR:
        return widen_constr(&widening, type);
    case TYPE_VARIANT:
        return widen_variant(&widening, type);
    case TYPE_OBJECT:
        return widen_object(&widening, type, &self);
    case TYPE_NIL:
        return widening.covariant ? type_new_var(typer) : type;
    default:
        return type;
    }
}

Type *subtype_guess(Typer *typer, const Env *env, Type *super) {
    return widen((Widening){.typer = typer, .env = env, .covariant = true, .budget = 2}, super);
}
