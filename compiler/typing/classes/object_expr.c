// The expressions that involve classes, self and instance variables.
#include "compiler/typing/classes/class_expr.h"
#include "compiler/typing/classes/class_members.h"
#include "compiler/typing/env/module_state.h"

static TypedExpr *infer_new_object_of(const Goal *goal) {
    Typer *typer = goal->typer;
    FoundClass found = env_lookup_class(typer, goal->env, goal->syntax->path);
    if (!found.class->constructor)
        REJECT(typer, goal->syntax->span, "Cannot instantiate the virtual class %s",
               path_text(typer, found.path));
    TypedExpr *expr = goal_expr(goal, TEXP_NEW, type_instance(typer, found.class->constructor));
    expr->class_path = found.path;
    return expr;
}

static TypedExpr *infer_assignment(const Goal *goal) {
    Typer *typer = goal->typer;
    const AstOverride *syntax = &goal->syntax->set_variable;
    const char *name = syntax->name.name->text;
    FoundValue found = env_try_value(typer, goal->env, syntax->name.name);
    if (!found.path)
        REJECT(typer, goal->syntax->span, "Unbound instance variable %s", name);
    if (found.value->kind != VALUE_INSTANCE_VARIABLE)
        REJECT(typer, goal->syntax->span, "The value %s is not an instance variable", name);
    if (!found.value->is_mutable)
        REJECT(typer, goal->syntax->span, "The instance variable %s is not mutable", name);
    TypedExpr *expr = goal_expr(goal, TEXP_SET_INSTANCE_VARIABLE, predef_type(typer, PREDEF_UNIT));
    expr->instance.object = found.value->object;
    expr->instance.variable = found.path->ident;
    expr->instance.value = expr_check(typer, goal->env, syntax->value, found.value->type);
    return expr;
}

static TypedExpr *infer_override(const Goal *goal) {
    Typer *typer = goal->typer;
    FoundValue self = env_try_value(typer, goal->env, typer_name(typer, SELF_NAME));
    if (!self.path || self.value->kind != VALUE_SELF)
        REJECT(typer, goal->syntax->span, "This object duplication occurs outside a method");
    ObjectScope *scope = self.value->object;
    TypedExpr *expr = goal_expr(goal, TEXP_OVERRIDE, scope->type.self);
    expr->override.object = scope;
    VEC_EACH (written, &goal->syntax->overrides) {
        const ClassMember *variable =
            class_find_member(typer, scope->type.variables, written->name.name);
        if (!variable)
            REJECT(typer, written->name.span, "Unbound instance variable %s",
                   written->name.name->text);
        Ident *ident = scope->variables.items[variable - scope->type.variables.items];
        VEC_EACH (earlier, &expr->override.fields)
            if (earlier->variable == ident)
                REJECT(typer, written->name.span,
                       "The instance variable %s is overridden several times", ident->name->text);
        VEC_PUSH(
            typer->arena, &expr->override.fields,
            (TypedOverride){ident, expr_check(typer, goal->env, written->value, variable->type)});
    }
    return expr;
}

static TypedExpr *infer_immediate_object(const Goal *goal) {
    TypedObject *object =
        infer_object(goal->typer, goal->env, goal->syntax->object, goal->syntax->span, true);
    TypedExpr *expr = goal_expr(goal, TEXP_OBJECT, object->scope->type.self);
    expr->object = object;
    return expr;
}

TypedExpr *infer_class_form(const Goal *goal) {
    AstExprKind kind = goal->syntax->kind;
    return goal_conclude(goal, kind == AST_EXPR_NEW            ? infer_new_object_of(goal)
                               : kind == AST_EXPR_SET_VARIABLE ? infer_assignment(goal)
                               : kind == AST_EXPR_OVERRIDE     ? infer_override(goal)
                                                               : infer_immediate_object(goal));
}

