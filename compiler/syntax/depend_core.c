// The walk over types, patterns, expressions and classes.
#include "compiler/syntax/depend_walk.h"

static void walk_class_structure(Walk *walk, const AstClassStructure *structure);
static void walk_class_type(Walk *walk, const AstClassType *type);
static void walk_class_expr(Walk *walk, const AstClassExpr *expr);

// Types

static void walk_types(Walk *walk, const AstTypes *types) {
    VEC_EACH (type, types)
        walk_type(walk, *type);
}

void walk_type(Walk *walk, const AstType *type) {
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
        walk_use_member(walk, type->constr.path);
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
        walk_use_member(walk, type->package.path);
        VEC_EACH (constraint, &type->package.constraints)
            walk_type(walk, constraint->type);
        break;
    case AST_TYPE_OPEN:
        walk_open_path(walk, type->open.path);
        walk_type(walk, type->open.body);
        break;
    }
    walk_leave(walk, mark);
}

static void walk_labels(Walk *walk, const AstLabelDecls *labels) {
    VEC_EACH (label, labels)
        walk_type(walk, label->type);
}

void walk_constructor(Walk *walk, const AstConstructorDecl *constructor) {
    walk_types(walk, &constructor->arguments);
    walk_labels(walk, &constructor->record);
    walk_type(walk, constructor->result);
    walk_use_member(walk, constructor->rebind);
}

void walk_type_decl(Walk *walk, const AstTypeDecl *decl) {
    walk_type(walk, decl->manifest);
    walk_labels(walk, &decl->labels);
    VEC_EACH (constructor, &decl->constructors)
        walk_constructor(walk, constructor);
    VEC_EACH (constraint, &decl->constraints) {
        walk_type(walk, constraint->left);
        walk_type(walk, constraint->right);
    }
}

void walk_type_group(Walk *walk, const AstTypeGroup *group) {
    VEC_EACH (decl, &group->decls)
        walk_type_decl(walk, *decl);
}

void walk_type_extension(Walk *walk, const AstTypeExtension *extension) {
    walk_use_member(walk, extension->path);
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
        walk_use_member(walk, pattern->construct.path);
        walk_pattern(walk, pattern->construct.argument);
        break;
    case AST_PAT_VARIANT:
        walk_pattern(walk, pattern->variant.argument);
        break;
    case AST_PAT_RECORD:
        VEC_EACH (field, &pattern->record.fields) {
            walk_use_member(walk, field->label);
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
        walk_use_member(walk, pattern->path);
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
        walk_open_path(walk, pattern->open.path);
        walk_pattern(walk, pattern->open.pattern);
        walk_leave(walk, mark);
        break;
    }
    }
}

static void bind_unpacked(Walk *walk) {
    while (walk->unpacked.count > 0)
        walk_bind(walk, VEC_POP(&walk->unpacked), &walk->unknown);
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
        walk_leave(walk, mark);
    }
}

void walk_bindings(Walk *walk, const AstBindings *bindings) {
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
        walk_use_member(walk, field->label);
        walk_expr(walk, field->value);
    }
}

// [%extension_constructor M.C] is the one extension that the compiler expands itself.
static void walk_extension(Walk *walk, const AstExtension *extension) {
    if (ast_attribute_is(extension, "extension_constructor"))
        walk_expr(walk, ast_payload_expr(&extension->payload));
}

void walk_expr(Walk *walk, const AstExpr *expr) {
    if (!expr)
        return;
    uint32_t mark = walk->trail.count;
    switch (expr->kind) {
    case AST_EXPR_CONSTANT:
    case AST_EXPR_UNREACHABLE:
        break;
    case AST_EXPR_IDENT:
    case AST_EXPR_NEW:
        walk_use_member(walk, expr->path);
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
        walk_use_member(walk, expr->construct.path);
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
        walk_use_member(walk, expr->field.label);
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
        walk_bind(walk, expr->let_module.name.name, walk_module(walk, expr->let_module.module));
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
        walk_open_module(walk, expr->open.open);
        walk_expr(walk, expr->open.body);
        break;
    case AST_EXPR_LET_OP:
        walk_let_operator(walk, expr);
        break;
    case AST_EXPR_EXTENSION:
        walk_extension(walk, expr->extension);
        break;
    }
    walk_leave(walk, mark);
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
        walk_use_member(walk, type->constr.path);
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
        walk_open_module(walk, type->open.open);
        walk_class_type(walk, type->open.body);
        break;
    case AST_CLASS_TYPE_EXTENSION:
        break;
    }
    walk_leave(walk, mark);
}

static void walk_class_expr(Walk *walk, const AstClassExpr *expr) {
    uint32_t mark = walk->trail.count;
    switch (expr->kind) {
    case AST_CLASS_CONSTR:
        walk_types(walk, &expr->constr.arguments);
        walk_use_member(walk, expr->constr.path);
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
        walk_open_module(walk, expr->open.open);
        walk_class_expr(walk, expr->open.body);
        break;
    case AST_CLASS_EXTENSION:
        break;
    }
    walk_leave(walk, mark);
}

void walk_classes(Walk *walk, const AstClassDecls *decls) {
    VEC_EACH (decl, decls) {
        if (decl->expr)
            walk_class_expr(walk, decl->expr);
        else
            walk_class_type(walk, decl->type);
    }
}
