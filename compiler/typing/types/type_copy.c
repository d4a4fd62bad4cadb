#include "compiler/typing/types/type_copy.h"

#include "compiler/typing/env/univars.h"
#include "compiler/typing/types/rows.h"

// ---- One node

static TypeVec map_all(Typer *typer, TypeVec types, TypeMapper *map, void *context) {
    TypeVec mapped = {0};
    if (types.count > 0)
        VEC_ALLOC(typer->arena, &mapped, types.count);
    for (uint32_t i = 0; i < types.count; i++)
        mapped.items[i] = map(context, types.items[i]);
    return mapped;
}

static const TypeAlias *map_alias(Typer *typer, const TypeAlias *alias, TypeMapper *map,
                                  void *context) {
    if (!alias)
        return NULL;
    TypeAlias mapped = {alias->path, map_all(typer, alias->arguments, map, context)};
    return arena_copy(typer->arena, &mapped, sizeof mapped);
}

static PackageConstraintVec map_constraints(Typer *typer, PackageConstraintVec constraints,
                                            TypeMapper *map, void *context) {
    PackageConstraintVec mapped;
    VEC_ALLOC(typer->arena, &mapped, constraints.count);
    for (uint32_t i = 0; i < constraints.count; i++)
        mapped.items[i] =
            (PackageConstraint){constraints.items[i].name, map(context, constraints.items[i].type)};
    return mapped;
}

void type_map_node(Typer *typer, Type *target, Type *source, TypeMapper *map, void *context) {
    source = type_repr(source);
    target->kind = source->kind;
    switch (source->kind) {
    case TYPE_VAR:
    case TYPE_UNIVAR:
        target->name = source->name;
        return;
    case TYPE_NIL:
        return;
    case TYPE_ARROW:
        target->arrow = source->arrow;
        target->arrow.parameter = map(context, source->arrow.parameter);
        target->arrow.result = map(context, source->arrow.result);
        return;
    case TYPE_TUPLE:
        target->tuple = map_all(typer, source->tuple, map, context);
        return;
    case TYPE_CONSTR:
        target->constr.path = source->constr.path;
        target->constr.arguments = map_all(typer, source->constr.arguments, map, context);
        return;
    case TYPE_OBJECT:
        target->object.fields = map(context, source->object.fields);
        target->object.alias = map_alias(typer, source->object.alias, map, context);
        return;
    case TYPE_FIELD:
        target->field = source->field;
        target->field.type = map(context, source->field.type);
        target->field.rest = map(context, source->field.rest);
        return;
    case TYPE_POLY:
        target->poly.variables = map_all(typer, source->poly.variables, map, context);
        target->poly.body = map(context, source->poly.body);
        return;
    case TYPE_PACKAGE:
        target->package.path = source->package.path;
        target->package.constraints =
            map_constraints(typer, source->package.constraints, map, context);
        return;
    case TYPE_VARIANT:
    case TYPE_LINK:
        break;
    }
    UNREACHABLE();
}

Row *type_map_row(Typer *typer, const Row *row, Type *more, bool keep_links, TypeMapper *map,
                  void *context) {
    Row *mapped = arena_copy(typer->arena, row, sizeof *row);
    mapped->more = more;
    bool all_constant = true;
    VEC_EACH (tag, &row->tags)
        all_constant &= tag->field->kind != TAG_EITHER && tag->field->types.count == 0;
    if (!all_constant)
        VEC_ALLOC(typer->arena, &mapped->tags, row->tags.count);
    for (uint32_t i = 0; !all_constant && i < row->tags.count; i++) {
        TagField *field = row->tags.items[i].field;
        if (field->kind == TAG_EITHER || field->types.count > 0) {
            field = arena_copy(typer->arena, field, sizeof *field);
            field->types = map_all(typer, field->types, map, context);
            if (field->kind == TAG_EITHER && !keep_links)
                field->link = ARENA_NEW(typer->arena, TagLink);
        }
        mapped->tags.items[i] = (RowTag){row->tags.items[i].name, field};
    }
    mapped->alias = map_alias(typer, row->alias, map, context);
    return mapped;
}

// ---- Instances

TypeCopier copier_start(Typer *typer) {
    return (TypeCopier){.typer = typer, .stamp = type_new_stamp(typer), .level = typer->level};
}

// A node that stands for `original` from now on, and is filled in later.
static Type *start_copy(TypeCopier *copier, Type *original) {
    Type *copy = type_new(copier->typer, TYPE_VAR, copier->level);
    copy->scope = original->scope;
    copier_bind(copier, original, copy);
    return copy;
}

// Variants that end in the same row variable are one type, and must stay one. Returns the copy
// made already, or NULL after starting a new one.
static Type *find_variant_copy(TypeCopier *copier, Type *variant, Type *more) {
    Type *known = more->kind == TYPE_NIL ? NULL : map_get(&copier->variants, more);
    if (known) {
        copier_bind(copier, variant, known);
        return known;
    }
    Type *copy = start_copy(copier, variant);
    if (more->kind != TYPE_NIL)
        map_put(copier->typer->arena, &copier->variants, more, copy);
    return NULL;
}

