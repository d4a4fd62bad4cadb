// `module rec`: signatures that mention each other, definitions that do, and their order.
#include "compiler/typing/checks/declaration_checks.h"
#include "compiler/typing/env/module_types.h"
#include "compiler/typing/env/predef.h"
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/modules/module_typing.h"
#include "compiler/typing/relate/inclusion.h"
#include "compiler/typing/relate/unify.h"
#include "compiler/typing/types/declaration_map.h"
#include "compiler/typing/types/subst.h"

// Signatures

static const Env *add_group(Typer *typer, const Env *env, SignatureItemVec group) {
    VEC_EACH (item, &group)
        env = env_add_parameter(typer, env, item->ident, item->module);
    return env;
}

static void collect_types(Typer *typer, const Env *env, Path *module, Span span,
                          DeclaredTypeVec *types) {
    const ModuleType *type = module_type_expand(typer, env, env_find_module(typer, env, module));
    if (type->kind != MODULE_TYPE_SIGNATURE)
        return;
    VEC_EACH (item, signature_items(typer, type->signature)) {
        Path *path = path_dot(typer, module, item->ident->name);
        if (item->kind == ITEM_MODULE)
            collect_types(typer, env, path, span, types);
        if (item->kind != ITEM_TYPE)
            continue;
        TypeDeclaration *declaration = declaration_copy(typer, env_find_type(typer, env, path));
        declaration->span = span;
        VEC_PUSH(typer->arena, types, (DeclaredType){.path = path, .type = declaration});
    }
}

// Reads each signature again, where the modules have the types of the reading before.
static void reread(Typer *typer, const Env *outer, SignatureItemVec group,
                   AstModuleDecl *const *syntax, ModuleTypeReader *read) {
    const Env *env = add_group(typer, outer, group);
    for (uint32_t i = 0; i < group.count; i++)
        group.items[i].module = read(typer, env, syntax[i]->type);
}

static DeclaredTypeVec check_cycles(Typer *typer, const Env *env, SignatureItemVec group) {
    DeclaredTypeVec types = {0};
    VEC_EACH (item, &group)
        collect_types(typer, env, item->ident->path, item->span, &types);
    check_well_founded(typer, env, types, true);
    check_regular(typer, env, types);
    return types;
}

static bool is_recursive_module(const SignatureItem *item) {
    return item->kind == ITEM_MODULE && item->place != GROUP_NONREC;
}

// No substitution can add a recursive module, so none is carried out to look for one.
static bool has_recursive_module(const ModuleType *type) {
    if (type->kind != MODULE_TYPE_SIGNATURE)
        return false;
    const SignatureItemVec *items = signature_source_items(type->signature);
    VEC_EACH (item, items)
        if (is_recursive_module(item) ||
            (item->kind == ITEM_MODULE && has_recursive_module(item->module)))
            return true;
    return false;
}

void check_instance_cycles(Typer *typer, const Env *env, const ModuleType *type, Span span) {
    if (!has_recursive_module(type))
        return;
    const SignatureItemVec *items = signature_items(typer, type->signature);
    env = env_declare_items(typer, env, items);
    SignatureItemVec recursive = {0};
    VEC_EACH (item, items) {
        if (is_recursive_module(item))
            VEC_PUSH(typer->arena, &recursive, module_item(item->ident, item->module, span));
        else if (item->kind == ITEM_MODULE)
            check_instance_cycles(typer, env, item->module, span);
    }
    check_cycles(typer, env, recursive);
}

// With an item, named "_", for each module that has no name.
static SignatureItemVec declare_group(Typer *typer, const Env *env, AstModuleDecl *const *syntax,
                                      uint32_t count) {
    SignatureItemVec group = {0};
    int scope = typer_new_scope(typer);
    for (uint32_t i = 0; i < count; i++) {
        Name name = syntax[i]->name.name ? syntax[i]->name.name : typer_name(typer, "_");
        SignatureItem item =
            module_item(ident_new(typer, name, scope), &forbidden_module_type, syntax[i]->span);
        item.place = i ? GROUP_NEXT : GROUP_FIRST;
        VEC_PUSH(typer->arena, &group, item);
    }
    // The first two readings only prepare the third, so they give no warnings.
    WarningSet warnings = typer->diagnostics->warnings;
    typer->diagnostics->warnings = (WarningSet){0};
    bool was_sketching = typer->modules->is_sketching;
    typer->modules->is_sketching = true;
    reread(typer, env, group, syntax, sketch_module_type);
    typer->modules->is_sketching = was_sketching;
    reread(typer, env, group, syntax, module_type_from_syntax);
    check_cycles(typer, add_group(typer, env, group), group);
    typer->diagnostics->warnings = warnings;
    reread(typer, env, group, syntax, module_type_from_syntax);
    env = add_group(typer, env, group);
    DeclaredTypeVec types = check_cycles(typer, env, group);
    VEC_EACH (declared, &types)
        check_reexport(typer, env, declared->path, declared->type);
    return group;
}

