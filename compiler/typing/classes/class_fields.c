// `object ... end`. A first pass declares every member, and types what is evaluated before self
// exists. A second types the methods and the initialisers.
#include "compiler/typing/classes/class_expr.h"
#include "compiler/typing/classes/class_members.h"
#include "compiler/typing/declare/type_syntax.h"
#include "compiler/typing/env/module_state.h"
#include "compiler/typing/expr/expr_approximation.h"
#include "compiler/typing/types/object_types.h"

// A body that waits for the second pass. It sees the variables declared above it.
typedef struct {
    uint32_t field;
    const AstClassField *syntax;
    const Env *env;
    WarningSet warnings;
} Body;

typedef struct {
    Typer *typer;
    TypedObject *object;
    ClassType *type;
    const Env *outside; // for initial values and parents: self and the variables are hidden
    const Env *inside;  // for bodies
    Map defined_methods, defined_variables; // the concrete ones written in this very object
    VEC(Body) bodies;
} ObjectTyper;

static void bind_name(ObjectTyper *state, Ident *ident, ValueDescription value) {
    Typer *typer = state->typer;
    value.object = state->object->scope;
    state->inside =
        env_add_value(typer, state->inside, ident, arena_copy(typer->arena, &value, sizeof value));
    value.kind = VALUE_UNBOUND;
    state->outside =
        env_add_value(typer, state->outside, ident, arena_copy(typer->arena, &value, sizeof value));
}

static void bind_self_name(ObjectTyper *state, AstName name) {
    bind_name(state, ident_new(state->typer, name.name, SCOPE_GLOBAL),
              (ValueDescription){VALUE_SELF, state->type->self, .span = name.span});
}

static void bind_self(ObjectTyper *state, const AstPattern *pattern) {
    Typer *typer = state->typer;
    if (pattern->kind == AST_PAT_VAR) {
        bind_self_name(state, pattern->var);
    } else if (pattern->kind == AST_PAT_ALIAS) {
        bind_self(state, pattern->alias.pattern);
        bind_self_name(state, pattern->alias.name);
    } else if (pattern->kind == AST_PAT_CONSTRAINT) {
        Type *type = type_from_syntax(typer, state->outside, pattern->constraint.type);
        if (!type_unify(typer, state->outside, type, state->type->self, NULL))
            REJECT(typer, pattern->span,
                   "This pattern cannot match self: it only matches values of type %s",
                   type_text(typer, type));
        bind_self(state, pattern->constraint.pattern);
    } else if (pattern->kind != AST_PAT_ANY) {
        REJECT(typer, pattern->span, "This pattern cannot match self, which is an object");
    }
}

// Gives an identifier to each variable that has none yet.
static void bind_new_variables(ObjectTyper *state, Span span) {
    IdentVec *idents = &state->object->scope->variables;
    while (idents->count < state->type->variables.count) {
        const ClassMember *variable = &state->type->variables.items[idents->count];
        Ident *ident = ident_new(state->typer, variable->name, SCOPE_GLOBAL);
        VEC_PUSH(state->typer->arena, idents, ident);
        bind_name(state, ident,
                  (ValueDescription){VALUE_INSTANCE_VARIABLE, variable->type, span,
                                     .is_mutable = variable->is_mutable});
    }
}

static void add_field(ObjectTyper *state, TypedClassField field) {
    VEC_PUSH(state->typer->arena, &state->object->fields, field);
}

static void add_body(ObjectTyper *state, TypedClassFieldKind kind, const AstClassField *syntax) {
    VEC_PUSH(state->typer->arena, &state->bodies,
             (Body){state->object->fields.count, syntax, state->inside,
                    state->typer->diagnostics->warnings});
    add_field(state, (TypedClassField){kind, syntax->span, .name = syntax->name.name});
}

static bool is_concrete(Typer *typer, ClassMemberVec members, Name name) {
    const ClassMember *member = class_find_member(typer, members, name);
    return member && !member->is_virtual;
}

static bool overrides_any(Typer *typer, ClassMemberVec own, ClassMemberVec inherited) {
    VEC_EACH (member, &inherited)
        if (!member->is_virtual && is_concrete(typer, own, member->name))
            return true;
    return false;
}

