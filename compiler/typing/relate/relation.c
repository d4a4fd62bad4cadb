#include "compiler/typing/relate/relation.h"

#include "compiler/typing/relate/packages.h"

bool relation_fail(Relation *relation, MismatchKind kind, Name name, bool on_left) {
    relation->mismatch.kind = kind;
    relation->mismatch.name = name;
    relation->mismatch.on_left = on_left;
    return false;
}

bool relation_fail_at(Relation *relation, Type *left, Type *right) {
    VEC_PUSH(relation->typer->arena, &relation->mismatch.trace, (TypePair){left, right});
    return false;
}

bool relation_check_escape(Relation *relation, Escape escape) {
    if (escape.kind == ESCAPE_NONE)
        return true;
    relation->mismatch.escape = escape;
    return relation_fail(relation, MISMATCH_ESCAPE, NULL, false);
}

bool relation_finish(const Relation *relation, bool holds, TypeMismatch *mismatch) {
    if (!holds && mismatch)
        *mismatch = relation->mismatch;
    return holds;
}

bool relation_assume(Relation *relation, const Type *left, const Type *right) {
    uint64_t key = (uint64_t)left->id << 32 | right->id;
    if (map_get_int(&relation->assumed, key))
        return true;
    map_put_int(relation->typer->arena, &relation->assumed, key, relation);
    return false;
}

bool relate_all(Relation *relation, RelateTypes *relate, TypeVec left, TypeVec right) {
    if (left.count != right.count)
        return false;
    for (uint32_t i = 0; i < left.count; i++)
        if (!relate(relation, left.items[i], right.items[i]))
            return false;
    return true;
}

bool relate_polys(Relation *relation, RelateTypes *relate, Type *left, Type *right) {
    UnivarScope *outer = relation->univars;
    if (!univar_reentry_is_safe(relation->typer, outer, left, right) ||
        !univar_reentry_is_safe(relation->typer, outer, right, left))
        return false;
    relation->univars = univar_scope_enter(relation->typer, outer, left, right);
    bool holds = relate(relation, left->poly.body, right->poly.body);
    relation->univars = outer;
    return holds;
}

// Relates the constraints that only `own` has with what the module type of `other` defines.
static bool relate_defined_types(Relation *relation, RelateTypes *relate, const Type *own,
                                 const Type *other, bool own_is_left) {
    VEC_EACH (constraint, &own->package.constraints) {
        Type *defined =
            package_defined_type(relation->typer, relation->env, other, constraint->name);
        if (defined && !(own_is_left ? relate(relation, constraint->type, defined)
                                     : relate(relation, defined, constraint->type)))
            return false;
    }
    return true;
}

bool relate_packages(Relation *relation, RelateTypes *relate, Type *left, Type *right) {
    Typer *typer = relation->typer;
    PackageConstraintVec ours = left->package.constraints, theirs = right->package.constraints;
    Path *our_path = left->package.path, *their_path = right->package.path;
    uint32_t common = 0;
    VEC_EACH (our, &ours)
        VEC_EACH (their, &theirs) {
            if (our->name != their->name)
                continue;
            if (!relate(relation, our->type, their->type))
                return false;
            common++;
        }
    if (common == ours.count && common == theirs.count &&
        (our_path == their_path || env_normalize_module_type(typer, relation->env, our_path) ==
                                       env_normalize_module_type(typer, relation->env, their_path)))
        return true;
    left = type_repr(left);
    right = type_repr(right);
    return left == right || (relate_defined_types(relation, relate, left, right, true) &&
                             relate_defined_types(relation, relate, right, left, false) &&
                             package_is_subtype(typer, relation->env, left, right) &&
                             package_is_subtype(typer, relation->env, right, left));
}

bool relate_methods(Relation *relation, RelateTypes *relate, const MethodPairs *pairs) {
    for (uint32_t i = 0; i < pairs->left.count; i++) {
        const Method *left = &pairs->left.items[i], *right = &pairs->right.items[i];
        if (relate(relation, left->type, right->type))
            continue;
        if (relation->mismatch.kind == MISMATCH_CLASH)
            relation_fail(relation, MISMATCH_METHOD_TYPES, left->name, false);
        return false;
    }
    return true;
}

bool relation_move_to(Relation *relation, Type *place, Type *type) {
    Typer *typer = relation->typer;
    int level = place->level, scope = place->scope;
    if (type_repr(type)->level > level &&
        !relation_check_escape(relation, type_lower_level(typer, relation->env, type, level)))
        return false;
    return scope == 0 || relation_check_escape(relation, type_raise_scope(typer, type, scope));
}

typedef struct {
    Relation *relation;
    Type *variable;
    uint32_t stamp;
    bool found;
} OccursCheck;

// A cycle is allowed through a node that guards it, even one that an abbreviation hides.
static void check_occurs(void *context, Type *type) {
    OccursCheck *check = context;
    type = type_repr(type);
    if (type == check->variable)
        check->found = true;
    if (check->found || type->kind == TYPE_VAR || !type_mark(type, check->stamp) ||
        type_guards_recursion(check->relation->typer, check->relation->env, type))
        return;
    type_each_child(type, check_occurs, check);
    if (!check->found)
        return;
    Type *expansion = type_expand_once(check->relation->typer, check->relation->env, type);
    if (expansion) {
        check->found = false;
        check_occurs(check, expansion);
    }
    if (check->found)
        type->mark = 0;
}

bool relation_bind(Relation *relation, Type *variable, Type *type) {
    Typer *typer = relation->typer;
    OccursCheck check = {relation, variable, type_new_stamp(typer), false};
    check_occurs(&check, type);
    if (check.found) {
        relation->mismatch.variable = variable;
        relation->mismatch.type = type;
        return relation_fail(relation, MISMATCH_OCCURS, NULL, false);
    }
    Type *univar = relation->univars ? type_find_free_univar(typer, relation->env, type) : NULL;
    if (univar)
        return relation_check_escape(relation, (Escape){ESCAPE_UNIVAR, NULL, univar});
    if (!relation_move_to(relation, variable, type))
        return false;
    type_link(typer, variable, type);
    return true;
}
