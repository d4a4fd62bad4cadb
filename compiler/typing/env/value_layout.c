#include "compiler/typing/env/value_layout.h"

#include "compiler/typing/env/predef.h"
#include "compiler/typing/env/representation.h"

static Holding named_holding(Typer *typer, const Env *env, Path *path) {
    if (path == predef_path(typer, PREDEF_FLOAT))
        return HELD_FLOAT;
    if (path == predef_path(typer, PREDEF_LAZY))
        return HELD_LAZY;
    const TypeDeclaration *declaration = env_find_type(typer, env, path);
    if (!declaration || declaration->is_unboxed)
        return HELD_UNKNOWN;
    if (declaration->immediacy == IMMEDIATE_ALWAYS)
        return HELD_IMMEDIATE;
    return path->ident->predefined || declaration->kind != DECL_ABSTRACT ? HELD_OTHER
                                                                         : HELD_UNKNOWN;
}

Holding type_holding(Typer *typer, const Env *env, Type *type, Type **head) {
    *head = type = type_representation(typer, env, type);
    if (type->kind == TYPE_VAR || type->kind == TYPE_UNIVAR || type->kind == TYPE_POLY)
        return HELD_UNKNOWN;
    if (type->kind == TYPE_CONSTR)
        return named_holding(typer, env, type->constr.path);
    if (type->kind == TYPE_VARIANT && type_immediacy(typer, env, type) == IMMEDIATE_ALWAYS)
        return HELD_IMMEDIATE;
    return HELD_OTHER;
}

bool lazy_is_ready(const TypedExpr *operand) {
    if (operand->kind == TEXP_CONSTRUCT)
        return operand->construct.arguments.count == 0;
    return operand->kind == TEXP_LITERAL || operand->kind == TEXP_FUNCTION ||
           operand->kind == TEXP_IDENT;
}
