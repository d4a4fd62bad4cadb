// Typing structures, and the items that expressions can hold.
#include "compiler/typing/classes/classes.h"
#include "compiler/typing/declare/declarations.h"
#include "compiler/typing/env/module_types.h"
#include "compiler/typing/expr/expr.h"
#include "compiler/typing/modules/module_typing.h"
#include "compiler/typing/types/subst.h"

typedef struct {
    SignatureBuilder builder;
    TypedStructure structure;
    ModulePlace place;
} StructureTyper;

static void emit(StructureTyper *state, TypedItem item) {
    VEC_PUSH(state->builder.typer->arena, &state->structure.items, item);
}

// The environment may know more about an item than the signature says: see anchor_item.
static void define(StructureTyper *state, SignatureItemVec items) {
    SignatureBuilder *builder = &state->builder;
    builder_add(builder, items, ORIGIN_DEFINED, SPAN_NONE);
    if (!state->place.anchor)
        return;
    VEC_EACH (item, &items) {
        SignatureItem anchored =
            anchor_item(builder->typer, builder->env, state->place.anchor, *item);
        builder->env = env_add_item(builder->typer, builder->env, &anchored);
    }
}

static void infer_let(StructureTyper *state, const AstStructureItem *syntax) {
    SignatureBuilder *builder = &state->builder;
    BoundValueVec bound = {0};
    type_variables_reset(builder->typer);
    TypedBindings *bindings = infer_toplevel_let(
        builder->typer, &builder->env, syntax->let.is_recursive, syntax->let.bindings, &bound);
    VEC_EACH (each, &bound) {
        SignatureItem item = {ITEM_VALUE, .ident = each->ident, .span = each->value->span,
                              .value = each->value};
        builder_record(builder, item, ORIGIN_DEFINED, item.span);
    }
    emit(state, (TypedItem){TYPED_ITEM_LET, syntax->span, .let = bindings});
}

static void infer_eval(StructureTyper *state, const AstStructureItem *syntax) {
    Typer *typer = state->builder.typer;
    WarningSet warnings = typer->diagnostics->warnings;
    ast_apply_warning_attributes(typer->diagnostics, &syntax->attributes);
    type_variables_reset(typer);
    TypedExpr *expr = infer_toplevel_expr(typer, state->builder.env, syntax->expr);
    typer->diagnostics->warnings = warnings;
    emit(state, (TypedItem){TYPED_ITEM_EVAL, syntax->span, .eval = expr});
}

static void add_extension(StructureTyper *state, const TypedExtension *extension,
                          GroupPlace place) {
    builder_add_one(&state->builder, extension_item(extension, place), ORIGIN_DEFINED);
    emit(state, (TypedItem){TYPED_ITEM_EXTENSION, extension->span, .extension = extension});
}

static void infer_extensions(StructureTyper *state, const AstTypeExtension *syntax) {
    TypedExtensionVec all =
        declare_extensions(state->builder.typer, state->builder.env, syntax, true);
    for (uint32_t i = 0; i < all.count; i++)
        add_extension(state, all.items[i], i ? GROUP_NEXT : GROUP_FIRST);
}

static Ident *module_ident(Typer *typer, Name name, int scope) {
    return ident_new(typer, name ? name : typer_name(typer, "_"), scope);
}

static void infer_module_binding(StructureTyper *state, const AstModuleBinding *syntax) {
    Typer *typer = state->builder.typer;
    Name name = syntax->name.name;
    int outer_level = typer->level;
    Ident *ident = module_ident(typer, name, typer_new_scope(typer));
    ModulePlace place = {.may_alias = true, .in_applicative = state->place.in_applicative};
    if (state->place.anchor && name)
        place.anchor = path_dot(typer, state->place.anchor, name);

    WarningSet warnings = typer->diagnostics->warnings;
    ast_apply_warning_attributes(typer->diagnostics, &syntax->attributes);
    TypedModule *module = infer_module(typer, state->builder.env, syntax->module, place);
    typer->diagnostics->warnings = warnings;
    module_type_lower_weak(typer, module->type, outer_level);

    SignatureItem item = module_item(ident, module->type, syntax->span);
    if (name)
        define(state, (SignatureItemVec){&item, 1, 1});
    if (!item.is_absent)
        emit(state, (TypedItem){TYPED_ITEM_MODULE, syntax->span,
                                .module = {ident, module, .span = syntax->span}});
}

static IdentVec field_idents(Typer *typer, const SignatureItemVec *items) {
    IdentVec idents = {0};
    VEC_EACH (item, items)
        if (item_has_field(item))
            VEC_PUSH(typer->arena, &idents, item->ident);
    return idents;
}

// Evaluates a module and binds each of its items.
static TypedItem spread_module(SignatureBuilder *builder, const AstModuleExpr *syntax,
                               ModulePlace place, ItemOrigin origin) {
    Typer *typer = builder->typer;
    TypedModule *module = infer_module(typer, builder->env, syntax,
                                       (ModulePlace){.in_applicative = place.in_applicative});
    Signature *signature =
        module_type_signature_of(typer, builder->env, module->type, syntax->span);
    SignatureItemVec items = signature_refresh(typer, signature, typer_new_scope(typer));
    builder_add(builder, items, origin, syntax->span);
    return (TypedItem){TYPED_ITEM_INCLUDE, syntax->span,
                       .include = {module, field_idents(typer, &items)}};
}

static void infer_open(StructureTyper *state, const AstModuleExpr *syntax) {
    SignatureBuilder *builder = &state->builder;
    if (syntax->kind == AST_MOD_IDENT)
        builder->env = env_open(builder->typer, builder->env, syntax->path, NULL);
    else
        emit(state, spread_module(builder, syntax, state->place, ORIGIN_HIDDEN));
}

