// The first reading of the signatures of recursive modules, in which they cannot see each other.
#include "compiler/typing/classes/classes.h"
#include "compiler/typing/env/module_types.h"
#include "compiler/typing/modules/module_typing.h"
#include "compiler/typing/types/declaration_map.h"
#include "compiler/typing/types/subst.h"

typedef struct {
    Typer *typer;
    const Env *env;
    SignatureItemVec items;
} Sketch;

static void add_all(Sketch *sketch, SignatureItemVec items) {
    VEC_EACH (item, &items)
        VEC_PUSH(sketch->typer->arena, &sketch->items, *item);
    sketch->env = env_add_items(sketch->typer, sketch->env, &items);
}

static void add(Sketch *sketch, SignatureItem item, Name name) {
    item.ident = ident_new(sketch->typer, name, typer_new_scope(sketch->typer));
    add_all(sketch, (SignatureItemVec){&item, 1, 1});
}

static void sketch_type(Sketch *sketch, const AstTypeDecl *syntax) {
    TypeDeclaration *type = abstract_declaration(sketch->typer, syntax->params.count, syntax->span);
    for (uint32_t i = 0; i < type->params.count; i++)
        if (syntax->kind != AST_DECL_ABSTRACT)
            type->variance[i] |= VARIANCE_INJECTIVE;
    add(sketch, (SignatureItem){ITEM_TYPE, .type = type}, syntax->name.name);
}

static void sketch_module(Sketch *sketch, const AstModuleDecl *syntax) {
    const ModuleType *type = sketch_module_type(sketch->typer, sketch->env, syntax->type);
    if (syntax->name.name)
        add(sketch, module_item(NULL, type, syntax->span), syntax->name.name);
}

static void sketch_item(Sketch *sketch, const AstSignatureItem *syntax) {
    Typer *typer = sketch->typer;
    switch (syntax->kind) {
    case AST_SIG_TYPE:
        VEC_EACH (decl, &syntax->types.decls)
            sketch_type(sketch, *decl);
        return;
    case AST_SIG_MODULE:
    case AST_SIG_MODULE_SUBST:
        sketch_module(sketch, syntax->module);
        return;
    case AST_SIG_REC_MODULES:
        VEC_EACH (module, &syntax->rec_modules)
            sketch_module(sketch, *module);
        return;
    case AST_SIG_MODULE_TYPE:
    case AST_SIG_MODULE_TYPE_SUBST: {
        const AstModuleType *written = syntax->module_type->type;
        const ModuleType *type = written ? sketch_module_type(typer, sketch->env, written) : NULL;
        add(sketch, (SignatureItem){ITEM_MODULE_TYPE, .module_type = type},
            syntax->module_type->name.name);
        return;
    }
    case AST_SIG_OPEN:
        sketch->env = env_open(typer, sketch->env, syntax->open->module->path, NULL);
        return;
    case AST_SIG_INCLUDE: {
        const ModuleType *type = sketch_module_type(typer, sketch->env, syntax->include);
        Signature *signature = module_type_signature_of(typer, sketch->env, type, syntax->span);
        add_all(sketch, signature_refresh(typer, signature, typer_new_scope(typer)));
        return;
    }
    case AST_SIG_CLASS:
    case AST_SIG_CLASS_TYPE:
        add_all(sketch, sketch_classes(typer, sketch->env, syntax->classes));
        return;
    case AST_SIG_VALUE:
    case AST_SIG_TYPE_SUBST:
    case AST_SIG_TYPE_EXTENSION:
    case AST_SIG_EXCEPTION:
    case AST_SIG_ATTRIBUTE:
    case AST_SIG_EXTENSION:
        return;
    }
}

const ModuleType *sketch_module_type(Typer *typer, const Env *env, const AstModuleType *syntax) {
    if (syntax->kind == AST_MTY_SIGNATURE) {
        Sketch sketch = {.typer = typer, .env = env};
        VEC_EACH (item, &syntax->signature)
            sketch_item(&sketch, *item);
        return module_type_signature(typer, signature_new(typer, sketch.items));
    }
    if (syntax->kind == AST_MTY_FUNCTOR) {
        ModuleType *functor =
            start_functor_type(typer, &env, syntax->functor.param, sketch_module_type);
        functor->result = sketch_module_type(typer, env, syntax->functor.result);
        return functor;
    }
    if (syntax->kind != AST_MTY_WITH)
        return module_type_from_syntax(typer, env, syntax);
    // `with module M = A` would copy the type of A, which must not be one of those being sketched.
    VEC_EACH (constraint, &syntax->with.constraints)
        if (constraint->kind == AST_WITH_MODULE)
            env_lookup_module_path(typer, env, constraint->module);
    return sketch_module_type(typer, env, syntax->with.type);
}
