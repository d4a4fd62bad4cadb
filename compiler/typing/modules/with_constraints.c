// `S with type t = u`, `with module` and `with module type`, and their destructive forms with `:=`.
#include "compiler/typing/checks/declaration_checks.h"
#include "compiler/typing/declare/declarations.h"
#include "compiler/typing/env/module_types.h"
#include "compiler/typing/modules/module_typing.h"
#include "compiler/typing/relate/inclusion.h"
#include "compiler/typing/types/declaration_map.h"
#include "compiler/typing/types/subst.h"

typedef struct {
    Typer *typer;
    const Env *outer; // where the right side is read
    const AstWith *syntax;
    ItemKind kind;
    VEC(Name) names; // of the constrained item, from the outside in
    const char *heading;
    SignatureItem replacement;
    Path *module;  // the right side of `with module`
    PathVec paths; // of the constrained item, as each enclosing signature names it
} Constraint;

static void collect_names(Constraint *with, const Longident *name) {
    if (name->kind == LONGIDENT_APPLY)
        REJECT(with->typer, with->syntax->path.span, "A functor application cannot be constrained");
    if (name->kind == LONGIDENT_DOT)
        collect_names(with, name->prefix);
    VEC_PUSH(with->typer->arena, &with->names, name->name);
}

// Adds the row of a private row type to `result`, and sets the replacement.
static void constrain_type(Constraint *with, const Env *env, const SignatureItem *old,
                           SignatureItemVec *result) {
    Typer *typer = with->typer;
    const AstTypeDecl *syntax = with->syntax->decl;
    Ident *row = NULL;
    if (is_private_row_syntax(syntax) && !with->syntax->is_substitution) {
        SignatureItem item = row_type_item(typer, syntax, old->ident->scope);
        VEC_PUSH(typer->arena, result, item);
        env = env_add_item(typer, env, &item);
        row = item.ident;
    }
    with->replacement.type = declare_constrained_type(typer, with->outer, env, syntax, old->type,
                                                      row ? row->path : NULL);
    env = env_add_item(typer, env, &with->replacement);

    SignatureItem expected = *old;
    if (old->type->manifest && type_has_named_row(old->type->manifest)) {
        // As when signatures are paired, the new type stands for the old row.
        Name row_name = name_printf(typer->names, "%s#row", old->ident->name->text);
        Subst *subst = subst_new(typer, KEEP_SCOPE);
        VEC_EACH (item, result)
            if (item->ident->name == row_name && item->ident != row)
                subst_add(typer, subst, ITEM_TYPE, item->ident->path, old->ident->path);
        expected = subst_item(typer, subst, expected);
    }
    include_item(typer, env, &with->replacement, &expected, syntax->span, with->heading);
    check_reexport(typer, env, old->ident->path, with->replacement.type);
}

static void constrain_module(Constraint *with, const Env *env, const SignatureItem *old) {
    Typer *typer = with->typer;
    with->module = env_lookup_module_path(typer, with->outer, with->syntax->module);
    const ModuleType *type =
        module_type_of_path(typer, env, with->module, with->syntax->is_substitution);
    if (old->module->kind == MODULE_TYPE_ALIAS)
        type = module_type_alias(typer, with->module);
    include_module_type(typer, env, type, old->module, with->syntax->path.span, with->heading);
    with->replacement.module = type;
}

static void constrain_module_type(Constraint *with, const Env *env, const SignatureItem *old) {
    Typer *typer = with->typer;
    with->replacement.module_type =
        module_type_from_syntax(typer, with->outer, with->syntax->module_type);
    include_item(typer, env_add_item(typer, env, &with->replacement), &with->replacement, old,
                 with->syntax->path.span, with->heading);
}

// Adds what takes the place of `old` to `result`.
static void constrain_item(Constraint *with, const Env *env, const SignatureItem *old,
                           SignatureItemVec *result) {
    with->replacement = *old;
    with->replacement.span = with->syntax->path.span;
    if (with->kind == ITEM_TYPE)
        constrain_type(with, env, old, result);
    else if (with->kind == ITEM_MODULE)
        constrain_module(with, env, old);
    else
        constrain_module_type(with, env, old);
    if (!with->syntax->is_substitution)
        VEC_PUSH(with->typer->arena, result, with->replacement);
}

// The object type of a class is not an item of its own.
static bool is_target(const SignatureItemVec *items, uint32_t index, ItemKind kind, Name name) {
    const SignatureItem *item = &items->items[index];
    return item->kind == kind && item->ident->name == name &&
           !(index > 0 && items->items[index - 1].kind == ITEM_CLASS_TYPE);
}

