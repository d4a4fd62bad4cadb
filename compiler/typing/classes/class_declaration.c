// Groups of classes or class types, which may mention each other.
//
// While a group is read, each member has stand-ins whose variables are not generic: for the type
// `c` of its objects, for `#c`, and for `new c`. So the recursion is monomorphic. When a member
// has been read, they are unified with copies of its self type.
#include "compiler/typing/checks/rec_check.h"
#include "compiler/typing/checks/variance.h"
#include "compiler/typing/classes/class_expr.h"
#include "compiler/typing/classes/class_members.h"
#include "compiler/typing/classes/classes.h"
#include "compiler/typing/declare/declarations.h"
#include "compiler/typing/declare/type_syntax.h"
#include "compiler/typing/env/module_state.h"
#include "compiler/typing/env/predef.h"
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/relate/subtype.h"
#include "compiler/typing/types/object_types.h"
#include "compiler/typing/types/rows.h"
#include "compiler/typing/types/trail.h"

typedef struct {
    const AstClassDecl *syntax;
    Ident *class_ident, *class_type_ident, *object_ident;
    TypeDeclaration *object;  // `c`: its stand-in becomes the real one
    ClassDeclaration pending; // `#c` and `new c`
    ClassDeclaration *class;
    TypedClassExpr *expr;
    SelfCoercions coercions;
} Member;

typedef struct {
    Typer *typer;
    const Env *env;
    ItemKind kind;
    VEC(Member) members;
} Group;

static TypeVec fresh_variables(Typer *typer, uint32_t count) {
    TypeVec variables = {0};
    while (variables.count < count)
        VEC_PUSH(typer->arena, &variables, type_new_var(typer));
    return variables;
}

static Type *guess_arrow(Typer *typer, ArgLabel label, Type *result) {
    Type *parameter = type_new_var(typer);
    if (label.kind == LABEL_OPTIONAL)
        parameter = type_new_constr1(typer, predef_path(typer, PREDEF_OPTION), parameter);
    return type_new_arrow(typer, label, parameter, result);
}

// The labels of `new c`, as far as the syntax shows them.
static Type *guess_constructor(Typer *typer, const AstClassExpr *syntax) {
    if (syntax && syntax->kind == AST_CLASS_FUN)
        return guess_arrow(typer, syntax->fun.param.label,
                           guess_constructor(typer, syntax->fun.body));
    if (syntax && syntax->kind == AST_CLASS_LET)
        return guess_constructor(typer, syntax->let.body);
    if (syntax && syntax->kind == AST_CLASS_CONSTRAINT)
        return guess_constructor(typer, syntax->constraint.expr);
    return type_new_var(typer);
}

static void add_items(const Group *group, const Member *member, const ClassDeclaration *class,
                      SignatureItemVec *items) {
    Arena *arena = group->typer->arena;
    SignatureItem item = {ITEM_CLASS, member == group->members.items ? GROUP_FIRST : GROUP_NEXT,
                          .ident = member->class_ident, .span = member->syntax->span,
                          .class = class};
    if (group->kind == ITEM_CLASS) {
        VEC_PUSH(arena, items, item);
        ClassDeclaration *type = arena_copy(arena, class, sizeof *class);
        type->type.parameters.count = 0;
        type->constructor = NULL;
        item.class = type;
    }
    item.kind = ITEM_CLASS_TYPE;
    item.ident = member->class_type_ident;
    VEC_PUSH(arena, items, item);
    item.kind = ITEM_TYPE;
    item.ident = member->object_ident;
    item.type = member->object;
    VEC_PUSH(arena, items, item);
}

static void publish(Group *group, const Member *member, const ClassDeclaration *class) {
    SignatureItemVec items = {0};
    add_items(group, member, class, &items);
    group->env = env_add_items(group->typer, group->env, &items);
}

