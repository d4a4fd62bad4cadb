#include "compiler/typing/checks/declaration_checks.h"

#include "compiler/typing/env/module_state.h"
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/relate/inclusion.h"
#include "compiler/typing/relate/unify.h"
#include "compiler/typing/types/declaration_map.h"
#include "compiler/typing/types/subst.h"

static Map index_group(Typer *typer, DeclaredTypeVec group) {
    Map members = {0};
    VEC_EACH (member, &group)
        map_put(typer->arena, &members, member->path, member);
    return members;
}

// Cycles. Nothing is expanded, since that might not end: each abbreviation is summed up by the
// parameters that its right side exposes, outside any node that guards recursion.

typedef struct {
    bool in_progress;
    Map exposed; // the nodes of its right side
} Summary;

typedef struct {
    Typer *typer;
    const Env *env;
    Map members;
    bool through_modules;
    const DeclaredType *checked;
    Map summaries; // by path
    Summary *current;
} CycleSearch;

static void expose(void *context, Type *type);

static const Summary *summarize(CycleSearch *search, Path *path, const TypeDeclaration *type) {
    Typer *typer = search->typer;
    Summary *summary = map_get(&search->summaries, path);
    if (summary && summary->in_progress) {
        const DeclaredType *member = map_get(&search->members, path);
        REJECT(typer, (member ? member : search->checked)->type->span,
               "The type abbreviation %s is cyclic", path_text(typer, path));
    }
    if (summary)
        return summary;
    Summary *outer = search->current;
    summary = search->current = ARENA_NEW(typer->arena, Summary);
    map_put(typer->arena, &search->summaries, path, summary);
    summary->in_progress = true;
    expose(search, type->manifest);
    summary->in_progress = false;
    search->current = outer;
    return summary;
}

static bool exposes_parameter(Typer *typer, const Summary *summary, Type *param) {
    if (map_get(&summary->exposed, type_repr(param)))
        return true;
    TypeVec variables = variables_of_types(typer, type_vec_of(typer, param));
    VEC_EACH (variable, &variables)
        if (map_get(&summary->exposed, *variable))
            return true;
    return false;
}

static void expose_constr(CycleSearch *search, Type *type) {
    Path *path = type->constr.path;
    TypeVec arguments = type->constr.arguments;
    bool is_member = map_get(&search->members, path);
    bool may_recur = search->through_modules ? !path->global : is_member;
    if (!may_recur && arguments.count == 0)
        return;
    const TypeDeclaration *declaration = env_find_type(search->typer, search->env, path);
    const Summary *summary =
        declaration && declaration->manifest ? summarize(search, path, declaration) : NULL;
    // As in OCaml, an abbreviation guards nothing for the others of its own group.
    bool is_opaque = !summary || (is_member && !search->through_modules);
    for (uint32_t i = 0; i < arguments.count; i++)
        if (is_opaque || exposes_parameter(search->typer, summary, declaration->params.items[i]))
            expose(search, arguments.items[i]);
}

static void expose(void *context, Type *type) {
    CycleSearch *search = context;
    type = type_repr(type);
    if (map_get(&search->current->exposed, type))
        return;
    map_put(search->typer->arena, &search->current->exposed, type, type);
    if (type_guards_recursion(search->typer, search->env, type))
        return;
    if (type->kind == TYPE_CONSTR)
        expose_constr(search, type);
    else
        type_each_child(type, expose, search);
}

void check_well_founded(Typer *typer, const Env *env, DeclaredTypeVec group, bool through_modules) {
    CycleSearch search = {typer, env, index_group(typer, group),
                          .through_modules = through_modules};
    VEC_EACH (member, &group) {
        search.checked = member;
        if (member->type->manifest)
            summarize(&search, member->path, member->type);
    }
}

// Regularity

typedef struct {
    Typer *typer;
    const Env *env;
    Map members;
    const DeclaredType *checked;
    TypeVec params;
    Map seen;
    Map expanding; // paths
} RegularityCheck;

static void visit_regular(void *context, Type *type);

static void follow_member(RegularityCheck *check, Type *type) {
    Typer *typer = check->typer;
    Path *path = type->constr.path;
    const DeclaredType *member = map_get(&check->members, path);
    if (!member || !member->type->manifest || map_get(&check->expanding, path))
        return;
    if (member == check->checked) {
        if (type_lists_equal(typer, check->env, false, check->params, type->constr.arguments, NULL))
            return;
        TypePrinter *printer = type_printer_new(typer);
        const char *defined =
            type_printer_text(printer, generic_constr(typer, path, check->params));
        REJECT(typer, member->type->span,
               "This recursive type is not regular.\n"
               "The type constructor %s is defined as %s\nbut it is used as %s.\n"
               "All uses need to match the definition for the recursive type to be regular.",
               path_text(typer, path), defined, type_printer_text(printer, type));
    }
    Type *body = type_apply(typer, check->env, member->type->params, member->type->manifest,
                            type->constr.arguments);
    if (!body)
        REJECT(typer, check->checked->type->span, "Constraints are not satisfied in the type %s",
               type_text(typer, type));
    map_put(typer->arena, &check->expanding, path, path);
    visit_regular(check, body);
    // Without parameters, a second visit could find nothing new.
    if (member->type->params.count)
        map_put(typer->arena, &check->expanding, path, NULL);
}

