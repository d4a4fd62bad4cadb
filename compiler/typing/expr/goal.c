#include "compiler/typing/expr/goal.h"

#include "compiler/typing/relate/type_hints.h"

TypedExpr *expr_new(Typer *typer, const Env *env, TypedExprKind kind, Span span, Type *type) {
    TypedExpr *expr = ARENA_NEW(typer->arena, TypedExpr);
    expr->kind = kind;
    expr->span = span;
    expr->type = type;
    expr->env = env;
    return expr;
}

static const char *clash_text(Typer *typer, const Env *env, const TypeMismatch *mismatch) {
    return type_mismatch_text(typer, env, mismatch, "This expression has type",
                              "but an expression was expected of type");
}

void goal_unify(const Goal *goal, Type *found) {
    Typer *typer = goal->typer;
    Type *expected = type_instance(typer, goal->expected);
    TypeMismatch mismatch;
    if (type_unify(typer, goal->env, found, expected, &mismatch))
        return;
    const char *text = clash_text(typer, goal->env, &mismatch);
    if (mismatch.kind == MISMATCH_CLASH)
        hint_at_clash(typer, goal->env, goal->syntax, found, expected);
    if (goal->reason)
        REJECT(typer, goal->syntax->span, "%s\nbecause it is %s", text, goal->reason);
    REJECT(typer, goal->syntax->span, "%s", text);
}

void expr_unify(Typer *typer, const Env *env, Span span, Type *found, Type *expected) {
    TypeMismatch mismatch;
    if (!type_unify(typer, env, found, expected, &mismatch))
        REJECT(typer, span, "%s", clash_text(typer, env, &mismatch));
}

void expr_leave_scope(Typer *typer, const Env *env, Span span, Type *type) {
    Escape escape = type_lower_level(typer, env, type, typer->level);
    if (escape.kind != ESCAPE_NONE)
        REJECT(typer, span, "This expression has type %s\n%s", type_text(typer, type),
               type_escape_text(typer, escape));
}

Ident *temporary_new(Typer *typer, const char *name) {
    return ident_new(typer, typer_name(typer, name), SCOPE_GLOBAL);
}

TypedExpr *temporary_use(Typer *typer, const Env *env, Ident *ident, Type *type, Span span) {
    ValueDescription *value = ARENA_NEW(typer->arena, ValueDescription);
    value->type = type;
    value->span = span;
    TypedExpr *use =
        expr_new(typer, env_add_value(typer, env, ident, value), TEXP_IDENT, span, type);
    use->ident.path = ident->path;
    use->ident.value = value;
    return use;
}

TypedPattern *temporary_pattern(Typer *typer, const Env *env, Ident *ident, Type *type, Span span) {
    TypedPattern pattern = {.kind = TPAT_VAR, .span = span, .type = type, .env = env, .var = ident};
    return arena_copy(typer->arena, &pattern, sizeof pattern);
}

TypedExpr *temporary_bind(Typer *typer, Ident *ident, TypedExpr *value, TypedExpr *body) {
    TypedExpr *let = expr_new(typer, body->env, TEXP_LET, body->span, body->type);
    let->let.bindings = ARENA_NEW(typer->arena, TypedBindings);
    let->let.body = body;
    TypedPattern *pattern = temporary_pattern(typer, value->env, ident, value->type, value->span);
    VEC_PUSH(typer->arena, &let->let.bindings->bindings,
             (TypedBinding){.pattern = pattern, .value = value, .span = value->span});
    return let;
}

static _Noreturn void reject_suffix(Typer *typer, const AstConstant *constant, Span span) {
    REJECT(typer, span, "Unknown modifier %c for the literal %s%c", constant->suffix,
           constant->text->text, constant->suffix);
}

static Literal integer_literal(Typer *typer, const AstConstant *constant, Span span) {
    static const struct {
        char suffix;
        LiteralKind kind;
        int bits;
        const char *type;
    } widths[] = {{0, LITERAL_INT, 63, "int"},
                  {'l', LITERAL_INT32, 32, "int32"},
                  {'L', LITERAL_INT64, 64, "int64"},
                  {'n', LITERAL_NATIVEINT, 64, "nativeint"}};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        if (widths[i].suffix != constant->suffix)
            continue;
        Literal literal = {.kind = widths[i].kind};
        if (!ast_integer_value(constant, widths[i].bits, &literal.integer))
            REJECT(typer, span, "Integer literal exceeds the range of type %s", widths[i].type);
        return literal;
    }
    reject_suffix(typer, constant, span);
}

Literal literal_from_syntax(Typer *typer, const AstConstant *constant, Span span) {
    switch (constant->kind) {
    case AST_CONST_INTEGER:
        return integer_literal(typer, constant, span);
    case AST_CONST_CHAR:
        return (Literal){LITERAL_CHAR, .integer = constant->character};
    case AST_CONST_STRING:
        return (Literal){LITERAL_STRING, .string = constant->text};
    case AST_CONST_FLOAT:
        if (constant->suffix)
            reject_suffix(typer, constant, span);
        return (Literal){LITERAL_FLOAT, .real = ast_float_value(constant)};
    }
    UNREACHABLE();
}

Type *literal_type(Typer *typer, LiteralKind kind) {
    static const PredefType types[] = {
        [LITERAL_INT] = PREDEF_INT,
        [LITERAL_CHAR] = PREDEF_CHAR,
        [LITERAL_INT32] = PREDEF_INT32,
        [LITERAL_INT64] = PREDEF_INT64,
        [LITERAL_NATIVEINT] = PREDEF_NATIVEINT,
        [LITERAL_FLOAT] = PREDEF_FLOAT,
        [LITERAL_STRING] = PREDEF_STRING,
    };
    return predef_type(typer, types[kind]);
}

bool label_suits(const Typer *typer, ArgLabel parameter, ArgLabel written) {
    return (parameter.kind == written.kind && parameter.name == written.name) ||
           (typer->dialect.loose_labels && parameter.kind == LABEL_NAMED &&
            written.kind == LABEL_NONE);
}

const char *label_text(Typer *typer, ArgLabel label) {
    if (label.kind == LABEL_NONE)
        return "no label";
    return arena_printf(typer->arena, "%c%s", label.kind == LABEL_OPTIONAL ? '?' : '~',
                        label.name->text);
}
