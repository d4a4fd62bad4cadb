#include "compiler/typing/types/subst.h"

#include "compiler/typing/types/declaration_map.h"
#include "compiler/typing/types/object_types.h"
#include "compiler/typing/types/rows.h"

// Exactly one of `path`, `body` and `module_type` is set.
typedef struct {
    Path *path;
    TypeVec params;
    Type *body;
    const ModuleType *module_type;
} Replacement;

struct Subst {
    const Subst *outer;
    Map replacements;
    int scope;
};

// M.S may be both a module and a module type. Classes share their paths with types.
static uint64_t key_of(ItemKind kind, const Path *path) {
    return (uintptr_t)path + (kind == ITEM_MODULE ? 1 : kind == ITEM_MODULE_TYPE ? 2 : 0);
}

Subst *subst_new(Typer *typer, int scope) {
    Subst *subst = ARENA_NEW(typer->arena, Subst);
    subst->scope = scope;
    return subst;
}

static Subst *subst_extend(Typer *typer, const Subst *outer) {
    Subst *subst = subst_new(typer, outer->scope);
    subst->outer = outer;
    return subst;
}

static void add(Typer *typer, Subst *subst, ItemKind kind, Path *from, Replacement to) {
    map_put_int(typer->arena, &subst->replacements, key_of(kind, from),
                arena_copy(typer->arena, &to, sizeof to));
}

void subst_add(Typer *typer, Subst *subst, ItemKind kind, Path *from, Path *to) {
    if (kind != ITEM_VALUE)
        add(typer, subst, kind, from, (Replacement){.path = to});
}

void subst_add_type_function(Typer *typer, Subst *subst, Path *from, TypeVec params, Type *body) {
    add(typer, subst, ITEM_TYPE, from, (Replacement){.params = params, .body = body});
}

void subst_add_module_type(Typer *typer, Subst *subst, Path *from, const ModuleType *to) {
    add(typer, subst, ITEM_MODULE_TYPE, from,
        to->kind == MODULE_TYPE_NAMED ? (Replacement){.path = to->path}
                                      : (Replacement){.module_type = to});
}

static const Replacement *find(const Subst *subst, ItemKind kind, const Path *path) {
    for (; subst && !path->global; subst = subst->outer) {
        const Replacement *found = map_get_int(&subst->replacements, key_of(kind, path));
        if (found)
            return found;
    }
    return NULL;
}

// A path that is replaced by something other than a path stays as it is.
static Path *replace_path(Typer *typer, const Subst *subst, ItemKind kind, Path *path) {
    if (path->global)
        return path;
    const Replacement *replacement = find(subst, kind, path);
    if (replacement)
        return replacement->path ? replacement->path : path;
    switch (path->kind) {
    case PATH_IDENT:
        return path;
    case PATH_DOT:
        return path_dot(typer, subst_module_path(typer, subst, path->parent), path->name);
    case PATH_APPLY:
        return path_apply(typer, subst_module_path(typer, subst, path->parent),
                          subst_module_path(typer, subst, path->argument));
    case PATH_INLINE:
        return path_inline(typer, replace_path(typer, subst, ITEM_TYPE, path->parent), path->name);
    }
    UNREACHABLE();
}

Path *subst_module_path(Typer *typer, const Subst *subst, Path *path) {
    return replace_path(typer, subst, ITEM_MODULE, path);
}

// Types

typedef struct {
    TypeCopier copier;
    const Subst *subst;
    Map variants; // from a row variable to the copy of the variant that ends in it
} TypeSubst;

static Type *copy_type(void *context, Type *type);

static Path *copy_type_path(void *context, Path *path) {
    TypeSubst *run = context;
    return replace_path(run->copier.typer, run->subst, ITEM_TYPE, path);
}

static const TypeAlias *replace_alias(TypeSubst *run, const TypeAlias *alias) {
    if (!alias)
        return NULL;
    const Replacement *replacement = find(run->subst, ITEM_TYPE, alias->path);
    if (replacement && replacement->body)
        return NULL;
    TypeAlias copy = {copy_type_path(run, alias->path), alias->arguments};
    return arena_copy(run->copier.typer->arena, &copy, sizeof copy);
}