static void infer_classes(StructureTyper *state, const AstStructureItem *syntax) {
    SignatureBuilder *builder = &state->builder;
    TypedItem item = {TYPED_ITEM_CLASSES, .span = syntax->span};
    builder_add(builder, define_classes(builder->typer, builder->env, syntax->classes, &item),
                ORIGIN_DEFINED, syntax->span);
    emit(state, item);
}

static void infer_item(StructureTyper *state, const AstStructureItem *syntax) {
    SignatureBuilder *builder = &state->builder;
    Typer *typer = builder->typer;
    const Env *env = builder->env;
    switch (syntax->kind) {
    case AST_STR_EVAL:
        infer_eval(state, syntax);
        return;
    case AST_STR_LET:
        infer_let(state, syntax);
        return;
    case AST_STR_EXTERNAL:
        if (syntax->value->primitives.count == 0)
            REJECT(typer, syntax->span, "Value declarations are only allowed in signatures");
        builder_add_one(builder, declare_value(typer, env, syntax->value), ORIGIN_DEFINED);
        return;
    case AST_STR_TYPE:
        define(state, declare_types(typer, env, &syntax->types));
        return;
    case AST_STR_TYPE_EXTENSION:
        infer_extensions(state, syntax->type_extension);
        return;
    case AST_STR_EXCEPTION:
        add_extension(state, declare_exception(typer, env, syntax->exception), GROUP_FIRST);
        return;
    case AST_STR_MODULE:
        infer_module_binding(state, syntax->module);
        return;
    case AST_STR_REC_MODULES:
        emit(state, infer_recursive_modules(builder, syntax, state->place));
        return;
    case AST_STR_MODULE_TYPE:
        builder_add_one(builder, declare_module_type(typer, env, syntax->module_type),
                        ORIGIN_DEFINED);
        return;
    case AST_STR_OPEN:
        infer_open(state, syntax->open->module);
        return;
    case AST_STR_CLASS:
        infer_classes(state, syntax);
        return;
    case AST_STR_CLASS_TYPE:
        builder_add(builder, declare_classes(typer, env, syntax->classes, ITEM_CLASS_TYPE),
                    ORIGIN_DEFINED, syntax->span);
        return;
    case AST_STR_INCLUDE: {
        WarningSet warnings = typer->diagnostics->warnings;
        ast_apply_warning_attributes(typer->diagnostics, &syntax->attributes);
        emit(state, spread_module(builder, syntax->include, state->place, ORIGIN_INCLUDED));
        typer->diagnostics->warnings = warnings;
        return;
    }
    case AST_STR_ATTRIBUTE:
        ast_apply_warning_attribute(typer->diagnostics, syntax->attribute);
        return;
    case AST_STR_EXTENSION:
        ast_reject_extension(typer->diagnostics, syntax->extension);
    }
}

StructureResult infer_structure(Typer *typer, const Env *env, const AstStructure *syntax,
                                ModulePlace place) {
    WarningSet warnings = typer->diagnostics->warnings;
    TypeVariableScope variables = typer->modules->type_variables;
    StructureTyper state = {.builder = {.typer = typer, .env = env}, .place = place};
    VEC_EACH (item, syntax)
        infer_item(&state, *item);
    type_variables_leave(typer, variables);
    typer->diagnostics->warnings = warnings;

    StructureResult result = {state.structure, builder_unerased(&state.builder),
                              builder_finish(&state.builder), state.builder.env};
    if (!result.layout)
        result.layout = result.signature;
    result.structure.fields = field_idents(typer, &result.layout->items);
    return result;
}

// In expressions

static TypedItem *keep(Typer *typer, TypedItem item) {
    return arena_copy(typer->arena, &item, sizeof item);
}

TypedItem *infer_local_module(Typer *typer, const Env **env, Name name, const AstModuleExpr *syntax,
                              Span span) {
    int outer_level = typer->level - 1;
    TypeVariableScope variables = type_variables_enter(typer);
    TypedModule *module = infer_module(typer, *env, syntax, (ModulePlace){.may_alias = true});
    type_variables_leave(typer, variables);
    module_type_lower_weak(typer, module->type, outer_level);

    Ident *ident = module_ident(typer, name, typer_new_scope(typer));
    SignatureItem item = module_item(ident, module->type, span);
    if (name)
        *env = env_add_item(typer, *env, &item);
    if (item.is_absent)
        return NULL;
    return keep(typer,
                (TypedItem){TYPED_ITEM_MODULE, span, .module = {ident, module, .span = span}});
}

TypedItem *infer_local_open(Typer *typer, const Env **env, const AstModuleExpr *syntax) {
    if (syntax->kind == AST_MOD_IDENT) {
        *env = env_open(typer, *env, syntax->path, NULL);
        return NULL;
    }
    int outer_level = typer->level - 1;
    SignatureBuilder builder = {.typer = typer, .env = *env};
    TypedItem item = spread_module(&builder, syntax, (ModulePlace){0}, ORIGIN_HIDDEN);
    module_type_lower_weak(typer, item.include.module->type, outer_level);
    *env = builder.env;
    return keep(typer, item);
}

TypedItem *infer_local_exception(Typer *typer, const Env **env, const AstConstructorDecl *syntax) {
    const TypedExtension *exception = declare_exception(typer, *env, syntax);
    SignatureItem item = extension_item(exception, GROUP_FIRST);
    *env = env_add_item(typer, *env, &item);
    return keep(typer, (TypedItem){TYPED_ITEM_EXTENSION, syntax->span, .extension = exception});
}
