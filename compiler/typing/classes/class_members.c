#include "compiler/typing/classes/class_members.h"

#include "compiler/typing/declare/type_syntax.h"
#include "compiler/typing/env/module_state.h"
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/types/object_types.h"

ClassType class_type_empty(Typer *typer) {
    return (ClassType){.self = type_new_object(typer, type_new_var(typer))};
}

static void unify_member(Typer *typer, const Env *env, const char *kind, const ClassMember *member,
                         Type *known, Span span) {
    TypeMismatch mismatch = {0};
    if (type_unify(typer, env, member->type, known, &mismatch))
        return;
    const char *intro = arena_printf(typer->arena, "The %s %s has type", kind, member->name->text);
    REJECT(typer, span, "%s",
           type_mismatch_text(typer, env, &mismatch, intro, "but is expected to have type"));
}

void class_add_method(Typer *typer, const Env *env, ClassType *class, ClassMember method,
                      Span span) {
    ClassMember *known = class_find_member(typer, class->methods, method.name);
    if (known) {
        unify_member(typer, env, "method", &method, known->type, span);
        known->is_private &= method.is_private;
        known->is_virtual &= method.is_virtual;
    } else {
        VEC_PUSH(typer->arena, &class->methods, method);
    }
    if (method.is_private)
        return;
    Type *in_self = type_filter_method(typer, env, class->self, method.name);
    if (!in_self)
        REJECT(typer, span, "This object is expected to have type %s\nwhich has no method %s",
               type_text(typer, class->self), method.name->text);
    unify_member(typer, env, "method", &method, in_self, span);
}

void class_add_variable(Typer *typer, const Env *env, ClassType *class, ClassMember variable,
                        Span span) {
    ClassMember *known = class_find_member(typer, class->variables, variable.name);
    if (!known) {
        VEC_PUSH(typer->arena, &class->variables, variable);
        return;
    }
    if (known->is_mutable != variable.is_mutable)
        REJECT(typer, span,
               "The instance variable %s is %smutable; it cannot be redefined as %smutable",
               variable.name->text, known->is_mutable ? "" : "im", known->is_mutable ? "im" : "");
    unify_member(typer, env, "instance variable", &variable, known->type, span);
    known->is_virtual &= variable.is_virtual;
}

void class_inherit(Typer *typer, const Env *env, ClassType *class, const ClassType *parent,
                   Span span) {
    if (parent->parameters.count)
        REJECT(typer, span, "This class still takes arguments, so it cannot be inherited");
    VEC_EACH (method, &parent->methods)
        class_add_method(typer, env, class, *method, span);
    VEC_EACH (variable, &parent->variables)
        class_add_variable(typer, env, class, *variable, span);
    TypeMismatch mismatch = {0};
    if (!type_unify(typer, env, class->self, parent->self, &mismatch))
        REJECT(typer, span, "%s",
               type_mismatch_text(typer, env, &mismatch, "The type of self is",
                                  "but this inherited class expects"));
}

void class_complete(Typer *typer, const Env *env, ClassType *class, Span span) {
    Type *self = type_expand_head(typer, env, class->self);
    MethodVec methods = object_fields(typer, self).methods;
    VEC_EACH (method, &methods) {
        const ClassMember *known = class_find_member(typer, class->methods, method->name);
        if (known && known->is_private)
            diagnostics_warn(typer->diagnostics, span, WARNING_IMPLICIT_PUBLIC_METHODS,
                             "the private method %s was made public implicitly.",
                             method->name->text);
        if (!known || known->is_private)
            class_add_method(typer, env, class,
                             (ClassMember){method->name, method->type, .is_virtual = true}, span);
    }
    // A method of which nothing is known is monomorphic.
    VEC_EACH (method, &class->methods)
        if (type_is_var(method->type))
            type_unify(typer, env, method->type,
                       type_new_poly(typer, type_new_var(typer), (TypeVec){0}), NULL);
}

static void list_virtual(Buffer *out, const char *kind, ClassMemberVec members) {
    size_t start = out->length;
    VEC_EACH (member, &members) {
        if (!member->is_virtual)
            continue;
        if (out->length == start)
            buffer_printf(out, "\nThe following %s are virtual:", kind);
        buffer_printf(out, " %s", member->name->text);
    }
}

void class_require_concrete(Typer *typer, const ClassType *class, const char *what, Span span) {
    Buffer text = {0};
    list_virtual(&text, "methods", class->methods);
    list_virtual(&text, "instance variables", class->variables);
    if (text.length)
        REJECT(typer, span, "This %s is not virtual, but it has virtual members.%s", what,
               buffer_finish(&text, typer->arena));
}

ClassType class_instance(Typer *typer, const Env *env, const ClassDeclaration *class, AstPath name,
                         AstTypes arguments, Span span) {
    const char *text = longident_text(typer->arena, name.ident);
    if (class->is_pending)
        REJECT(typer, span, "The class %s is not yet completely defined", text);
    if (arguments.count != class->params.count)
        REJECT(typer, span,
               "The class constructor %s expects %u type argument(s),\n"
               "but is here applied to %u type argument(s)",
               text, class->params.count, arguments.count);
    TypeCopier copier = copier_start(typer);
    DeclarationMapper mapper = instance_mapper(&copier);
    TypeVec params = map_types(&mapper, class->params);
    ClassType instance = map_class_type(&mapper, &class->type);
    for (uint32_t i = 0; i < params.count; i++)
        type_unify_written(typer, env, arguments.items[i]->span,
                           type_from_syntax(typer, env, arguments.items[i]), params.items[i]);
    return instance;
}

void class_constrain(Typer *typer, const Env *env, const AstTypeConstraint *syntax) {
    Type *left = type_from_syntax(typer, env, syntax->left);
    Type *right = type_from_syntax(typer, env, syntax->right);
    TypeMismatch mismatch = {0};
    if (!type_unify(typer, env, left, right, &mismatch))
        REJECT(typer, syntax->span, "The class constraints are not consistent.\n%s",
               type_mismatch_text(typer, env, &mismatch, "Type", "is not compatible with type"));
}

Type *class_self_row(Typer *typer, const Env *env, const ClassType *class) {
    return object_row_variable(type_expand_head(typer, env, class->self));
}

void class_add_first_parameter(Typer *typer, ClassType *class, ClassParameter parameter) {
    ClassType longer = *class;
    VEC_ALLOC(typer->arena, &longer.parameters, class->parameters.count + 1);
    longer.parameters.items[0] = parameter;
    for (uint32_t i = 0; i < class->parameters.count; i++)
        longer.parameters.items[i + 1] = class->parameters.items[i];
    *class = longer;
}

void class_require_open_self(Typer *typer, const Type *row, int level, Span span) {
    if (row->kind != TYPE_VAR)
        REJECT(typer, span,
               "This gives self a closed object type, but a subclass may add methods.\n"
               "Coerce it, as in (self :> t).");
    if (row->level < level)
        REJECT(typer, span,
               "The type of self cannot escape its class.\nCoerce it, as in (self :> t).");
}
