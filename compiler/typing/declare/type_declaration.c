// From written type declarations to TypeDeclarations.
//
// A recursive group is read against stand-ins: abstract types whose right side is a variable.
// Once every declaration is known, each such variable is unified with the real right side.
#include "compiler/typing/checks/declaration_checks.h"
#include "compiler/typing/checks/separability.h"
#include "compiler/typing/checks/variance.h"
#include "compiler/typing/declare/declarations.h"
#include "compiler/typing/declare/type_syntax.h"
#include "compiler/typing/env/module_state.h"
#include "compiler/typing/env/representation.h"
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/types/declaration_map.h"
#include "compiler/typing/types/object_types.h"
#include "compiler/typing/types/rows.h"
#include "compiler/typing/types/trail.h"

enum { MOST_BLOCK_CONSTRUCTORS = 244 }; // higher tags are the runtime's own

TypeVec declare_type_params(Typer *typer, AstTypeParams syntax) {
    TypeVec params = {0};
    VEC_EACH (param, &syntax)
        VEC_PUSH(typer->arena, &params, type_parameter_from_syntax(typer, param->type));
    return params;
}

// Starts a phrase whose named variables have the current level.
static void forget_variables(Typer *typer) {
    typer->modules->type_variables = (TypeVariableScope){.level = typer->level};
}

static Type *read_part(Typer *typer, const Env *env, const AstType *syntax, bool is_closed) {
    return is_closed ? type_from_closed_syntax(typer, env, syntax)
                     : type_from_syntax(typer, env, syntax);
}

static FieldDeclarationVec declare_fields(Typer *typer, const Env *env, AstLabelDecls syntax,
                                          bool is_closed) {
    FieldDeclarationVec fields = {0};
    Map seen = {0};
    VEC_EACH (label, &syntax) {
        Name name = label->name.name;
        if (map_get(&seen, name))
            REJECT(typer, label->name.span, "Two labels are named %s", name->text);
        map_put(typer->arena, &seen, name, name);
        Type *type = type_repr(read_part(typer, env, label->type, is_closed));
        if (type->kind == TYPE_POLY && type->poly.variables.count == 0)
            type = type->poly.body;
        VEC_PUSH(typer->arena, &fields,
                 (FieldDeclaration){name, label->is_mutable, type, label->span});
    }
    return fields;
}

ConstructorDeclaration declare_constructor(Typer *typer, const Env *env,
                                           const AstConstructorDecl *syntax, Path *path) {
    ConstructorDeclaration constructor = {.name = syntax->name.name, .span = syntax->span};
    // In GADT syntax, a constructor has variables of its own.
    TypeVariableScope outer = typer->modules->type_variables;
    bool is_closed = !syntax->result || syntax->vars.count > 0;
    if (syntax->result)
        forget_variables(typer);
    VEC_EACH (name, &syntax->vars)
        type_variable_bind(typer, *name);
    VEC_EACH (argument, &syntax->arguments)
        VEC_PUSH(typer->arena, &constructor.arguments, read_part(typer, env, *argument, is_closed));
    constructor.fields = declare_fields(typer, env, syntax->record, is_closed);
    if (!syntax->result)
        return constructor;

    constructor.result = read_part(typer, env, syntax->result, is_closed);
    if (!type_is_constr(constructor.result, path))
        REJECT(typer, syntax->result->span,
               "The result of this constructor is %s,\nbut it should be an instance of %s",
               type_text(typer, constructor.result), path_text(typer, path));
    type_variables_check_general(typer, syntax->vars);
    type_variables_leave(typer, outer);
    return constructor;
}

static ConstructorDeclarationVec declare_constructors(Typer *typer, const Env *env,
                                                      const AstTypeDecl *syntax, Path *path) {
    ConstructorDeclarationVec constructors = {0};
    Map seen = {0};
    uint32_t blocks = 0;
    VEC_EACH (constructor, &syntax->constructors) {
        Name name = constructor->name.name;
        if (map_get(&seen, name))
            REJECT(typer, syntax->span, "Two constructors are named %s", name->text);
        map_put(typer->arena, &seen, name, name);
        blocks += constructor->arguments.count || constructor->record.count;
        VEC_PUSH(typer->arena, &constructors, declare_constructor(typer, env, constructor, path));
    }
    if (blocks > MOST_BLOCK_CONSTRUCTORS)
        REJECT(typer, syntax->span,
               "Too many non-constant constructors -- maximum is %d non-constant constructors",
               MOST_BLOCK_CONSTRUCTORS);
    return constructors;
}

