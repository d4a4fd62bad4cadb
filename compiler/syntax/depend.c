// One walk over the tree, which keeps track of the modules bound inside the file and, as far as
// the file shows them, of their submodules, so that opening one hides the units of those names.
#include "compiler/syntax/depend.h"

#include "common/base/map.h"

// What is known of a module.
typedef struct {
    Map submodules; // from a name to its NamedOutline
} Outline;

typedef struct {
    Name name;
    const Outline *outline;
} NamedOutline;

typedef struct {
    Arena *arena;
    Map scope;               // from a bound name to its Outline
    VEC(NamedOutline) trail; // what each name in scope meant before, or NULL
    VEC(Name) unpacked;      // by the patterns being walked
    Map seen;                // from a free name to its index in `found`
    Dependencies found;
    Outline unknown;
} Walk;

static void walk_type(Walk *walk, const AstType *type);
static void walk_pattern(Walk *walk, const AstPattern *pattern);
static void walk_expr(Walk *walk, const AstExpr *expr);
static void walk_class_expr(Walk *walk, const AstClassExpr *expr);
static void walk_class_type(Walk *walk, const AstClassType *type);
static void walk_class_structure(Walk *walk, const AstClassStructure *structure);
static const Outline *walk_module(Walk *walk, const AstModuleExpr *module);
static const Outline *walk_module_type(Walk *walk, const AstModuleType *type);
static const Outline *walk_structure(Walk *walk, const AstStructure *structure);
static const Outline *walk_signature(Walk *walk, const AstSignature *signature);

// Scopes. A scope is left by giving `leave` the length that the trail had on entry.

static void bind(Walk *walk, Name name, const Outline *outline) {
    if (!name)
        return;
    VEC_PUSH(walk->arena, &walk->trail, (NamedOutline){name, map_get(&walk->scope, name)});
    map_put(walk->arena, &walk->scope, name, outline);
}

static void leave(Walk *walk, uint32_t mark) {
    while (walk->trail.count > mark) {
        NamedOutline shadow = VEC_POP(&walk->trail);
        map_put(walk->arena, &walk->scope, shadow.name, shadow.outline);
    }
}

// Binds a module, and adds it to the module being defined unless that is NULL.
static void define(Walk *walk, Outline *parent, Name name, const Outline *outline) {
    bind(walk, name, outline);
    if (!parent || !name)
        return;
    NamedOutline *entry = ARENA_NEW(walk->arena, NamedOutline);
    *entry = (NamedOutline){name, outline};
    map_put(walk->arena, &parent->submodules, name, entry);
}

static void define_all(Walk *walk, Outline *parent, const Outline *opened) {
    MAP_EACH (entry, &opened->submodules) {
        const NamedOutline *submodule = entry->value;
        define(walk, parent, submodule->name, submodule->outline);
    }
}

// Paths

static void add_dependency(Walk *walk, Name name, Span span, bool is_alias) {
    uint32_t *index = map_get(&walk->seen, name);
    if (index) {
        walk->found.items[*index].is_alias_only &= is_alias;
        return;
    }
    index = arena_copy(walk->arena, &walk->found.count, sizeof *index);
    map_put(walk->arena, &walk->seen, name, index);
    VEC_PUSH(walk->arena, &walk->found, (Dependency){name, span, is_alias});
}

static const Outline *use_module(Walk *walk, const Longident *ident, Span span) {
    switch (ident->kind) {
    case LONGIDENT_NAME: {
        const Outline *bound = map_get(&walk->scope, ident->name);
        if (!bound)
            add_dependency(walk, ident->name, span, false);
        return bound ? bound : &walk->unknown;
    }
    case LONGIDENT_DOT: {
        const Outline *parent = use_module(walk, ident->prefix, span);
        const NamedOutline *submodule = map_get(&parent->submodules, ident->name);
        return submodule ? submodule->outline : &walk->unknown;
    }
    case LONGIDENT_APPLY:
        use_module(walk, ident->prefix, span);
        use_module(walk, ident->argument, span);
        return &walk->unknown;
    }
    UNREACHABLE();
}