static Path *path_below(const Constraint *with, Path *path, uint32_t depth) {
    for (uint32_t i = depth + 1; i < with->names.count; i++)
        path = path_dot(with->typer, path, with->names.items[i]);
    return path;
}

// The row of a private row type goes when its type is replaced.
static void drop_old_row(Typer *typer, SignatureItemVec *items, uint32_t before, Name type) {
    Name row = name_printf(typer->names, "%s#row", type->text);
    for (uint32_t i = 0; i < before; i++) {
        if (items->items[i].ident->name != row)
            continue;
        memmove(&items->items[i], &items->items[i + 1],
                (--items->count - i) * sizeof *items->items);
        return;
    }
}

static Signature *constrain_at(Constraint *with, const Env *env, Signature *signature,
                               uint32_t depth) {
    Typer *typer = with->typer;
    const SignatureItemVec *items = signature_items(typer, signature);
    bool is_last = depth + 1 == with->names.count;
    Name name = with->names.items[depth];
    uint32_t index = items->count;
    while (index > 0 && !is_target(items, index - 1, is_last ? with->kind : ITEM_MODULE, name))
        index--;
    if (index-- == 0)
        REJECT(typer, with->syntax->path.span,
               "The signature constrained by with has no component named %s",
               longident_text(typer->arena, with->syntax->path.ident));

    env = env_declare_items(typer, env, items);
    SignatureItemVec result;
    VEC_ALLOC(typer->arena, &result, items->count + 1);
    memcpy(result.items, items->items, index * sizeof *result.items);
    result.count = index;
    SignatureItem item = items->items[index];
    VEC_PUSH(typer->arena, &with->paths, path_below(with, item.ident->path, depth));
    if (is_last) {
        constrain_item(with, env, &item, &result);
        if (with->kind == ITEM_TYPE)
            drop_old_row(typer, &result, index, name);
    } else {
        Signature *inner =
            module_type_signature_of(typer, env, item.module, with->syntax->path.span);
        inner = subst_signature(typer, subst_new(typer, KEEP_SCOPE), inner);
        inner = constrain_at(with, env, inner, depth + 1);
        if (item.module->kind != MODULE_TYPE_ALIAS || with->syntax->is_substitution) {
            item.module = module_type_signature(typer, inner);
            item.is_absent = false;
        }
        VEC_PUSH(typer->arena, &result, item);
    }
    for (uint32_t i = index + 1; i < items->count; i++)
        VEC_PUSH(typer->arena, &result, items->items[i]);
    return signature_new(typer, result);
}

// Destructive substitution

Path *substitution_as_renaming(Typer *typer, const TypeDeclaration *type) {
    Type *body = type_repr(type->manifest);
    bool is_renaming =
        body->kind == TYPE_CONSTR && body->constr.arguments.count == type->params.count;
    for (uint32_t i = 0; is_renaming && i < type->params.count; i++)
        is_renaming =
            type_repr(body->constr.arguments.items[i]) == type_repr(type->params.items[i]);
    if (!is_renaming && params_are_constrained(type->params))
        REJECT(typer, type->span,
               "Destructive substitutions are not supported for constrained types,\n"
               "other than to replace a type with another that has the same arguments.");
    return is_renaming ? body->constr.path : NULL;
}

static void substitute_type(const Constraint *with, Subst *subst, Path *path) {
    const TypeDeclaration *type = with->replacement.type;
    Path *renaming = substitution_as_renaming(with->typer, type);
    if (renaming)
        subst_add(with->typer, subst, ITEM_TYPE, path, renaming);
    else
        subst_add_type_function(with->typer, subst, path, type->params, type->manifest);
}

// What a destructive substitution would leave ill-formed.
typedef struct {
    const Constraint *with;
    const Env *env;
    Map seen;
} UsageCheck;

static bool encloses_removed(const Constraint *with, const Path *module) {
    VEC_EACH (removed, &with->paths)
        for (const Path *outer = (*removed)->parent; outer; outer = outer->parent)
            if (outer == module)
                return true;
    return false;
}

static bool is_removed(const Constraint *with, const Path *path) {
    VEC_EACH (removed, &with->paths)
        if (*removed == path)
            return true;
    return false;
}