static void visit_regular(void *context, Type *type) {
    RegularityCheck *check = context;
    type = type_repr(type);
    if (map_get(&check->seen, type))
        return;
    map_put(check->typer->arena, &check->seen, type, type);
    if (type->kind == TYPE_POLY && type->poly.variables.count) {
        visit_regular(check, type_instance_poly(check->typer, type, true, NULL));
        return;
    }
    if (type->kind == TYPE_CONSTR)
        follow_member(check, type);
    type_each_child(type, visit_regular, check);
}

typedef struct {
    const DeclaredType *member;
    uint32_t stamp;
    bool guarded; // inside a variant, where a regular use is allowed
    bool found;
} SelfConstraint;

static void find_self_constraint(void *context, Type *type) {
    SelfConstraint *search = context;
    type = type_repr(type);
    if (type->kind == TYPE_OBJECT || !type_mark(type, search->stamp))
        return;
    if (type_is_constr(type, search->member->path))
        VEC_EACH (argument, &type->constr.arguments)
            search->found |= !search->guarded || type_is_constr(*argument, search->member->path);
    bool outer = search->guarded;
    search->guarded |= type->kind == TYPE_VARIANT;
    type_each_child(type, find_self_constraint, search);
    search->guarded = outer;
}

// Such an abbreviation could be expanded only by expanding it first.
static void check_not_self_constrained(Typer *typer, const DeclaredType *member) {
    SelfConstraint search = {member, type_new_stamp(typer), false, false};
    VEC_EACH (param, &member->type->params)
        find_self_constraint(&search, *param);
    if (search.found)
        REJECT(typer, member->type->span,
               "The type abbreviation %s is cyclic: its own parameters are constrained by it",
               path_text(typer, member->path));
}

void check_regular(Typer *typer, const Env *env, DeclaredTypeVec group) {
    Map members = index_group(typer, group);
    VEC_EACH (member, &group) {
        if (!member->type->manifest || member->type->params.count == 0)
            continue;
        check_not_self_constrained(typer, member);
        TypeCopier copier = copier_start(typer);
        copier.keep_names = true;
        RegularityCheck check = {typer, env, members, member,
                                 .params = copier_instances(&copier, member->type->params)};
        visit_regular(&check, copier_instance(&copier, member->type->manifest));
        VEC_EACH (param, &check.params)
            visit_regular(&check, *param);
    }
}

// Constraints on parameters

typedef struct {
    Typer *typer;
    const Env *env;
    Map constrained; // from a path to its DeclaredType
    Span span;
    Map seen;
} ConstraintCheck;

static void check_arguments(ConstraintCheck *check, Type *use, const TypeDeclaration *type) {
    Typer *typer = check->typer;
    TypeCopier copier = copier_start(typer);
    TypeVec arguments = copier_instances(&copier, use->constr.arguments);
    copier = copier_start(typer);
    TypeVec params = copier_instances(&copier, type->params);
    if (type_matches(typer, check->env, type_new_tuple(typer, arguments),
                     type_new_tuple(typer, params)))
        return;
    REJECT(typer, check->span,
           "Constraints are not satisfied in this type.\nType %s should be an instance of %s",
           type_text(typer, use),
           type_text(typer, generic_constr(typer, use->constr.path, type->params)));
}

static void visit_constraints(void *context, Type *type) {
    ConstraintCheck *check = context;
    type = type_repr(type);
    if (map_get(&check->seen, type))
        return;
    map_put(check->typer->arena, &check->seen, type, type);
    if (type->kind == TYPE_POLY && type->poly.variables.count) {
        visit_constraints(check, type_instance_poly(check->typer, type, false, NULL));
        return;
    }
    const DeclaredType *member =
        type->kind == TYPE_CONSTR ? map_get(&check->constrained, type->constr.path) : NULL;
    if (member)
        check_arguments(check, type, member->type);
    type_each_child(type, visit_constraints, check);
}

void check_parameter_constraints(Typer *typer, const Env *env, DeclaredTypeVec group) {
    ConstraintCheck check = {.typer = typer, .env = env};
    VEC_EACH (member, &group)
        if (params_are_constrained(member->type->params))
            map_put(typer->arena, &check.constrained, member->path, member);
    if (check.constrained.count == 0)
        return;
    VEC_EACH (member, &group) {
        TypeVec parts = {0};
        declaration_types(typer, member->type, &parts);
        check.span = member->type->span;
        VEC_EACH (part, &parts)
            visit_constraints(&check, *part);
    }
}

// Re-exported definitions

static const char *reexport_problem(Typer *typer, const Env *env, Path *path,
                                    const TypeDeclaration *type) {
    Type *manifest = type_repr(type->manifest);
    const TypeDeclaration *original =
        manifest->kind == TYPE_CONSTR ? env_find_type(typer, env, manifest->constr.path) : NULL;
    if (!original)
        return "That type has no definition.";
    if (original->params.count != type->params.count)
        return "They have different arities.";
    if (!type_lists_equal(typer, env, false, manifest->constr.arguments, type->params, NULL))
        return "Their parameters differ.";
    Subst *subst = subst_new(typer, KEEP_SCOPE);
    subst_add(typer, subst, ITEM_TYPE, path, manifest->constr.path);
    type = subst_item(typer, subst, (SignatureItem){ITEM_TYPE, .type = type}).type;
    return type_declaration_mismatch(typer, env, manifest->constr.path, original, type);
}

void check_reexport(Typer *typer, const Env *env, Path *path, const TypeDeclaration *type) {
    if (type->kind == DECL_ABSTRACT || !type->manifest)
        return;
    const char *problem = reexport_problem(typer, env, path, type);
    if (problem)
        REJECT(typer, type->span,
               "This variant or record definition does not match that of type %s\n%s",
               type_text(typer, type->manifest), problem);
}