static Type *finish_variant(Type *copy, const Row *row) {
    copy->kind = TYPE_VARIANT;
    copy->row = row;
    return copy;
}

static Type *instance_node(void *context, Type *type);

static Type *instance_variant(TypeCopier *copier, Type *variant) {
    Row row = row_of(copier->typer, variant);
    Type *known = find_variant_copy(copier, variant, row.more);
    if (known)
        return known;
    Type *copy = variant->copy, *more = instance_node(copier, row.more);
    bool shared = row.more->level != LEVEL_GENERIC;
    return finish_variant(copy,
                          type_map_row(copier->typer, &row, more, shared, instance_node, copier));
}

// While an abbreviation expands, its recursive uses are the node that is being expanded.
static Type *find_ancestor(const TypeCopier *copier, const Path *path) {
    for (const Expansion *step = copier->lineage; step && step->oldest <= path->ident->stamp;
         step = step->outer)
        if (step->path == path && type_repr(step->origin)->level <= copier->level)
            return step->origin;
    return NULL;
}

static Type *instance_node(void *context, Type *type) {
    TypeCopier *copier = context;
    type = type_repr(type);
    if (type->stamp == copier->stamp)
        return type->copy;
    if (type->level != LEVEL_GENERIC)
        return type;
    if (type->kind == TYPE_VARIANT)
        return instance_variant(copier, type);
    Type *ancestor = type->kind == TYPE_CONSTR ? find_ancestor(copier, type->constr.path) : NULL;
    if (ancestor)
        return ancestor;
    Type *copy = start_copy(copier, type);
    if (type->kind != TYPE_VAR || copier->keep_names)
        type_map_node(copier->typer, copy, type, instance_node, copier);
    if (type->kind == TYPE_CONSTR)
        copy->constr.expansion = copier->lineage;
    return copy;
}

Type *copier_instance(TypeCopier *copier, Type *type) {
    return instance_node(copier, type);
}

TypeVec copier_instances(TypeCopier *copier, TypeVec types) {
    return map_all(copier->typer, types, instance_node, copier);
}

Type *type_instance_at(Typer *typer, Type *scheme, int level) {
    scheme = type_repr(scheme);
    if (scheme->level != LEVEL_GENERIC)
        return scheme;
    TypeCopier copier = copier_start(typer);
    copier.level = level;
    return instance_node(&copier, scheme);
}

Type *type_instance(Typer *typer, Type *scheme) {
    return type_instance_at(typer, scheme, typer->level);
}

// ---- Duplicates

static Type *duplicate_node(void *context, Type *type) {
    TypeCopier *copier = context;
    type = type_repr(type);
    if (type->stamp == copier->stamp)
        return type->copy;
    if (type->kind == TYPE_VAR || type->kind == TYPE_UNIVAR)
        return type;
    if (type->kind != TYPE_VARIANT) {
        Type *copy = start_copy(copier, type);
        type_map_node(copier->typer, copy, type, duplicate_node, copier);
        return copy;
    }
    Row row = row_of(copier->typer, type);
    Type *known = find_variant_copy(copier, type, row.more);
    if (known)
        return known;
    Type *copy = type->copy, *more = duplicate_node(copier, row.more);
    return finish_variant(copy,
                          type_map_row(copier->typer, &row, more, true, duplicate_node, copier));
}

Type *type_duplicate(Typer *typer, Type *type) {
    TypeCopier copier = copier_start(typer);
    copier.level = LEVEL_GENERIC;
    return duplicate_node(&copier, type);
}

// ---- Partial instances

typedef struct {
    TypeCopier copier;
    int binders; // polymorphic types around the node at hand
} PartialCopier;

static Type *partial_node(void *context, Type *type);

static void forget_undecided_tags(Typer *typer, Row *row) {
    RowTagVec decided = {0};
    VEC_EACH (tag, &row->tags)
        if (tag->field->kind != TAG_EITHER)
            VEC_PUSH(typer->arena, &decided, *tag);
    if (decided.count < row->tags.count)
        *row = (Row){.tags = decided, .more = row->more};
}

static Type *partial_variant(PartialCopier *partial, Type *variant) {
    TypeCopier *copier = &partial->copier;
    Row row = row_of(copier->typer, variant);
    Type *known = find_variant_copy(copier, variant, row.more);
    if (known)
        return known;
    Type *copy = variant->copy;
    Type *more = row.more->kind == TYPE_VAR ? copier_find(copier, row.more)
                                            : partial_node(partial, row.more);
    if (!more)
        more = start_copy(copier, row.more);
    if (row.closed && !row_is_fixed(&row) && partial->binders == 0)
        forget_undecided_tags(copier->typer, &row);
    return finish_variant(copy,
                          type_map_row(copier->typer, &row, more, false, partial_node, partial));
}

