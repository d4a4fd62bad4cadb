// What unification does besides when it meets a GADT constructor in a pattern: abstract types
// learn equations, and variables that cannot be decided become existential types.
#include "compiler/typing/env/existentials.h"
#include "compiler/typing/relate/relation.h"
#include "compiler/typing/types/type_copy.h"

typedef struct {
    Relation *relation;
    uint32_t stamp;
    bool failed;
} Reifier;

// The existential type that is to replace a variable.
static Type *existential_for(Reifier *reifier, const Type *variable) {
    Relation *relation = reifier->relation;
    Typer *typer = relation->typer;
    Name name = variable->name ? name_printf(typer->names, "$'%s", variable->name->text)
                               : typer_name(typer, "$");
    Type *type = existential_new(typer, &relation->env, name, relation->equation_scope);
    type->level = variable->level;
    if (variable->level < relation->equation_scope && !reifier->failed) {
        reifier->failed = true;
        relation_check_escape(relation, (Escape){ESCAPE_CONSTRUCTOR, type->constr.path, type});
    }
    return type;
}

static void reify_node(void *context, Type *type) {
    Reifier *reifier = context;
    Typer *typer = reifier->relation->typer;
    type = type_repr(type);
    if (!type_mark(type, reifier->stamp))
        return;
    if (type->kind == TYPE_VAR) {
        type_link(typer, type, existential_for(reifier, type));
        return;
    }
    if (type->kind != TYPE_VARIANT) {
        type_each_child(type, reify_node, reifier);
        return;
    }
    Row row = row_of(typer, type);
    if (!row_is_static(&row) && row_is_fixed(&row)) {
        reify_node(reifier, row.more);
    } else if (!row_is_static(&row) && row.more->kind == TYPE_VAR) {
        Type *end = type_new_variant(typer, (Row){.more = existential_for(reifier, row.more),
                                                  .closed = row.closed,
                                                  .fixity = ROW_REIFIED,
                                                  .alias = row.alias});
        end->level = row.more->level;
        type_link(typer, row.more, end);
    }
    row_each_argument(type, reify_node, reifier);
}

// An equation must not mention a variable, which could be decided after the case has relied on it.
static bool reify(Relation *relation, Type *type) {
    Reifier reifier = {relation, type_new_stamp(relation->typer), false};
    reify_node(&reifier, type);
    return !reifier.failed;
}

static bool can_learn_equation(Relation *relation, const Type *type) {
    if (type->kind != TYPE_CONSTR || type->constr.arguments.count > 0)
        return false;
    const TypeDeclaration *declaration =
        env_find_type(relation->typer, relation->env, type->constr.path);
    return declaration && declaration->kind == DECL_ABSTRACT && !declaration->is_private &&
           !declaration->manifest && !type_is_distinct(type->constr.path, declaration);
}

typedef struct {
    Relation *relation;
    const Path *path;
    bool under_abstract; // which may take an object or a variant apart, so those guard nothing
    Map seen[2];
    bool found;
} RecursionSearch;

static void find_recursion(void *context, Type *type) {
    RecursionSearch *search = context;
    Typer *typer = search->relation->typer;
    type = type_repr(type);
    bool outer = search->under_abstract;
    bool guards = !outer && type_guards_recursion(typer, search->relation->env, type);
    if (search->found || guards || map_get(&search->seen[outer], type))
        return;
    map_put(typer->arena, &search->seen[outer], type, type);
    Type *expansion = type_expand_once_private(typer, search->relation->env, type);
    if (type->kind == TYPE_CONSTR && !expansion && !type->constr.path->ident->predefined) {
        const TypeDeclaration *declaration =
            env_find_type(typer, search->relation->env, type->constr.path);
        search->under_abstract |= !declaration || declaration->kind == DECL_ABSTRACT;
    }
    if (type->kind == TYPE_CONSTR && type->constr.path == search->path)
        search->found = true;
    else if (expansion)
        find_recursion(search, expansion);
    else
        type_each_child(type, find_recursion, search);
    search->under_abstract = outer;
}

// An equation that cannot be kept is dropped: the case then knows less than it might.
static bool add_equation(Relation *relation, Path *path, Type *type) {
    Typer *typer = relation->typer;
    if (relation->univars && type_find_free_univar(typer, relation->env, type))
        return !type_depends_on_univar(typer, relation->env, type);
    RecursionSearch search = {.relation = relation, .path = path};
    find_recursion(&search, type);
    if (search.found)
        return true;
    TypeDeclaration *equation = ARENA_NEW(typer->arena, TypeDeclaration);
    equation->manifest = type_duplicate(typer, type);
    equation->is_newtype = true;
    equation->expansion_scope = MAX(path->scope, relation->equation_scope);
    relation->env = env_add_equation(typer, relation->env, path, equation);
    return true;
}

bool gadt_equate(Relation *relation, Type *left, Type *right) {
    bool left_learns = can_learn_equation(relation, left);
    bool right_learns = can_learn_equation(relation, right);
    if (left_learns && right_learns)
        left_learns = left->constr.path->scope > right->constr.path->scope;
    if (left_learns)
        return reify(relation, right) && add_equation(relation, left->constr.path, right);
    if (right_learns)
        return reify(relation, left) && add_equation(relation, right->constr.path, left);
    return reify(relation, left) && reify(relation, right) &&
           type_compatible(relation->typer, relation->env, left, right);
}

// Under a parameter that is not injective the arguments may well differ, so they teach nothing.
bool gadt_unify_arguments(Relation *relation, Type *left, Type *right) {
    TypeVec ours = left->constr.arguments, theirs = right->constr.arguments;
    const Path *path = left->constr.path;
    const TypeDeclaration *declaration =
        env_find_type(relation->typer, relation->env, left->constr.path);
    bool injective = relation->assume_injective || path->kind == PATH_IDENT ||
                     (declaration && declaration->kind != DECL_ABSTRACT);
    relation->assume_injective = false;
    for (uint32_t i = 0; i < ours.count; i++) {
        bool holds;
        if (injective || (declaration && declaration->variance &&
                          (declaration->variance[i] & VARIANCE_INJECTIVE)))
            holds = unify_types(relation, ours.items[i], theirs.items[i]);
        else
            holds = reify(relation, ours.items[i]) && reify(relation, theirs.items[i]);
        if (!holds)
            return false;
    }
    return true;
}

bool type_unify_gadt(Typer *typer, const Env **env, int scope, Type *left, Type *right,
                     TypeMismatch *mismatch) {
    Relation relation = {
        .typer = typer, .env = *env, .equation_scope = scope, .assume_injective = true};
    bool holds = unify_types(&relation, left, right);
    *env = relation.env;
    return relation_finish(&relation, holds, mismatch);
}