// Private rows

bool is_private_row_syntax(const AstTypeDecl *syntax) {
    const AstType *type = syntax->manifest;
    if (!type || !syntax->is_private || syntax->kind != AST_DECL_ABSTRACT)
        return false;
    while (type->kind == AST_TYPE_ALIAS)
        type = type->alias.type;
    if (type->kind == AST_TYPE_VARIANT)
        return type->variant.is_open || type->variant.is_upper_bound;
    return type->kind == AST_TYPE_CLASS || (type->kind == AST_TYPE_OBJECT && type->object.is_open);
}

SignatureItem row_type_item(Typer *typer, const AstTypeDecl *syntax, int scope) {
    Name name = name_printf(typer->names, "%s#row", syntax->name.name->text);
    DeclaredType row = {.type = abstract_declaration(typer, syntax->params.count, syntax->span),
                        .params = syntax->params};
    infer_variances(typer, NULL, (DeclaredTypeVec){&row, 1, 1}); // from the marks alone
    return (SignatureItem){ITEM_TYPE, .ident = ident_new(typer, name, scope), .span = syntax->span,
                           .type = row.type};
}

// Replaces the row variable of the right side with the type `row`.
static void name_private_row(Typer *typer, const Env *env, TypeDeclaration *type, Path *row_path) {
    Type *body = type_expand_head(typer, env, type->manifest);
    Type *variable = NULL;
    if (body->kind == TYPE_OBJECT) {
        variable = object_row_variable(body);
    } else if (body->kind == TYPE_VARIANT) {
        Row row = row_of(typer, body);
        row.fixity = ROW_PRIVATE;
        variable = row_is_static(&row) ? NULL : row.more;
        TRAIL_SAVE(typer, body);
        body->row = arena_copy(typer->arena, &row, sizeof row);
    }
    if (!variable || variable->kind != TYPE_VAR)
        REJECT(typer, type->span,
               "This private row type declaration is invalid:\n%s has no free row variable.",
               type_text(typer, body));
    type_overwrite(typer, variable, type_new_constr(typer, row_path, type->params));
}

// One declaration

static TypePairVec read_constraints(Typer *typer, const Env *env, const AstTypeDecl *syntax) {
    TypePairVec pairs = {0};
    VEC_EACH (constraint, &syntax->constraints) {
        Type *left = type_from_syntax(typer, env, constraint->left);
        VEC_PUSH(typer->arena, &pairs,
                 (TypePair){left, type_from_syntax(typer, env, constraint->right)});
    }
    return pairs;
}

static void unify_constraint(Typer *typer, const Env *env, TypePair pair, Span span) {
    TypeMismatch mismatch = {0};
    if (!type_unify(typer, env, pair.left, pair.right, &mismatch))
        REJECT(typer, span, "The type constraints are not consistent.\n%s",
               type_mismatch_text(typer, env, &mismatch, "Type", "is not compatible with type"));
}

static void unify_constraints(Typer *typer, const Env *env, const AstTypeDecl *syntax,
                              TypePairVec pairs) {
    for (uint32_t i = 0; i < pairs.count; i++)
        unify_constraint(typer, env, pairs.items[i], syntax->constraints.items[i].span);
}

static TypeDeclaration *start_declaration(Typer *typer, const AstTypeDecl *syntax) {
    TypeDeclaration *type = ARENA_NEW(typer->arena, TypeDeclaration);
    forget_variables(typer);
    type->span = syntax->span;
    type->is_private = syntax->is_private;
    type->params = declare_type_params(typer, syntax->params);
    type->variance = ARENA_ARRAY(typer->arena, Variance, type->params.count);
    memset(type->variance, VARIANCE_UNKNOWN, type->params.count);
    return type;
}

