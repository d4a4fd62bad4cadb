#include "compiler/typing/types/declaration_map.h"

#include "compiler/typing/types/object_types.h"
#include "compiler/typing/types/rows.h"

// Makes `*vec` the only holder of its items, so that they can be changed.
#define UNSHARE(mapper, vec)                                                                       \
    ((vec)->capacity = (vec)->count,                                                               \
     (vec)->items = (vec)->count ? arena_copy((mapper)->typer->arena, (vec)->items,                \
                                              (vec)->count * sizeof *(vec)->items)                 \
                                 : NULL)

static Type *map_type(const DeclarationMapper *mapper, Type *type) {
    return type ? mapper->type(mapper->context, type) : NULL;
}

static Path *map_path(const DeclarationMapper *mapper, Path *path) {
    return mapper->path ? mapper->path(mapper->context, path) : path;
}

TypeVec map_types(const DeclarationMapper *mapper, TypeVec types) {
    UNSHARE(mapper, &types);
    VEC_EACH (type, &types)
        *type = map_type(mapper, *type);
    return types;
}

static FieldDeclarationVec map_fields(const DeclarationMapper *mapper, FieldDeclarationVec fields) {
    UNSHARE(mapper, &fields);
    VEC_EACH (field, &fields)
        field->type = map_type(mapper, field->type);
    return fields;
}

ConstructorDeclaration map_constructor(const DeclarationMapper *mapper,
                                       const ConstructorDeclaration *constructor) {
    ConstructorDeclaration copy = *constructor;
    copy.arguments = map_types(mapper, copy.arguments);
    copy.fields = map_fields(mapper, copy.fields);
    copy.result = map_type(mapper, copy.result);
    return copy;
}

void map_definition(const DeclarationMapper *mapper, TypeDeclaration *type) {
    type->fields = map_fields(mapper, type->fields);
    UNSHARE(mapper, &type->constructors);
    VEC_EACH (constructor, &type->constructors)
        *constructor = map_constructor(mapper, constructor);
}

TypeDeclaration *map_type_declaration(const DeclarationMapper *mapper,
                                      const TypeDeclaration *type) {
    TypeDeclaration *copy = declaration_copy(mapper->typer, type);
    copy->params = map_types(mapper, type->params);
    copy->manifest = map_type(mapper, type->manifest);
    map_definition(mapper, copy);
    return copy;
}

static ClassMemberVec map_members(const DeclarationMapper *mapper, ClassMemberVec members) {
    UNSHARE(mapper, &members);
    VEC_EACH (member, &members)
        member->type = map_type(mapper, member->type);
    return members;
}

ClassType map_class_type(const DeclarationMapper *mapper, const ClassType *type) {
    ClassType copy = *type;
    UNSHARE(mapper, &copy.parameters);
    VEC_EACH (parameter, &copy.parameters)
        parameter->type = map_type(mapper, parameter->type);
    copy.self = map_type(mapper, copy.self);
    copy.variables = map_members(mapper, copy.variables);
    copy.methods = map_members(mapper, copy.methods);
    return copy;
}

SignatureItem map_core_item(const DeclarationMapper *mapper, SignatureItem item) {
    Arena *arena = mapper->typer->arena;
    switch (item.kind) {
    case ITEM_VALUE: {
        ValueDescription *value = arena_copy(arena, item.value, sizeof *value);
        value->type = map_type(mapper, value->type);
        item.value = value;
        return item;
    }
    case ITEM_TYPE:
        item.type = map_type_declaration(mapper, item.type);
        return item;
    case ITEM_EXTENSION: {
        ExtensionDeclaration *extension = arena_copy(arena, item.extension, sizeof *extension);
        extension->type_path = map_path(mapper, extension->type_path);
        extension->type_params = map_types(mapper, extension->type_params);
        extension->constructor = map_constructor(mapper, &extension->constructor);
        item.extension = extension;
        return item;
    }
    case ITEM_CLASS:
    case ITEM_CLASS_TYPE: {
        ClassDeclaration *class = arena_copy(arena, item.class, sizeof *class);
        class->params = map_types(mapper, class->params);
        class->type = map_class_type(mapper, &class->type);
        class->object_path = map_path(mapper, class->object_path);
        class->constructor = map_type(mapper, class->constructor);
        item.class = class;
        return item;
    }
    case ITEM_MODULE:
    case ITEM_MODULE_TYPE:
        break;
    }
    UNREACHABLE();
}

static Type *instantiate(void *copier, Type *type) {
    return copier_instance(copier, type);
}

DeclarationMapper instance_mapper(TypeCopier *copier) {
    return (DeclarationMapper){.typer = copier->typer, .context = copier, .type = instantiate};
}

static void add_type(Typer *typer, Type *type, TypeVec *types) {
    if (type)
        VEC_PUSH(typer->arena, types, type);
}

