// Typing `(module M)`, as an expression and as a pattern.
#include "compiler/typing/env/module_types.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/modules/module_typing.h"
#include "compiler/typing/relate/inclusion.h"
#include "compiler/typing/relate/packages.h"
#include "compiler/typing/relate/unify.h"

const Env *env_add_unpacked(Typer *typer, const Env *env, Ident *ident, Type *package, Span span) {
    return env_add_module(typer, env, ident, unpacked_module_type(typer, env, package, span));
}

// Unifies the type that a constraint wants with the one that the module at `path` has.
static void unify_component(Typer *typer, const Env *env, Path *path,
                            const PackageConstraint *constraint, int outer_level, Span span) {
    path = package_component_path(typer, path, constraint->name);
    const TypeDeclaration *declaration = env_find_type(typer, env, path);
    if (!declaration || declaration->params.count)
        return; // inclusion says what is wrong
    Type *type = type_new_constr0(typer, path);
    if (type_lower_level(typer, env, type, outer_level).kind != ESCAPE_NONE)
        REJECT(typer, span,
               "The type %s in this module cannot be exported:\nit has local dependencies.",
               constraint->name->text);
    TypeMismatch mismatch = {0};
    if (!type_unify(typer, env, type, constraint->type, &mismatch))
        REJECT(typer, span, "In this packed module, the type %s does not match.\n%s",
               constraint->name->text,
               type_mismatch_text(typer, env, &mismatch, "It is", "but the package expects"));
}

TypedModule *infer_packed_module(Typer *typer, const Env *env, const AstModuleExpr *syntax,
                                 Type *package, Span span) {
    package = type_repr(package);
    SavedLevel outer = typer_enter_level(typer);
    TypeVariableScope variables = type_variables_enter(typer);
    TypedModule *module = infer_module(typer, env, syntax, (ModulePlace){0});
    type_variables_leave(typer, variables);
    module_type_lower_weak(typer, module->type, outer.level);

    if (package->package.constraints.count) {
        Ident *ident = ident_new(typer, typer_name(typer, "_"), typer_new_scope(typer));
        const Env *inner = env_add_module(typer, env, ident, module->type);
        Path *path = module->kind == TYPED_MODULE_PATH ? module->path : ident->path;
        VEC_EACH (constraint, &package->package.constraints)
            unify_component(typer, inner, path, constraint, outer.level, span);
    }
    typer_restore_level(typer, outer);
    const ModuleType *expected = package_module_type(typer, env, package, false, span);
    const Coercion *coercion = include_module_type(typer, env, module->type, expected, module->span,
                                                   "Signature mismatch:");
    return module_coerced(typer, module, coercion, expected);
}