static TypeDeclaration *read_declaration(Typer *typer, const Env *env, const AstTypeDecl *syntax,
                                         Path *path, Path *row) {
    static const DeclKind kinds[] = {[AST_DECL_ABSTRACT] = DECL_ABSTRACT,
                                     [AST_DECL_VARIANT] = DECL_VARIANT,
                                     [AST_DECL_RECORD] = DECL_RECORD,
                                     [AST_DECL_OPEN] = DECL_OPEN};
    TypeDeclaration *type = start_declaration(typer, syntax);
    TypePairVec constraints = read_constraints(typer, env, syntax);
    type->kind = kinds[syntax->kind];
    type->constructors = declare_constructors(typer, env, syntax, path);
    type->fields = declare_fields(typer, env, syntax->labels, true);
    if (syntax->manifest)
        type->manifest = read_part(typer, env, syntax->manifest, !row);
    unify_constraints(typer, env, syntax, constraints);
    if (row)
        name_private_row(typer, env, type, row);
    choose_representation(typer, env, type, &syntax->attributes);
    return type;
}

static void generalize_declaration(Typer *typer, const TypeDeclaration *type) {
    TypeVec parts = {0};
    declaration_types(typer, type, &parts);
    VEC_EACH (part, &parts)
        type_generalize(typer, *part);
}

void check_variables_bound(Typer *typer, TypeVec params, TypeVec types, Span span) {
    TypeVec bound = variables_of_types(typer, params);
    TypeVec used = variables_of_types(typer, types);
    VEC_EACH (variable, &used) {
        if (type_vec_contains(bound, *variable))
            continue;
        VEC_EACH (type, &types)
            if (type_contains(typer, *type, *variable))
                REJECT(typer, span,
                       "A type variable is unbound in this type declaration.\n"
                       "In the type %s, a variable is not among the parameters.",
                       type_text(typer, *type));
    }
}

static void check_closed(Typer *typer, const TypeDeclaration *type) {
    TypeVec parts = type->manifest ? type_vec_of(typer, type->manifest) : (TypeVec){0};
    VEC_EACH (field, &type->fields)
        VEC_PUSH(typer->arena, &parts, field->type);
    VEC_EACH (constructor, &type->constructors)
        if (!constructor->result)
            constructor_argument_types(typer, constructor, &parts);
    check_variables_bound(typer, type->params, parts, type->span);
}

// Groups

typedef struct {
    SignatureItemVec items; // the rows of private row types, then the written types
    DeclaredTypeVec declared;
    VEC(Path *) rows;  // for each written type: its row, or NULL
    TypeVec stand_ins; // for each written type: the variable that stood for its right side, or NULL
} Group;

static void name_group(Typer *typer, const AstTypeGroup *syntax, Group *group) {
    int scope = typer_new_scope(typer);
    VEC_EACH (written, &syntax->decls) {
        const AstTypeDecl *decl = *written;
        Path *row = NULL;
        if (is_private_row_syntax(decl)) {
            VEC_PUSH(typer->arena, &group->items, row_type_item(typer, decl, scope));
            row = VEC_LAST(&group->items).ident->path;
        }
        VEC_PUSH(typer->arena, &group->rows, row);
        Ident *ident = ident_new(typer, decl->name.name, scope);
        VEC_PUSH(typer->arena, &group->declared,
                 (DeclaredType){.path = ident->path, .params = decl->params});
    }
}

static const Env *add_stand_ins(Typer *typer, const Env *env, const AstTypeGroup *syntax,
                                Group *group) {
    VEC_ALLOC(typer->arena, &group->stand_ins, syntax->decls.count);
    env = env_add_items(typer, env, &group->items);
    for (uint32_t i = 0; syntax->is_recursive && i < syntax->decls.count; i++) {
        const AstTypeDecl *decl = syntax->decls.items[i];
        TypeDeclaration *type = abstract_declaration(typer, decl->params.count, decl->span);
        type->is_private = decl->is_private;
        if (decl->manifest)
            type->manifest = group->stand_ins.items[i] = type_new_var(typer);
        env = env_add_type(typer, env, group->declared.items[i].path->ident, type);
    }
    return env;
}

static void replace_stand_ins(Typer *typer, const Env *env, const Group *group) {
    for (uint32_t i = 0; i < group->stand_ins.count; i++) {
        const DeclaredType *declared = &group->declared.items[i];
        if (!group->stand_ins.items[i])
            continue;
        TypeVec arguments = {0};
        while (arguments.count < declared->params.count)
            VEC_PUSH(typer->arena, &arguments, type_new_var(typer));
        TypePair pair = {group->stand_ins.items[i],
                         type_new_constr(typer, declared->path, arguments)};
        unify_constraint(typer, env, pair, declared->type->span);
    }
}