static void add_types(Typer *typer, TypeVec more, TypeVec *types) {
    VEC_EACH (type, &more)
        add_type(typer, *type, types);
}

void constructor_argument_types(Typer *typer, const ConstructorDeclaration *constructor,
                                TypeVec *types) {
    add_types(typer, constructor->arguments, types);
    VEC_EACH (field, &constructor->fields)
        add_type(typer, field->type, types);
}

void declaration_types(Typer *typer, const TypeDeclaration *type, TypeVec *types) {
    add_types(typer, type->params, types);
    add_type(typer, type->manifest, types);
    VEC_EACH (field, &type->fields)
        add_type(typer, field->type, types);
    VEC_EACH (constructor, &type->constructors) {
        constructor_argument_types(typer, constructor, types);
        add_type(typer, constructor->result, types);
    }
}

void class_type_types(Typer *typer, const ClassType *type, TypeVec *types) {
    VEC_EACH (parameter, &type->parameters)
        add_type(typer, parameter->type, types);
    add_type(typer, type->self, types);
    VEC_EACH (variable, &type->variables)
        add_type(typer, variable->type, types);
    VEC_EACH (method, &type->methods)
        add_type(typer, method->type, types);
}

void core_item_types(Typer *typer, const SignatureItem *item, TypeVec *types) {
    switch (item->kind) {
    case ITEM_VALUE:
        add_type(typer, item->value->type, types);
        return;
    case ITEM_TYPE:
        declaration_types(typer, item->type, types);
        return;
    case ITEM_EXTENSION:
        add_types(typer, item->extension->type_params, types);
        constructor_argument_types(typer, &item->extension->constructor, types);
        add_type(typer, item->extension->constructor.result, types);
        return;
    case ITEM_CLASS:
    case ITEM_CLASS_TYPE:
        add_types(typer, item->class->params, types);
        class_type_types(typer, &item->class->type, types);
        add_type(typer, item->class->constructor, types);
        return;
    case ITEM_MODULE:
    case ITEM_MODULE_TYPE:
        return;
    }
}

typedef struct {
    Typer *typer;
    Map seen;
    TypeVec variables;
} VariableSearch;

static void search_variables(void *context, Type *type) {
    VariableSearch *search = context;
    type = type_repr(type);
    if (map_get(&search->seen, type))
        return;
    map_put(search->typer->arena, &search->seen, type, type);
    if (type->kind == TYPE_VAR) {
        VEC_PUSH(search->typer->arena, &search->variables, type);
    } else if (type->kind == TYPE_VARIANT) {
        Row row = row_of(search->typer, type);
        row_each_argument(type, search_variables, search);
        if (!row_is_static(&row))
            search_variables(search, row.more);
    } else {
        type_each_child(type, search_variables, search);
    }
}

TypeVec variables_of_types(Typer *typer, TypeVec types) {
    VariableSearch search = {.typer = typer};
    VEC_EACH (type, &types)
        search_variables(&search, *type);
    return search.variables;
}

bool params_are_constrained(TypeVec params) {
    for (uint32_t i = 0; i < params.count; i++) {
        Type *param = type_repr(params.items[i]);
        if (param->kind != TYPE_VAR || param->level != LEVEL_GENERIC ||
            type_vec_contains((TypeVec){params.items, i, i}, param))
            return true;
    }
    return false;
}

Type *generic_var(Typer *typer) {
    return type_new(typer, TYPE_VAR, LEVEL_GENERIC);
}

Type *generic_constr(Typer *typer, Path *path, TypeVec arguments) {
    Type *type = type_new_constr(typer, path, arguments);
    type->level = LEVEL_GENERIC;
    return type;
}

TypeVec types_append(Typer *typer, TypeVec first, TypeVec second) {
    TypeVec all = {0};
    add_types(typer, first, &all);
    add_types(typer, second, &all);
    return all;
}

TypeDeclaration *abstract_declaration(Typer *typer, uint32_t arity, Span span) {
    TypeDeclaration *type = ARENA_NEW(typer->arena, TypeDeclaration);
    type->span = span;
    type->variance = ARENA_ARRAY(typer->arena, Variance, arity);
    for (uint32_t i = 0; i < arity; i++) {
        VEC_PUSH(typer->arena, &type->params, generic_var(typer));
        type->variance[i] = VARIANCE_UNKNOWN;
    }
    return type;
}

TypeDeclaration *declaration_copy(Typer *typer, const TypeDeclaration *type) {
    return arena_copy(typer->arena, type, sizeof *type);
}

bool type_has_named_row(Type *type) {
    type = type_repr(type);
    if (type->kind == TYPE_VARIANT)
        return row_variable(type)->kind == TYPE_CONSTR;
    return type->kind == TYPE_OBJECT && object_row_variable(type)->kind == TYPE_CONSTR;
}