// The right side of `module N = path`.
static const Outline *use_alias(Walk *walk, AstPath path) {
    if (path.ident->kind != LONGIDENT_NAME || map_get(&walk->scope, path.ident->name))
        return use_module(walk, path.ident, path.span);
    add_dependency(walk, path.ident->name, path.span, true);
    return &walk->unknown;
}

// A path to anything but a module.
static void use_member(Walk *walk, AstPath path) {
    if (path.ident && path.ident->kind == LONGIDENT_DOT)
        use_module(walk, path.ident->prefix, path.span);
}

static void open_path(Walk *walk, AstPath path) {
    define_all(walk, NULL, use_module(walk, path.ident, path.span));
}

static void open_module(Walk *walk, const AstOpen *open) {
    define_all(walk, NULL, walk_module(walk, open->module));
}

// Types

static void walk_types(Walk *walk, const AstTypes *types) {
    VEC_EACH (type, types)
        walk_type(walk, *type);
}

static void walk_type(Walk *walk, const AstType *type) {
    if (!type)
        return;
    uint32_t mark = walk->trail.count;
    switch (type->kind) {
    case AST_TYPE_ANY:
    case AST_TYPE_VAR:
    case AST_TYPE_EXTENSION:
        break;
    case AST_TYPE_ARROW:
        walk_type(walk, type->arrow.domain);
        walk_type(walk, type->arrow.range);
        break;
    case AST_TYPE_TUPLE:
        walk_types(walk, &type->tuple);
        break;
    case AST_TYPE_CONSTR:
    case AST_TYPE_CLASS:
        walk_types(walk, &type->constr.arguments);
        use_member(walk, type->constr.path);
        break;
    case AST_TYPE_OBJECT:
        VEC_EACH (field, &type->object.fields)
            walk_type(walk, field->type);
        break;
    case AST_TYPE_ALIAS:
        walk_type(walk, type->alias.type);
        break;
    case AST_TYPE_VARIANT:
        VEC_EACH (field, &type->variant.fields) {
            walk_type(walk, field->inherited);
            walk_types(walk, &field->arguments);
        }
        break;
    case AST_TYPE_POLY:
        walk_type(walk, type->poly.body);
        break;
    case AST_TYPE_PACKAGE:
        use_member(walk, type->package.path);
        VEC_EACH (constraint, &type->package.constraints)
            walk_type(walk, constraint->type);
        break;
    case AST_TYPE_OPEN:
        open_path(walk, type->open.path);
        walk_type(walk, type->open.body);
        break;
    }
    leave(walk, mark);
}

static void walk_labels(Walk *walk, const AstLabelDecls *labels) {
    VEC_EACH (label, labels)
        walk_type(walk, label->type);
}

static void walk_constructor(Walk *walk, const AstConstructorDecl *constructor) {
    walk_types(walk, &constructor->arguments);
    walk_labels(walk, &constructor->record);
    walk_type(walk, constructor->result);
    use_member(walk, constructor->rebind);
}

static void walk_type_decl(Walk *walk, const AstTypeDecl *decl) {
    walk_type(walk, decl->manifest);
    walk_labels(walk, &decl->labels);
    VEC_EACH (constructor, &decl->constructors)
        walk_constructor(walk, constructor);
    VEC_EACH (constraint, &decl->constraints) {
        walk_type(walk, constraint->left);
        walk_type(walk, constraint->right);
    }
}

static void walk_type_group(Walk *walk, const AstTypeGroup *group) {
    VEC_EACH (decl, &group->decls)
        walk_type_decl(walk, *decl);
}

static void walk_type_extension(Walk *walk, const AstTypeExtension *extension) {
    use_member(walk, extension->path);
    VEC_EACH (constructor, &extension->constructors)
        walk_constructor(walk, constructor);
}

// Patterns. The modules that they unpack wait for bind_unpacked.