static SignatureItemVec named_items(Typer *typer, SignatureItemVec group) {
    SignatureItemVec named = {0};
    VEC_EACH (item, &group)
        if (!name_is(item->ident->name, "_"))
            VEC_PUSH(typer->arena, &named, *item);
    return named;
}

SignatureItemVec declare_recursive_modules(Typer *typer, const Env *env,
                                           AstModuleDecl *const *syntax, uint32_t count) {
    return named_items(typer, declare_group(typer, env, syntax, count));
}

// Definitions

static const TypeDeclaration *anchor_type(Typer *typer, const Env *env, Path *outside,
                                          const SignatureItem *item) {
    const TypeDeclaration *declared = env_find_type(typer, env, outside);
    const TypeDeclaration *type = item->type;
    if (type->manifest || !declared || declared->params.count != type->params.count)
        return type;
    Type *manifest = generic_constr(typer, outside, type->params);
    TypeVec arguments = {0};
    while (arguments.count < type->params.count)
        VEC_PUSH(typer->arena, &arguments, type_new(typer, TYPE_UNIVAR, typer->level));
    if (!type_compatible(typer, env_add_item(typer, env, item),
                         type_new_constr(typer, outside, arguments),
                         type_new_constr(typer, item->ident->path, arguments)))
        return type;
    TypeDeclaration *anchored = declaration_copy(typer, type);
    anchored->manifest = manifest;
    return anchored;
}

static const ModuleType *anchor_module(Typer *typer, const Env *env, Path *outside,
                                       const ModuleType *type) {
    if (type->kind != MODULE_TYPE_SIGNATURE)
        return type;
    SignatureItemVec items = {0};
    VEC_EACH (item, signature_items(typer, type->signature))
        VEC_PUSH(typer->arena, &items, anchor_item(typer, env, outside, *item));
    return module_type_signature(typer, signature_new(typer, items));
}

SignatureItem anchor_item(Typer *typer, const Env *env, Path *anchor, SignatureItem item) {
    Path *outside = path_dot(typer, anchor, item.ident->name);
    if (item.kind == ITEM_TYPE)
        item.type = anchor_type(typer, env, outside, &item);
    else if (item.kind == ITEM_MODULE)
        item.module = anchor_module(typer, env, outside, item.module);
    return item;
}

static const ModuleType *unrolled_type(Typer *typer, const Env *env, const Subst *subst,
                                       Ident *ident, const ModuleType *actual) {
    return module_type_strengthen(typer, env, subst_module_type(typer, subst, actual),
                                  subst_module_path(typer, subst, ident->path), false);
}

// A definition must match its signature where the modules have their actual types, in which they
// appear again. The recursion is unrolled once for each module: that is as long as a chain of
// abbreviations through them can be.
static void check_definitions(Typer *typer, const Env *env, SignatureItemVec group,
                              TypedModuleBinding *bindings) {
    Subst *subst = NULL;
    for (uint32_t round = 0; round < group.count; round++) {
        int scope = typer_new_scope(typer);
        Subst *next = subst_new(typer, scope);
        for (uint32_t i = 0; i < group.count; i++) {
            Ident *ident = bindings[i].ident;
            const ModuleType *type = bindings[i].module->type;
            Ident *copy = ident_new(typer, ident->name, scope);
            env = env_add_module(typer, env, copy,
                                 subst ? unrolled_type(typer, env, subst, ident, type) : type);
            subst_add(typer, next, ITEM_MODULE, ident->path, copy->path);
        }
        subst = next;
    }
    for (uint32_t i = 0; i < group.count; i++) {
        TypedModule *module = bindings[i].module;
        const ModuleType *declared = group.items[i].module;
        const Coercion *coercion = include_module_type(
            typer, env, unrolled_type(typer, env, subst, bindings[i].ident, module->type),
            subst_module_type(typer, subst, declared), module->span, "Signature mismatch:");
        bindings[i].module = module_coerced(typer, module, coercion, declared);
    }
}

// The order of evaluation

static bool find_shape(Typer *typer, const Env *env, const ModuleType *type, ModuleShape *shape);

static bool find_item_shape(Typer *typer, const Env *env, const SignatureItem *item,
                            ModuleShape *shape) {
    if (item->kind == ITEM_MODULE)
        return find_shape(typer, env, item->module, shape);
    if (item->kind != ITEM_VALUE) {
        shape->kind = SHAPE_CLASS;
        return item->kind == ITEM_CLASS;
    }
    Type *type = type_expand_head(typer, env, item->value->type);
    shape->kind = type->kind == TYPE_ARROW ? SHAPE_FUNCTION : SHAPE_LAZY;
    return type->kind == TYPE_ARROW || type_is_constr(type, predef_path(typer, PREDEF_LAZY));
}

