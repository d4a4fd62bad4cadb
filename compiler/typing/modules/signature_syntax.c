// From written module types and signatures to ModuleTypes.
#include "compiler/typing/classes/classes.h"
#include "compiler/typing/declare/declarations.h"
#include "compiler/typing/env/module_types.h"
#include "compiler/typing/modules/module_typing.h"
#include "compiler/typing/types/subst.h"

SignatureItem module_item(Ident *ident, const ModuleType *type, Span span) {
    return (SignatureItem){ITEM_MODULE, .is_absent = type->kind == MODULE_TYPE_ALIAS,
                           .ident = ident, .span = span, .module = type};
}

ModuleType *start_functor_type(Typer *typer, const Env **env, AstFunctorParam syntax,
                               ModuleTypeReader *read) {
    ModuleType *functor = ARENA_NEW(typer->arena, ModuleType);
    functor->kind = MODULE_TYPE_FUNCTOR;
    if (!syntax.type)
        return functor;
    functor->parameter_type = read(typer, *env, syntax.type);
    if (syntax.name.name) {
        functor->parameter = ident_new(typer, syntax.name.name, typer_new_scope(typer));
        *env = env_add_parameter(typer, *env, functor->parameter, functor->parameter_type);
    }
    return functor;
}

static const ModuleType *read_with(Typer *typer, const Env *env, const AstModuleType *syntax) {
    const ModuleType *body = module_type_from_syntax(typer, env, syntax->with.type);
    Signature *signature = module_type_signature_of(typer, env, body, syntax->with.type->span);
    // New identifiers, which the right sides of the constraints cannot mention.
    signature = subst_signature(typer, subst_new(typer, typer_new_scope(typer)), signature);
    VEC_EACH (constraint, &syntax->with.constraints)
        signature = constrain_signature(typer, env, signature, constraint);
    const ModuleType *type = module_type_signature(typer, signature);
    check_instance_cycles(typer, env, type, syntax->span);
    return type;
}

static const ModuleType *read_type_of(Typer *typer, const Env *env, const AstModuleType *syntax) {
    const ModuleType *type = module_type_of(typer, env, syntax->module);
    if (ast_find_attribute(&syntax->attributes, "remove_aliases") ||
        ast_find_attribute(&syntax->module->attributes, "remove_aliases"))
        return module_type_without_aliases(typer, env, type);
    return module_type_as_written(typer, type);
}

const ModuleType *module_type_from_syntax(Typer *typer, const Env *env,
                                          const AstModuleType *syntax) {
    switch (syntax->kind) {
    case AST_MTY_IDENT:
        return module_type_named(typer, env_lookup_module_type(typer, env, syntax->path).path);
    case AST_MTY_ALIAS:
        return module_type_alias(typer, env_lookup_alias_target(typer, env, syntax->path));
    case AST_MTY_SIGNATURE:
        return module_type_signature(typer, signature_from_syntax(typer, env, &syntax->signature));
    case AST_MTY_FUNCTOR: {
        ModuleType *functor =
            start_functor_type(typer, &env, syntax->functor.param, module_type_from_syntax);
        functor->result = module_type_from_syntax(typer, env, syntax->functor.result);
        return functor;
    }
    case AST_MTY_WITH:
        return read_with(typer, env, syntax);
    case AST_MTY_TYPE_OF:
        return read_type_of(typer, env, syntax);
    case AST_MTY_EXTENSION:
        ast_reject_extension(typer->diagnostics, syntax->extension);
    }
    UNREACHABLE();
}

SignatureItem declare_module_type(Typer *typer, const Env *env, const AstModuleDecl *syntax) {
    const ModuleType *type =
        syntax->type ? module_type_from_syntax(typer, env, syntax->type) : NULL;
    Ident *ident = ident_new(typer, syntax->name.name, typer_new_scope(typer));
    return (SignatureItem){ITEM_MODULE_TYPE, .ident = ident, .span = syntax->span,
                           .module_type = type};
}

static void add_module(SignatureBuilder *builder, const AstModuleDecl *syntax, ItemOrigin origin) {
    Typer *typer = builder->typer;
    int scope = typer_new_scope(typer);
    const ModuleType *type = module_type_from_syntax(typer, builder->env, syntax->type);
    // A substitution leaves no alias behind, so it may name any module.
    if (type->kind == MODULE_TYPE_ALIAS && origin != ORIGIN_HIDDEN &&
        !env_is_aliasable(builder->env, type->path))
        REJECT(typer, syntax->span,
               "Functor arguments and recursive modules, such as %s, cannot be aliased",
               path_text(typer, type->path));
    if (syntax->name.name)
        builder_add_one(builder,
                        module_item(ident_new(typer, syntax->name.name, scope), type, syntax->span),
                        origin);
}

