// Inclusion of values, type declarations and extension constructors.
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/relate/inclusion.h"
#include "compiler/typing/relate/unify.h"
#include "compiler/typing/types/declaration_map.h"
#include "compiler/typing/types/object_types.h"
#include "compiler/typing/types/rows.h"

static bool same_external(const External *a, const External *b) {
    return a->name == b->name && a->native_name == b->native_name && a->arity == b->arity &&
           a->noalloc == b->noalloc && a->takes_array == b->takes_array && a->result == b->result &&
           (!a->arity || memcmp(a->arguments, b->arguments, a->arity * sizeof *a->arguments) == 0);
}

const char *value_mismatch(Typer *typer, const Env *env, const ValueDescription *provided,
                           const ValueDescription *expected) {
    TypeMismatch mismatch = {0};
    if (!type_more_general(typer, env, provided->type, expected->type, &mismatch))
        return type_mismatch_text(typer, env, &mismatch, "The type",
                                  "is not compatible with the type");
    if (expected->kind != VALUE_PRIMITIVE)
        return NULL;
    if (provided->kind != VALUE_PRIMITIVE)
        return "The implementation is not a primitive.";
    if (!same_external(provided->primitive, expected->primitive))
        return "The primitives differ in their names, their arities or their attributes.";
    return NULL;
}

// Two declarations, whose variables correspond through the types `left` and `right`.
typedef struct {
    Typer *typer;
    const Env *env;
    TypeVec left, right;
} Comparison;

static const char *types_mismatch(const Comparison *both, TypeVec left, TypeVec right) {
    Typer *typer = both->typer;
    TypeMismatch mismatch = {0};
    if (type_lists_equal(typer, both->env, true, types_append(typer, both->left, left),
                         types_append(typer, both->right, right), &mismatch))
        return NULL;
    if (mismatch.trace.count == 0)
        return "Their types differ.";
    return type_mismatch_text(typer, both->env, &mismatch, "The type", "is not equal to the type");
}

static const char *type_mismatch(const Comparison *both, Type *left, Type *right) {
    return types_mismatch(both, type_vec_of(both->typer, left), type_vec_of(both->typer, right));
}

// Compares the names at one position of two lists. NULL is past the end.
static const char *names_mismatch(Typer *typer, const char *what, Name left, Name right) {
    if (left == right)
        return NULL;
    if (left && right)
        return arena_printf(typer->arena, "The %ss %s and %s are at the same place.", what,
                            left->text, right->text);
    return arena_printf(typer->arena, "The %s %s is only present in the %s.", what,
                        (left ? left : right)->text, left ? "first" : "second");
}

#define NAME_AT(vec, index) ((index) < (vec).count ? (vec).items[index].name : NULL)

static const char *fields_mismatch(const Comparison *both, FieldDeclarationVec left,
                                   FieldDeclarationVec right) {
    Arena *arena = both->typer->arena;
    for (uint32_t i = 0; i < MAX(left.count, right.count); i++) {
        const char *reason =
            names_mismatch(both->typer, "field", NAME_AT(left, i), NAME_AT(right, i));
        if (reason)
            return reason;
        const char *name = left.items[i].name->text;
        if (left.items[i].is_mutable != right.items[i].is_mutable)
            return arena_printf(arena, "The field %s is mutable in only one of them.", name);
        reason = type_mismatch(both, left.items[i].type, right.items[i].type);
        if (reason)
            return arena_printf(arena, "The fields %s do not match:\n%s", name, reason);
    }
    return NULL;
}

static const char *constructor_mismatch(Comparison both, const ConstructorDeclaration *left,
                                        const ConstructorDeclaration *right) {
    Typer *typer = both.typer;
    if (!left->result != !right->result)
        return "Only one of them has an explicit result type.";
    if (left->result) {
        both.left = type_vec_of(typer, left->result);
        both.right = type_vec_of(typer, right->result);
    }
    if (!left->fields.count != !right->fields.count)
        return "Only one of them has an inline record.";
    if (left->arguments.count != right->arguments.count)
        return "They have different arities.";
    const char *reason = fields_mismatch(&both, left->fields, right->fields);
    if (reason)
        return reason;
    TypeVec left_arguments = {0};
    TypeVec right_arguments = {0};
    constructor_argument_types(typer, left, &left_arguments);
    constructor_argument_types(typer, right, &right_arguments);
    return types_mismatch(&both, left_arguments, right_arguments);
}