static void declare_inherit(ObjectTyper *state, const AstClassField *syntax) {
    Typer *typer = state->typer;
    TypedClassField field = {TYPED_FIELD_INHERIT, syntax->span,
                             .parent = infer_class_expr(typer, state->outside, syntax->parent)};
    ClassType *parent = &field.parent->type;
    class_complete(typer, state->outside, parent, syntax->span);
    if (syntax->is_override && !overrides_any(typer, state->type->methods, parent->methods) &&
        !overrides_any(typer, state->type->variables, parent->variables))
        REJECT(typer, syntax->span,
               "This inheritance does not override any method or instance variable");
    class_inherit(typer, state->outside, state->type, parent, syntax->parent->span);
    bind_new_variables(state, syntax->span);
    if (syntax->name.name) {
        field.ident = ident_new(typer, syntax->name.name, SCOPE_GLOBAL);
        bind_name(state, field.ident,
                  (ValueDescription){VALUE_ANCESTOR, state->type->self, syntax->name.span,
                                     .ancestor = parent});
    }
    add_field(state, field);
}

static void note_definition(ObjectTyper *state, const AstClassField *syntax) {
    Typer *typer = state->typer;
    bool is_method = syntax->kind == AST_FIELD_METHOD;
    const char *kind = is_method ? "method" : "instance variable";
    Map *defined = is_method ? &state->defined_methods : &state->defined_variables;
    Name name = syntax->name.name;
    if (map_get(defined, name))
        REJECT(typer, syntax->span, "The %s %s has multiple definitions in this object", kind,
               name->text);
    map_put(typer->arena, defined, name, name);
    if (syntax->is_override &&
        !is_concrete(typer, is_method ? state->type->methods : state->type->variables, name))
        REJECT(typer, syntax->span, "The %s %s has no previous definition", kind, name->text);
}

static void declare_variable(ObjectTyper *state, const AstClassField *syntax) {
    Typer *typer = state->typer;
    ClassMember variable = {syntax->name.name, .is_mutable = syntax->is_mutable,
                            .is_virtual = syntax->is_virtual};
    TypedExpr *value = NULL;
    if (syntax->is_virtual) {
        variable.type = type_from_syntax(typer, state->outside, syntax->type);
    } else {
        note_definition(state, syntax);
        value = expr_infer(typer, state->outside, syntax->expr);
        variable.type = value->type;
    }
    class_add_variable(typer, state->outside, state->type, variable, syntax->span);
    bind_new_variables(state, syntax->name.span);
    if (!value)
        return;
    ClassMemberVec all = state->type->variables;
    Ident *ident = state->object->scope->variables
                       .items[class_find_member(typer, all, variable.name) - all.items];
    add_field(state, (TypedClassField){TYPED_FIELD_VARIABLE, syntax->span, variable.name, ident,
                                       .expr = value});
}

static Type *written_method_type(const ObjectTyper *state, const AstType *syntax) {
    Type *type = type_from_syntax(state->typer, state->outside, syntax);
    return syntax->kind == AST_TYPE_POLY ? type : type_new_poly(state->typer, type, (TypeVec){0});
}

// What the syntax of a method shows of its type, for the methods that call it first.
static void guess_method_type(const ObjectTyper *state, const AstClassField *syntax) {
    Typer *typer = state->typer;
    Type *type = type_repr(class_find_member(typer, state->type->methods, syntax->name.name)->type);
    if (type->kind != TYPE_VAR)
        return;
    Type *guess = expr_sketch_type(typer, state->outside, syntax->expr->constraint.expr);
    type_unify(typer, state->outside, type, type_new_poly(typer, guess, (TypeVec){0}), NULL);
}

