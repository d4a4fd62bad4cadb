// From written class types to ClassTypes.
#include "compiler/typing/classes/class_members.h"
#include "compiler/typing/declare/type_syntax.h"
#include "compiler/typing/env/module_state.h"
#include "compiler/typing/env/predef.h"
#include "compiler/typing/env/type_print.h"

// The variables of a public method that the class does not name are the method's own. So its type
// is read last, when every constraint has been seen.
typedef struct {
    const Env *env;
    const AstType *syntax;
    Type *type;
} LateMethod;

typedef struct {
    Typer *typer;
    VEC(LateMethod) late;
} ClassTypeReader;

static ClassType read_class_type(ClassTypeReader *reader, const Env *env,
                                 const AstClassType *syntax);

static void read_method(ClassTypeReader *reader, const Env *env, ClassType *class,
                        const AstClassField *field) {
    Typer *typer = reader->typer;
    const AstType *written = field->type;
    if (written->kind == AST_TYPE_POLY && written->poly.vars.count == 0)
        written = written->poly.body;
    Type *type;
    if (written->kind == AST_TYPE_POLY) {
        type = type_from_syntax(typer, env, written);
    } else if (field->is_private) {
        type = type_new_poly(typer, type_from_syntax(typer, env, written), (TypeVec){0});
    } else {
        type = type_new_var(typer);
        VEC_PUSH(typer->arena, &reader->late, (LateMethod){env, written, type});
    }
    ClassMember method = {field->name.name, type, .is_private = field->is_private,
                          .is_virtual = field->is_virtual};
    class_add_method(typer, env, class, method, field->span);
}

// Unlike a class, a class type may give a variable another type than it had.
static void redeclare_variable(Typer *typer, ClassType *class, ClassMember variable) {
    ClassMember *known = class_find_member(typer, class->variables, variable.name);
    if (!known) {
        VEC_PUSH(typer->arena, &class->variables, variable);
        return;
    }
    variable.is_virtual &= known->is_virtual;
    *known = variable;
}

static void read_field(ClassTypeReader *reader, const Env *env, ClassType *class,
                       const AstClassField *field) {
    Typer *typer = reader->typer;
    switch (field->kind) {
    case AST_FIELD_INHERIT: {
        ClassType parent = read_class_type(reader, env, field->parent_type);
        VEC_EACH (variable, &parent.variables)
            redeclare_variable(typer, class, *variable);
        parent.variables.count = 0;
        class_inherit(typer, env, class, &parent, field->span);
        return;
    }
    case AST_FIELD_VAL: {
        ClassMember variable = {field->name.name, type_from_syntax(typer, env, field->type),
                                field->is_mutable, .is_virtual = field->is_virtual};
        redeclare_variable(typer, class, variable);
        return;
    }
    case AST_FIELD_METHOD:
        read_method(reader, env, class, field);
        return;
    case AST_FIELD_CONSTRAINT:
        class_constrain(typer, env, &field->constraint);
        return;
    case AST_FIELD_EXTENSION:
        ast_reject_extension(typer->diagnostics, field->extension);
    case AST_FIELD_INITIALIZER:
    case AST_FIELD_ATTRIBUTE:
        return;
    }
}

static ClassType read_signature(ClassTypeReader *reader, const Env *env,
                                const AstClassType *syntax) {
    Typer *typer = reader->typer;
    ClassType class = class_type_empty(typer);
    Type *self = type_from_syntax(typer, env, syntax->signature.self);
    if (!type_unify(typer, env, self, class.self, NULL))
        REJECT(typer, syntax->signature.self->span, "The type of self cannot be %s",
               type_text(typer, self));
    VEC_EACH (field, &syntax->signature.fields)
        read_field(reader, env, &class, field);
    return class;
}

static ClassType read_arrow(ClassTypeReader *reader, const Env *env, const AstClassType *syntax) {
    Typer *typer = reader->typer;
    ClassParameter first = {syntax->arrow.label,
                            type_from_syntax(typer, env, syntax->arrow.domain)};
    if (first.label.kind == LABEL_OPTIONAL)
        first.type = type_new_constr1(typer, predef_path(typer, PREDEF_OPTION), first.type);
    ClassType class = read_class_type(reader, env, syntax->arrow.range);
    class_add_first_parameter(typer, &class, first);
    return class;
}

static ClassType read_class_type(ClassTypeReader *reader, const Env *env,
                                 const AstClassType *syntax) {
    Typer *typer = reader->typer;
    switch (syntax->kind) {
    case AST_CLASS_TYPE_CONSTR:
        return class_instance(typer, env,
                              env_lookup_class_type(typer, env, syntax->constr.path).class,
                              syntax->constr.path, syntax->constr.arguments, syntax->span);
    case AST_CLASS_TYPE_SIGNATURE:
        return read_signature(reader, env, syntax);
    case AST_CLASS_TYPE_ARROW:
        return read_arrow(reader, env, syntax);
    case AST_CLASS_TYPE_OPEN:
        return read_class_type(reader, env_open(typer, env, syntax->open.open->module->path, NULL),
                               syntax->open.body);
    case AST_CLASS_TYPE_EXTENSION:
        ast_reject_extension(typer->diagnostics, syntax->extension);
    }
    UNREACHABLE();
}

ClassType class_type_from_syntax(Typer *typer, const Env *env, const AstClassType *syntax) {
    ClassTypeReader reader = {.typer = typer};
    ClassType class = read_class_type(&reader, env, syntax);
    VEC_EACH (late, &reader.late)
        type_unify_written(typer, late->env, late->syntax->span,
                           type_from_syntax_universal(typer, late->env, late->syntax), late->type);
    class_complete(typer, env, &class, syntax->span);
    return class;
}