static void start_member(Typer *typer, Member *member, const AstClassDecl *syntax, int scope) {
    Name name = syntax->name.name;
    uint32_t arity = syntax->params.count;
    member->syntax = syntax;
    member->class_ident = ident_new(typer, name, scope);
    member->class_type_ident = ident_new(typer, name, scope);
    member->object_ident = ident_new(typer, name, scope);
    member->object = abstract_declaration(typer, arity, syntax->span);
    member->object->params = fresh_variables(typer, arity);
    member->object->manifest = class_type_empty(typer).self;
    member->pending = (ClassDeclaration){
        .params = fresh_variables(typer, arity),
        .variance = member->object->variance,
        .type = class_type_empty(typer),
        .object_path = member->object_ident->path,
        .constructor = syntax->is_virtual ? NULL : guess_constructor(typer, syntax->expr),
        .is_virtual = syntax->is_virtual,
        .is_pending = true,
        .span = syntax->span};
}

static void start_group(Group *group, AstClassDecls syntax, int scope) {
    VEC_ALLOC(group->typer->arena, &group->members, syntax.count);
    for (uint32_t i = 0; i < syntax.count; i++) {
        Member *member = &group->members.items[i];
        start_member(group->typer, member, &syntax.items[i], scope);
        publish(group, member, &member->pending);
    }
}

// Tying the stand-ins

static void tie(const Group *group, const Member *member, Type *real, Type *used,
                const char *what) {
    Typer *typer = group->typer;
    TypeMismatch mismatch = {0};
    if (type_unify(typer, group->env, real, used, &mismatch))
        return;
    const char *intro =
        arena_printf(typer->arena, "%s%s has type", what, member->syntax->name.name->text);
    REJECT(typer, member->syntax->span, "%s",
           type_mismatch_text(typer, group->env, &mismatch, intro, "but is used with type"));
}

// A copy of the class's type with a self of its own, and these type parameters.
static ClassType copy_for(const Group *group, const Member *member, TypeVec params) {
    TypeCopier copier = copier_start(group->typer);
    DeclarationMapper mapper = instance_mapper(&copier);
    TypeVec own = map_types(&mapper, member->class->params);
    ClassType copy = map_class_type(&mapper, &member->class->type);
    for (uint32_t i = 0; i < params.count; i++)
        tie(group, member, own.items[i], params.items[i], "A parameter of ");
    return copy;
}

static void tie_stand_ins(const Group *group, Member *member) {
    Typer *typer = group->typer;
    ClassType closed = copy_for(group, member, member->object->params);
    tie(group, member, class_self_row(typer, group->env, &closed), type_new_nil(typer), "");
    tie(group, member, closed.self, member->object->manifest, "The abbreviation ");
    ClassType open = copy_for(group, member, member->pending.params);
    tie(group, member, open.self, member->pending.type.self, "The abbreviation #");
    if (!member->pending.constructor)
        return;
    Type *constructor = type_new_constr(typer, member->object_ident->path, member->object->params);
    for (uint32_t i = closed.parameters.count; i-- > 0;)
        constructor = type_new_arrow(typer, closed.parameters.items[i].label,
                                     closed.parameters.items[i].type, constructor);
    tie(group, member, constructor, member->pending.constructor, "The expression new ");
}

// Makes generic what leads to the row of self, so that heirs and stand-ins get their own.
static void generalize_self(const Group *group, const Member *member) {
    Typer *typer = group->typer;
    const ClassDeclaration *class = member->class;
    class_require_open_self(typer, class_self_row(typer, group->env, &class->type),
                            typer->level + 1, class->span);
    TypeVec roots = types_append(typer, class->params, (TypeVec){0});
    class_type_types(typer, &class->type, &roots);
    type_generalize_around(typer, class_self_row(typer, group->env, &class->type), roots);
}

