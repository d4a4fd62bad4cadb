// Unification. Objects and variants are linked before their parts are unified, which ends cycles;
// other nodes are linked after, so that only variables need an occurs check.
#include "compiler/typing/relate/relation.h"

static bool in_gadt_pattern(const Relation *relation) {
    return relation->equation_scope > 0;
}

// A universal variable in an argument that a constraint takes apart, or NULL. OCaml does not let
// the variables of the constraint stand for one.
static Type *constrained_univar(const Relation *relation, const Type *type) {
    const TypeDeclaration *declaration =
        env_find_type(relation->typer, relation->env, type->constr.path);
    if (!declaration || !declaration->manifest || declaration->is_private)
        return NULL;
    Type *univar = NULL;
    for (uint32_t i = 0; !univar && i < declaration->params.count; i++)
        if (!type_is_var(declaration->params.items[i]))
            univar = type_find_free_univar(relation->typer, relation->env,
                                           type->constr.arguments.items[i]);
    return univar;
}

// NULL, after a failure, if the expansion would make the type ambiguous.
static Type *expand_head(Relation *relation, Type *type) {
    bool ambiguous = false;
    for (Type *next; type->kind == TYPE_CONSTR; type = next) {
        Type *univar = relation->univars ? constrained_univar(relation, type) : NULL;
        if (univar) {
            relation_check_escape(relation, (Escape){ESCAPE_UNIVAR, NULL, univar});
            return NULL;
        }
        next = type_expand_strictly(relation->typer, relation->env, type, &ambiguous);
        if (!next)
            break;
    }
    if (!ambiguous)
        return type_repr(type);
    relation_check_escape(relation, (Escape){ESCAPE_EQUATION, NULL, type});
    return NULL;
}

static bool unify_variable(Relation *relation, Type *variable, Type *type) {
    // An abbreviation may hide the variable itself, or a legal cycle.
    if (type->kind == TYPE_CONSTR && type->constr.arguments.count > 0 &&
        type_contains(relation->typer, type, variable)) {
        Type *head = type_expand_head(relation->typer, relation->env, type);
        if (head == type_repr(variable))
            return true;
        if (!type_guards_recursion(relation->typer, relation->env, head))
            type = head;
        if (variable->kind != TYPE_VAR)
            return unify_types(relation, variable, type);
    }
    return relation_bind(relation, variable, type);
}

static bool same_constant(const Type *left, const Type *right) {
    return left->kind == TYPE_CONSTR && right->kind == TYPE_CONSTR &&
           left->constr.path == right->constr.path && left->constr.arguments.count == 0;
}

static bool merge(Relation *relation, Type *left, Type *right) {
    if (!relation_move_to(relation, left, right))
        return false;
    type_link(relation->typer, left, right);
    return true;
}

static bool unify_arrows(Relation *relation, Type *left, Type *right) {
    const Type ours = *left, theirs = *right;
    if (!labels_agree(relation, ours.arrow.label, theirs.arrow.label) &&
        !(in_gadt_pattern(relation) && labels_are_required(ours.arrow.label, theirs.arrow.label)))
        return false;
    if (theirs.arrow.guessed && !ours.arrow.guessed) {
        TRAIL_SAVE(relation->typer, right);
        right->arrow.guessed = false;
    }
    return unify_types(relation, ours.arrow.parameter, theirs.arrow.parameter) &&
           unify_types(relation, ours.arrow.result, theirs.arrow.result);
}

static bool alias_is_current(const TypeAlias *alias) {
    if (!alias || alias->arguments.count == 0)
        return false;
    TypeKind row = type_repr(alias->arguments.items[0])->kind;
    return row == TYPE_VAR || row == TYPE_UNIVAR || row == TYPE_NIL;
}

static bool unify_objects(Relation *relation, Type *left, Type *right) {
    const Type before = *left;
    if (!in_gadt_pattern(relation))
        type_link(relation->typer, left, right);
    if (!unify_fields(relation, before.object.fields, right->object.fields)) {
        type_overwrite(relation->typer, left, &before);
        return false;
    }
    right = type_repr(right);
    if (right->kind == TYPE_OBJECT && !alias_is_current(right->object.alias) &&
        right->object.alias != before.object.alias)
        object_set_alias(relation->typer, right, before.object.alias);
    return true;
}

static bool unify_variants(Relation *relation, Type *left, Type *right) {
    Typer *typer = relation->typer;
    const Env *env = relation->env;
    Snapshot snapshot = trail_snapshot(typer);
    bool holds;
    if (!unify_single_tag(relation, left, right, true, &holds) &&
        !unify_single_tag(relation, right, left, false, &holds)) {
        Row ours = row_of(typer, left), theirs = row_of(typer, right);
        if (!in_gadt_pattern(relation))
            type_link(typer, left, right);
        holds = unify_rows(relation, &ours, &theirs);
    }
    if (holds) {
        trail_keep(typer, snapshot);
        return true;
    }
    trail_undo(typer, snapshot);
    if (!in_gadt_pattern(relation))
        return false;
    relation_recover(relation);
    relation->env = env;
    return gadt_equate(relation, left, right);
}

