// Exceptions, and constructors added to open types.
#include "compiler/typing/checks/variance.h"
#include "compiler/typing/declare/declarations.h"
#include "compiler/typing/declare/type_syntax.h"
#include "compiler/typing/env/module_state.h"
#include "compiler/typing/env/predef.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/types/declaration_map.h"

static const ConstructorDescription *find_rebound(Typer *typer, const Env *env, AstPath name,
                                                  const ExtensionDeclaration *extension) {
    Namesakes found = env_lookup_constructors(typer, env, name);
    const ConstructorDescription *original = namesakes_next_constructor(&found);
    if (!original)
        env_unbound_constructor(typer, env, name);
    const char *text = longident_text(typer->arena, name.ident);
    if (original->kind != CONSTRUCTOR_EXTENSION)
        REJECT(typer, name.span, "The constructor %s is not an extension constructor", text);
    if (original->is_private && !extension->is_private)
        REJECT(typer, name.span, "The constructor %s is private", text);
    TypeVec params = extension->type_params;
    if (type_repr(original->result)->constr.arguments.count != params.count ||
        !type_equal(typer, env, type_new_constr(typer, original->type_path, params),
                    type_new_constr(typer, extension->type_path, params)))
        REJECT(typer, name.span, "The constructor %s extends type %s, and not type %s", text,
               path_text(typer, original->type_path), path_text(typer, extension->type_path));
    return original;
}

// `C = M.D` has the type of M.D. Returns the path of M.D.
static Path *rebind(Typer *typer, const Env *env, const AstConstructorDecl *syntax,
                    ExtensionDeclaration *extension) {
    const ConstructorDescription *original = find_rebound(typer, env, syntax->rebind, extension);
    ConstructorDeclaration model = {syntax->name.name, .result = original->result,
                                    .span = syntax->span};
    if (original->inline_record)
        model.fields = original->inline_record->fields;
    else
        model.arguments = original->arguments;
    TypeCopier copier = copier_start(typer);
    DeclarationMapper mapper = instance_mapper(&copier);
    extension->constructor = map_constructor(&mapper, &model);

    TypeVec indices = type_repr(extension->constructor.result)->constr.arguments;
    if (original->is_generalized) {
        extension->constructor.result = type_new_constr(typer, extension->type_path, indices);
    } else {
        for (uint32_t i = 0; i < indices.count; i++)
            type_unify_written(typer, env, syntax->span, indices.items[i],
                               extension->type_params.items[i]);
        extension->constructor.result = NULL;
    }
    return original->extension;
}

// `model` has all but the constructor.
static TypedExtension *read_extension(Typer *typer, const Env *env,
                                      const AstConstructorDecl *syntax,
                                      const ExtensionDeclaration *model, int scope) {
    ExtensionDeclaration *declaration = arena_copy(typer->arena, model, sizeof *model);
    TypedExtension *extension = ARENA_NEW(typer->arena, TypedExtension);
    *extension = (TypedExtension){ident_new(typer, syntax->name.name, scope), declaration,
                                  .env = env, .span = syntax->span};
    if (syntax->rebind.ident)
        extension->rebind = rebind(typer, env, syntax, declaration);
    else
        declaration->constructor = declare_constructor(typer, env, syntax, model->type_path);
    return extension;
}

static void generalize_extension(Typer *typer, const TypedExtension *extension) {
    SignatureItem item = extension_item(extension, GROUP_FIRST);
    TypeVec parts = {0};
    core_item_types(typer, &item, &parts);
    VEC_EACH (part, &parts)
        type_generalize(typer, *part);
    if (!item.extension->constructor.result)
        check_variables_bound(typer, item.extension->type_params, parts, extension->span);
}

static void check_extensible(Typer *typer, const AstTypeExtension *syntax, FoundType found,
                             bool in_structure) {
    const char *name = path_text(typer, found.path);
    if (found.type->kind != DECL_OPEN)
        REJECT(typer, syntax->span, "Type definition %s is not extensible", name);
    VEC_EACH (constructor, &syntax->constructors)
        if (in_structure && found.type->is_private && !constructor->rebind.ident)
            REJECT(typer, constructor->span, "Cannot extend private type definition %s", name);
    if (syntax->params.count != found.type->params.count)
        REJECT(typer, syntax->span,
               "This extension does not match the definition of type %s\n"
               "They have different arities.",
               name);
    for (uint32_t i = 0; i < syntax->params.count; i++) {
        const AstTypeParam *param = &syntax->params.items[i];
        Variance variance = found.type->variance[i];
        if ((param->is_covariant && (variance & VARIANCE_MAY_NEG)) ||
            (param->is_contravariant && (variance & VARIANCE_MAY_POS)))
            REJECT(typer, syntax->span,
                   "This extension does not match the definition of type %s\n"
                   "Their variances do not agree.",
                   name);
    }
}

TypedExtensionVec declare_extensions(Typer *typer, const Env *env, const AstTypeExtension *syntax,
                                     bool in_structure) {
    FoundType found = env_lookup_type(typer, env, syntax->path);
    check_extensible(typer, syntax, found, in_structure);
    int scope = typer_new_scope(typer);
    TypeVariableScope outer = typer->modules->type_variables;
    type_variables_reset(typer);
    SavedLevel level = typer_enter_level(typer);

    ExtensionDeclaration model = {found.path, declare_type_params(typer, syntax->params),
                                  .is_private = syntax->is_private};
    TypeCopier copier = copier_start(typer);
    TypeVec declared = copier_instances(&copier, found.type->params);
    for (uint32_t i = 0; i < declared.count; i++)
        type_unify_written(typer, env, syntax->span, declared.items[i], model.type_params.items[i]);
    TypedExtensionVec extensions = {0};
    VEC_EACH (constructor, &syntax->constructors)
        VEC_PUSH(typer->arena, &extensions, read_extension(typer, env, constructor, &model, scope));

    typer_restore_level(typer, level);
    type_variables_leave(typer, outer);
    VEC_EACH (extension, &extensions) {
        generalize_extension(typer, *extension);
        check_extension_variance(typer, env, found.type, (*extension)->declaration);
    }
    return extensions;
}

TypedExtension *declare_exception(Typer *typer, const Env *env, const AstConstructorDecl *syntax) {
    int scope = typer_new_scope(typer);
    TypeVariableScope outer = typer->modules->type_variables;
    type_variables_reset(typer);
    SavedLevel level = typer_enter_level(typer);
    ExtensionDeclaration model = {.type_path = predef_path(typer, PREDEF_EXN)};
    TypedExtension *extension = read_extension(typer, env, syntax, &model, scope);
    typer_restore_level(typer, level);
    type_variables_leave(typer, outer);
    generalize_extension(typer, extension);
    return extension;
}

SignatureItem extension_item(const TypedExtension *extension, GroupPlace place) {
    return (SignatureItem){ITEM_EXTENSION, place, .ident = extension->ident,
                           .span = extension->span, .extension = extension->declaration};
}
