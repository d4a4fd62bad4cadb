// Written polymorphic variant types and object types.
#include "compiler/typing/declare/type_reader.h"
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/types/object_types.h"
#include "compiler/typing/types/rows.h"

#include <stdlib.h>

typedef struct {
    TypeReader *reader;
    const AstType *syntax;
    RowTagVec tags;
    Map by_hash; // copies of the tags
} VariantReader;

static bool is_surely_present(const VariantReader *variant, Name tag) {
    if (!variant->syntax->variant.is_upper_bound)
        return true;
    VEC_EACH (present, &variant->syntax->variant.present)
        if (present->name == tag)
            return true;
    return false;
}

static Type *variant_of_tag(Typer *typer, RowTag tag) {
    Row row = {.more = type_new_var(typer), .closed = true};
    VEC_PUSH(typer->arena, &row.tags, tag);
    return type_new_variant(typer, row);
}

static void add_tag(VariantReader *variant, RowTag tag, Span span) {
    Typer *typer = variant->reader->typer;
    const Env *env = variant->reader->env;
    uint32_t hash = (uint32_t)tag_hash(tag.name);
    const RowTag *earlier = map_get_int(&variant->by_hash, hash);
    if (!earlier) {
        VEC_PUSH(typer->arena, &variant->tags, tag);
        map_put_int(typer->arena, &variant->by_hash, hash,
                    arena_copy(typer->arena, &tag, sizeof tag));
        return;
    }
    if (earlier->name != tag.name)
        REJECT(typer, variant->syntax->span,
               "Variant tags `%s and `%s have the same hash value.\nChange one of them.",
               tag.name->text, earlier->name->text);
    Type *again = variant_of_tag(typer, tag);
    Type *first = variant_of_tag(typer, *earlier);
    if (!type_try_unify(typer, env, again, first))
        REJECT(typer, span, "This variant type contains a constructor %s\nwhich should be %s",
               type_text(typer, again), type_text(typer, first));
}

static void read_tag(VariantReader *variant, const AstRowField *syntax) {
    Typer *typer = variant->reader->typer;
    TypeVec types = {0};
    VEC_EACH (argument, &syntax->arguments)
        VEC_PUSH(typer->arena, &types, read_type(variant->reader, *argument));
    RowTag tag = {.name = syntax->tag.name};
    if (!is_surely_present(variant, tag.name))
        tag.field = tag_new_either(typer, syntax->is_constant, types, false);
    else if (types.count + syntax->is_constant > 1)
        REJECT(typer, syntax->span, "The present constructor `%s has a conjunctive type",
               tag.name->text);
    else
        tag.field = tag_new_present(typer, types.count ? types.items[0] : NULL);
    add_tag(variant, tag, syntax->span);
}

// Returns the inherited type.
static Type *inherit_tags(VariantReader *variant, const AstType *syntax) {
    Typer *typer = variant->reader->typer;
    Type *written = type_repr(read_type(variant->reader, syntax));
    Type *type = type_expand_head(typer, variant->reader->env, written);
    if (type->kind == TYPE_VAR && written->kind == TYPE_CONSTR)
        REJECT(typer, syntax->span, "The type constructor %s is not yet completely defined",
               path_text(typer, written->constr.path));
    Row row = type->kind == TYPE_VARIANT ? row_of(typer, type) : (Row){0};
    if (type->kind != TYPE_VARIANT || !row_is_static(&row))
        REJECT(typer, syntax->span, "The type %s does not expand to a polymorphic variant type",
               type_text(typer, written));
    VEC_EACH (inherited, &row.tags) {
        RowTag tag = *inherited;
        if (tag.field->kind == TAG_ABSENT)
            continue;
        if (!is_surely_present(variant, tag.name))
            tag.field = tag_new_either(typer, !tag.field->types.count, tag.field->types, false);
        add_tag(variant, tag, syntax->span);
    }
    return written;
}

Type *read_variant_type(TypeReader *reader, const AstType *syntax) {
    Typer *typer = reader->typer;
    VariantReader variant = {.reader = reader, .syntax = syntax};
    Row row = {.closed = !syntax->variant.is_open};
    VEC_EACH (field, &syntax->variant.fields) {
        if (!field->inherited) {
            read_tag(&variant, field);
            continue;
        }
        Type *inherited = inherit_tags(&variant, field->inherited);
        if (syntax->variant.fields.count == 1 && inherited->kind == TYPE_CONSTR) {
            TypeAlias alias = {inherited->constr.path, inherited->constr.arguments};
            row.alias = arena_copy(typer->arena, &alias, sizeof alias);
        }
    }
    row.tags = variant.tags;
    row_sort_tags(row.tags);
    VEC_EACH (present, &syntax->variant.present)
        if (!row_find(&row, present->name))
            REJECT(typer, syntax->span,
                   "The constructor `%s is missing from the upper bound (between < and >)\n"
                   "of this polymorphic variant, but is present in its lower bound (after >).",
                   present->name->text);
    row.more = type_new_nil(typer);
    if (!row_is_static(&row))
        row.more = reader_new_variable(reader, NULL);
    return type_new_variant(typer, row);
}

static void add_method(TypeReader *reader, MethodVec *methods, Name name, Type *type, Span span) {
    Typer *typer = reader->typer;
    VEC_EACH (earlier, methods) {
        if (earlier->name != name)
            continue;
        if (!type_try_unify(typer, reader->env, type, earlier->type))
            REJECT(typer, span, "Method '%s' has type %s, which should be %s", name->text,
                   type_text(typer, type), type_text(typer, earlier->type));
        return;
    }
    VEC_PUSH(typer->arena, methods, (Method){.name = name, .type = type});
}

static void inherit_methods(TypeReader *reader, MethodVec *methods, const AstType *syntax) {
    Typer *typer = reader->typer;
    Type *written = type_repr(read_type(reader, syntax));
    Type *type = type_expand_head(typer, reader->env, written);
    if (type->kind == TYPE_VAR && written->kind == TYPE_CONSTR)
        REJECT(typer, syntax->span, "The type constructor %s is not yet completely defined",
               path_text(typer, written->constr.path));
    if (type->kind != TYPE_OBJECT)
        REJECT(typer, syntax->span, "The type %s is not an object type", type_text(typer, written));
    ObjectFields fields = object_fields(typer, type);
    if (fields.rest->kind != TYPE_NIL)
        REJECT(typer, syntax->span, "The open object type %s cannot be inherited",
               type_text(typer, written));
    VEC_EACH (method, &fields.methods)
        add_method(reader, methods, method->name, method->type, syntax->span);
}

static int compare_methods(const void *a, const void *b) {
    return name_compare(((const Method *)a)->name, ((const Method *)b)->name);
}

Type *read_object_type(TypeReader *reader, const AstType *syntax) {
    Typer *typer = reader->typer;
    MethodVec methods = {0};
    VEC_EACH (field, &syntax->object.fields) {
        if (!field->label.name) {
            inherit_methods(reader, &methods, field->type);
            continue;
        }
        Type *type = read_type(reader, field->type);
        if (field->type->kind != AST_TYPE_POLY)
            type = type_new_poly(typer, type, (TypeVec){0});
        add_method(reader, &methods, field->label.name, type, field->span);
    }
    if (methods.count)
        qsort(methods.items, methods.count, sizeof *methods.items, compare_methods);
    Type *rest = syntax->object.is_open ? reader_new_variable(reader, NULL) : type_new_nil(typer);
    return type_new_object(typer, object_build_fields(typer, methods, rest, typer->level));
}