// False if it has a field for which nothing can stand in.
static bool find_shape(Typer *typer, const Env *env, const ModuleType *type, ModuleShape *shape) {
    type = module_type_expand_alias(typer, env, type);
    if (type->kind != MODULE_TYPE_SIGNATURE)
        return false;
    const SignatureItemVec *items = signature_items(typer, type->signature);
    env = env_declare_items(typer, env, items);
    shape->kind = SHAPE_MODULE;
    VEC_EACH (item, items) {
        ModuleShape field = {0};
        if (!item_has_field(item))
            continue;
        if (!find_item_shape(typer, env, item, &field))
            return false;
        VEC_PUSH(typer->arena, &shape->fields, field);
    }
    return true;
}

typedef enum { UNVISITED, VISITING, ORDERED } Progress;

typedef struct {
    Typer *typer;
    uint32_t count;
    TypedModuleBinding *bindings;
    bool *uses; // uses[i * count + j]: the definition of module i names module j
    Progress *progress;
    TypedItem *item;
} Ordering;

// A module without a stand-in comes after those that it uses.
static void order_binding(Ordering *ordering, uint32_t index) {
    const TypedModuleBinding *binding = &ordering->bindings[index];
    if (ordering->progress[index] == ORDERED)
        return;
    if (ordering->progress[index] == VISITING)
        REJECT(ordering->typer, binding->module->span,
               "Cannot safely evaluate the definition of the recursively-defined module %s.\n"
               "Each cycle needs a module that holds only functions, lazy values and classes.",
               binding->ident->name->text);
    ordering->progress[index] = VISITING;
    for (uint32_t other = 0; !binding->shape && other < ordering->count; other++)
        if (ordering->uses[((size_t)index * ordering->count) + other])
            order_binding(ordering, other);
    ordering->progress[index] = ORDERED;
    VEC_PUSH(ordering->typer->arena, &ordering->item->recursive, *binding);
}

static SignatureItemVec declare_bindings(Typer *typer, const Env *env,
                                         const AstStructureItem *syntax) {
    VEC(AstModuleDecl *) decls = {0};
    VEC_EACH (each, &syntax->rec_modules) {
        const AstModuleBinding *binding = *each;
        if (binding->module->kind != AST_MOD_CONSTRAINT)
            REJECT(typer, binding->module->span,
                   "Recursive modules require an explicit module type.");
        AstModuleDecl decl = {binding->name, binding->module->constraint.type,
                              .span = binding->span};
        VEC_PUSH(typer->arena, &decls, arena_copy(typer->arena, &decl, sizeof decl));
    }
    return declare_group(typer, env, decls.items, decls.count);
}

static void infer_definition(Ordering *ordering, const Env *env, SignatureItemVec group,
                             uint32_t index, const AstModuleBinding *syntax, ModulePlace place) {
    Typer *typer = ordering->typer;
    const SignatureItem *item = &group.items[index];
    VEC_EACH (other, &group)
        other->ident->uses = 0;
    WarningSet warnings = typer->diagnostics->warnings;
    ast_apply_warning_attributes(typer->diagnostics, &syntax->attributes);
    place = (ModulePlace){.in_applicative = place.in_applicative, .anchor = item->ident->path};
    TypedModule *module = infer_module(typer, env, syntax->module->constraint.module, place);
    typer->diagnostics->warnings = warnings;
    for (uint32_t other = 0; other < group.count; other++)
        ordering->uses[((size_t)index * group.count) + other] = group.items[other].ident->uses > 0;

    // The inclusion check sees the definition's types as those of the recursive module.
    module =
        module_coerced(typer, module, NULL, anchor_module(typer, env, place.anchor, module->type));
    ModuleShape *shape = ARENA_NEW(typer->arena, ModuleShape);
    ordering->bindings[index] = (TypedModuleBinding){
        item->ident, module, find_shape(typer, env, item->module, shape) ? shape : NULL,
        item->span};
}

TypedItem infer_recursive_modules(SignatureBuilder *builder, const AstStructureItem *syntax,
                                  ModulePlace place) {
    Typer *typer = builder->typer;
    SignatureItemVec group = declare_bindings(typer, builder->env, syntax);
    const Env *env = add_group(typer, builder->env, group);
    TypedItem item = {TYPED_ITEM_RECURSIVE_MODULES, .span = syntax->span};
    Ordering ordering = {typer,
                         group.count,
                         ARENA_ARRAY(typer->arena, TypedModuleBinding, group.count),
                         ARENA_ARRAY(typer->arena, bool, (size_t)group.count *group.count),
                         ARENA_ARRAY(typer->arena, Progress, group.count),
                         &item};
    for (uint32_t i = 0; i < group.count; i++)
        infer_definition(&ordering, env, group, i, syntax->rec_modules.items[i], place);
    check_definitions(typer, env, group, ordering.bindings);
    for (uint32_t i = 0; i < group.count; i++)
        order_binding(&ordering, i);
    builder_add(builder, named_items(typer, group), ORIGIN_DEFINED, syntax->span);
    return item;
}
