#include "compiler/typing/declare/type_syntax.h"

#include "compiler/typing/declare/type_reader.h"
#include "compiler/typing/env/predef.h"
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/relate/packages.h"
#include "compiler/typing/types/declaration_map.h"
#include "compiler/typing/types/object_types.h"
#include "compiler/typing/types/rows.h"
#include "compiler/typing/types/spelling.h"
#include "compiler/typing/types/trail.h"

// Named variables

static NamedVariable *find_variable(NamedVariable *list, Name name) {
    while (list && list->name != name)
        list = list->next;
    return list;
}

static void add_variable(Typer *typer, NamedVariable **list, AstName name, Type *type) {
    NamedVariable variable = {name.name, type, name.span, *list};
    *list = arena_copy(typer->arena, &variable, sizeof variable);
}

void type_variables_reset(Typer *typer) {
    typer->modules->type_variables = (TypeVariableScope){.level = typer->level + 1};
}

TypeVariableScope type_variables_enter(Typer *typer) {
    TypeVariableScope outer = typer->modules->type_variables;
    typer->modules->type_variables.level = typer->level;
    return outer;
}

void type_variables_leave(Typer *typer, TypeVariableScope outer) {
    typer->modules->type_variables = outer;
}

static void check_variable_name(Typer *typer, Name name, Span span) {
    if (name->text[0] == '_')
        REJECT(typer, span, "The type variable name '%s is not allowed in programs", name->text);
}

Type *type_variable_bind(Typer *typer, AstName name) {
    TypeVariableScope *scope = &typer->modules->type_variables;
    Type *variable = type_new_named_var(typer, name.name, scope->level);
    add_variable(typer, &scope->named, name, variable);
    return variable;
}

Type *type_parameter_from_syntax(Typer *typer, const AstType *syntax) {
    TypeVariableScope *scope = &typer->modules->type_variables;
    if (syntax->kind != AST_TYPE_VAR)
        return type_new_named_var(typer, typer_name(typer, "_"), scope->level);
    check_variable_name(typer, syntax->var, syntax->span);
    if (find_variable(scope->named, syntax->var))
        REJECT(typer, syntax->span, "The type parameter '%s occurs several times",
               syntax->var->text);
    return type_variable_bind(typer, (AstName){syntax->var, syntax->span});
}

void type_unify_written(Typer *typer, const Env *env, Span span, Type *written, Type *expected) {
    TypeMismatch mismatch = {0};
    if (!type_unify(typer, env, written, expected, &mismatch))
        REJECT(typer, span, "%s",
               type_mismatch_text(typer, env, &mismatch, "This type",
                                  "should be an instance of type"));
}

Type *reader_new_variable(TypeReader *reader, Name name) {
    Type *variable = type_new_named_var(reader->typer, name, reader->typer->level);
    VEC_PUSH(reader->typer->arena, &reader->fresh, variable);
    return variable;
}

static Type *find_local(const TypeReader *reader, Name name) {
    const NamedVariable *variable = find_variable(reader->universals, name);
    if (!variable)
        variable = find_variable(reader->used, name);
    return variable ? variable->type : NULL;
}

static Type *read_variable(TypeReader *reader, AstName name) {
    check_variable_name(reader->typer, name.name, name.span);
    Type *type = find_local(reader, name.name);
    if (!type) {
        type = reader_new_variable(reader, name.name);
        add_variable(reader->typer, &reader->used, name, type);
    }
    return type;
}

// The forms of types

static TypeVec read_types(TypeReader *reader, AstTypes syntax) {
    TypeVec types;
    VEC_ALLOC(reader->typer->arena, &types, syntax.count);
    for (uint32_t i = 0; i < syntax.count; i++)
        types.items[i] = read_type(reader, syntax.items[i]);
    return types;
}

static Type *read_arrow(TypeReader *reader, const AstType *syntax) {
    Typer *typer = reader->typer;
    Type *domain = read_type(reader, syntax->arrow.domain);
    if (syntax->arrow.label.kind == LABEL_OPTIONAL)
        domain = type_new_constr1(typer, predef_path(typer, PREDEF_OPTION), domain);
    return type_new_arrow(typer, syntax->arrow.label, domain,
                          read_type(reader, syntax->arrow.range));
}

// A lone `_` stands for all the arguments.
static AstTypes arguments_of(Typer *typer, const AstType *syntax, uint32_t arity) {
    AstTypes arguments = syntax->constr.arguments;
    if (arguments.count == 1 && arity > 1 && arguments.items[0]->kind == AST_TYPE_ANY) {
        VEC_ALLOC(typer->arena, &arguments, arity);
        VEC_EACH (argument, &arguments)
            *argument = syntax->constr.arguments.items[0];
    }
    if (arguments.count != arity)
        REJECT(typer, syntax->span,
               "The type constructor %s expects %u argument(s),\n"
               "but is here applied to %u argument(s)",
               longident_text(typer->arena, syntax->constr.path.ident), arity, arguments.count);
    return arguments;
}

