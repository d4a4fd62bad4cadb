#include "compiler/typing/env/erase.h"

#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/types/declaration_map.h"
#include "compiler/typing/types/rows.h"

// Information may be dropped only where the result is to be a supertype.
typedef enum { TO_SUPERTYPE, TO_SUBTYPE, TO_EQUIVALENT } Direction;

typedef struct {
    Eraser *eraser;
    const Env *env;
    bool through_private;
    Map copies; // by node, and for a variant also by its row variable
} TypeEraser;

static Ident *erased_in(const Eraser *eraser, const Path *path) {
    return path->global ? NULL : path_find_ident(path, &eraser->idents);
}

static void require_absent(Eraser *eraser, const Path *path) {
    if (!eraser->blocker)
        eraser->blocker = erased_in(eraser, path);
}

// Forgets the failure, if there was one.
static bool take_failure(Eraser *eraser) {
    bool failed = eraser->blocker != NULL;
    eraser->blocker = NULL;
    return failed;
}

// Types

static Type *erase_type(void *context, Type *type);

static void erase_constr(TypeEraser *run, Type *copy, Type *type) {
    Eraser *eraser = run->eraser;
    Typer *typer = eraser->typer;
    require_absent(eraser, type->constr.path);
    if (!eraser->blocker) {
        type_map_node(typer, copy, type, erase_type, run);
        copy->constr.expansion = NULL;
        if (!eraser->blocker)
            return;
    }
    Type *expansion = run->through_private ? type_expand_once_private(typer, run->env, type)
                                           : type_expand_once(typer, run->env, type);
    if (!expansion)
        return;
    eraser->blocker = NULL;
    copy->kind = TYPE_NIL; // until it is known: the expansion may lead back here
    Type *target = erase_type(run, expansion);
    if (type_repr(target) == copy)
        return;
    copy->kind = TYPE_LINK;
    copy->link.target = target;
    copy->link.tentative = false;
}

static Type *erase_variant(TypeEraser *run, Type *copy, Type *type) {
    Typer *typer = run->eraser->typer;
    Row row = row_of(typer, type);
    bool is_static = row_is_static(&row);
    if (!is_static && row.more->kind != TYPE_CONSTR) {
        Type *same = map_get(&run->copies, row.more);
        if (same)
            return same;
        map_put(typer->arena, &run->copies, row.more, copy);
    }
    if (row.alias && erased_in(run->eraser, row.alias->path))
        row.alias = NULL;
    Type *more = is_static ? type_new(typer, TYPE_NIL, LEVEL_GENERIC) : erase_type(run, row.more);
    copy->row = type_map_row(typer, &row, more, true, erase_type, run);
    copy->kind = TYPE_VARIANT;
    return copy;
}

static Type *erase_type(void *context, Type *type) {
    TypeEraser *run = context;
    Eraser *eraser = run->eraser;
    Typer *typer = eraser->typer;
    type = type_repr(type);
    if (type->kind == TYPE_VAR || type->kind == TYPE_UNIVAR || eraser->blocker)
        return type;
    Type *copy = map_get(&run->copies, type);
    if (copy)
        return copy;
    copy = type_new(typer, TYPE_NIL, LEVEL_GENERIC);
    map_put(typer->arena, &run->copies, type, copy);
    if (type->kind == TYPE_CONSTR) {
        erase_constr(run, copy, type);
    } else if (type->kind == TYPE_VARIANT) {
        copy = erase_variant(run, copy, type);
    } else {
        Type source = *type;
        if (type->kind == TYPE_OBJECT && type->object.alias &&
            erased_in(eraser, type->object.alias->path))
            source.object.alias = NULL;
        if (type->kind == TYPE_PACKAGE && erased_in(eraser, type->package.path)) {
            source.package.path = env_normalize_module_type(typer, run->env, type->package.path);
            require_absent(eraser, source.package.path);
        }
        type_map_node(typer, copy, &source, erase_type, run);
    }
    map_put(typer->arena, &run->copies, type, eraser->blocker ? NULL : copy);
    return copy;
}

// The type that an extension extends, or a class's object type.
static Path *erase_type_path(void *context, Path *path) {
    TypeEraser *run = context;
    while (erased_in(run->eraser, path)) {
        const TypeDeclaration *type = env_find_type(run->eraser->typer, run->env, path);
        if (!type || !type->manifest || type_repr(type->manifest)->kind != TYPE_CONSTR)
            break;
        path = type_repr(type->manifest)->constr.path;
    }
    require_absent(run->eraser, path);
    return path;
}

