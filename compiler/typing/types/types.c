#include "compiler/typing/types/types.h"

#include "compiler/typing/types/rows.h"

#include <stdlib.h>

Type *type_repr_slow(Type *type) {
    while (type->kind == TYPE_LINK) {
        Type *next = type->link.target;
        if (next->kind == TYPE_LINK && !next->link.tentative)
            next = type->link.target = next->link.target;
        type = next;
    }
    return type;
}

Type *type_new(Typer *typer, TypeKind kind, int level) {
    Type *type = ARENA_NEW(typer->arena, Type);
    type->kind = kind;
    type->level = level;
    type->id = ++typer->last_type_id;
    return type;
}

Type *type_new_var(Typer *typer) {
    return type_new(typer, TYPE_VAR, typer->level);
}

Type *type_new_named_var(Typer *typer, Name name, int level) {
    Type *type = type_new(typer, TYPE_VAR, level);
    type->name = name;
    return type;
}

Type *type_new_arrow(Typer *typer, ArgLabel label, Type *parameter, Type *result) {
    Type *type = type_new(typer, TYPE_ARROW, typer->level);
    type->arrow.label = label;
    type->arrow.parameter = parameter;
    type->arrow.result = result;
    return type;
}

Type *type_new_tuple(Typer *typer, TypeVec components) {
    Type *type = type_new(typer, TYPE_TUPLE, typer->level);
    type->tuple = components;
    return type;
}

Type *type_new_constr(Typer *typer, Path *path, TypeVec arguments) {
    Type *type = type_new(typer, TYPE_CONSTR, typer->level);
    type->constr.path = path;
    type->constr.arguments = arguments;
    return type;
}

Type *type_new_constr0(Typer *typer, Path *path) {
    return type_new_constr(typer, path, (TypeVec){0});
}

Type *type_new_constr1(Typer *typer, Path *path, Type *argument) {
    return type_new_constr(typer, path, type_vec_of(typer, argument));
}

Type *type_new_object(Typer *typer, Type *fields) {
    Type *type = type_new(typer, TYPE_OBJECT, typer->level);
    type->object.fields = fields;
    return type;
}

Type *type_new_field(Typer *typer, Name name, Type *type, Type *rest) {
    Type *field = type_new(typer, TYPE_FIELD, typer->level);
    field->field.name = name;
    field->field.type = type;
    field->field.rest = rest;
    return field;
}

Type *type_new_nil(Typer *typer) {
    return type_new(typer, TYPE_NIL, typer->level);
}

Type *type_new_variant(Typer *typer, Row row) {
    Type *type = type_new(typer, TYPE_VARIANT, typer->level);
    type->row = arena_copy(typer->arena, &row, sizeof row);
    return type;
}

Type *type_new_poly(Typer *typer, Type *body, TypeVec variables) {
    Type *type = type_new(typer, TYPE_POLY, typer->level);
    type->poly.body = body;
    type->poly.variables = variables;
    return type;
}

static int compare_constraints(const void *left, const void *right) {
    return name_compare(((const PackageConstraint *)left)->name,
                        ((const PackageConstraint *)right)->name);
}

Type *type_new_package(Typer *typer, Path *path, PackageConstraintVec constraints) {
    if (constraints.count > 1)
        qsort(constraints.items, constraints.count, sizeof *constraints.items, compare_constraints);
    Type *type = type_new(typer, TYPE_PACKAGE, typer->level);
    type->package.path = path;
    type->package.constraints = constraints;
    return type;
}

TypeVec type_vec_of(Typer *typer, Type *type) {
    TypeVec types;
    VEC_ALLOC(typer->arena, &types, 1);
    types.items[0] = type;
    return types;
}

bool type_vec_contains(TypeVec types, Type *type) {
    type = type_repr(type);
    VEC_EACH (item, &types)
        if (type_repr(*item) == type)
            return true;
    return false;
}

bool type_is_constr(Type *type, Path *path) {
    type = type_repr(type);
    return type->kind == TYPE_CONSTR && type->constr.path == path;
}

static void visit_all(TypeVec types, TypeVisitor *visit, void *context) {
    for (uint32_t i = 0; i < types.count; i++)
        visit(context, types.items[i]);
}

void type_each_child(Type *type, TypeVisitor *visit, void *context) {
    // A visitor may turn the node into a link, so it is read from a copy.
    const Type node = *(type = type_repr(type));
    switch (node.kind) {
    case TYPE_VAR:
    case TYPE_NIL:
    case TYPE_UNIVAR:
        return;
    case TYPE_ARROW:
        visit(context, node.arrow.parameter);
        visit(context, node.arrow.result);
        return;
    case TYPE_TUPLE:
        visit_all(node.tuple, visit, context);
        return;
    case TYPE_CONSTR:
        visit_all(node.constr.arguments, visit, context);
        return;
    case TYPE_OBJECT:
        visit(context, node.object.fields);
        if (node.object.alias)
            visit_all(node.object.alias->arguments, visit, context);
        return;
    case TYPE_FIELD:
        visit(context, node.field.type);
        visit(context, node.field.rest);
        return;
    case TYPE_VARIANT: {
        Type *more = row_variable(type);
        row_each_argument(type, visit, context);
        visit(context, more);
        return;
    }
    case TYPE_POLY:
        visit(context, node.poly.body);
        visit_all(node.poly.variables, visit, context);
        return;
    case TYPE_PACKAGE:
        VEC_EACH (constraint, &node.package.constraints)
            visit(context, constraint->type);
        return;
    case TYPE_LINK:
        break;
    }
    UNREACHABLE();
}

typedef struct {
    Type *wanted;
    uint32_t stamp;
    bool found;
} Search;

static void search_node(void *context, Type *type) {
    Search *search = context;
    type = type_repr(type);
    if (type == search->wanted)
        search->found = true;
    else if (!search->found && type_mark(type, search->stamp))
        type_each_child(type, search_node, search);
}

bool type_contains(Typer *typer, Type *whole, Type *part) {
    Search search = {type_repr(part), type_new_stamp(typer), false};
    search_node(&search, whole);
    return search.found;
}