static bool unify_same_kind(Relation *relation, Type *left, Type *right) {
    switch (left->kind) {
    case TYPE_ARROW:
        return unify_arrows(relation, left, right);
    case TYPE_TUPLE:
        return relate_all(relation, unify_types, left->tuple, right->tuple);
    case TYPE_CONSTR:
        if (left->constr.path != right->constr.path)
            return in_gadt_pattern(relation) && gadt_equate(relation, left, right);
        if (in_gadt_pattern(relation))
            return gadt_unify_arguments(relation, left, right);
        return relate_all(relation, unify_types, left->constr.arguments, right->constr.arguments);
    case TYPE_OBJECT:
        return unify_objects(relation, left, right);
    case TYPE_FIELD:
        return unify_fields(relation, left, right);
    case TYPE_NIL:
        return true;
    case TYPE_VARIANT:
        return unify_variants(relation, left, right);
    case TYPE_UNIVAR:
        return univar_pair(relation->univars, left, right);
    case TYPE_POLY:
        return relate_polys(relation, unify_types, left, right);
    case TYPE_PACKAGE:
        if (relate_packages(relation, unify_types, left, right))
            return true;
        return in_gadt_pattern(relation) && relation->mismatch.trace.count == 0 &&
               gadt_equate(relation, left, right);
    case TYPE_VAR:
    case TYPE_LINK:
        break;
    }
    UNREACHABLE();
}

static bool unify_heads(Relation *relation, Type *left, Type *right) {
    bool may_come_back = in_gadt_pattern(relation) || relation->typer->has_recursive_types;
    if (may_come_back && left->kind != TYPE_FIELD && relation_assume(relation, left, right))
        return true;
    if (left->kind == right->kind)
        return unify_same_kind(relation, left, right);
    if (in_gadt_pattern(relation) && (left->kind == TYPE_CONSTR || right->kind == TYPE_CONSTR))
        return gadt_equate(relation, left, right);
    if (left->kind == TYPE_FIELD && right->kind == TYPE_NIL)
        return relation_fail(relation, MISMATCH_MISSING_METHOD, left->field.name, false);
    if (left->kind == TYPE_NIL && right->kind == TYPE_FIELD)
        return relation_fail(relation, MISMATCH_MISSING_METHOD, right->field.name, true);
    return false;
}

// Makes `plain`, which needed no expansion, stand for the equal type `named`, so that types keep
// the names that the user gave them.
static void adopt_name(Typer *typer, Type *plain, Type *named, Type *expansion) {
    named = type_repr(named);
    expansion = type_repr(expansion);
    if (plain->kind == TYPE_LINK && plain->link.target != expansion)
        return;
    if (plain == expansion || plain == named || named->kind != TYPE_CONSTR)
        return;
    if (named->constr.arguments.count > 0 &&
        type_contains(typer, named, plain->kind == TYPE_LINK ? expansion : plain)) {
        type_link(typer, plain, expansion);
    } else if (plain->kind == TYPE_LINK) {
        TRAIL_SAVE(typer, plain);
        plain->link.target = named;
    } else {
        type_link(typer, plain, named);
    }
}

static bool share_level_and_scope(Relation *relation, Type *left, Type *right, Type *left_head,
                                  Type *right_head) {
    Type place = {.level = MIN(left_head->level, right_head->level),
                  .scope = MAX(left_head->scope, right_head->scope)};
    return relation_move_to(relation, &place, right) && relation_move_to(relation, &place, left) &&
           (left_head == left || relation_move_to(relation, &place, left_head)) &&
           (right_head == right || relation_move_to(relation, &place, right_head));
}

// `left_from` and `right_from` are expansions of the two types, from which to go on.
static bool unify_expanded(Relation *relation, Type *left, Type *right, Type *left_from,
                           Type *right_from) {
    Typer *typer = relation->typer;
    Type *left_head = expand_head(relation, left_from);
    Type *right_head = left_head ? expand_head(relation, type_repr(right_from)) : NULL;
    if (!right_head)
        return false;
    left_head = type_repr(left_head);
    if (left_head == right_head)
        return true;
    if (left_head->kind == TYPE_VAR)
        return unify_variable(relation, left_head, type_repr(right));
    if (right_head->kind == TYPE_VAR)
        return unify_variable(relation, right_head, type_repr(left));
    if (!share_level_and_scope(relation, left, right, left_head, right_head))
        return false;
    // Lowering expands the abbreviations that go out of scope.
    if (left_head->kind == TYPE_LINK || right_head->kind == TYPE_LINK)
        return unify_types(relation, left_head, right_head);
    if (!unify_heads(relation, left_head, right_head))
        return false;
    if (left_head->kind == TYPE_FIELD || right_head->kind == TYPE_FIELD ||
        (in_gadt_pattern(relation) && left_head->kind != TYPE_UNIVAR))
        return true;
    if (left == left_head && right != right_head)
        adopt_name(typer, left_head, right, right_head);
    else if (left != left_head && right == right_head && type_repr(left_head) != right_head)
        adopt_name(typer, right_head, left, left_head);
    else
        type_link(typer, left_head, right_head);
    return true;
}