static void erase_manifest(TypeEraser *run, TypeDeclaration *type, Direction direction) {
    Type *original = type->manifest;
    type->manifest = erase_type(run, original);
    if (direction != TO_SUPERTYPE || !take_failure(run->eraser)) {
        type->is_private |= !run->eraser->blocker && type_has_named_row(type->manifest);
        return;
    }
    run->copies = (Map){0};
    run->through_private = true;
    type->manifest = erase_type(run, original);
    if (take_failure(run->eraser))
        type->manifest = NULL;
    else
        type->is_private = true;
}

static const TypeDeclaration *erase_declaration(const DeclarationMapper *mapper,
                                                const TypeDeclaration *original,
                                                Direction direction) {
    TypeEraser *run = mapper->context;
    TypeDeclaration *type = declaration_copy(mapper->typer, original);
    type->params = map_types(mapper, type->params);
    if (run->eraser->blocker)
        return type;
    map_definition(mapper, type);
    if (direction == TO_SUPERTYPE && take_failure(run->eraser)) {
        *type = (TypeDeclaration){.params = type->params,
                                  .variance = type->variance,
                                  .manifest = type->manifest,
                                  .immediacy = type->immediacy,
                                  .span = type->span};
    }
    if (type->manifest && !run->eraser->blocker)
        erase_manifest(run, type, direction);
    return type;
}

// Modules

static const ModuleType *erase_module(Eraser *eraser, const Env *env, const ModuleType *type,
                                      Direction direction);

static SignatureItem erase_item(Eraser *eraser, const Env *env, SignatureItem item,
                                Direction direction) {
    TypeEraser run = {.eraser = eraser, .env = env};
    DeclarationMapper mapper = {eraser->typer, &run, erase_type, erase_type_path};
    if (item.kind == ITEM_TYPE) {
        item.type = erase_declaration(&mapper, item.type, direction);
    } else if (item.kind == ITEM_MODULE) {
        item.module = erase_module(eraser, env, item.module, direction);
        item.is_absent &= item.module->kind == MODULE_TYPE_ALIAS;
    } else if (item.kind != ITEM_MODULE_TYPE) {
        item = map_core_item(&mapper, item);
    } else if (item.module_type) {
        item.module_type = erase_module(eraser, env, item.module_type, TO_EQUIVALENT);
        if (direction == TO_SUPERTYPE && take_failure(eraser))
            item.module_type = NULL;
    }
    return item;
}

static const ModuleType *erase_signature(Eraser *eraser, const Env *env, Signature *signature,
                                         Direction direction) {
    Typer *typer = eraser->typer;
    const SignatureItemVec *items = signature_items(typer, signature);
    env = env_declare_items(typer, env, items);
    SignatureItemVec result = {0};
    for (uint32_t i = 0; i < items->count && !eraser->blocker; i++)
        VEC_PUSH(typer->arena, &result, erase_item(eraser, env, items->items[i], direction));
    return module_type_signature(typer, signature_new(typer, result));
}

static const ModuleType *erase_functor(Eraser *eraser, const Env *env, const ModuleType *type,
                                       Direction direction) {
    static const Direction opposite[] = {TO_SUBTYPE, TO_SUPERTYPE, TO_EQUIVALENT};
    const ModuleType *parameter_type = type->parameter_type;
    if (parameter_type)
        parameter_type = erase_module(eraser, env, parameter_type, opposite[direction]);
    if (type->parameter)
        env = env_add_parameter(eraser->typer, env, type->parameter, type->parameter_type);
    return module_type_functor(eraser->typer, type->parameter, parameter_type,
                               erase_module(eraser, env, type->result, direction));
}

static const ModuleType *erase_module(Eraser *eraser, const Env *env, const ModuleType *type,
                                      Direction direction) {
    if (eraser->blocker)
        return type;
    if (type->kind == MODULE_TYPE_SIGNATURE)
        return erase_signature(eraser, env, type->signature, direction);
    if (type->kind == MODULE_TYPE_FUNCTOR)
        return erase_functor(eraser, env, type, direction);
    if (!erased_in(eraser, type->path))
        return type;
    const ModuleType *expansion = type->kind == MODULE_TYPE_ALIAS
                                      ? env_find_module(eraser->typer, env, type->path)
                                      : env_find_module_type(eraser->typer, env, type->path);
    if (expansion)
        return erase_module(eraser, env, expansion, direction);
    require_absent(eraser, type->path);
    return type;
}

const ModuleType *erase_in_module_type(Eraser *eraser, const Env *env, const ModuleType *type) {
    return erase_module(eraser, env, type, TO_SUPERTYPE);
}

SignatureItem erase_in_item(Eraser *eraser, const Env *env, SignatureItem item) {
    return erase_item(eraser, env, item, TO_SUPERTYPE);
}
