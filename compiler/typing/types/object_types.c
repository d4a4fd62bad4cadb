#include "compiler/typing/types/object_types.h"

#include "compiler/typing/types/trail.h"

#include <stdlib.h>

static int compare_methods(const void *left, const void *right) {
    return name_compare(((const Method *)left)->name, ((const Method *)right)->name);
}

static Type *first_field(Type *type) {
    type = type_repr(type);
    return type->kind == TYPE_OBJECT ? type_repr(type->object.fields) : type;
}

ObjectFields object_fields(Typer *typer, Type *type) {
    ObjectFields fields = {0};
    for (type = first_field(type); type->kind == TYPE_FIELD; type = type_repr(type->field.rest))
        VEC_PUSH(typer->arena, &fields.methods, (Method){type->field.name, type->field.type});
    if (fields.methods.count > 1)
        qsort(fields.methods.items, fields.methods.count, sizeof(Method), compare_methods);
    fields.rest = type;
    return fields;
}

Type *object_row_variable(Type *type) {
    type = first_field(type);
    while (type->kind == TYPE_FIELD)
        type = type_repr(type->field.rest);
    return type;
}

// Of the part of a long chain that no snapshot can undo.
typedef struct {
    Map fields; // by name
    Type *rest; // what follows them
} MethodIndex;

static Type *follow_firm_links(Type *type) {
    while (type->kind == TYPE_LINK && !type->link.tentative)
        type = type->link.target;
    return type;
}

Type *object_skip_to_method(Typer *typer, Type *fields, Name name) {
    enum { MOST_SEARCHED = 32 };
    for (int count = 0; count < MOST_SEARCHED; count++) {
        fields = type_repr(fields);
        if (fields->kind != TYPE_FIELD || fields->field.name == name)
            return fields;
        fields = fields->field.rest;
    }
    MethodIndex *index = map_get(&typer->method_indexes, fields);
    if (!index) {
        index = arena_copy(typer->arena, &(MethodIndex){.rest = fields}, sizeof *index);
        map_put(typer->arena, &typer->method_indexes, fields, index);
    }
    Type *found = map_get(&index->fields, name);
    while (!found && (index->rest = follow_firm_links(index->rest))->kind == TYPE_FIELD) {
        Type *field = index->rest;
        map_put(typer->arena, &index->fields, field->field.name, field);
        index->rest = field->field.rest;
        found = field->field.name == name ? field : NULL;
    }
    return found ? found : index->rest;
}

Type *object_build_fields(Typer *typer, MethodVec methods, Type *rest, int level) {
    for (uint32_t i = methods.count; i-- > 0;) {
        const Method *method = &methods.items[i];
        rest = type_new_field(typer, method->name, method->type, rest);
        rest->level = level;
    }
    return rest;
}

bool object_is_open(Type *type) {
    return object_row_variable(type)->kind != TYPE_NIL;
}

void object_set_alias(Typer *typer, Type *object, const TypeAlias *alias) {
    object = type_repr(object);
    TRAIL_SAVE(typer, object);
    object->object.alias = alias;
}

MethodPairs object_pair_methods(Typer *typer, MethodVec left, MethodVec right) {
    MethodPairs pairs = {0};
    uint32_t i = 0, j = 0;
    while (i < left.count || j < right.count) {
        int order = i == left.count    ? 1
                    : j == right.count ? -1
                                       : compare_methods(&left.items[i], &right.items[j]);
        if (order <= 0) {
            MethodVec *into = order == 0 ? &pairs.left : &pairs.only_left;
            VEC_PUSH(typer->arena, into, left.items[i++]);
        }
        if (order >= 0) {
            MethodVec *into = order == 0 ? &pairs.right : &pairs.only_right;
            VEC_PUSH(typer->arena, into, right.items[j++]);
        }
    }
    return pairs;
}