static void unify_arguments(TypeReader *reader, AstTypes syntax, TypeVec arguments,
                            TypeVec params) {
    for (uint32_t i = 0; i < params.count; i++)
        type_unify_written(reader->typer, reader->env, syntax.items[i]->span, arguments.items[i],
                           params.items[i]);
}

static Type *read_constr(TypeReader *reader, const AstType *syntax) {
    Typer *typer = reader->typer;
    FoundType found = env_lookup_type(typer, reader->env, syntax->constr.path);
    AstTypes written = arguments_of(typer, syntax, found.type->params.count);
    TypeVec arguments = read_types(reader, written);
    if (params_are_constrained(found.type->params)) {
        TypeCopier copier = copier_start(typer);
        unify_arguments(reader, written, arguments, copier_instances(&copier, found.type->params));
    }
    return type_new_constr(typer, found.path, arguments);
}

// #c: any object that has the methods of c.
static Type *read_class(TypeReader *reader, const AstType *syntax) {
    Typer *typer = reader->typer;
    const ClassDeclaration *class =
        env_lookup_class_type(typer, reader->env, syntax->constr.path).class;
    if (class->stand_in)
        class = class->stand_in;
    AstTypes written = arguments_of(typer, syntax, class->params.count);
    TypeVec arguments = read_types(reader, written);
    TypeCopier copier = copier_start(typer);
    TypeVec params = copier_instances(&copier, class->params);
    Type *self = copier_instance(&copier, class->type.self);
    unify_arguments(reader, written, arguments, params);
    VEC_PUSH(typer->arena, &reader->fresh, object_row_variable(self));
    return self;
}

// What `'a.` quantifies when 'a names a variant or an object: the rest of its row.
static Type *variable_behind(Typer *typer, Type *type) {
    type = type_repr(type);
    if (type->kind == TYPE_OBJECT && object_is_open(type))
        return object_row_variable(type);
    if (type->kind != TYPE_VARIANT)
        return type;
    Row row = row_of(typer, type);
    return row_is_static(&row) ? type : row.more;
}

static Type *read_alias(TypeReader *reader, const AstType *syntax) {
    Typer *typer = reader->typer;
    AstName name = syntax->alias.name;
    check_variable_name(typer, name.name, name.span);
    Type *variable = find_local(reader, name.name);
    if (!variable) {
        variable = type_new_var(typer);
        add_variable(typer, &reader->used, name, variable);
    }
    Type *type = read_type(reader, syntax->alias.type);
    TypeMismatch mismatch = {0};
    if (!type_unify(typer, reader->env, variable, type, &mismatch))
        REJECT(typer, name.span, "%s",
               type_mismatch_text(typer, reader->env, &mismatch, "This alias is bound to type",
                                  "but is used as an instance of type"));
    Type *named = variable_behind(typer, type);
    if (named->kind == TYPE_VAR && !named->name)
        named->name = name.name;
    return type;
}

static void make_universal(Typer *typer, Type *variable, Name name) {
    TRAIL_SAVE(typer, variable);
    variable->kind = TYPE_UNIVAR;
    variable->name = name;
}

static _Noreturn void reject_universal(Typer *typer, const NamedVariable *written, Type *variable) {
    const char *reason =
        variable->kind == TYPE_VAR ? "it escapes its scope"
        : variable->kind == TYPE_UNIVAR
            ? "it is already bound to another variable"
            : arena_printf(typer->arena, "it is bound to %s", type_text(typer, variable));
    REJECT(typer, written->span, "The universal type variable '%s cannot be generalized:\n%s.",
           written->name->text, reason);
}

typedef struct {
    Typer *typer;
    TypeVec *universals;
    Map seen;
} RowSearch;

// In `'a. [> `A of 'a ] -> t`, the unnamed rest of the row is universal too: 'a would escape with
// it.
static void quantify_rows(void *context, Type *type) {
    RowSearch *search = context;
    Typer *typer = search->typer;
    type = type_repr(type);
    if (map_get(&search->seen, type))
        return;
    map_put(typer->arena, &search->seen, type, type);
    type_each_child(type, quantify_rows, search);
    Type *rest = type->kind == TYPE_VARIANT ? variable_behind(typer, type) : type;
    if (rest == type || rest->kind != TYPE_VAR || rest->name || rest->level <= typer->level)
        return;
    VEC_EACH (universal, search->universals)
        if (type_contains(typer, type, *universal)) {
            make_universal(typer, rest, NULL);
            VEC_PUSH(typer->arena, search->universals, rest);
            return;
        }
}

