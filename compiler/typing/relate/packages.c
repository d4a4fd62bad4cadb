#include "compiler/typing/relate/packages.h"

#include "compiler/typing/env/erase.h"
#include "compiler/typing/env/module_state.h"
#include "compiler/typing/env/module_types.h"
#include "compiler/typing/env/representation.h"
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/relate/inclusion.h"
#include "compiler/typing/types/declaration_map.h"
#include "compiler/typing/types/subst.h"

// Takes the first component off a dotted name. `*rest` becomes NULL after the last.
static Name next_component(Typer *typer, const char **rest) {
    const char *dot = strchr(*rest, '.');
    Name name = name_intern(typer->names, *rest, dot ? (size_t)(dot - *rest) : strlen(*rest));
    *rest = dot ? dot + 1 : NULL;
    return name;
}

static const TypeDeclaration *define_type(Typer *typer, const Env *env, const TypeDeclaration *old,
                                          const PackageConstraint *constraint, Span span) {
    if (old->params.count || old->kind != DECL_ABSTRACT || old->manifest)
        REJECT(typer, span,
               "A package can only constrain an abstract type without parameters, which %s is not",
               constraint->name->text);
    TypeDeclaration *type = declaration_copy(typer, old);
    type->manifest = type_duplicate(typer, constraint->type);
    Immediacy immediacy = type_immediacy(typer, env, type->manifest);
    if (immediacy < old->immediacy && !type_is_var(type->manifest))
        REJECT(typer, span, "The type %s must be immediate, and %s is not", constraint->name->text,
               type_text(typer, type->manifest));
    type->immediacy = MAX(immediacy, old->immediacy);
    return type;
}

// `rest` is what remains of the constraint's name.
static const ModuleType *constrain(Typer *typer, const Env *env, const ModuleType *type,
                                   const PackageConstraint *constraint, const char *rest,
                                   Span span) {
    Name name = next_component(typer, &rest);
    Signature *signature = module_type_signature_of(typer, env, type, span);
    SignatureItemVec items = signature_refresh(typer, signature, KEEP_SCOPE);
    VEC_EACH (item, &items) {
        if (item->ident->name != name || item->kind != (rest ? ITEM_MODULE : ITEM_TYPE))
            continue;
        if (rest)
            item->module = constrain(typer, env_declare_items(typer, env, &items), item->module,
                                     constraint, rest, span);
        else
            item->type = define_type(typer, env, item->type, constraint, span);
        return module_type_signature(typer, signature_new(typer, items));
    }
    REJECT(typer, span, "The signature constrained by with has no component named %s",
           constraint->name->text);
}

static bool has_variables(Typer *typer, Type *type) {
    return type_free_variables(typer, NULL, type).count > 0;
}

const ModuleType *package_module_type(Typer *typer, const Env *env, Type *package, bool only_known,
                                      Span span) {
    package = type_repr(package);
    const ModuleType *type = module_type_named(typer, package->package.path);
    VEC_EACH (constraint, &package->package.constraints)
        if (!only_known || !has_variables(typer, constraint->type))
            type = constrain(typer, env, type, constraint, constraint->name->text, span);
    return type;
}

void package_check(Typer *typer, const Env *env, Type *package, Span span) {
    package_module_type(typer, env, package, false, span);
}

const ModuleType *unpacked_module_type(Typer *typer, const Env *env, Type *type, Span span) {
    Type *package = type_expand_head(typer, env, type);
    if (package->kind == TYPE_VAR)
        REJECT(typer, span, "The signature for this packaged module couldn't be inferred.");
    if (package->kind != TYPE_PACKAGE)
        REJECT(typer, span, "This expression is not a packed module. It has type %s",
               type_text(typer, type));
    if (has_variables(typer, package))
        REJECT(typer, span, "The type of this packed module contains variables:\n%s",
               type_text(typer, type));
    return package_module_type(typer, env, package, false, span);
}

bool package_is_subtype(Typer *typer, const Env *env, Type *sub, Type *super) {
    Span span = typer->modules->last_lookup;
    return module_type_fits_as_is(typer, env, package_module_type(typer, env, sub, true, span),
                                  package_module_type(typer, env, super, true, span));
}

Path *package_component_path(Typer *typer, Path *module, Name dotted) {
    for (const char *rest = dotted->text; rest;)
        module = path_dot(typer, module, next_component(typer, &rest));
    return module;
}

Type *package_defined_type(Typer *typer, const Env *env, const Type *package, Name name) {
    Ident *module = ident_new(typer, typer_name(typer, "_"), SCOPE_GLOBAL);
    env = env_add_module(typer, env, module, module_type_named(typer, package->package.path));
    const TypeDeclaration *type =
        env_find_type(typer, env, package_component_path(typer, module->path, name));
    if (!type || !type->manifest || type->params.count || type->is_private)
        return NULL;
    Eraser eraser = {.typer = typer};
    map_put(typer->arena, &eraser.idents, module, module);
    ValueDescription holder = {.type = type->manifest};
    Type *erased =
        erase_in_item(&eraser, env, (SignatureItem){ITEM_VALUE, .value = &holder}).value->type;
    return eraser.blocker ? NULL : type_instance_at(typer, erased, package->level);
}
