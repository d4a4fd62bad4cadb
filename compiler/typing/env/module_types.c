#include "compiler/typing/env/module_types.h"

#include "compiler/typing/env/module_state.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/types/declaration_map.h"
#include "compiler/typing/types/trail.h"

const ModuleType *module_type_expand(Typer *typer, const Env *env, const ModuleType *type) {
    if (type->kind != MODULE_TYPE_NAMED)
        return type;
    Path *path = env_normalize_module_type(typer, env, type->path);
    const ModuleType *definition = env_find_module_type(typer, env, path);
    return definition ? definition : type;
}

const ModuleType *module_type_of_path(Typer *typer, const Env *env, Path *path, bool aliasable) {
    path = env_normalize_module(typer, env, path);
    const ModuleType *type = env_find_module(typer, env, path);
    if (!type || type->kind == MODULE_TYPE_ALIAS)
        REJECT(typer, typer->modules->last_lookup, "The module %s is missing",
               path_text(typer, path));
    return module_type_strengthen(typer, env, type, path, aliasable && env_is_aliasable(env, path));
}

const ModuleType *module_type_expand_alias(Typer *typer, const Env *env, const ModuleType *type) {
    type = module_type_expand(typer, env, type);
    return type->kind == MODULE_TYPE_ALIAS ? module_type_of_path(typer, env, type->path, true)
                                           : type;
}

Signature *module_type_signature_of(Typer *typer, const Env *env, const ModuleType *type,
                                    Span span) {
    type = module_type_expand_alias(typer, env, type);
    if (type->kind == MODULE_TYPE_FUNCTOR)
        REJECT(typer, span, "A structure or a signature is needed here, and this is a functor");
    if (type->kind != MODULE_TYPE_SIGNATURE)
        REJECT(typer, span, "The module type %s is abstract, and not known to be a signature",
               path_text(typer, type->path));
    return type->signature;
}

// Strengthening

const TypeDeclaration *declaration_strengthen(Typer *typer, const TypeDeclaration *type,
                                              Path *path) {
    if (type->manifest && !(type->is_private && type->kind == DECL_ABSTRACT))
        return type;
    TypeDeclaration *copy = declaration_copy(typer, type);
    copy->manifest = generic_constr(typer, path, type->params);
    copy->is_private &= type->kind != DECL_ABSTRACT;
    return copy;
}

// A signature may hold two copies of another, and so on, so each level waits until it is needed.
typedef struct {
    Signature result; // first, so that a pointer to it is a pointer to the whole
    Typer *typer;
    const Env *env;
    Signature *source;
    Path *path;
    bool aliasable;
} Strengthening;

static SignatureItemVec strengthen_items(Typer *typer, const Env *env, Signature *signature,
                                         Path *path, bool aliasable) {
    const SignatureItemVec *items = signature_items(typer, signature);
    const Env *inner = NULL;
    SignatureItemVec result = {0};
    VEC_EACH (original, items) {
        SignatureItem item = *original;
        if (item_is_row_type(&item))
            continue;
        if (item.kind == ITEM_TYPE) {
            item.type =
                declaration_strengthen(typer, item.type, path_dot(typer, path, item.ident->name));
        } else if (item.kind == ITEM_MODULE_TYPE && (aliasable || !item.module_type)) {
            item.module_type = module_type_named(typer, path_dot(typer, path, item.ident->name));
        } else if (item.kind == ITEM_MODULE && item.module->kind != MODULE_TYPE_ALIAS) {
            Path *member = path_dot(typer, path, item.ident->name);
            if (!inner && !aliasable)
                inner = env_declare_items(typer, env, items);
            item.module = aliasable
                              ? module_type_alias(typer, member)
                              : module_type_strengthen(typer, inner, item.module, member, false);
        }
        VEC_PUSH(typer->arena, &result, item);
    }
    return result;
}

static void finish_strengthening(Signature *signature) {
    const Strengthening *job = (const Strengthening *)signature;
    signature->items =
        strengthen_items(job->typer, job->env, job->source, job->path, job->aliasable);
}