static Type *read_poly(TypeReader *reader, const AstType *syntax) {
    Typer *typer = reader->typer;
    if (syntax->poly.vars.count == 0)
        return type_new_poly(typer, read_type(reader, syntax->poly.body), (TypeVec){0});

    NamedVariable *outer = reader->universals;
    SavedLevel level = typer_enter_level(typer);
    VEC_EACH (name, &syntax->poly.vars)
        add_variable(typer, &reader->universals, *name,
                     type_new_named_var(typer, name->name, typer->level));
    Type *body = read_type(reader, syntax->poly.body);
    typer_restore_level(typer, level);

    TypeVec variables = {0};
    VEC_EACH (name, &syntax->poly.vars) {
        const NamedVariable *written = find_variable(reader->universals, name->name);
        Type *variable = variable_behind(typer, written->type);
        if (variable->kind != TYPE_VAR || variable->level <= typer->level)
            reject_universal(typer, written, variable);
        make_universal(typer, variable, name->name);
        if (type_contains(typer, body, variable))
            VEC_PUSH(typer->arena, &variables, variable);
    }
    quantify_rows(&(RowSearch){typer, &variables}, body);
    reader->universals = outer;
    type_lower_level(typer, reader->env, body, typer->level);
    return type_new_poly(typer, body, variables);
}

static Type *read_package(TypeReader *reader, const AstType *syntax) {
    Typer *typer = reader->typer;
    Path *path = env_lookup_module_type(typer, reader->env, syntax->package.path).path;
    PackageConstraintVec constraints = {0};
    VEC_EACH (written, &syntax->package.constraints) {
        Name name = typer_name(typer, longident_text(typer->arena, written->path.ident));
        VEC_EACH (earlier, &constraints)
            if (earlier->name == name)
                REJECT(typer, syntax->span, "Multiple constraints for type %s", name->text);
        VEC_PUSH(typer->arena, &constraints,
                 (PackageConstraint){name, read_type(reader, written->type)});
    }
    Type *package = type_new_package(typer, path, constraints);
    package_check(typer, reader->env, package, syntax->span);
    return package;
}

static Type *read_open(TypeReader *reader, const AstType *syntax) {
    const Env *outer = reader->env;
    reader->env = env_open(reader->typer, outer, syntax->open.path, NULL);
    Type *type = read_type(reader, syntax->open.body);
    reader->env = outer;
    return type;
}

Type *read_type(TypeReader *reader, const AstType *syntax) {
    switch (syntax->kind) {
    case AST_TYPE_ANY:
        if (reader->is_closed)
            REJECT(reader->typer, syntax->span,
                   "A type wildcard _ is not allowed in this type declaration");
        return reader_new_variable(reader, NULL);
    case AST_TYPE_VAR:
        return read_variable(reader, (AstName){syntax->var, syntax->span});
    case AST_TYPE_ARROW:
        return read_arrow(reader, syntax);
    case AST_TYPE_TUPLE:
        return type_new_tuple(reader->typer, read_types(reader, syntax->tuple));
    case AST_TYPE_CONSTR:
        return read_constr(reader, syntax);
    case AST_TYPE_OBJECT:
        return read_object_type(reader, syntax);
    case AST_TYPE_CLASS:
        return read_class(reader, syntax);
    case AST_TYPE_ALIAS:
        return read_alias(reader, syntax);
    case AST_TYPE_VARIANT:
        return read_variant_type(reader, syntax);
    case AST_TYPE_POLY:
        return read_poly(reader, syntax);
    case AST_TYPE_PACKAGE:
        return read_package(reader, syntax);
    case AST_TYPE_OPEN:
        return read_open(reader, syntax);
    case AST_TYPE_EXTENSION:
        ast_reject_extension(reader->typer->diagnostics, syntax->extension);
    }
    UNREACHABLE();
}

// Tying variables to the phrase

static _Noreturn void reject_unbound(Typer *typer, const NamedVariable *variable) {
    Speller speller = speller_start(typer, name_printf(typer->names, "'%s", variable->name->text));
    for (NamedVariable *known = typer->modules->type_variables.named; known; known = known->next)
        speller_consider(&speller, name_printf(typer->names, "'%s", known->name->text));
    speller_hint(&speller);
    REJECT(typer, variable->span, "The type variable '%s is unbound in this type declaration.",
           variable->name->text);
}