static void walk_pattern(Walk *walk, const AstPattern *pattern) {
    if (!pattern)
        return;
    switch (pattern->kind) {
    case AST_PAT_ANY:
    case AST_PAT_VAR:
    case AST_PAT_CONSTANT:
    case AST_PAT_INTERVAL:
    case AST_PAT_EXTENSION:
        break;
    case AST_PAT_ALIAS:
        walk_pattern(walk, pattern->alias.pattern);
        break;
    case AST_PAT_TUPLE:
    case AST_PAT_LIST:
    case AST_PAT_ARRAY:
        VEC_EACH (item, &pattern->items)
            walk_pattern(walk, *item);
        break;
    case AST_PAT_CONSTRUCT:
        use_member(walk, pattern->construct.path);
        walk_pattern(walk, pattern->construct.argument);
        break;
    case AST_PAT_VARIANT:
        walk_pattern(walk, pattern->variant.argument);
        break;
    case AST_PAT_RECORD:
        VEC_EACH (field, &pattern->record.fields) {
            use_member(walk, field->label);
            walk_pattern(walk, field->pattern);
        }
        break;
    case AST_PAT_OR:
        walk_pattern(walk, pattern->either.left);
        walk_pattern(walk, pattern->either.right);
        break;
    case AST_PAT_CONSTRAINT:
        walk_type(walk, pattern->constraint.type);
        walk_pattern(walk, pattern->constraint.pattern);
        break;
    case AST_PAT_TYPE:
        use_member(walk, pattern->path);
        break;
    case AST_PAT_LAZY:
    case AST_PAT_EXCEPTION:
        walk_pattern(walk, pattern->inner);
        break;
    case AST_PAT_UNPACK:
        VEC_PUSH(walk->arena, &walk->unpacked, pattern->var.name);
        break;
    case AST_PAT_EFFECT:
        walk_pattern(walk, pattern->effect.pattern);
        walk_pattern(walk, pattern->effect.continuation);
        break;
    case AST_PAT_OPEN: {
        uint32_t mark = walk->trail.count;
        open_path(walk, pattern->open.path);
        walk_pattern(walk, pattern->open.pattern);
        leave(walk, mark);
        break;
    }
    }
}

static void bind_unpacked(Walk *walk) {
    while (walk->unpacked.count > 0)
        bind(walk, VEC_POP(&walk->unpacked), &walk->unknown);
}

static void bind_pattern(Walk *walk, const AstPattern *pattern) {
    walk_pattern(walk, pattern);
    bind_unpacked(walk);
}

// Expressions

static void walk_cases(Walk *walk, const AstCases *cases) {
    VEC_EACH (next, cases) {
        uint32_t mark = walk->trail.count;
        bind_pattern(walk, next->pattern);
        walk_expr(walk, next->guard);
        walk_expr(walk, next->body);
        leave(walk, mark);
    }
}

static void walk_bindings(Walk *walk, const AstBindings *bindings) {
    VEC_EACH (binding, bindings) {
        walk_type(walk, binding->annotation.type);
        walk_type(walk, binding->annotation.coerce_to);
        walk_expr(walk, binding->expr);
    }
    VEC_EACH (binding, bindings)
        walk_pattern(walk, binding->pattern);
    bind_unpacked(walk);
}

static void walk_param(Walk *walk, const AstParam *param) {
    walk_expr(walk, param->default_value);
    bind_pattern(walk, param->pattern);
}

static void walk_function(Walk *walk, const AstFunction *function) {
    VEC_EACH (param, &function->params)
        walk_param(walk, param);
    walk_type(walk, function->result.type);
    walk_type(walk, function->result.coerce_to);
    walk_expr(walk, function->body);
    walk_cases(walk, &function->cases);
}

static void walk_arguments(Walk *walk, const AstArguments *arguments) {
    VEC_EACH (argument, arguments)
        walk_expr(walk, argument->value);
}