static Type *partial_node(void *context, Type *type) {
    PartialCopier *partial = context;
    TypeCopier *copier = &partial->copier;
    type = type_repr(type);
    if (type->stamp == copier->stamp)
        return type->copy;
    if (type->level != LEVEL_GENERIC &&
        !(partial->binders > 0 && type_find_free_univar(copier->typer, NULL, type)))
        return type_new(copier->typer, TYPE_VAR, copier->level);
    if (type->kind == TYPE_VARIANT)
        return partial_variant(partial, type);
    Type *copy = start_copy(copier, type);
    if (type->kind == TYPE_VAR)
        return copy;
    int binds = type->kind == TYPE_POLY && type->poly.variables.count > 0;
    partial->binders += binds;
    type_map_node(copier->typer, copy, type, partial_node, partial);
    partial->binders -= binds;
    if (type->kind == TYPE_OBJECT)
        copy->object.alias = NULL;
    return copy;
}

Type *type_partial_instance(Typer *typer, Type *type) {
    PartialCopier partial = {copier_start(typer), 0};
    return partial_node(&partial, type);
}

// ---- Instances of polymorphic types
//
// The nodes that lead to the bound variables are copied whatever their level. They are kept in a
// map of their own, because a cycle may lead back to the binder, under which they must stay.

typedef struct {
    TypeCopier *copier;
    Type *binder;
    bool rigid;
    Type *parent;
    Map parents;   // node -> TypeVec *
    Map dependent; // the nodes to copy
    Map copies;
} PolyOpener;

static void reverse_edges(void *context, Type *type) {
    PolyOpener *opener = context;
    Arena *arena = opener->copier->typer->arena;
    type = type_repr(type);
    if (type->kind == TYPE_POLY && type->poly.variables.count > 0 &&
        type_vec_contains(opener->binder->poly.variables, type->poly.variables.items[0]))
        return;
    TypeVec *parents = map_get(&opener->parents, type);
    Type *parent = opener->parent;
    if (!parents) {
        parents = ARENA_NEW(arena, TypeVec);
        map_put(arena, &opener->parents, type, parents);
        opener->parent = type;
        type_each_child(type, reverse_edges, opener);
        opener->parent = parent;
    }
    if (parent)
        VEC_PUSH(arena, parents, parent);
}

static void mark_dependent(PolyOpener *opener, Type *type) {
    const TypeVec *parents = map_get(&opener->parents, type);
    if (!parents || map_get(&opener->dependent, type))
        return;
    map_put(opener->copier->typer->arena, &opener->dependent, type, type);
    // The copy of an inner binder gets variables of its own.
    if (type->kind == TYPE_POLY)
        VEC_EACH (variable, &type->poly.variables)
            mark_dependent(opener, type_repr(*variable));
    VEC_EACH (parent, parents)
        mark_dependent(opener, *parent);
}

static Type *open_node(void *context, Type *type);

static Type *open_variant(PolyOpener *opener, Type *variant, Type *copy) {
    Typer *typer = opener->copier->typer;
    Row row = row_of(typer, variant);
    Type *more = row.more->kind == TYPE_NIL ? type_new(typer, TYPE_NIL, copy->level)
                                            : open_node(opener, row.more);
    if (row.more->kind == TYPE_UNIVAR && more->kind == TYPE_VAR)
        row.fixity = opener->rigid ? ROW_UNIVERSAL : ROW_FLEXIBLE;
    return finish_variant(copy,
                          type_map_row(typer, &row, more, more == row.more, open_node, opener));
}

static Type *open_node(void *context, Type *type) {
    PolyOpener *opener = context;
    Typer *typer = opener->copier->typer;
    type = type_repr(type);
    Type *copy = map_get(&opener->copies, type);
    if (copy)
        return copy;
    if (!map_get(&opener->dependent, type))
        return instance_node(opener->copier, type);
    copy = type_new(typer, TYPE_VAR, opener->copier->level);
    copy->scope = type->scope;
    map_put(typer->arena, &opener->copies, type, copy);
    if (type->kind == TYPE_VARIANT)
        return open_variant(opener, type, copy);
    type_map_node(typer, copy, type, open_node, opener);
    return copy;
}

Type *copier_instance_poly(TypeCopier *copier, Type *poly, bool rigid, TypeVec *variables) {
    Typer *typer = copier->typer;
    poly = type_repr(poly);
    if (poly->kind != TYPE_POLY)
        return instance_node(copier, poly);
    if (poly->poly.variables.count == 0)
        return instance_node(copier, poly->poly.body);
    PolyOpener opener = {.copier = copier, .binder = poly, .rigid = rigid};
    reverse_edges(&opener, poly->poly.body);
    VEC_EACH (bound, &poly->poly.variables) {
        Type *univar = type_repr(*bound);
        Type *variable = type_new_named_var(typer, rigid ? univar->name : NULL, copier->level);
        map_put(typer->arena, &opener.copies, univar, variable);
        mark_dependent(&opener, univar);
        if (variables)
            VEC_PUSH(typer->arena, variables, variable);
    }
    return open_node(&opener, poly->poly.body);
}

Type *type_instance_poly(Typer *typer, Type *poly, bool rigid, TypeVec *variables) {
    TypeCopier copier = copier_start(typer);
    return copier_instance_poly(&copier, poly, rigid, variables);
}
