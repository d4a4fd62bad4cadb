#include "compiler/typing/env/representation.h"

#include "compiler/typing/env/module_state.h"
#include "compiler/typing/env/predef.h"
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/types/declaration_map.h"
#include "compiler/typing/types/rows.h"

enum { MOST_UNBOXING_STEPS = 100 }; // `type t = T of t [@@unboxed]` is legal

Type *unboxed_component(const TypeDeclaration *type) {
    if (type->kind == DECL_RECORD)
        return type->fields.items[0].type;
    const ConstructorDeclaration *constructor = &type->constructors.items[0];
    return constructor->fields.count ? constructor->fields.items[0].type
                                     : constructor->arguments.items[0];
}

static Type *strip_poly(Type *type) {
    type = type_repr(type);
    return type->kind == TYPE_POLY ? type->poly.body : type;
}

static Type *unbox_once(Typer *typer, const Env *env, Type *type) {
    const TypeDeclaration *declaration =
        type->kind == TYPE_CONSTR ? env_find_type(typer, env, type->constr.path) : NULL;
    if (!declaration || !declaration->is_unboxed)
        return NULL;
    return type_apply(typer, env, declaration->params, strip_poly(unboxed_component(declaration)),
                      type->constr.arguments);
}

Type *type_representation(Typer *typer, const Env *env, Type *type) {
    for (int step = 0;; step++) {
        type = type_expand_head_private(typer, env, strip_poly(type));
        Type *inner = step < MOST_UNBOXING_STEPS ? unbox_once(typer, env, type) : NULL;
        if (!inner)
            return type;
        type = inner;
    }
}

static const char *why_not_unboxed(const TypeDeclaration *type) {
    FieldDeclarationVec fields = type->fields;
    if (type->kind == DECL_ABSTRACT)
        return "it is abstract";
    if (type->kind == DECL_OPEN)
        return "it is extensible";
    if (type->kind == DECL_VARIANT) {
        if (type->constructors.count != 1)
            return "it does not have exactly one constructor";
        const ConstructorDeclaration *constructor = &type->constructors.items[0];
        if (constructor->arguments.count + constructor->fields.count != 1)
            return "its constructor does not have exactly one argument";
        fields = constructor->fields;
    }
    if (fields.count > 1)
        return "it has more than one field";
    return fields.count && fields.items[0].is_mutable ? "it is mutable" : NULL;
}

static bool has_only_floats(Typer *typer, const Env *env, FieldDeclarationVec fields) {
    VEC_EACH (field, &fields)
        if (!type_is_constr(type_representation(typer, env, field->type),
                            predef_path(typer, PREDEF_FLOAT)))
            return false;
    return true;
}

void choose_representation(Typer *typer, const Env *env, TypeDeclaration *type,
                           const AstAttributes *attributes) {
    const AstAttribute *container = ast_find_attribute(attributes, "cria.container");
    type->container = container ? ast_payload_word(&container->payload) : NULL;
    type->is_unboxed = ast_find_attribute(attributes, "unboxed") ||
                       (typer->dialect.unboxed_types && !ast_find_attribute(attributes, "boxed") &&
                        !why_not_unboxed(type));
    if (type->is_unboxed) {
        if (ast_find_attribute(attributes, "boxed"))
            REJECT(typer, type->span, "A type cannot be boxed and unboxed at the same time.");
        const char *reason = why_not_unboxed(type);
        if (reason)
            REJECT(typer, type->span, "This type cannot be unboxed because %s.", reason);
        type->record.kind = RECORD_UNBOXED;
    } else if (type->kind == DECL_RECORD && has_only_floats(typer, env, type->fields)) {
        type->record.kind = RECORD_FLOAT;
    }
}

// Immediacy

static bool has_only_constant_tags(Typer *typer, Type *variant) {
    Row row = row_of(typer, variant);
    VEC_EACH (tag, &row.tags)
        if (tag->field->kind != TAG_ABSENT && tag->field->types.count &&
            !(tag->field->kind == TAG_EITHER && tag->field->constant))
            return false;
    return row.closed;
}

static Immediacy declared_immediacy(Typer *typer, const Env *env, Type *type) {
    type = type_repr(type);
    const TypeDeclaration *declaration =
        type->kind == TYPE_CONSTR ? env_find_type(typer, env, type->constr.path) : NULL;
    return declaration ? declaration->immediacy : IMMEDIATE_UNKNOWN;
}

Immediacy type_immediacy(Typer *typer, const Env *env, Type *type) {
    if (declared_immediacy(typer, env, type) == IMMEDIATE_ALWAYS)
        return IMMEDIATE_ALWAYS;
    type = type_representation(typer, env, type);
    if (type->kind == TYPE_VARIANT)
        return has_only_constant_tags(typer, type) ? IMMEDIATE_ALWAYS : IMMEDIATE_UNKNOWN;
    return declared_immediacy(typer, env, type);
}

Immediacy declaration_immediacy(Typer *typer, const Env *env, const TypeDeclaration *type) {
    if (type->is_unboxed)
        return type_immediacy(typer, env, unboxed_component(type));
    if (type->kind == DECL_ABSTRACT)
        return type->manifest ? type_immediacy(typer, env, type->manifest) : type->immediacy;
    VEC_EACH (constructor, &type->constructors)
        if (constructor->arguments.count || constructor->fields.count)
            return IMMEDIATE_UNKNOWN;
    return type->kind == DECL_VARIANT ? IMMEDIATE_ALWAYS : IMMEDIATE_UNKNOWN;
}

static Immediacy written_immediacy(const AstTypeDecl *syntax) {
    if (ast_find_attribute(&syntax->attributes, "immediate"))
        return IMMEDIATE_ALWAYS;
    return ast_find_attribute(&syntax->attributes, "immediate64") ? IMMEDIATE_ON_64_BITS
                                                                  : IMMEDIATE_UNKNOWN;
}

void infer_immediacy(Typer *typer, const Env *env, DeclaredTypeVec group, AstTypeDecls syntax) {
    for (uint32_t i = 0; i < group.count; i++) {
        TypeDeclaration *type = group.items[i].type;
        if (type->kind == DECL_ABSTRACT && !type->manifest)
            type->immediacy = written_immediacy(syntax.items[i]);
        else if (!type->is_unboxed && type->kind != DECL_ABSTRACT)
            type->immediacy = declaration_immediacy(typer, env, type);
    }
    // The others come down to one of the above, or to a type outside the group.
    for (uint32_t i = 0; i < group.count; i++) {
        TypeDeclaration *type = group.items[i].type;
        type->immediacy = declaration_immediacy(typer, env, type);
        if (type->immediacy < written_immediacy(syntax.items[i]))
            REJECT(typer, type->span,
                   "Types marked with the immediate attribute must be non-pointer types\n"
                   "like int or bool.");
    }
}
