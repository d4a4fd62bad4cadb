#include "compiler/typing/env/type_expand.h"

#include "compiler/typing/env/env.h"
#include "compiler/typing/env/knots.h"
#include "compiler/typing/env/type_levels.h"
#include "compiler/typing/types/object_types.h"
#include "compiler/typing/types/rows.h"
#include "compiler/typing/types/trail.h"
#include "compiler/typing/types/type_copy.h"

// Parameters that are distinct generic variables can simply be replaced.
static bool bind_parameters(const TypeCopier *copier, TypeVec parameters, TypeVec arguments) {
    for (uint32_t i = 0; i < parameters.count; i++) {
        Type *parameter = type_repr(parameters.items[i]);
        if (parameter->kind != TYPE_VAR || parameter->level != LEVEL_GENERIC ||
            copier_find(copier, parameter))
            return false;
        copier_bind(copier, parameter, arguments.items[i]);
    }
    return true;
}

typedef struct {
    TypeVec parameters, arguments;
    Type *body;
    int level;
    Expansion *lineage;
} Application;

// Only an ill-formed declaration has constraints that need each other this deeply.
enum { MAX_CONSTRAINT_DEPTH = 100 };

static TypeCopier copier_for(Typer *typer, const Application *application) {
    TypeCopier copier = copier_start(typer);
    copier.level = application->level;
    copier.lineage = application->lineage;
    return copier;
}

static Type *apply(Typer *typer, const Env *env, const Application *application) {
    if (application->parameters.count != application->arguments.count)
        return NULL;
    TypeCopier copier = copier_for(typer, application);
    if (bind_parameters(&copier, application->parameters, application->arguments))
        return copier_instance(&copier, application->body);

    copier = copier_for(typer, application);
    Type *result = copier_instance(&copier, application->body);
    TypeVec parameters = copier_instances(&copier, application->parameters);
    // The constraints may lead back to the node that is being expanded.
    if (application->lineage)
        application->lineage->result = result;
    if (typer->constraint_depth >= MAX_CONSTRAINT_DEPTH)
        return NULL;
    typer->constraint_depth++;
    SavedLevel outer = typer_save_level(typer);
    typer->level = application->level;
    Snapshot snapshot = trail_snapshot(typer);
    for (uint32_t i = 0; result && i < parameters.count; i++)
        if (!typer->knots->unify(typer, env, parameters.items[i], application->arguments.items[i]))
            result = NULL;
    (result ? trail_keep : trail_undo)(typer, snapshot);
    typer_restore_level(typer, outer);
    typer->constraint_depth--;
    return result;
}

Type *type_apply(Typer *typer, const Env *env, TypeVec parameters, Type *body, TypeVec arguments) {
    return apply(typer, env, &(Application){parameters, arguments, body, typer->level, NULL});
}

// Unification may since have linked a remembered result to an abbreviation, even to this one.
static bool still_valid(const Expansion *known, const Type *type, const Type *body) {
    if (known->body != body || known->level != type->level || !known->result)
        return false;
    return known->result->kind != TYPE_LINK || type_repr(known->result)->kind != TYPE_CONSTR;
}

static Type *expand_body(Typer *typer, const Env *env, Type *type,
                         const TypeDeclaration *declaration) {
    const Expansion *lineage = type->constr.expansion;
    if (lineage && lineage->origin == type) {
        if (still_valid(lineage, type, declaration->manifest))
            return type_repr(lineage->result);
        lineage = lineage->outer;
    }
    Expansion *expansion = ARENA_NEW(typer->arena, Expansion);
    *expansion = (Expansion){
        .origin = type,
        .path = type->constr.path,
        .body = declaration->manifest,
        .level = type->level,
        .oldest = MIN(type->constr.path->ident->stamp, lineage ? lineage->oldest : UINT32_MAX),
        .outer = lineage};
    TRAIL_SAVE(typer, type);
    type->constr.expansion = expansion;
    Type *result = apply(typer, env,
                         &(Application){declaration->params, type->constr.arguments,
                                        declaration->manifest, type->level, expansion});
    expansion->result = result && type_repr(result) != type ? type_repr(result) : NULL;
    return expansion->result;
}

