// The walk over modules, structures and signatures.
#include "compiler/syntax/depend_walk.h"

static const Outline *walk_module_type(Walk *walk, const AstModuleType *type);
static const Outline *walk_structure(Walk *walk, const AstStructure *structure);
static const Outline *walk_signature(Walk *walk, const AstSignature *signature);

void walk_open_module(Walk *walk, const AstOpen *open) {
    walk_define_all(walk, NULL, walk_module(walk, open->module));
}

static void bind_functor_param(Walk *walk, AstFunctorParam param) {
    walk_bind(walk, param.name.name, walk_module_type(walk, param.type));
}

static void walk_with(Walk *walk, const AstWith *with) {
    switch (with->kind) {
    case AST_WITH_TYPE:
        walk_type_decl(walk, with->decl);
        break;
    case AST_WITH_MODULE:
        walk_use_module(walk, with->module.ident, with->module.span);
        break;
    case AST_WITH_MODULE_TYPE:
        walk_module_type(walk, with->module_type);
        break;
    }
}

static const Outline *walk_module_type(Walk *walk, const AstModuleType *type) {
    if (!type)
        return &walk->unknown;
    uint32_t mark = walk->trail.count;
    switch (type->kind) {
    case AST_MTY_SIGNATURE:
        return walk_signature(walk, &type->signature);
    case AST_MTY_TYPE_OF:
        return walk_module(walk, type->module);
    case AST_MTY_ALIAS:
        return walk_use_alias(walk, type->path);
    case AST_MTY_IDENT:
        walk_use_member(walk, type->path);
        break;
    case AST_MTY_FUNCTOR:
        bind_functor_param(walk, type->functor.param);
        walk_module_type(walk, type->functor.result);
        break;
    case AST_MTY_WITH:
        walk_module_type(walk, type->with.type);
        VEC_EACH (with, &type->with.constraints)
            walk_with(walk, with);
        break;
    case AST_MTY_EXTENSION:
        break;
    }
    walk_leave(walk, mark);
    return &walk->unknown;
}

const Outline *walk_module(Walk *walk, const AstModuleExpr *module) {
    uint32_t mark = walk->trail.count;
    switch (module->kind) {
    case AST_MOD_IDENT:
        return walk_use_module(walk, module->path.ident, module->path.span);
    case AST_MOD_STRUCTURE:
        return walk_structure(walk, &module->structure);
    case AST_MOD_CONSTRAINT:
        walk_module(walk, module->constraint.module);
        return walk_module_type(walk, module->constraint.type);
    case AST_MOD_FUNCTOR:
        bind_functor_param(walk, module->functor.param);
        walk_module(walk, module->functor.body);
        break;
    case AST_MOD_APPLY:
        walk_module(walk, module->apply.functor);
        if (module->apply.argument)
            walk_module(walk, module->apply.argument);
        break;
    case AST_MOD_UNPACK:
        walk_expr(walk, module->unpack);
        break;
    case AST_MOD_EXTENSION:
        break;
    }
    walk_leave(walk, mark);
    return &walk->unknown;
}

static void walk_module_binding(Walk *walk, Outline *parent, const AstModuleBinding *binding) {
    const AstModuleExpr *module = binding->module;
    walk_define(walk, parent, binding->name.name,
                module->kind == AST_MOD_IDENT ? walk_use_alias(walk, module->path)
                                              : walk_module(walk, module));
}

static void walk_structure_item(Walk *walk, Outline *parent, const AstStructureItem *item) {
    switch (item->kind) {
    case AST_STR_EVAL:
        walk_expr(walk, item->expr);
        break;
    case AST_STR_LET:
        walk_bindings(walk, &item->let.bindings);
        break;
    case AST_STR_EXTERNAL:
        walk_type(walk, item->value->type);
        break;
    case AST_STR_TYPE:
        walk_type_group(walk, &item->types);
        break;
    case AST_STR_TYPE_EXTENSION:
        walk_type_extension(walk, item->type_extension);
        break;
    case AST_STR_EXCEPTION:
        walk_constructor(walk, item->exception);
        break;
    case AST_STR_MODULE:
        walk_module_binding(walk, parent, item->module);
        break;
    case AST_STR_REC_MODULES:
        VEC_EACH (binding, &item->rec_modules)
            walk_bind(walk, (*binding)->name.name, &walk->unknown);
        VEC_EACH (binding, &item->rec_modules)
            walk_module_binding(walk, parent, *binding);
        break;
    case AST_STR_MODULE_TYPE:
        walk_module_type(walk, item->module_type->type);
        break;
    case AST_STR_OPEN:
        walk_open_module(walk, item->open);
        break;
    case AST_STR_CLASS:
    case AST_STR_CLASS_TYPE:
        walk_classes(walk, &item->classes);
        break;
    case AST_STR_INCLUDE:
        walk_include(walk, parent, walk_module(walk, item->include), item->span);
        break;
    case AST_STR_ATTRIBUTE:
    case AST_STR_EXTENSION:
        break;
    }
}

