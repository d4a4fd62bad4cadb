// Typing module expressions.
#include "compiler/typing/env/erase.h"
#include "compiler/typing/env/module_state.h"
#include "compiler/typing/env/module_types.h"
#include "compiler/typing/env/signature_print.h"
#include "compiler/typing/expr/expr.h"
#include "compiler/typing/modules/module_typing.h"
#include "compiler/typing/relate/inclusion.h"
#include "compiler/typing/relate/packages.h"
#include "compiler/typing/types/subst.h"

TypedModule *module_new(Typer *typer, TypedModuleKind kind, const Env *env, Span span) {
    TypedModule *module = ARENA_NEW(typer->arena, TypedModule);
    module->kind = kind;
    module->env = env;
    module->span = span;
    return module;
}

TypedModule *module_coerced(Typer *typer, TypedModule *module, const Coercion *coercion,
                            const ModuleType *type) {
    TypedModule *coerced = module_new(typer, TYPED_MODULE_COERCE, module->env, module->span);
    coerced->type = type;
    coerced->coerce.module = module;
    coerced->coerce.coercion = coercion;
    return coerced;
}

static TypedModule *infer_path(Typer *typer, const Env *env, const AstModuleExpr *syntax,
                               ModulePlace place) {
    TypedModule *module = module_new(typer, TYPED_MODULE_PATH, env, syntax->span);
    Path *path = module->path =
        (place.may_alias ? env_lookup_alias_target : env_lookup_module_path)(typer, env,
                                                                             syntax->path);
    path->ident->uses++;
    if (path->ident->unit && !typer->dialect.lazy_aliases)
        path->ident->unit->is_wanted = true;
    if (place.may_alias && env_is_aliasable(env, path))
        module->type = module_type_alias(typer, path);
    else if (place.is_weak)
        module->type = env_find_module(typer, env, env_normalize_module(typer, env, path));
    else
        module->type = module_type_of_path(typer, env, path, true);
    return module;
}

static TypedModule *infer_struct(Typer *typer, const Env *env, const AstModuleExpr *syntax,
                                 ModulePlace place) {
    StructureResult result = infer_structure(typer, env, &syntax->structure, place);
    TypedModule *module = module_new(typer, TYPED_MODULE_STRUCTURE, env, syntax->span);
    module->structure = result.structure;
    module->type = module_type_signature(typer, result.layout);
    if (result.layout == result.signature)
        return module;
    const ModuleType *shown = module_type_signature(typer, result.signature);
    const Coercion *coercion = include_module_type(typer, result.env, module->type, shown,
                                                   syntax->span, "This structure hides too much:");
    return module_coerced(typer, module, coercion, shown);
}

static TypedModule *infer_functor(Typer *typer, const Env *env, const AstModuleExpr *syntax) {
    TypedModule *module = module_new(typer, TYPED_MODULE_FUNCTOR, env, syntax->span);
    ModuleType *type =
        start_functor_type(typer, &env, syntax->functor.param, module_type_from_syntax);
    module->functor.parameter =
        type->parameter ? type->parameter : ident_new(typer, typer_name(typer, "_"), SCOPE_GLOBAL);
    module->functor.body =
        infer_module(typer, env, syntax->functor.body,
                     (ModulePlace){.in_applicative = type->parameter_type != NULL});
    type->result = module->functor.body->type;
    module->type = type;
    return module;
}

// The path that types can use for the module, or NULL.
static Path *path_of(Typer *typer, const TypedModule *module) {
    if (module->kind == TYPED_MODULE_PATH)
        return module->path;
    if (module->kind == TYPED_MODULE_COERCE)
        return path_of(typer, module->coerce.module);
    if (module->kind != TYPED_MODULE_APPLY || !module->apply.argument)
        return NULL;
    Path *functor = path_of(typer, module->apply.functor);
    Path *argument = functor ? path_of(typer, module->apply.argument) : NULL;
    return argument ? path_apply(typer, functor, argument) : NULL;
}

static void forbid_fresh_types(Typer *typer, const TypedModule *module, ModulePlace place) {
    if (place.in_applicative && module_type_creates_types(typer, module->env, module->type))
        REJECT(typer, module->span,
               "This expression creates fresh types.\n"
               "It is not allowed inside applicative functors.");
}

static const ModuleType *result_type(Typer *typer, const TypedModule *application,
                                     const ModuleType *functor, const TypedModule *argument) {
    if (!functor->parameter)
        return functor->result;
    Path *path = path_of(typer, argument);
    if (path) {
        Subst *subst = subst_new(typer, typer_new_scope(typer));
        subst_add(typer, subst, ITEM_MODULE, functor->parameter->path,
                  env_normalize_module(typer, application->env, path));
        const ModuleType *result = subst_module_type(typer, subst, functor->result);
        check_instance_cycles(typer, application->env, result, application->span);
        return result;
    }
    const Env *env = env_add_parameter(typer, application->env, functor->parameter, argument->type);
    check_instance_cycles(typer, env, functor->result, application->span);
    Eraser eraser = {.typer = typer};
    map_put(typer->arena, &eraser.idents, functor->parameter, functor->parameter);
    const ModuleType *result = erase_in_module_type(&eraser, env, functor->result);
    if (eraser.blocker)
        REJECT(typer, application->span,
               "The parameter %s of this functor cannot be eliminated in its result type.\n"
               "Please bind the argument to a module identifier.",
               functor->parameter->name->text);
    return result;
}