static void declare_method(ObjectTyper *state, const AstClassField *syntax) {
    Typer *typer = state->typer;
    const AstType *written = syntax->is_virtual ? syntax->type : syntax->expr->constraint.type;
    ClassMember method = {syntax->name.name,
                          written ? written_method_type(state, written) : type_new_var(typer),
                          .is_private = syntax->is_private, .is_virtual = syntax->is_virtual};
    if (!syntax->is_virtual)
        note_definition(state, syntax);
    class_add_method(typer, state->outside, state->type, method, syntax->span);
    if (syntax->is_virtual)
        return;
    guess_method_type(state, syntax);
    add_body(state, TYPED_FIELD_METHOD, syntax);
}

static void declare_field(ObjectTyper *state, const AstClassField *syntax) {
    Diagnostics *diagnostics = state->typer->diagnostics;
    WarningSet warnings = diagnostics->warnings;
    ast_apply_warning_attributes(diagnostics, &syntax->attributes);
    switch (syntax->kind) {
    case AST_FIELD_INHERIT:
        declare_inherit(state, syntax);
        break;
    case AST_FIELD_VAL:
        declare_variable(state, syntax);
        break;
    case AST_FIELD_METHOD:
        declare_method(state, syntax);
        break;
    case AST_FIELD_CONSTRAINT:
        class_constrain(state->typer, state->outside, &syntax->constraint);
        break;
    case AST_FIELD_INITIALIZER:
        add_body(state, TYPED_FIELD_INITIALIZER, syntax);
        break;
    case AST_FIELD_ATTRIBUTE:
        ast_apply_warning_attribute(diagnostics, syntax->attribute);
        return;
    case AST_FIELD_EXTENSION:
        ast_reject_extension(diagnostics, syntax->extension);
    }
    diagnostics->warnings = warnings;
}

static void infer_body(const ObjectTyper *state, const Body *body) {
    Typer *typer = state->typer;
    TypedClassField *field = &state->object->fields.items[body->field];
    Type *expected = field->kind == TYPED_FIELD_METHOD
                         ? class_find_member(typer, state->type->methods, field->name)->type
                         : predef_type(typer, PREDEF_UNIT);
    typer->diagnostics->warnings = body->warnings;
    // A body is run many times, so its weak variables are its own and not the class's.
    SavedLevel level = typer_save_level(typer);
    typer->nongen_level = typer->level;
    field->expr = expr_check(typer, body->env, body->syntax->expr, expected);
    typer_restore_level(typer, level);
}

static void close_self(const ObjectTyper *state, Span span) {
    Typer *typer = state->typer;
    class_complete(typer, state->outside, state->type, span);
    class_require_concrete(typer, state->type, "object", span);
    Type *row = class_self_row(typer, state->outside, state->type);
    if (!type_unify(typer, state->outside, row, type_new_nil(typer), NULL))
        REJECT(typer, span, "The type of this object cannot be closed: it is %s",
               type_text(typer, state->type->self));
}

TypedObject *infer_object(Typer *typer, const Env *env, const AstClassStructure *syntax, Span span,
                          bool is_immediate) {
    WarningSet warnings = typer->diagnostics->warnings;
    int class_level = typer->level;
    TypedObject *object = ARENA_NEW(typer->arena, TypedObject);
    ObjectScope *scope = object->scope = ARENA_NEW(typer->arena, ObjectScope);
    scope->self = ident_new(typer, typer_name(typer, SELF_NAME), SCOPE_GLOBAL);
    scope->type = class_type_empty(typer);

    ObjectTyper state = {typer, object, &scope->type, .outside = env, .inside = env};
    bind_name(&state, scope->self, (ValueDescription){VALUE_SELF, scope->type.self, .span = span});
    bind_self(&state, syntax->self);
    VEC_EACH (field, &syntax->fields)
        declare_field(&state, field);
    if (is_immediate)
        close_self(&state, span);
    Type *row = class_self_row(typer, env, &scope->type);
    VEC_EACH (body, &state.bodies) {
        infer_body(&state, body);
        row = object_row_variable(row); // past only the methods that this body has added
        if (!is_immediate)
            class_require_open_self(typer, row, class_level, body->syntax->span);
    }
    typer->diagnostics->warnings = warnings;
    class_complete(typer, env, &scope->type, span);
    if (is_immediate)
        class_require_concrete(typer, &scope->type, "object", span);
    return object;
}