static TypedExpr *self_expr(const Goal *goal, FoundValue found, Span span) {
    TypedExpr *expr = expr_new(goal->typer, goal->env, TEXP_IDENT, span, found.value->type);
    expr->ident.path =
        found.value->kind == VALUE_SELF ? found.value->object->self->path : found.path;
    expr->ident.value = found.value;
    return expr;
}

TypedExpr *infer_object_variable(const Goal *goal, FoundValue found) {
    Typer *typer = goal->typer;
    Span span = goal->syntax->span;
    const char *name = found.path->name->text;
    if (found.value->kind == VALUE_UNBOUND)
        REJECT(typer, span,
               "%s belongs to the object, which does not exist yet:\n"
               "only methods and initializers can use it",
               name);
    if (found.value->kind == VALUE_ANCESTOR)
        REJECT(typer, span, "The ancestor %s can only be used to call an inherited method", name);
    if (found.value->kind == VALUE_SELF)
        return goal_conclude(goal, self_expr(goal, found, span));
    TypedExpr *expr =
        goal_expr(goal, TEXP_INSTANCE_VARIABLE, type_instance(typer, found.value->type));
    expr->instance.object = found.value->object;
    expr->instance.variable = found.path->ident;
    return goal_conclude(goal, expr);
}

// A method that is called on self before anything declares it is virtual.
static Type *own_method_type(const Goal *goal, ClassType *class, Name name) {
    Typer *typer = goal->typer;
    if (!class_find_member(typer, class->methods, name))
        class_complete(typer, goal->env, class, goal->syntax->span);
    if (!class_find_member(typer, class->methods, name)) {
        if (class_self_row(typer, goal->env, class)->kind != TYPE_VAR)
            return NULL;
        diagnostics_warn(typer->diagnostics, goal->syntax->span, WARNING_UNDECLARED_VIRTUAL_METHOD,
                         "the virtual method %s is not declared.", name->text);
        Type *type = type_new_named_var(typer, NULL, type_repr(class->self)->level);
        class_add_method(typer, goal->env, class,
                         (ClassMember){name, type, .is_private = true, .is_virtual = true},
                         goal->syntax->span);
    }
    return class_find_member(typer, class->methods, name)->type;
}

static Type *ancestor_method_type(Typer *typer, const ClassType *ancestor, Name name) {
    const ClassMember *method = class_find_member(typer, ancestor->methods, name);
    return method && !method->is_virtual ? method->type : NULL;
}

TypedExpr *infer_self_send(const Goal *goal) {
    Typer *typer = goal->typer;
    const AstExpr *object = goal->syntax->send.object;
    Name name = goal->syntax->send.method.name;
    if (object->kind != AST_EXPR_IDENT || object->path.ident->kind != LONGIDENT_NAME)
        return NULL;
    FoundValue found = env_try_value(typer, goal->env, object->path.ident->name);
    if (!found.path || (found.value->kind != VALUE_SELF && found.value->kind != VALUE_ANCESTOR))
        return NULL;
    Type *type = found.value->kind == VALUE_SELF
                     ? own_method_type(goal, &found.value->object->type, name)
                     : ancestor_method_type(typer, found.value->ancestor, name);
    if (!type)
        REJECT(typer, object->span, "%s has no method %s", found.path->name->text, name->text);
    TypedExpr *expr =
        goal_expr(goal, TEXP_SEND, method_instance(typer, goal->env, goal->syntax->span, type));
    expr->send.object = self_expr(goal, found, object->span);
    expr->send.method = name;
    return goal_conclude(goal, expr);
}

bool defer_self_coercion(Typer *typer, const TypedExpr *expr, Type *target) {
    SelfCoercions *class = typer->modules->coercions;
    if (!class || expr->kind != TEXP_IDENT || expr->ident.value->kind != VALUE_SELF ||
        !type_is_constr(target, class->object_path))
        return false;
    if (span_is_none(class->first))
        class->first = expr->span;
    return true;
}