static void add_type_substitution(SignatureBuilder *builder, const AstSignatureItem *syntax) {
    Typer *typer = builder->typer;
    VEC_EACH (decl, &syntax->types.decls)
        if ((*decl)->kind != AST_DECL_ABSTRACT || !(*decl)->manifest || (*decl)->is_private)
            REJECT(typer, (*decl)->span, "Only type synonyms are allowed on the right of :=");
    AstTypeGroup group = {.is_recursive = false, .decls = syntax->types.decls};
    SignatureItemVec items = declare_types(typer, builder->env, &group);
    VEC_EACH (item, &items)
        substitution_as_renaming(typer, item->type);
    builder_add(builder, items, ORIGIN_HIDDEN, syntax->span);
}

static void add_extensions(SignatureBuilder *builder, const AstTypeExtension *syntax) {
    TypedExtensionVec extensions = declare_extensions(builder->typer, builder->env, syntax, false);
    for (uint32_t i = 0; i < extensions.count; i++)
        builder_add_one(builder, extension_item(extensions.items[i], i ? GROUP_NEXT : GROUP_FIRST),
                        ORIGIN_DEFINED);
}

static void add_include(SignatureBuilder *builder, const AstSignatureItem *syntax) {
    Typer *typer = builder->typer;
    const ModuleType *type = module_type_from_syntax(typer, builder->env, syntax->include);
    Signature *signature = module_type_signature_of(typer, builder->env, type, syntax->span);
    builder_add(builder, signature_refresh(typer, signature, typer_new_scope(typer)),
                ORIGIN_INCLUDED, syntax->span);
}

static void add_item(SignatureBuilder *builder, const AstSignatureItem *syntax) {
    Typer *typer = builder->typer;
    const Env *env = builder->env;
    switch (syntax->kind) {
    case AST_SIG_VALUE:
        builder_add_one(builder, declare_value(typer, env, syntax->value), ORIGIN_DEFINED);
        return;
    case AST_SIG_TYPE:
        builder_add(builder, declare_types(typer, env, &syntax->types), ORIGIN_DEFINED,
                    syntax->span);
        return;
    case AST_SIG_TYPE_SUBST:
        add_type_substitution(builder, syntax);
        return;
    case AST_SIG_TYPE_EXTENSION:
        add_extensions(builder, syntax->type_extension);
        return;
    case AST_SIG_EXCEPTION:
        builder_add_one(
            builder, extension_item(declare_exception(typer, env, syntax->exception), GROUP_FIRST),
            ORIGIN_DEFINED);
        return;
    case AST_SIG_MODULE:
    case AST_SIG_MODULE_SUBST:
        add_module(builder, syntax->module,
                   syntax->kind == AST_SIG_MODULE ? ORIGIN_DEFINED : ORIGIN_HIDDEN);
        return;
    case AST_SIG_REC_MODULES:
        builder_add(builder,
                    declare_recursive_modules(typer, env, syntax->rec_modules.items,
                                              syntax->rec_modules.count),
                    ORIGIN_DEFINED, syntax->span);
        return;
    case AST_SIG_MODULE_TYPE:
    case AST_SIG_MODULE_TYPE_SUBST:
        builder_add_one(builder, declare_module_type(typer, env, syntax->module_type),
                        syntax->kind == AST_SIG_MODULE_TYPE ? ORIGIN_DEFINED : ORIGIN_HIDDEN);
        return;
    case AST_SIG_OPEN:
        builder->env = env_open(typer, env, syntax->open->module->path, NULL);
        return;
    case AST_SIG_INCLUDE:
        add_include(builder, syntax);
        return;
    case AST_SIG_CLASS:
    case AST_SIG_CLASS_TYPE:
        builder_add(builder,
                    declare_classes(typer, env, syntax->classes,
                                    syntax->kind == AST_SIG_CLASS ? ITEM_CLASS : ITEM_CLASS_TYPE),
                    ORIGIN_DEFINED, syntax->span);
        return;
    case AST_SIG_ATTRIBUTE:
        ast_apply_warning_attribute(typer->diagnostics, syntax->attribute);
        return;
    case AST_SIG_EXTENSION:
        ast_reject_extension(typer->diagnostics, syntax->extension);
    }
}

Signature *signature_from_syntax(Typer *typer, const Env *env, const AstSignature *syntax) {
    WarningSet warnings = typer->diagnostics->warnings;
    SignatureBuilder builder = {.typer = typer, .env = env};
    VEC_EACH (item, syntax)
        add_item(&builder, *item);
    typer->diagnostics->warnings = warnings;
    return builder_finish(&builder);
}