static int equation_scope_of(Relation *relation, const Type *type) {
    const TypeDeclaration *declaration =
        env_find_type(relation->typer, relation->env, type->constr.path);
    return declaration && declaration->manifest ? declaration->expansion_scope : LEVEL_GENERIC;
}

// Under GADT equations, two names are expanded a step at a time, the oldest equation first: if
// they meet early, the later equations are not used and make nothing ambiguous.
static bool unify_under_equations(Relation *relation, Type *left, Type *right) {
    Type *ours = left, *theirs = right;
    while (ours != theirs && ours->kind == TYPE_CONSTR && theirs->kind == TYPE_CONSTR) {
        if (same_constant(ours, theirs))
            return merge(relation, ours, theirs);
        bool ambiguous = false;
        Type **older = equation_scope_of(relation, ours) > equation_scope_of(relation, theirs)
                           ? &theirs
                           : &ours;
        Type *next = type_expand_strictly(relation->typer, relation->env, *older, &ambiguous);
        if (!next)
            break;
        *older = next;
    }
    return ours == theirs || unify_expanded(relation, left, right, ours, theirs);
}

static bool unify_nodes(Relation *relation, Type *left, Type *right) {
    if (left->kind == TYPE_VAR)
        return unify_variable(relation, left, right);
    if (right->kind == TYPE_VAR)
        return unify_variable(relation, right, left);
    if (same_constant(left, right))
        return merge(relation, left, right);
    if (left->kind == TYPE_CONSTR && right->kind == TYPE_CONSTR && env_has_equations(relation->env))
        return unify_under_equations(relation, left, right);
    return unify_expanded(relation, left, right, left, right);
}

bool unify_types(Relation *relation, Type *left, Type *right) {
    left = type_repr(left);
    right = type_repr(right);
    return left == right || unify_nodes(relation, left, right) ||
           relation_fail_at(relation, left, right);
}

bool type_unify(Typer *typer, const Env *env, Type *left, Type *right, TypeMismatch *mismatch) {
    Relation relation = {.typer = typer, .env = env};
    return relation_finish(&relation, unify_types(&relation, left, right), mismatch);
}

bool type_try_unify(Typer *typer, const Env *env, Type *left, Type *right) {
    Snapshot snapshot = trail_snapshot(typer);
    bool holds = type_unify(typer, env, left, right, NULL);
    (holds ? trail_keep : trail_undo)(typer, snapshot);
    return holds;
}

bool type_unifiable(Typer *typer, const Env *env, Type *left, Type *right) {
    Snapshot snapshot = trail_snapshot(typer);
    bool holds = type_unify(typer, env, left, right, NULL);
    trail_undo(typer, snapshot);
    return holds;
}

bool type_matches(Typer *typer, const Env *env, Type *type, Type *pattern) {
    Snapshot snapshot = trail_snapshot(typer);
    TypeVec variables = type_free_variables(typer, NULL, type), images = {0};
    bool holds =
        unify_types(&(Relation){.typer = typer, .env = env, .exact_rows = true}, type, pattern);
    for (uint32_t i = 0; holds && i < variables.count; i++) {
        Type *image = type_expand_head(typer, env, variables.items[i]);
        while (image->kind == TYPE_VARIANT && image->row->tags.count == 0)
            image = type_repr(image->row->more);
        holds = image->kind == TYPE_VAR && !type_vec_contains(images, image);
        VEC_PUSH(typer->arena, &images, image);
    }
    trail_undo(typer, snapshot);
    return holds;
}

Type *type_filter_method(Typer *typer, const Env *env, Type *object, Name name) {
    Type *type = type_expand_head(typer, env, object);
    if (type->kind == TYPE_VAR) {
        Type *fresh = type_new_object(typer, type_new(typer, TYPE_VAR, type->level));
        fresh->level = type->level;
        fresh->scope = type->scope;
        type_link(typer, type, fresh);
        type = fresh;
    }
    if (type->kind != TYPE_OBJECT)
        return NULL;
    type = type_expand_head(typer, env, object_skip_to_method(typer, type->object.fields, name));
    for (; type->kind == TYPE_FIELD; type = type_expand_head(typer, env, type->field.rest)) {
        if (type->field.name == name)
            return type->field.type;
    }
    if (type->kind != TYPE_VAR)
        return NULL;
    Type *method = type_new(typer, TYPE_VAR, type->level);
    Type *field = type_new_field(typer, name, method, type_new(typer, TYPE_VAR, type->level));
    field->level = type->level;
    type_link(typer, type, field);
    return method;
}