// False for an alias of a type that means nothing outside: it has a free universal variable, or a
// locally abstract type.
static bool can_leave_type(const TypeReader *reader, Type *type) {
    Typer *typer = reader->typer;
    Type *shared = type_new(typer, TYPE_VAR, typer->modules->type_variables.level);
    return type_is_var(type) || type_unifiable(typer, reader->env, shared, type);
}

static void share_variables(const TypeReader *reader, const NamedVariable *used,
                            DelayedVariables *delayed) {
    if (!used)
        return;
    share_variables(reader, used->next, delayed);
    Typer *typer = reader->typer;
    if (!can_leave_type(reader, used->type))
        return;
    const NamedVariable *known = find_variable(typer->modules->type_variables.named, used->name);
    if (!known && reader->is_closed && type_is_var(used->type))
        reject_unbound(typer, used);
    Type *shared =
        known ? known->type : type_variable_bind(typer, (AstName){used->name, used->span});
    VEC_PUSH(typer->arena, delayed, (DelayedVariable){used->type, shared, reader->env, used->span});
}

void type_variables_force(Typer *typer, DelayedVariables *delayed) {
    VEC_EACH (variable, delayed)
        type_unify_written(typer, variable->env, variable->span, variable->local, variable->shared);
    delayed->count = 0;
}

static Type *read_whole(TypeReader *reader, const AstType *syntax) {
    Type *type = read_type(reader, syntax);
    DelayedVariables delayed = {0};
    share_variables(reader, reader->used, &delayed);
    type_variables_force(reader->typer, &delayed);
    return type;
}

Type *type_from_syntax(Typer *typer, const Env *env, const AstType *syntax) {
    return read_whole(&(TypeReader){.typer = typer, .env = env}, syntax);
}

Type *type_from_closed_syntax(Typer *typer, const Env *env, const AstType *syntax) {
    return read_whole(&(TypeReader){.typer = typer, .env = env, .is_closed = true}, syntax);
}

Type *type_from_syntax_delayed(Typer *typer, const Env *env, const AstType *syntax,
                               DelayedVariables *delayed) {
    TypeReader reader = {.typer = typer, .env = env};
    Type *type = read_type(&reader, syntax);
    share_variables(&reader, reader.used, delayed);
    return type;
}

Type *type_from_syntax_universal(Typer *typer, const Env *env, const AstType *syntax) {
    TypeReader reader = {.typer = typer, .env = env};
    SavedLevel level = typer_enter_level(typer);
    Type *body = read_type(&reader, syntax);
    for (const NamedVariable *used = reader.used; used; used = used->next) {
        const NamedVariable *known =
            find_variable(typer->modules->type_variables.named, used->name);
        if (known)
            type_unify_written(typer, env, used->span, used->type, known->type);
    }
    typer_restore_level(typer, level);

    TypeVec variables = {0};
    VEC_EACH (fresh, &reader.fresh) {
        Type *variable = type_repr(*fresh);
        if (variable->kind == TYPE_VAR && variable->level > typer->level) {
            make_universal(typer, variable, variable->name);
            VEC_PUSH(typer->arena, &variables, variable);
        }
    }
    type_lower_level(typer, env, body, typer->level);
    return type_new_poly(typer, body, variables);
}

void type_variables_check_general(Typer *typer, AstNames names) {
    TypeVec seen = {0};
    VEC_EACH (name, &names) {
        NamedVariable *written = find_variable(typer->modules->type_variables.named, name->name);
        Type *variable = variable_behind(typer, written->type);
        if (variable->kind != TYPE_VAR)
            reject_universal(typer, written, variable);
        if (type_vec_contains(seen, variable))
            REJECT(typer, name->span, "The universal type variable '%s is bound to another one",
                   name->name->text);
        VEC_PUSH(typer->arena, &seen, variable);
    }
}

Type *type_scheme_from_syntax(Typer *typer, const Env *env, const AstType *syntax) {
    TypeVariableScope outer = typer->modules->type_variables;
    type_variables_reset(typer);
    SavedLevel level = typer_enter_level(typer);
    Type *type;
    if (syntax->kind == AST_TYPE_POLY) {
        VEC_EACH (name, &syntax->poly.vars)
            type_variable_bind(typer, *name);
        type = type_from_closed_syntax(typer, env, syntax->poly.body);
        type_variables_check_general(typer, syntax->poly.vars);
    } else {
        type = read_type(&(TypeReader){.typer = typer, .env = env}, syntax);
    }
    typer_restore_level(typer, level);
    type_generalize(typer, type);
    type_variables_leave(typer, outer);
    return type;
}