static const char *constructors_mismatch(const Comparison *both, ConstructorDeclarationVec left,
                                         ConstructorDeclarationVec right) {
    for (uint32_t i = 0; i < MAX(left.count, right.count); i++) {
        const char *reason =
            names_mismatch(both->typer, "constructor", NAME_AT(left, i), NAME_AT(right, i));
        if (reason)
            return reason;
        reason = constructor_mismatch(*both, &left.items[i], &right.items[i]);
        if (reason)
            return arena_printf(both->typer->arena, "The constructors %s do not match:\n%s",
                                left.items[i].name->text, reason);
    }
    return NULL;
}

static const char *definition_mismatch(const Comparison *both, const TypeDeclaration *provided,
                                       const TypeDeclaration *expected) {
    static const char *const kinds[] = {[DECL_ABSTRACT] = "abstract",
                                        [DECL_RECORD] = "a record",
                                        [DECL_VARIANT] = "a variant",
                                        [DECL_OPEN] = "an extensible variant"};
    if (expected->kind == DECL_ABSTRACT)
        return NULL;
    if (provided->kind != expected->kind)
        return arena_printf(both->typer->arena, "The first is %s, but the second is %s.",
                            kinds[provided->kind], kinds[expected->kind]);
    const char *reason =
        expected->kind == DECL_RECORD
            ? fields_mismatch(both, provided->fields, expected->fields)
            : constructors_mismatch(both, provided->constructors, expected->constructors);
    if (reason)
        return reason;
    if (provided->is_unboxed != expected->is_unboxed)
        return "Their internal representations differ: only one of them is unboxed.";
    if (provided->record.kind != expected->record.kind)
        return "Their internal representations differ: only one of them holds unboxed floats.";
    return NULL;
}

// Private rows

static bool tag_fits(const TagField *provided, const TagField *expected, bool closed) {
    if (!expected || expected->kind == TAG_ABSENT)
        return !provided || provided->kind == TAG_ABSENT || (!closed && !expected);
    if (!provided || provided->kind == TAG_ABSENT)
        return expected->kind == TAG_EITHER;
    if (provided->kind == TAG_EITHER && expected->kind == TAG_PRESENT)
        return false;
    return provided->constant == expected->constant &&
           provided->types.count == expected->types.count;
}

static const char *private_variant_mismatch(const Comparison *both, Type *provided,
                                            Type *expected) {
    Typer *typer = both->typer;
    Row left = row_of(typer, provided);
    Row right = row_of(typer, expected);
    if (right.closed && !left.closed)
        return "The second is private and closed, but the first is not closed.";
    TypeVec left_types = {0};
    TypeVec right_types = {0};
    TagPairVec pairs = row_pair_tags(typer, &left, &right);
    VEC_EACH (pair, &pairs) {
        if (!tag_fits(pair->left, pair->right, right.closed))
            return arena_printf(typer->arena, "They disagree on the tag `%s.", pair->name->text);
        if (!pair->left || !pair->right || pair->left->kind == TAG_ABSENT)
            continue;
        for (uint32_t i = 0; i < pair->left->types.count; i++) {
            VEC_PUSH(typer->arena, &left_types, pair->left->types.items[i]);
            VEC_PUSH(typer->arena, &right_types, pair->right->types.items[i]);
        }
    }
    return types_mismatch(both, left_types, right_types);
}

static const char *private_object_mismatch(const Comparison *both, Type *provided, Type *expected) {
    Typer *typer = both->typer;
    MethodPairs pairs = object_pair_methods(typer, object_fields(typer, provided).methods,
                                            object_fields(typer, expected).methods);
    if (pairs.only_right.count)
        return arena_printf(typer->arena, "The first has no method %s.",
                            pairs.only_right.items[0].name->text);
    TypeVec left_types = {0};
    TypeVec right_types = {0};
    for (uint32_t i = 0; i < pairs.left.count; i++) {
        VEC_PUSH(typer->arena, &left_types, pairs.left.items[i].type);
        VEC_PUSH(typer->arena, &right_types, pairs.right.items[i].type);
    }
    return types_mismatch(both, left_types, right_types);
}