static void read_member(Group *group, Member *member) {
    Typer *typer = group->typer;
    const AstClassDecl *syntax = member->syntax;
    WarningSet warnings = typer->diagnostics->warnings;
    ast_apply_warning_attributes(typer->diagnostics, &syntax->attributes);
    ClassDeclaration *class = member->class =
        arena_copy(typer->arena, &member->pending, sizeof *class);
    class->is_pending = false;
    class->stand_in = &member->pending;

    type_variables_reset(typer);
    SavedLevel level = typer_enter_class_level(typer);
    class->params = declare_type_params(typer, syntax->params);
    if (syntax->expr) {
        member->coercions = (SelfCoercions){class->object_path, .outer = typer->modules->coercions};
        typer->modules->coercions = &member->coercions;
        member->expr = infer_class_expr(typer, group->env, syntax->expr);
        typer->modules->coercions = member->coercions.outer;
        class->type = member->expr->type;
    } else {
        class->type = class_type_from_syntax(typer, group->env, syntax->type);
    }
    class_complete(typer, group->env, &class->type, syntax->span);
    if (!syntax->is_virtual)
        class_require_concrete(typer, &class->type,
                               group->kind == ITEM_CLASS ? "class" : "class type", syntax->span);
    typer_restore_level(typer, level);
    typer->diagnostics->warnings = warnings;

    generalize_self(group, member);
    tie_stand_ins(group, member);
    if (group->kind != ITEM_CLASS)
        class->constructor = NULL;
    publish(group, member, class);
}

// Final checks

typedef struct {
    Typer *typer;
    uint32_t stamp;
} Generalization;

// Unlike type_generalize, it goes on below the nodes that generalize_self has made generic.
static void generalize_fully(void *context, Type *type) {
    Generalization *run = context;
    type = type_repr(type);
    if (type->level <= run->typer->level || !type_mark(type, run->stamp))
        return;
    type_set_level(run->typer, type, LEVEL_GENERIC);
    type_each_child(type, generalize_fully, run);
}

static void generalize_member(const Group *group, const Member *member) {
    Typer *typer = group->typer;
    SignatureItem item = {ITEM_CLASS, .class = member->class};
    TypeVec parts = {0};
    core_item_types(typer, &item, &parts);
    declaration_types(typer, member->object, &parts);
    Generalization run = {typer, type_new_stamp(typer)};
    VEC_EACH (part, &parts)
        generalize_fully(&run, *part);
}

typedef struct {
    const Group *group;
    Span span;
    Map seen;
} Collapse;

// A tag of `int & float` in a class's parameter could never be given, so its types must unify.
static void collapse_conjunctions(void *context, Type *type) {
    Collapse *collapse = context;
    Typer *typer = collapse->group->typer;
    type = type_repr(type);
    if (map_get(&collapse->seen, type))
        return;
    map_put(typer->arena, &collapse->seen, type, type);
    Row row = type->kind == TYPE_VARIANT ? row_of(typer, type) : (Row){0};
    VEC_EACH (tag, &row.tags) {
        TypeVec types = tag->field->types;
        for (uint32_t i = 1; i < types.count; i++)
            if (!type_unify(typer, collapse->group->env, types.items[0], types.items[i], NULL))
                REJECT(typer, collapse->span,
                       "The constraints of this class give the tag `%s two types, %s and %s",
                       tag->name->text, type_text(typer, types.items[0]),
                       type_text(typer, types.items[i]));
    }
    type_each_child(type, collapse_conjunctions, collapse);
}

static void check_closed(const Group *group, const Member *member) {
    Typer *typer = group->typer;
    const ClassDeclaration *class = member->class;
    TypeVec bound = variables_of_types(typer, class->params);
    VEC_PUSH(typer->arena, &bound, class_self_row(typer, group->env, &class->type));
    VEC_EACH (method, &class->type.methods) {
        if (method->is_private)
            continue;
        TypeVec used = variables_of_types(typer, type_vec_of(typer, method->type));
        VEC_EACH (variable, &used) {
            if (type_vec_contains(bound, *variable))
                continue;
            TypePrinter *printer = type_printer_new(typer);
            const char *type = type_printer_text(printer, method->type);
            REJECT(typer, class->span,
                   "Some type variables are unbound in the type of the class %s.\n"
                   "The method %s has type %s where %s is unbound",
                   member->syntax->name.name->text, method->name->text, type,
                   type_printer_text(printer, *variable));
        }
    }
}