// The parameters of a type function are distinct variables.
static Type *apply_function(Typer *typer, const Replacement *function, TypeVec arguments) {
    TypeCopier copier = copier_start(typer);
    copier.level = LEVEL_GENERIC;
    for (uint32_t i = 0; i < arguments.count && i < function->params.count; i++)
        copier_bind(&copier, function->params.items[i], arguments.items[i]);
    return copier_instance(&copier, function->body);
}

static void finish_constr(TypeSubst *run, Type *copy) {
    const Replacement *replacement = find(run->subst, ITEM_TYPE, copy->constr.path);
    copy->constr.expansion = NULL;
    if (!replacement || !replacement->body) {
        copy->constr.path = copy_type_path(run, copy->constr.path);
        return;
    }
    Type *result = apply_function(run->copier.typer, replacement, copy->constr.arguments);
    if (type_repr(result) == copy) // ('a t as 'a), where t is the identity
        return;
    copy->kind = TYPE_LINK;
    copy->link.target = result;
    copy->link.tentative = false;
}

static Type *copy_variant(TypeSubst *run, Type *type) {
    Typer *typer = run->copier.typer;
    Row row = row_of(typer, type);
    bool shares_row = row.more->kind == TYPE_VAR || row.more->kind == TYPE_UNIVAR;
    Type *copy = shares_row ? map_get(&run->variants, row.more) : NULL;
    if (copy)
        return copy;
    copy = type_new(typer, TYPE_VARIANT, LEVEL_GENERIC);
    copier_bind(&run->copier, type, copy);
    if (shares_row)
        map_put(typer->arena, &run->variants, row.more, copy);

    // A generic row variable stands for its whole row, so a copy of the row needs its own.
    bool is_weak = row.more->kind == TYPE_VAR && row.more->level != LEVEL_GENERIC;
    Type *more = row.more->kind == TYPE_VAR && !is_weak
                     ? type_new_named_var(typer, row.more->name, LEVEL_GENERIC)
                     : copy_type(run, row.more);
    Row *new_row = type_map_row(typer, &row, more, is_weak, copy_type, run);
    new_row->alias = replace_alias(run, new_row->alias);
    copy->row = new_row;
    return copy;
}

// A row that ends in M.t#row is the whole of M.t, and the module that replaces M may give t more
// tags or methods. Returns M.t for such a type, and any other as it is.
static Type *fold_private_row(Typer *typer, Type *type) {
    if (!type_has_named_row(type))
        return type;
    const Type *row = type->kind == TYPE_VARIANT ? row_variable(type) : object_row_variable(type);
    Path *path = row->constr.path;
    const char *suffix = path->kind == PATH_DOT ? strchr(path->name->text, '#') : NULL;
    if (!suffix || path->global)
        return type;
    Name name = name_intern(typer->names, path->name->text, (size_t)(suffix - path->name->text));
    return generic_constr(typer, path_dot(typer, path->parent, name), row->constr.arguments);
}

static bool is_unchanging(const Type *type) {
    if (type->kind == TYPE_CONSTR)
        return type->constr.path->global && type->constr.arguments.count == 0 &&
               type->level == LEVEL_GENERIC && type->scope == 0;
    return type->kind == TYPE_VAR || type->kind == TYPE_UNIVAR;
}