static const Outline *walk_structure(Walk *walk, const AstStructure *structure) {
    uint32_t mark = walk->trail.count;
    Outline *outline = ARENA_NEW(walk->arena, Outline);
    VEC_EACH (item, structure)
        walk_structure_item(walk, outline, *item);
    walk_leave(walk, mark);
    return outline;
}

static void walk_module_decl(Walk *walk, Outline *parent, const AstModuleDecl *decl) {
    walk_define(walk, parent, decl->name.name, walk_module_type(walk, decl->type));
}

static void walk_signature_item(Walk *walk, Outline *parent, const AstSignatureItem *item) {
    switch (item->kind) {
    case AST_SIG_VALUE:
        walk_type(walk, item->value->type);
        break;
    case AST_SIG_TYPE:
    case AST_SIG_TYPE_SUBST:
        walk_type_group(walk, &item->types);
        break;
    case AST_SIG_TYPE_EXTENSION:
        walk_type_extension(walk, item->type_extension);
        break;
    case AST_SIG_EXCEPTION:
        walk_constructor(walk, item->exception);
        break;
    case AST_SIG_MODULE:
        walk_module_decl(walk, parent, item->module);
        break;
    case AST_SIG_MODULE_SUBST: {
        AstPath path = item->module->type->path;
        walk_bind(walk, item->module->name.name, walk_use_module(walk, path.ident, path.span));
        break;
    }
    case AST_SIG_REC_MODULES:
        VEC_EACH (decl, &item->rec_modules)
            walk_bind(walk, (*decl)->name.name, &walk->unknown);
        VEC_EACH (decl, &item->rec_modules)
            walk_module_decl(walk, parent, *decl);
        break;
    case AST_SIG_MODULE_TYPE:
    case AST_SIG_MODULE_TYPE_SUBST:
        walk_module_type(walk, item->module_type->type);
        break;
    case AST_SIG_OPEN:
        walk_open_module(walk, item->open);
        break;
    case AST_SIG_INCLUDE:
        walk_define_all(walk, parent, walk_module_type(walk, item->include));
        break;
    case AST_SIG_CLASS:
    case AST_SIG_CLASS_TYPE:
        walk_classes(walk, &item->classes);
        break;
    case AST_SIG_ATTRIBUTE:
    case AST_SIG_EXTENSION:
        break;
    }
}

static const Outline *walk_signature(Walk *walk, const AstSignature *signature) {
    uint32_t mark = walk->trail.count;
    Outline *outline = ARENA_NEW(walk->arena, Outline);
    VEC_EACH (item, signature)
        walk_signature_item(walk, outline, *item);
    walk_leave(walk, mark);
    return outline;
}

Dependencies depend_in_scope(Arena *arena, const DependScope *scope, const AstStructure *structure,
                             const AstSignature *signature, const Outline **outline) {
    Walk walk = {.arena = arena};
    VEC_EACH (map, &scope->maps) {
        Outline unit = {map->outline->submodules, map->name};
        walk_bind(&walk, map->name, arena_copy(arena, &unit, sizeof unit));
    }
    VEC_EACH (path, &scope->opens)
        walk_open_path(&walk, *path);
    const Outline *whole =
        structure ? walk_structure(&walk, structure) : walk_signature(&walk, signature);
    if (outline)
        *outline = whole;
    return walk.found;
}

Dependencies depend_on_implementation(Arena *arena, const AstStructure *structure) {
    return depend_in_scope(arena, &(DependScope){0}, structure, NULL, NULL);
}

Dependencies depend_on_interface(Arena *arena, const AstSignature *signature) {
    return depend_in_scope(arena, &(DependScope){0}, NULL, signature, NULL);
}