static void apply_generative(Typer *typer, TypedModule *module, const ModuleType *functor,
                             const AstModuleExpr *argument, ModulePlace place) {
    if (argument && (argument->kind != AST_MOD_STRUCTURE || argument->structure.count))
        REJECT(typer, module->apply.functor->span,
               "This is a generative functor. It can only be applied to ()");
    if (argument)
        diagnostics_warn(typer->diagnostics, argument->span,
                         WARNING_GENERATIVE_APPLICATION_EXPECTS_UNIT,
                         "A generative functor should be applied to (), not to (struct end).");
    module->type = functor->result;
    forbid_fresh_types(typer, module, place);
}

static TypedModule *infer_application(Typer *typer, const Env *env, const AstModuleExpr *syntax,
                                      ModulePlace place) {
    TypedModule *module = module_new(typer, TYPED_MODULE_APPLY, env, syntax->span);
    ModulePlace inner = {.in_applicative = place.in_applicative};
    const AstModuleExpr *written = syntax->apply.argument;
    TypedModule *argument = written ? infer_module(typer, env, written, inner) : NULL;
    // Only F(X) for a path X has types that can be named after it.
    inner.is_weak = place.is_weak || !argument || !path_of(typer, argument);
    module->apply.functor = infer_module(typer, env, syntax->apply.functor, inner);

    const ModuleType *functor = module_type_expand_alias(typer, env, module->apply.functor->type);
    if (functor->kind != MODULE_TYPE_FUNCTOR)
        REJECT(typer, syntax->apply.functor->span, "This module is not a functor; it has type %s",
               module_type_summary(typer, functor));
    if (!functor->parameter_type) {
        apply_generative(typer, module, functor, written, place);
        return module;
    }
    if (!argument)
        REJECT(typer, syntax->span, "This functor takes a module, and cannot be applied to ()");
    const Coercion *coercion =
        include_argument(typer, env, argument->type, functor->parameter_type, syntax->span);
    module->apply.argument = module_coerced(typer, argument, coercion, functor->parameter_type);
    module->type = result_type(typer, module, functor, argument);
    return module;
}

static TypedModule *infer_constraint(Typer *typer, const Env *env, const AstModuleExpr *syntax,
                                     ModulePlace place) {
    place.is_weak = false;
    TypedModule *module = infer_module(typer, env, syntax->constraint.module, place);
    const ModuleType *type = module_type_from_syntax(typer, env, syntax->constraint.type);
    const Coercion *coercion =
        include_module_type(typer, env, module->type, type, module->span, "Signature mismatch:");
    module = module_coerced(typer, module, coercion, type);
    module->span = syntax->span;
    return module;
}

static TypedModule *infer_unpack(Typer *typer, const Env *env, const AstModuleExpr *syntax,
                                 ModulePlace place) {
    TypedModule *module = module_new(typer, TYPED_MODULE_UNPACK, env, syntax->span);
    module->unpack = expr_infer(typer, env, syntax->unpack);
    module->type = unpacked_module_type(typer, env, module->unpack->type, syntax->span);
    forbid_fresh_types(typer, module, place);
    return module;
}

static TypedModule *infer_form(Typer *typer, const Env *env, const AstModuleExpr *syntax,
                               ModulePlace place) {
    switch (syntax->kind) {
    case AST_MOD_IDENT:
        return infer_path(typer, env, syntax, place);
    case AST_MOD_STRUCTURE:
        return infer_struct(typer, env, syntax, place);
    case AST_MOD_FUNCTOR:
        return infer_functor(typer, env, syntax);
    case AST_MOD_APPLY:
        return infer_application(typer, env, syntax, place);
    case AST_MOD_CONSTRAINT:
        return infer_constraint(typer, env, syntax, place);
    case AST_MOD_UNPACK:
        return infer_unpack(typer, env, syntax, place);
    case AST_MOD_EXTENSION:
        ast_reject_extension(typer->diagnostics, syntax->extension);
    }
    UNREACHABLE();
}

TypedModule *infer_module(Typer *typer, const Env *env, const AstModuleExpr *syntax,
                          ModulePlace place) {
    WarningSet warnings = typer->diagnostics->warnings;
    ast_apply_warning_attributes(typer->diagnostics, &syntax->attributes);
    TypedModule *module = infer_form(typer, env, syntax, place);
    typer->diagnostics->warnings = warnings;
    return module;
}

const ModuleType *module_type_of(Typer *typer, const Env *env, const AstModuleExpr *syntax) {
    const ModuleType *type;
    if (syntax->kind == AST_MOD_IDENT) {
        FoundModule found = env_lookup_module(typer, env, syntax->path);
        // A module that is reached through an alias is known to be its target.
        type = env_passes_through_alias(typer, env, syntax->path)
                   ? module_type_of_path(typer, env, found.path, false)
                   : found.type;
    } else {
        bool was_unevaluated = typer->modules->is_unevaluated;
        typer->modules->is_unevaluated = true;
        type = infer_module(typer, env, syntax, (ModulePlace){0})->type;
        typer->modules->is_unevaluated = was_unevaluated;
    }
    module_type_check_general(typer, env, type);
    return type;
}