// Pairing the signatures has made the row of an expected private row type the provided type.
static bool has_paired_row(const Comparison *both, Type *expected) {
    if (!type_has_named_row(expected))
        return false;
    Type *row =
        expected->kind == TYPE_VARIANT ? row_variable(expected) : object_row_variable(expected);
    return row->constr.path->kind == PATH_IDENT &&
           type_expand_head(both->typer, both->env, row)->kind == expected->kind;
}

static const char *manifest_mismatch(const Comparison *both, Type *provided,
                                     const TypeDeclaration *expected) {
    Typer *typer = both->typer;
    Type *body = type_repr(expected->manifest);
    if (has_paired_row(both, body)) {
        Type *head = type_expand_head(typer, both->env, provided);
        if (head->kind == body->kind)
            return body->kind == TYPE_VARIANT ? private_variant_mismatch(both, head, body)
                                              : private_object_mismatch(both, head, body);
    }
    const char *reason = type_mismatch(both, provided, body);
    // A private abbreviation may skip over others.
    while (reason && expected->is_private && expected->kind == DECL_ABSTRACT) {
        provided = type_expand_head(typer, both->env, provided);
        provided = type_expand_once_private(typer, both->env, provided);
        if (!provided)
            break;
        if (!type_mismatch(both, provided, body))
            return NULL;
    }
    return reason;
}

// Whole declarations

static bool reveals_private(const TypeDeclaration *provided, const TypeDeclaration *expected) {
    if (!provided->is_private || expected->is_private || provided->kind != expected->kind)
        return false;
    return provided->kind != DECL_ABSTRACT || (provided->manifest && expected->manifest);
}

static bool variances_agree(const TypeDeclaration *provided, const TypeDeclaration *expected) {
    const Variance upper = VARIANCE_MAY_POS | VARIANCE_MAY_NEG;
    const Variance lower = VARIANCE_POS | VARIANCE_NEG | VARIANCE_INJECTIVE;
    bool is_abstract = expected->kind == DECL_ABSTRACT && !expected->manifest;
    bool is_row =
        expected->is_private && expected->manifest && type_has_named_row(expected->manifest);
    if (!is_abstract && !is_row && !provided->is_private && provided->kind != DECL_OPEN)
        return true;
    bool is_open = expected->kind == DECL_OPEN && !expected->manifest;
    for (uint32_t i = 0; i < expected->params.count; i++) {
        Variance have = provided->variance[i];
        Variance want = expected->variance[i];
        if (is_abstract || expected->is_private) {
            if ((have & ~want & upper) || (want & ~have & lower))
                return false;
        } else if ((is_open || !type_is_var(expected->params.items[i])) &&
                   ((have ^ want) & upper)) {
            return false;
        }
    }
    return true;
}

const char *type_declaration_mismatch(Typer *typer, const Env *env, Path *path,
                                      const TypeDeclaration *provided,
                                      const TypeDeclaration *expected) {
    if (provided->params.count != expected->params.count)
        return "They have different arities.";
    if (reveals_private(provided, expected))
        return "A private type would be revealed.";
    Comparison both = {typer, env, provided->params, expected->params};
    const char *reason = types_mismatch(&both, (TypeVec){0}, (TypeVec){0});
    if (reason)
        return arena_printf(typer->arena, "Their parameters differ:\n%s", reason);
    if (expected->manifest && provided->manifest)
        reason = manifest_mismatch(&both, provided->manifest, expected);
    else if (expected->manifest)
        reason =
            type_mismatch(&both, generic_constr(typer, path, provided->params), expected->manifest);
    if (!reason)
        reason = definition_mismatch(&both, provided, expected);
    if (reason)
        return reason;
    if (expected->kind == DECL_ABSTRACT && !expected->manifest &&
        provided->immediacy < expected->immediacy)
        return "The first is not an immediate type.";
    return variances_agree(provided, expected) ? NULL : "Their variances do not agree.";
}

const char *extension_mismatch(Typer *typer, const Env *env, const ExtensionDeclaration *provided,
                               const ExtensionDeclaration *expected) {
    if (provided->type_params.count != expected->type_params.count)
        return "They extend different types.";
    Comparison both = {typer, env, provided->type_params, expected->type_params};
    const char *reason = type_mismatch(&both, generic_constr(typer, provided->type_path, both.left),
                                       generic_constr(typer, expected->type_path, both.right));
    if (!reason)
        reason = constructor_mismatch(both, &provided->constructor, &expected->constructor);
    if (!reason && provided->is_private && !expected->is_private)
        return "A private extension constructor would be revealed.";
    return reason;
}