const ModuleType *module_type_strengthen(Typer *typer, const Env *env, const ModuleType *type,
                                         Path *path, bool aliasable) {
    const ModuleType *weaker = type->kind == MODULE_TYPE_NAMED ? type : type->weaker;
    type = module_type_expand(typer, env, type);
    if (type->kind == MODULE_TYPE_SIGNATURE) {
        Strengthening job = {
            {.read_items = finish_strengthening}, typer, env, type->signature, path, aliasable};
        ModuleType stronger = {MODULE_TYPE_SIGNATURE, .weaker = weaker};
        stronger.signature = arena_copy(typer->arena, &job, sizeof job);
        return arena_copy(typer->arena, &stronger, sizeof stronger);
    }
    if (!type->parameter_type)
        return type;
    Ident *parameter =
        type->parameter ? type->parameter : ident_new(typer, typer_name(typer, "Arg"), path->scope);
    env = env_add_parameter(typer, env, parameter, type->parameter_type);
    Path *applied = path_apply(typer, path, parameter->path);
    return module_type_functor(typer, parameter, type->parameter_type,
                               module_type_strengthen(typer, env, type->result, applied, false));
}

// The modules that the types of a signature pass to functors.
typedef struct {
    Typer *typer;
    Map seen, paths;
} Arguments;

static void note_arguments(Arguments *arguments, const Path *path) {
    for (; path->kind != PATH_IDENT; path = path->parent) {
        if (path->kind == PATH_APPLY) {
            map_put(arguments->typer->arena, &arguments->paths, path->argument, path);
            note_arguments(arguments, path->argument);
        }
    }
}

static void find_arguments(void *context, Type *type) {
    Arguments *arguments = context;
    type = type_repr(type);
    if (map_get(&arguments->seen, type))
        return;
    map_put(arguments->typer->arena, &arguments->seen, type, type);
    if (type->kind == TYPE_CONSTR)
        note_arguments(arguments, type->constr.path);
    type_each_child(type, find_arguments, arguments);
}

static void find_arguments_of_items(Arguments *arguments, const SignatureItemVec *items) {
    VEC_EACH (item, items) {
        TypeVec types = {0};
        if (item->kind == ITEM_MODULE && item->module->kind == MODULE_TYPE_SIGNATURE)
            find_arguments_of_items(arguments,
                                    signature_items(arguments->typer, item->module->signature));
        else if (item->kind != ITEM_MODULE && item->kind != ITEM_MODULE_TYPE)
            core_item_types(arguments->typer, item, &types);
        VEC_EACH (type, &types)
            find_arguments(arguments, *type);
    }
}

// An alias of a functor's argument stays, since the types that the functor gave depend on it.
const ModuleType *module_type_without_aliases(Typer *typer, const Env *env,
                                              const ModuleType *type) {
    if (type->kind == MODULE_TYPE_ALIAS)
        type = module_type_of_path(typer, env, type->path, false);
    if (type->kind != MODULE_TYPE_SIGNATURE)
        return type;
    const SignatureItemVec *items = signature_items(typer, type->signature);
    env = env_declare_items(typer, env, items);
    Arguments arguments = {typer};
    find_arguments_of_items(&arguments, items);
    SignatureItemVec result = {0};
    VEC_EACH (original, items) {
        SignatureItem item = *original;
        bool stays =
            item.kind != ITEM_MODULE ||
            (item.module->kind == MODULE_TYPE_ALIAS &&
             map_get(&arguments.paths, env_normalize_module(typer, env, item.ident->path)));
        if (!stays) {
            item.module = module_type_without_aliases(typer, env, item.module);
            item.is_absent = false;
        }
        VEC_PUSH(typer->arena, &result, item);
    }
    return module_type_signature(typer, signature_new(typer, result));
}

const ModuleType *module_type_as_written(Typer *typer, const ModuleType *type) {
    if (type->kind == MODULE_TYPE_FUNCTOR)
        return module_type_functor(typer, type->parameter, type->parameter_type,
                                   module_type_as_written(typer, type->result));
    if (type->kind != MODULE_TYPE_SIGNATURE)
        return type;
    SignatureItemVec result = {0};
    VEC_EACH (original, signature_items(typer, type->signature)) {
        SignatureItem item = *original;
        if (item.kind == ITEM_MODULE) {
            item.module = module_type_as_written(typer, item.module);
            item.is_absent = item.module->kind == MODULE_TYPE_ALIAS;
        }
        VEC_PUSH(typer->arena, &result, item);
    }
    return module_type_signature(typer, signature_new(typer, result));
}

