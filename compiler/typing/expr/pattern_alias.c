// In `p as x`, x need only have a type that the values matching p have: `None as x` is of any
// option type, and `` `A as x `` of any variant with that tag. The type is rebuilt from the
// pattern.
#include "compiler/typing/expr/disambiguate.h"
#include "compiler/typing/expr/pattern.h"
#include "compiler/typing/types/rows.h"

static Type *construct_type(const PatternScope *scope, TypedPattern *pattern) {
    const ConstructorDescription *constructor = pattern->construct.constructor;
    if (constructor->is_private || constructor->existentials.count > 0)
        return pattern->type;
    Type *result;
    TypeCopier copier = copier_start(scope->typer);
    TypeVec arguments = constructor_instance(&copier, constructor, &result);
    for (uint32_t i = 0; i < arguments.count; i++) {
        Type *argument = pattern_alias_type(scope, pattern->construct.arguments.items[i]);
        if (!type_try_unify(scope->typer, scope->env, argument, arguments.items[i]))
            return pattern->type;
    }
    return result;
}

static Type *record_type(const PatternScope *scope, TypedPattern *pattern) {
    Typer *typer = scope->typer;
    const TypedFieldPattern *next = pattern->fields.items, *end = next + pattern->fields.count;
    if (next->label->is_private)
        return pattern->type;
    Type *whole = type_new_var(typer);
    VEC_EACH (label, &pattern->fields.items[0].label->all) {
        TypedPattern *written =
            next < end && next->label->position == (*label)->position ? (next++)->pattern : NULL;
        Type *record, *field = label_instance(typer, *label, false, NULL, &record), *content;
        pattern_unify(scope, pattern->span, record, whole);
        if (written && !(*label)->is_mutable && type_repr((*label)->type)->kind != TYPE_POLY) {
            content = pattern_alias_type(scope, written);
        } else {
            content = label_instance(typer, *label, false, NULL, &record);
            pattern_unify(scope, pattern->span, record, pattern->type);
        }
        if (!type_try_unify(typer, scope->env, content, field))
            return pattern->type;
    }
    return whole;
}

static Type *variant_type(const PatternScope *scope, TypedPattern *pattern) {
    Typer *typer = scope->typer;
    TypedPattern *argument = pattern->variant.argument;
    Row row = {.more = type_new_var(typer)};
    VEC_PUSH(
        typer->arena, &row.tags,
        (RowTag){pattern->variant.tag,
                 tag_new_present(typer, argument ? pattern_alias_type(scope, argument) : NULL)});
    return type_new_variant(typer, row);
}

static Type *rebuilt_type(const PatternScope *scope, TypedPattern *pattern) {
    Typer *typer = scope->typer;
    switch (pattern->kind) {
    case TPAT_ALIAS:
        return pattern_alias_type(scope, pattern->alias.pattern);
    case TPAT_TUPLE: {
        TypeVec components = {0};
        VEC_EACH (item, &pattern->items)
            VEC_PUSH(typer->arena, &components, pattern_alias_type(scope, *item));
        return type_new_tuple(typer, components);
    }
    case TPAT_CONSTRUCT:
        return construct_type(scope, pattern);
    case TPAT_VARIANT:
        return variant_type(scope, pattern);
    case TPAT_RECORD:
        return record_type(scope, pattern);
    case TPAT_OR: {
        Type *left = pattern_alias_type(scope, pattern->either.left);
        Type *right = pattern_alias_type(scope, pattern->either.right);
        return type_try_unify(typer, scope->env, right, left) ? left : pattern->type;
    }
    default:
        return pattern->type;
    }
}

Type *pattern_alias_type(const PatternScope *scope, TypedPattern *pattern) {
    Typer *typer = scope->typer;
    if (!pattern->annotation)
        return rebuilt_type(scope, pattern);
    if (type_free_variables(typer, NULL, pattern->annotation).count > 0)
        pattern_unify(scope, pattern->span, rebuilt_type(scope, pattern),
                      type_instance(typer, pattern->annotation));
    return type_instance(typer, pattern->annotation);
}