static void walk_let_operator(Walk *walk, const AstExpr *expr) {
    VEC_EACH (binding, &expr->let_op.bindings)
        walk_expr(walk, binding->expr);
    VEC_EACH (binding, &expr->let_op.bindings)
        walk_pattern(walk, binding->pattern);
    bind_unpacked(walk);
    walk_expr(walk, expr->let_op.body);
}

static void walk_record(Walk *walk, const AstExpr *expr) {
    walk_expr(walk, expr->record.base);
    VEC_EACH (field, &expr->record.fields) {
        use_member(walk, field->label);
        walk_expr(walk, field->value);
    }
}

// [%extension_constructor M.C] is the one extension that the compiler expands itself.
static void walk_extension(Walk *walk, const AstExtension *extension) {
    if (ast_attribute_is(extension, "extension_constructor"))
        walk_expr(walk, ast_payload_expr(&extension->payload));
}

static void walk_expr(Walk *walk, const AstExpr *expr) {
    if (!expr)
        return;
    uint32_t mark = walk->trail.count;
    switch (expr->kind) {
    case AST_EXPR_CONSTANT:
    case AST_EXPR_UNREACHABLE:
        break;
    case AST_EXPR_IDENT:
    case AST_EXPR_NEW:
        use_member(walk, expr->path);
        break;
    case AST_EXPR_LET:
        walk_bindings(walk, &expr->let.bindings);
        walk_expr(walk, expr->let.body);
        break;
    case AST_EXPR_FUNCTION:
        walk_function(walk, expr->function);
        break;
    case AST_EXPR_APPLY:
        walk_expr(walk, expr->apply.function);
        walk_arguments(walk, &expr->apply.arguments);
        break;
    case AST_EXPR_MATCH:
    case AST_EXPR_TRY:
        walk_expr(walk, expr->match.subject);
        walk_cases(walk, &expr->match.cases);
        break;
    case AST_EXPR_TUPLE:
    case AST_EXPR_LIST:
    case AST_EXPR_ARRAY:
    case AST_EXPR_SEQUENCE:
        VEC_EACH (item, &expr->items)
            walk_expr(walk, *item);
        break;
    case AST_EXPR_CONSTRUCT:
        use_member(walk, expr->construct.path);
        walk_expr(walk, expr->construct.argument);
        break;
    case AST_EXPR_VARIANT:
        walk_expr(walk, expr->variant.argument);
        break;
    case AST_EXPR_RECORD:
        walk_record(walk, expr);
        break;
    case AST_EXPR_FIELD:
    case AST_EXPR_SET_FIELD:
        walk_expr(walk, expr->field.record);
        use_member(walk, expr->field.label);
        walk_expr(walk, expr->field.value);
        break;
    case AST_EXPR_IF:
        walk_expr(walk, expr->branch.test);
        walk_expr(walk, expr->branch.if_true);
        walk_expr(walk, expr->branch.if_false);
        break;
    case AST_EXPR_WHILE:
        walk_expr(walk, expr->while_loop.test);
        walk_expr(walk, expr->while_loop.body);
        break;
    case AST_EXPR_FOR:
        walk_pattern(walk, expr->for_loop.index);
        walk_expr(walk, expr->for_loop.first);
        walk_expr(walk, expr->for_loop.last);
        walk_expr(walk, expr->for_loop.body);
        break;
    case AST_EXPR_CONSTRAINT:
    case AST_EXPR_COERCE:
    case AST_EXPR_POLY:
        walk_expr(walk, expr->constraint.expr);
        walk_type(walk, expr->constraint.type);
        walk_type(walk, expr->constraint.coerce_to);
        break;
    case AST_EXPR_SEND:
        walk_expr(walk, expr->send.object);
        break;
    case AST_EXPR_SET_VARIABLE:
        walk_expr(walk, expr->set_variable.value);
        break;
    case AST_EXPR_OVERRIDE:
        VEC_EACH (override, &expr->overrides)
            walk_expr(walk, override->value);
        break;
    case AST_EXPR_LET_MODULE:
        bind(walk, expr->let_module.name.name, walk_module(walk, expr->let_module.module));
        walk_expr(walk, expr->let_module.body);
        break;
    case AST_EXPR_LET_EXCEPTION:
        walk_constructor(walk, expr->let_exception.constructor);
        walk_expr(walk, expr->let_exception.body);
        break;
    case AST_EXPR_ASSERT:
        walk_expr(walk, expr->assertion.test);
        break;
    case AST_EXPR_LAZY:
        walk_expr(walk, expr->inner);
        break;
    case AST_EXPR_OBJECT:
        walk_class_structure(walk, expr->object);
        break;
    case AST_EXPR_NEW_TYPE:
        walk_expr(walk, expr->new_type.body);
        break;
    case AST_EXPR_PACK:
        walk_module(walk, expr->pack);
        break;
    case AST_EXPR_OPEN:
        open_module(walk, expr->open.open);
        walk_expr(walk, expr->open.body);
        break;
    case AST_EXPR_LET_OP:
        walk_let_operator(walk, expr);
        break;
    case AST_EXPR_EXTENSION:
        walk_extension(walk, expr->extension);
        break;
    }
    leave(walk, mark);
}

