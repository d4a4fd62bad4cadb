// Whether two types might be equal, for some choice of their variables and abstract types. A "no"
// lets a match leave out a GADT constructor, so every doubt must answer "yes".
#include "compiler/typing/relate/relation.h"

static bool compatible(Relation *relation, Type *left, Type *right);

static bool compatible_optional(Relation *relation, Type *left, Type *right) {
    return left && right ? compatible(relation, left, right) : left == right;
}

static bool compatible_records(Relation *relation, FieldDeclarationVec left,
                               FieldDeclarationVec right) {
    if (left.count != right.count)
        return false;
    for (uint32_t i = 0; i < left.count; i++) {
        const FieldDeclaration *ours = &left.items[i], *theirs = &right.items[i];
        if (ours->name != theirs->name || ours->is_mutable != theirs->is_mutable ||
            !compatible(relation, ours->type, theirs->type))
            return false;
    }
    return true;
}

static bool compatible_variants(Relation *relation, ConstructorDeclarationVec left,
                                ConstructorDeclarationVec right) {
    if (left.count != right.count)
        return false;
    for (uint32_t i = 0; i < left.count; i++) {
        const ConstructorDeclaration *ours = &left.items[i], *theirs = &right.items[i];
        if (ours->name != theirs->name ||
            !compatible_optional(relation, ours->result, theirs->result) ||
            !relate_all(relation, compatible, ours->arguments, theirs->arguments) ||
            !compatible_records(relation, ours->fields, theirs->fields))
            return false;
    }
    return true;
}

static bool compatible_constrs(Relation *relation, Type *left, Type *right) {
    Path *our_path = left->constr.path, *their_path = right->constr.path;
    TypeVec our_arguments = left->constr.arguments, their_arguments = right->constr.arguments;
    const TypeDeclaration *ours = env_find_type(relation->typer, relation->env, our_path);
    const TypeDeclaration *theirs = env_find_type(relation->typer, relation->env, their_path);
    if (!ours || !theirs)
        return true;
    if (our_path == their_path) {
        for (uint32_t i = 0; i < our_arguments.count; i++)
            if (ours->variance && (ours->variance[i] & VARIANCE_INJECTIVE) &&
                !compatible(relation, our_arguments.items[i], their_arguments.items[i]))
                return false;
        return true;
    }
    bool ours_distinct = type_is_distinct(our_path, ours);
    bool theirs_distinct = type_is_distinct(their_path, theirs);
    if (ours_distinct && theirs_distinct)
        return false;
    if (ours->kind == DECL_ABSTRACT || theirs->kind == DECL_ABSTRACT)
        return (ours->kind == DECL_ABSTRACT && !ours_distinct) ||
               (theirs->kind == DECL_ABSTRACT && !theirs_distinct) || ours->kind == theirs->kind;
    // A signature may hide that one type re-exports another, but not their shapes.
    return ours->kind == theirs->kind && ours->is_unboxed == theirs->is_unboxed &&
           relate_all(relation, compatible, our_arguments, their_arguments) &&
           compatible_records(relation, ours->fields, theirs->fields) &&
           compatible_variants(relation, ours->constructors, theirs->constructors);
}

static bool may_be_anything(Relation *relation, const Type *constr) {
    const TypeDeclaration *declaration =
        env_find_type(relation->typer, relation->env, constr->constr.path);
    return !declaration || (declaration->kind == DECL_ABSTRACT &&
                            !type_is_distinct(constr->constr.path, declaration));
}

static bool compatible_objects(Relation *relation, Type *left, Type *right) {
    Typer *typer = relation->typer;
    ObjectFields ours = object_fields(typer, left), theirs = object_fields(typer, right);
    MethodPairs pairs = object_pair_methods(typer, ours.methods, theirs.methods);
    if ((theirs.rest->kind == TYPE_NIL && pairs.only_left.count > 0) ||
        (ours.rest->kind == TYPE_NIL && pairs.only_right.count > 0))
        return false;
    return relate_methods(relation, compatible, &pairs);
}