static Type *copy_type(void *context, Type *type) {
    TypeSubst *run = context;
    Typer *typer = run->copier.typer;
    type = type_repr(type);
    if (is_unchanging(type))
        return type;
    Type *copy = copier_find(&run->copier, type);
    if (copy)
        return copy;
    Type *source = fold_private_row(typer, type);
    if (source->kind == TYPE_VARIANT)
        return copy_variant(run, type);
    copy = type_new(typer, TYPE_VAR, LEVEL_GENERIC);
    copy->scope = type->scope;
    copier_bind(&run->copier, type, copy);
    type_map_node(typer, copy, source, copy_type, run);
    if (copy->kind == TYPE_CONSTR)
        finish_constr(run, copy);
    else if (copy->kind == TYPE_OBJECT)
        copy->object.alias = replace_alias(run, copy->object.alias);
    else if (copy->kind == TYPE_PACKAGE)
        copy->package.path = replace_path(typer, run->subst, ITEM_MODULE_TYPE, copy->package.path);
    return copy;
}

// Modules

static Ident *rename_ident(Typer *typer, Subst *subst, ItemKind kind, const Ident *ident) {
    bool keep = subst->scope == KEEP_SCOPE || kind == ITEM_VALUE;
    Ident *fresh = ident_new(typer, ident->name, keep ? ident->scope : subst->scope);
    subst_add(typer, subst, kind, ident->path, fresh->path);
    return fresh;
}

static const ModuleType *subst_functor(Typer *typer, const Subst *subst, const ModuleType *type) {
    const ModuleType *parameter_type = subst_module_type(typer, subst, type->parameter_type);
    Ident *parameter = NULL;
    if (type->parameter) {
        Subst *inner = subst_extend(typer, subst);
        parameter = rename_ident(typer, inner, ITEM_MODULE, type->parameter);
        subst = inner;
    }
    return module_type_functor(typer, parameter, parameter_type,
                               subst_module_type(typer, subst, type->result));
}

const ModuleType *subst_module_type(Typer *typer, const Subst *subst, const ModuleType *type) {
    if (!type)
        return NULL;
    switch (type->kind) {
    case MODULE_TYPE_NAMED: {
        const Replacement *replacement = find(subst, ITEM_MODULE_TYPE, type->path);
        if (replacement && replacement->module_type)
            return replacement->module_type;
        return module_type_named(typer, replace_path(typer, subst, ITEM_MODULE_TYPE, type->path));
    }
    case MODULE_TYPE_SIGNATURE:
        return module_type_signature(typer, subst_signature(typer, subst, type->signature));
    case MODULE_TYPE_FUNCTOR:
        return subst_functor(typer, subst, type);
    case MODULE_TYPE_ALIAS:
        return module_type_alias(typer, subst_module_path(typer, subst, type->path));
    }
    UNREACHABLE();
}

SignatureItem subst_item(Typer *typer, const Subst *subst, SignatureItem item) {
    if (item.kind == ITEM_MODULE || item.kind == ITEM_MODULE_TYPE) {
        item.module = subst_module_type(typer, subst, item.module);
        return item;
    }
    TypeSubst run = {.copier = copier_start(typer), .subst = subst};
    return map_core_item(&(DeclarationMapper){typer, &run, copy_type, copy_type_path}, item);
}

Signature *subst_signature(Typer *typer, const Subst *subst, Signature *signature) {
    Signature *copy = ARENA_NEW(typer->arena, Signature);
    copy->source = signature;
    copy->pending = subst;
    return copy;
}

const SignatureItemVec *signature_items(Typer *typer, Signature *signature) {
    if (!signature->pending)
        return signature_source_items(signature);
    const SignatureItemVec *source = signature_items(typer, signature->source);
    Subst *subst = subst_extend(typer, signature->pending);
    VEC_ALLOC(typer->arena, &signature->items, source->count);
    SignatureItem *items = signature->items.items;
    for (uint32_t i = 0; i < source->count; i++) {
        items[i] = source->items[i];
        items[i].ident = rename_ident(typer, subst, items[i].kind, items[i].ident);
    }
    for (uint32_t i = 0; i < source->count; i++)
        items[i] = subst_item(typer, subst, items[i]);
    signature->pending = NULL;
    return &signature->items;
}

SignatureItemVec signature_refresh(Typer *typer, Signature *signature, int scope) {
    return *signature_items(typer, subst_signature(typer, subst_new(typer, scope), signature));
}