// Classes

static void walk_fields(Walk *walk, const AstClassFields *fields, bool in_type) {
    VEC_EACH (field, fields) {
        switch (field->kind) {
        case AST_FIELD_INHERIT:
            if (in_type)
                walk_class_type(walk, field->parent_type);
            else
                walk_class_expr(walk, field->parent);
            break;
        case AST_FIELD_VAL:
        case AST_FIELD_METHOD:
        case AST_FIELD_INITIALIZER:
            if (in_type || field->is_virtual)
                walk_type(walk, field->type);
            else
                walk_expr(walk, field->expr);
            break;
        case AST_FIELD_CONSTRAINT:
            walk_type(walk, field->constraint.left);
            walk_type(walk, field->constraint.right);
            break;
        case AST_FIELD_ATTRIBUTE:
        case AST_FIELD_EXTENSION:
            break;
        }
    }
}

static void walk_class_structure(Walk *walk, const AstClassStructure *structure) {
    bind_pattern(walk, structure->self);
    walk_fields(walk, &structure->fields, false);
}

static void walk_class_type(Walk *walk, const AstClassType *type) {
    uint32_t mark = walk->trail.count;
    switch (type->kind) {
    case AST_CLASS_TYPE_CONSTR:
        walk_types(walk, &type->constr.arguments);
        use_member(walk, type->constr.path);
        break;
    case AST_CLASS_TYPE_SIGNATURE:
        walk_type(walk, type->signature.self);
        walk_fields(walk, &type->signature.fields, true);
        break;
    case AST_CLASS_TYPE_ARROW:
        walk_type(walk, type->arrow.domain);
        walk_class_type(walk, type->arrow.range);
        break;
    case AST_CLASS_TYPE_OPEN:
        open_module(walk, type->open.open);
        walk_class_type(walk, type->open.body);
        break;
    case AST_CLASS_TYPE_EXTENSION:
        break;
    }
    leave(walk, mark);
}

static void walk_class_expr(Walk *walk, const AstClassExpr *expr) {
    uint32_t mark = walk->trail.count;
    switch (expr->kind) {
    case AST_CLASS_CONSTR:
        walk_types(walk, &expr->constr.arguments);
        use_member(walk, expr->constr.path);
        break;
    case AST_CLASS_STRUCTURE:
        walk_class_structure(walk, expr->structure);
        break;
    case AST_CLASS_FUN:
        walk_param(walk, &expr->fun.param);
        walk_class_expr(walk, expr->fun.body);
        break;
    case AST_CLASS_APPLY:
        walk_class_expr(walk, expr->apply.function);
        walk_arguments(walk, &expr->apply.arguments);
        break;
    case AST_CLASS_LET:
        walk_bindings(walk, &expr->let.bindings);
        walk_class_expr(walk, expr->let.body);
        break;
    case AST_CLASS_CONSTRAINT:
        walk_class_expr(walk, expr->constraint.expr);
        walk_class_type(walk, expr->constraint.type);
        break;
    case AST_CLASS_OPEN:
        open_module(walk, expr->open.open);
        walk_class_expr(walk, expr->open.body);
        break;
    case AST_CLASS_EXTENSION:
        break;
    }
    leave(walk, mark);
}