// `present` is surely in its row; `other` is what the other row says, or NULL.
static bool allows_tag(Relation *relation, const TagField *present, const TagField *other,
                       bool other_closed) {
    if (!other)
        return !other_closed;
    if (other->kind == TAG_ABSENT)
        return false;
    Type *argument = tag_argument(present);
    if (!argument)
        return other->types.count == 0;
    if (other->constant)
        return false;
    VEC_EACH (type, &other->types)
        if (!compatible(relation, argument, *type))
            return false;
    return true;
}

static bool compatible_rows(Relation *relation, Type *left, Type *right) {
    Row ours = row_of(relation->typer, left), theirs = row_of(relation->typer, right);
    TagPairVec pairs = row_pair_tags(relation->typer, &ours, &theirs);
    VEC_EACH (pair, &pairs) {
        if (pair->left && pair->left->kind == TAG_PRESENT) {
            if (!allows_tag(relation, pair->left, pair->right, theirs.closed))
                return false;
        } else if (pair->right && pair->right->kind == TAG_PRESENT &&
                   !allows_tag(relation, pair->right, pair->left, ours.closed)) {
            return false;
        }
    }
    return true;
}

static bool compatible_same_kind(Relation *relation, Type *left, Type *right) {
    switch (left->kind) {
    case TYPE_ARROW:
        return (labels_agree(relation, left->arrow.label, right->arrow.label) ||
                labels_are_required(left->arrow.label, right->arrow.label)) &&
               compatible(relation, left->arrow.parameter, right->arrow.parameter) &&
               compatible(relation, left->arrow.result, right->arrow.result);
    case TYPE_TUPLE:
        return relate_all(relation, compatible, left->tuple, right->tuple);
    case TYPE_CONSTR:
        return compatible_constrs(relation, left, right);
    case TYPE_OBJECT:
    case TYPE_FIELD:
        return compatible_objects(relation, left, right);
    case TYPE_VARIANT:
        return compatible_rows(relation, left, right);
    case TYPE_POLY:
        return relate_polys(relation, compatible, left, right);
    case TYPE_UNIVAR:
        return !relation->univars || univar_pair(relation->univars, left, right);
    case TYPE_VAR:
    case TYPE_NIL:
    case TYPE_PACKAGE:
        return true;
    case TYPE_LINK:
        break;
    }
    UNREACHABLE();
}

// A type without parameters is defined outside every binder.
static bool constant_meets_univar(Relation *relation, const Type *constant, Type *other) {
    return relation->univars && constant->kind == TYPE_CONSTR &&
           constant->constr.arguments.count == 0 &&
           type_depends_on_univar(relation->typer, relation->env, other);
}

static bool compatible(Relation *relation, Type *left, Type *right) {
    left = type_repr(left);
    right = type_repr(right);
    if (left->kind == TYPE_CONSTR && left->constr.arguments.count == 0 &&
        type_is_constr(right, left->constr.path))
        return true;
    left = type_expand_head_private(relation->typer, relation->env, left);
    right = type_expand_head_private(relation->typer, relation->env, right);
    if (left == right || left->kind == TYPE_VAR || right->kind == TYPE_VAR ||
        relation_assume(relation, left, right))
        return true;
    if (constant_meets_univar(relation, left, right) ||
        constant_meets_univar(relation, right, left))
        return false;
    if (left->kind == right->kind)
        return compatible_same_kind(relation, left, right);
    return (left->kind == TYPE_CONSTR && may_be_anything(relation, left)) ||
           (right->kind == TYPE_CONSTR && may_be_anything(relation, right));
}

bool type_compatible(Typer *typer, const Env *env, Type *left, Type *right) {
    return compatible(&(Relation){.typer = typer, .env = env}, left, right);
}