// A private row type is an abbreviation: its row variable is what is private.
static bool has_private_row(Type *manifest) {
    manifest = type_repr(manifest);
    if (manifest->kind == TYPE_VARIANT)
        return row_variable(manifest)->kind == TYPE_CONSTR;
    return manifest->kind == TYPE_OBJECT && object_row_variable(manifest)->kind == TYPE_CONSTR;
}

static bool is_abbreviation(const TypeDeclaration *declaration) {
    return !declaration->is_private || declaration->kind != DECL_ABSTRACT ||
           has_private_row(declaration->manifest);
}

typedef enum { EXPAND_STRICTLY, EXPAND_PUBLIC, EXPAND_PEEK, EXPAND_PRIVATE } ExpandMode;

static Type *expand(Typer *typer, const Env *env, Type *type, ExpandMode mode, bool *ambiguous) {
    type = type_repr(type);
    if (type->kind != TYPE_CONSTR)
        return NULL;
    const TypeDeclaration *declaration = env_find_type(typer, env, type->constr.path);
    if (!declaration || !declaration->manifest ||
        (mode != EXPAND_PRIVATE && !is_abbreviation(declaration)))
        return NULL;
    int scope = MAX(declaration->expansion_scope, type->scope);
    if (mode == EXPAND_STRICTLY && type->level < scope) {
        *ambiguous = true;
        return NULL;
    }
    Type *result = expand_body(typer, env, type, declaration);
    if (result && scope > 0 && (mode == EXPAND_STRICTLY || mode == EXPAND_PUBLIC)) {
        type_raise_scope(typer, type, scope);
        type_raise_scope(typer, result, scope);
    }
    return result;
}

Type *type_expand_once(Typer *typer, const Env *env, Type *type) {
    return expand(typer, env, type, EXPAND_PUBLIC, NULL);
}

Type *type_expand_once_private(Typer *typer, const Env *env, Type *type) {
    return expand(typer, env, type, EXPAND_PRIVATE, NULL);
}

Type *type_expand_strictly(Typer *typer, const Env *env, Type *type, bool *ambiguous) {
    return expand(typer, env, type, EXPAND_STRICTLY, ambiguous);
}

// Declarations with a cycle are refused, but are visible for a while before that.
enum { MAX_HEAD_EXPANSIONS = 100000 };

static Type *expand_head(Typer *typer, const Env *env, Type *type, ExpandMode mode) {
    for (int steps = 0; steps < MAX_HEAD_EXPANSIONS; steps++) {
        Type *next = expand(typer, env, type, mode, NULL);
        if (!next)
            break;
        type = next;
    }
    return type_repr(type);
}

Type *type_expand_head(Typer *typer, const Env *env, Type *type) {
    return expand_head(typer, env, type, EXPAND_PUBLIC);
}

Type *type_peek_head(Typer *typer, const Env *env, Type *type) {
    return expand_head(typer, env, type, EXPAND_PEEK);
}

Type *type_expand_head_private(Typer *typer, const Env *env, Type *type) {
    return expand_head(typer, env, type, EXPAND_PRIVATE);
}

bool type_guards_recursion(Typer *typer, const Env *env, const Type *type) {
    if (type->kind == TYPE_OBJECT || type->kind == TYPE_VARIANT)
        return true;
    if (!typer->dialect.recursive_types)
        return false;
    if (type->kind != TYPE_CONSTR)
        return type->kind != TYPE_POLY;
    // An abbreviation or an abstract type may be nothing but its argument.
    const Path *path = type->constr.path;
    const TypeDeclaration *declaration = env_find_type(typer, env, type->constr.path);
    return (path->kind == PATH_IDENT && path->ident->predefined) ||
           (declaration && declaration->kind != DECL_ABSTRACT);
}

const TypeDeclaration *type_concrete_declaration(Typer *typer, const Env *env, Type *type,
                                                 Type **head) {
    for (int steps = 0; type && steps < MAX_HEAD_EXPANSIONS; steps++) {
        *head = type = type_repr(type);
        if (type->kind == TYPE_POLY) {
            type = type->poly.body;
            continue;
        }
        if (type->kind != TYPE_CONSTR)
            return NULL;
        const TypeDeclaration *declaration = env_find_type(typer, env, type->constr.path);
        if (declaration && declaration->kind != DECL_ABSTRACT)
            return declaration;
        type = expand(typer, env, type, EXPAND_PEEK, NULL);
    }
    return NULL;
}