static bool parameter_needs_removed(const UsageCheck *check, const Path *application) {
    Typer *typer = check->with->typer;
    const ModuleType *type = env_find_module(typer, check->env, application->parent);
    type = type ? module_type_expand_alias(typer, check->env, type)->parameter_type : NULL;
    type = type ? module_type_expand(typer, check->env, type) : NULL;
    if (!type || type->kind != MODULE_TYPE_SIGNATURE)
        return false;
    VEC_EACH (item, signature_items(typer, type->signature))
        if (item->kind == check->with->kind &&
            is_removed(check->with, path_dot(typer, application->argument, item->ident->name)))
            return true;
    return false;
}

static void check_path_usage(const UsageCheck *check, const Path *path) {
    const Constraint *with = check->with;
    for (; path && !path->global; path = path->parent) {
        if (path->kind != PATH_APPLY)
            continue;
        check_path_usage(check, path->argument);
        if (encloses_removed(with, path->argument) && parameter_needs_removed(check, path))
            REJECT(with->typer, with->syntax->path.span,
                   "This with constraint makes the functor application %s ill-typed",
                   path_text(with->typer, path));
    }
}

static void check_type_usage(void *context, Type *type) {
    UsageCheck *check = context;
    const Constraint *with = check->with;
    type = type_repr(type);
    if (map_get(&check->seen, type))
        return;
    map_put(with->typer->arena, &check->seen, type, type);
    if (type->kind == TYPE_CONSTR)
        check_path_usage(check, type->constr.path);
    if (type->kind == TYPE_PACKAGE && with->kind == ITEM_MODULE_TYPE &&
        with->replacement.module_type->kind != MODULE_TYPE_NAMED &&
        is_removed(with, type->package.path))
        REJECT(with->typer, with->syntax->path.span,
               "The module type %s is used as the type of a first-class module,\n"
               "so it can only be replaced with the name of another module type.",
               path_text(with->typer, type->package.path));
    type_each_child(type, check_type_usage, check);
}

static void check_module_usage(UsageCheck *check, const ModuleType *type) {
    const Constraint *with = check->with;
    if (!type)
        return;
    check_module_usage(check, type->parameter_type);
    check_module_usage(check, type->result);
    check_path_usage(check, type->path);
    if (type->kind == MODULE_TYPE_ALIAS && encloses_removed(with, type->path))
        REJECT(with->typer, with->syntax->path.span,
               "This with constraint changes %s, which is aliased in the constrained signature",
               path_text(with->typer, type->path));
    if (type->kind != MODULE_TYPE_SIGNATURE)
        return;
    const SignatureItemVec *items = signature_items(with->typer, type->signature);
    check->env = env_declare_items(with->typer, check->env, items);
    VEC_EACH (item, items) {
        if (item->kind == ITEM_MODULE || item->kind == ITEM_MODULE_TYPE)
            check_module_usage(check, item->module);
        TypeVec types = {0};
        core_item_types(with->typer, item, &types);
        VEC_EACH (each, &types)
            check_type_usage(check, *each);
    }
}

static Signature *substitute(const Constraint *with, Signature *signature) {
    Typer *typer = with->typer;
    if (with->names.count > 1 || with->kind == ITEM_MODULE_TYPE)
        check_module_usage(&(UsageCheck){with, .env = with->outer},
                           module_type_signature(typer, signature));
    Subst *subst = subst_new(typer, KEEP_SCOPE);
    VEC_EACH (path, &with->paths) {
        if (with->kind == ITEM_TYPE)
            substitute_type(with, subst, *path);
        else if (with->kind == ITEM_MODULE)
            subst_add(typer, subst, ITEM_MODULE, *path, with->module);
        else
            subst_add_module_type(typer, subst, *path, with->replacement.module_type);
    }
    return subst_signature(typer, subst, signature);
}

Signature *constrain_signature(Typer *typer, const Env *env, Signature *signature,
                               const AstWith *constraint) {
    static const ItemKind kinds[] = {[AST_WITH_TYPE] = ITEM_TYPE,
                                     [AST_WITH_MODULE] = ITEM_MODULE,
                                     [AST_WITH_MODULE_TYPE] = ITEM_MODULE_TYPE};
    Constraint with = {typer, env, constraint, .kind = kinds[constraint->kind]};
    collect_names(&with, constraint->path.ident);
    with.heading = arena_printf(typer->arena,
                                "In this with constraint, the new definition of %s\n"
                                "does not match its original definition in the signature:",
                                longident_text(typer->arena, constraint->path.ident));
    signature = constrain_at(&with, env, signature, 0);
    return constraint->is_substitution ? substitute(&with, signature) : signature;
}