static void check_group(Typer *typer, const Env *env, const AstTypeGroup *syntax,
                        DeclaredTypeVec declared) {
    check_well_founded(typer, env, declared, false);
    VEC_EACH (member, &declared)
        check_closed(typer, member->type);
    check_regular(typer, env, declared);
    check_parameter_constraints(typer, env, declared);
    infer_variances(typer, env, declared);
    infer_immediacy(typer, env, declared, syntax->decls);
    infer_separability(typer, env, declared);
    VEC_EACH (member, &declared)
        check_reexport(typer, env, member->path, member->type);
}

SignatureItemVec declare_types(Typer *typer, const Env *env, const AstTypeGroup *syntax) {
    TypeVariableScope outer = typer->modules->type_variables;
    Group group = {0};
    name_group(typer, syntax, &group);
    SavedLevel level = typer_enter_level(typer);
    const Env *reading = add_stand_ins(typer, env, syntax, &group);
    for (uint32_t i = 0; i < syntax->decls.count; i++) {
        const AstTypeDecl *decl = syntax->decls.items[i];
        DeclaredType *declared = &group.declared.items[i];
        declared->type =
            read_declaration(typer, reading, decl, declared->path, group.rows.items[i]);
        GroupPlace place = i > 0 ? GROUP_NEXT : syntax->is_recursive ? GROUP_FIRST : GROUP_NONREC;
        VEC_PUSH(typer->arena, &group.items,
                 (SignatureItem){ITEM_TYPE, place, .ident = declared->path->ident,
                                 .span = decl->span, .type = declared->type});
    }
    env = env_declare_items(typer, env, &group.items);
    check_well_founded(typer, env, group.declared, false); // before anything is expanded
    replace_stand_ins(typer, env, &group);
    typer_restore_level(typer, level);
    VEC_EACH (declared, &group.declared)
        generalize_declaration(typer, declared->type);
    check_group(typer, env, syntax, group.declared);
    type_variables_leave(typer, outer);
    return group.items;
}

// with type t = ...

// A variant or a record keeps its definition.
static void inherit_definition(Typer *typer, const Env *env, TypeDeclaration *type,
                               const TypeDeclaration *old) {
    TypeCopier copier = copier_start(typer);
    DeclarationMapper mapper = instance_mapper(&copier);
    old = map_type_declaration(&mapper, old);
    for (uint32_t i = 0; i < type->params.count; i++)
        unify_constraint(typer, env, (TypePair){type->params.items[i], old->params.items[i]},
                         type->span);
    if (old->kind == DECL_ABSTRACT)
        return;
    type->kind = old->kind;
    type->fields = old->fields;
    type->record = old->record;
    type->constructors = old->constructors;
    type->is_unboxed = old->is_unboxed;
    type->is_private |= old->is_private;
}

TypeDeclaration *declare_constrained_type(Typer *typer, const Env *outer, const Env *inner,
                                          const AstTypeDecl *syntax, const TypeDeclaration *old,
                                          Path *row) {
    TypeVariableScope variables = typer->modules->type_variables;
    SavedLevel level = typer_enter_level(typer);
    TypeDeclaration *type = start_declaration(typer, syntax);
    TypePairVec constraints = read_constraints(typer, outer, syntax);
    type->manifest = read_part(typer, outer, syntax->manifest, !row);
    if (type->params.count == old->params.count)
        inherit_definition(typer, inner, type, old);
    unify_constraints(typer, inner, syntax, constraints);
    if (row)
        name_private_row(typer, inner, type, row);
    typer_restore_level(typer, level);
    type_variables_leave(typer, variables);

    generalize_declaration(typer, type);
    check_closed(typer, type);
    DeclaredType declared = {.type = type, .params = syntax->params};
    infer_variances(typer, inner, (DeclaredTypeVec){&declared, 1, 1});
    infer_separability(typer, inner, (DeclaredTypeVec){&declared, 1, 1});
    type->immediacy = declaration_immediacy(typer, inner, type);
    return type;
}