static bool item_creates_types(Typer *typer, const Env *env, const SignatureItem *item) {
    if (item->kind == ITEM_TYPE)
        return !item->type->manifest ||
               (item->type->kind == DECL_ABSTRACT && item->type->is_private);
    if (item->kind == ITEM_MODULE)
        return module_type_creates_types(typer, env, item->module);
    return item->kind == ITEM_MODULE_TYPE ||
           (item->kind == ITEM_EXTENSION && item->extension->constructor.fields.count);
}

bool module_type_creates_types(Typer *typer, const Env *env, const ModuleType *type) {
    type = module_type_expand(typer, env, type);
    if (type->kind == MODULE_TYPE_FUNCTOR)
        return module_type_creates_types(typer, env, type->result);
    if (type->kind != MODULE_TYPE_SIGNATURE)
        return type->kind == MODULE_TYPE_NAMED;
    const SignatureItemVec *items = signature_items(typer, type->signature);
    env = env_declare_items(typer, env, items);
    VEC_EACH (item, items)
        if (item_creates_types(typer, env, item))
            return true;
    return false;
}

// Weak variables

// The types of its values and classes: the only ones that are inferred.
static void inferred_types(Typer *typer, const ModuleType *type, TypeVec *types) {
    if (type->kind == MODULE_TYPE_FUNCTOR)
        inferred_types(typer, type->result, types);
    if (type->kind != MODULE_TYPE_SIGNATURE || type->weaker)
        return;
    // Substitution shares variables, so there is no need to carry it out.
    const SignatureItemVec *items = signature_source_items(type->signature);
    VEC_EACH (item, items) {
        if (item->kind == ITEM_MODULE)
            inferred_types(typer, item->module, types);
        else if (item->kind == ITEM_VALUE || item->kind == ITEM_CLASS)
            core_item_types(typer, item, types);
    }
}

typedef struct {
    Typer *typer;
    uint32_t stamp;
    int level;
} Lowering;

static void lower_weak(void *context, Type *type) {
    Lowering *lowering = context;
    type = type_repr(type);
    if (!type_mark(type, lowering->stamp))
        return;
    if (type->kind == TYPE_VAR && type->level > lowering->level && type->level != LEVEL_GENERIC)
        type_set_level(lowering->typer, type, lowering->level);
    type_each_child(type, lower_weak, lowering);
}

void module_type_lower_weak(Typer *typer, const ModuleType *type, int level) {
    TypeVec types = {0};
    inferred_types(typer, type, &types);
    Lowering lowering = {typer, type_new_stamp(typer), level};
    VEC_EACH (each, &types)
        lower_weak(&lowering, *each);
}

static void check_item_general(Typer *typer, const Env *env, const SignatureItem *item) {
    TypeVec types = {0};
    core_item_types(typer, item, &types);
    VEC_EACH (type, &types) {
        if (!type_find_weak_variable(typer, NULL, *type) ||
            !type_find_weak_variable(typer, env, *type))
            continue;
        diagnostics_note(typer->diagnostics, SPAN_NONE,
                         "Hint: Annotate %s with its type, or hide it with an interface.",
                         item->ident->name->text);
        REJECT(
            typer, item->span,
            "The type of this expression, %s,\ncontains type variables that cannot be generalized",
            type_scheme_text(typer, *type));
    }
}

void module_type_check_general(Typer *typer, const Env *env, const ModuleType *type) {
    if (type->kind == MODULE_TYPE_FUNCTOR) {
        if (type->parameter)
            env = env_add_parameter(typer, env, type->parameter, type->parameter_type);
        module_type_check_general(typer, env, type->result);
    }
    if (type->kind != MODULE_TYPE_SIGNATURE || type->weaker)
        return;
    const SignatureItemVec *items = signature_items(typer, type->signature);
    env = env_declare_items(typer, env, items);
    VEC_EACH (item, items) {
        if (item->kind == ITEM_MODULE)
            module_type_check_general(typer, env, item->module);
        else if (item->kind == ITEM_VALUE || item->kind == ITEM_CLASS)
            check_item_general(typer, env, item);
    }
}

const ModuleType forbidden_module_type = {.kind = MODULE_TYPE_NAMED};