static void walk_classes(Walk *walk, const AstClassDecls *decls) {
    VEC_EACH (decl, decls) {
        if (decl->expr)
            walk_class_expr(walk, decl->expr);
        else
            walk_class_type(walk, decl->type);
    }
}

// Modules

static void bind_functor_param(Walk *walk, AstFunctorParam param) {
    bind(walk, param.name.name, walk_module_type(walk, param.type));
}

static void walk_with(Walk *walk, const AstWith *with) {
    switch (with->kind) {
    case AST_WITH_TYPE:
        walk_type_decl(walk, with->decl);
        break;
    case AST_WITH_MODULE:
        use_module(walk, with->module.ident, with->module.span);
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
        return use_alias(walk, type->path);
    case AST_MTY_IDENT:
        use_member(walk, type->path);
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
    leave(walk, mark);
    return &walk->unknown;
}

static const Outline *walk_module(Walk *walk, const AstModuleExpr *module) {
    uint32_t mark = walk->trail.count;
    switch (module->kind) {
    case AST_MOD_IDENT:
        return use_module(walk, module->path.ident, module->path.span);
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
    leave(walk, mark);
    return &walk->unknown;
}

static void walk_module_binding(Walk *walk, Outline *parent, const AstModuleBinding *binding) {
    const AstModuleExpr *module = binding->module;
    define(walk, parent, binding->name.name,
           module->kind == AST_MOD_IDENT ? use_alias(walk, module->path)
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
            bind(walk, (*binding)->name.name, &walk->unknown);
        VEC_EACH (binding, &item->rec_modules)
            walk_module_binding(walk, parent, *binding);
        break;
    case AST_STR_MODULE_TYPE:
        walk_module_type(walk, item->module_type->type);
        break;
    case AST_STR_OPEN:
        open_module(walk, item->open);
        break;
    case AST_STR_CLASS:
    case AST_STR_CLASS_TYPE:
        walk_classes(walk, &item->classes);
        break;
    case AST_STR_INCLUDE:
        define_all(walk, parent, walk_module(walk, item->include));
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
    leave(walk, mark);
    return outline;
}

static void walk_module_decl(Walk *walk, Outline *parent, const AstModuleDecl *decl) {
    define(walk, parent, decl->name.name, walk_module_type(walk, decl->type));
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
        bind(walk, item->module->name.name, use_module(walk, path.ident, path.span));
        break;
    }
    case AST_SIG_REC_MODULES:
        VEC_EACH (decl, &item->rec_modules)
            bind(walk, (*decl)->name.name, &walk->unknown);
        VEC_EACH (decl, &item->rec_modules)
            walk_module_decl(walk, parent, *decl);
        break;
    case AST_SIG_MODULE_TYPE:
    case AST_SIG_MODULE_TYPE_SUBST:
        walk_module_type(walk, item->module_type->type);
        break;
    case AST_SIG_OPEN:
        open_module(walk, item->open);
        break;
    case AST_SIG_INCLUDE:
        define_all(walk, parent, walk_module_type(walk, item->include));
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
    leave(walk, mark);
    return outline;
}

Dependencies depend_on_implementation(Arena *arena, const AstStructure *structure) {
    Walk walk = {.arena = arena};
    walk_structure(&walk, structure);
    return walk.found;
}

Dependencies depend_on_interface(Arena *arena, const AstSignature *signature) {
    Walk walk = {.arena = arena};
    walk_signature(&walk, signature);
    return walk.found;
}