// `(self :> c)` inside c was accepted on trust.
static void check_self_coercions(const Group *group, const Member *member) {
    Typer *typer = group->typer;
    if (span_is_none(member->coercions.first))
        return;
    TypeCopier copier = copier_start(typer);
    TypeVec params = copier_instances(&copier, member->class->params);
    Type *self = copier_instance(&copier, member->class->type.self);
    Type *object = type_new_constr(typer, member->object_ident->path, params);
    TypeMismatch mismatch = {0};
    if (!subtype_enforce(subtype_compare(typer, group->env, self, object), &mismatch) ||
        !object_is_open(type_expand_head(typer, group->env, self)))
        REJECT(typer, member->coercions.first,
               "The type of self cannot be coerced to the type of the current class:\n%s.\n"
               "Some occurrences are contravariant.",
               type_text(typer, object));
}

static SignatureItemVec finish_group(const Group *group) {
    Typer *typer = group->typer;
    DeclaredTypeVec objects = {0};
    VEC_EACH (member, &group->members) {
        member->class->stand_in = NULL;
        Collapse collapse = {group, member->class->span};
        VEC_EACH (param, &member->class->params)
            collapse_conjunctions(&collapse, *param);
        generalize_member(group, member);
        VEC_PUSH(
            typer->arena, &objects,
            (DeclaredType){member->object_ident->path, member->object, member->syntax->params});
    }
    SignatureItemVec items = {0};
    VEC_EACH (member, &group->members) {
        check_closed(group, member);
        add_items(group, member, member->class, &items);
    }
    infer_variances(typer, group->env, objects);
    VEC_EACH (member, &group->members)
        check_self_coercions(group, member);
    return items;
}

static SignatureItemVec read_group(Group *group, AstClassDecls syntax) {
    Typer *typer = group->typer;
    TypeVariableScope variables = typer->modules->type_variables;
    int scope = typer_new_scope(typer);
    SavedLevel level = typer_enter_class_level(typer);
    start_group(group, syntax, scope);
    VEC_EACH (member, &group->members)
        read_member(group, member);
    typer_restore_level(typer, level);
    type_variables_leave(typer, variables);
    return finish_group(group);
}

SignatureItemVec declare_classes(Typer *typer, const Env *env, AstClassDecls syntax,
                                 ItemKind kind) {
    return read_group(&(Group){typer, env, .kind = kind}, syntax);
}

SignatureItemVec define_classes(Typer *typer, const Env *env, AstClassDecls syntax,
                                TypedItem *item) {
    Group group = {typer, env, .kind = ITEM_CLASS};
    SignatureItemVec items = read_group(&group, syntax);
    VEC_EACH (member, &group.members) {
        TypedClass class = {member->class_ident, member->class, member->expr, member->syntax->span};
        VEC_PUSH(typer->arena, &item->classes, arena_copy(typer->arena, &class, sizeof class));
    }
    rec_check_classes(typer, item);
    return items;
}

SignatureItemVec sketch_classes(Typer *typer, const Env *env, AstClassDecls syntax) {
    Group group = {typer, env, .kind = ITEM_CLASS_TYPE};
    int scope = typer_new_scope(typer);
    SavedLevel level = typer_enter_level(typer);
    start_group(&group, syntax, scope);
    typer_restore_level(typer, level);
    SignatureItemVec items = {0};
    VEC_EACH (member, &group.members) {
        member->class = &member->pending;
        member->class->is_pending = false;
        member->object->manifest = NULL;
        generalize_member(&group, member);
        add_items(&group, member, member->class, &items);
    }
    return items;
}
